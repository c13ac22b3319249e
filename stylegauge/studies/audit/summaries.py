"""Each system's entry in the results, and its rows in `rows.parquet`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from stylegauge.files.storage import fingerprint
from stylegauge.metrics.protocol import Metric, Rewrites, Runs
from stylegauge.studies.audit.contest import Contest
from stylegauge.studies.audit.estimates import mean_of_parts
from stylegauge.studies.audit.results import SystemResults
from stylegauge.text.marks import spans_of

if TYPE_CHECKING:
    import pyarrow as pa

_MARK_FIELDS = {"fault": "string", "column": "string", "start": "int32", "end": "int32"}


def summarise(contest: Contest, given: Mapping[str, Runs]) -> dict[str, SystemResults]:
    """On the whole test set, per direction, and per value of --by. `given` is not normalised."""
    systems, floors = contest.systems, contest.floors
    measured, bootstrap = contest.measured, contest.bootstrap
    directions, parts = bootstrap.task.directions(), bootstrap.task.parts
    in_direction, in_part = (
        {part: bootstrap.measure(systems, rows) for part, rows in each.items()}
        for each in (directions, parts)
    )
    summaries = {}
    for name, rewrites in systems.items():
        summary: SystemResults = {
            "floor": floors.get(name),
            "run_variance_known": name in floors or len(set(map(tuple, given[name]))) > 1,
            "runs": [
                {
                    metric: float(each.runs[number])
                    for metric, each in measured[name].items()
                    if np.isfinite(each.runs[number])
                }
                | {"hash": fingerprint(list(run))}
                for number, run in enumerate(given[name])
            ],
            "symptoms": _fault_counts(rewrites, contest.scoring, name in floors),
            "directions": {
                part: bootstrap.estimates(in_direction[part][name], rows)
                for part, rows in directions.items()
            },
            "by": {
                part: bootstrap.estimates(in_part[part][name], rows) for part, rows in parts.items()
            },
        }
        if parts:
            mean = mean_of_parts([each[name] for each in in_part.values()])
            summary["mean_over_by"] = bootstrap.estimates(mean)
        if name in bootstrap.prompted:
            bootstrap.prompted[name].add_to(summary, measured[name])
        summaries[name] = cast(SystemResults, bootstrap.estimates(measured[name]) | summary)
    return summaries


def _fault_counts(
    rewrites: Rewrites, metrics: Sequence[Metric], is_floor: bool
) -> dict[str, float]:
    """A metric that read a sample has its counts scaled up to all the rows."""
    counts = {key: float(flags.sum(axis=1).mean()) for key, flags in rewrites.faults.items()}
    for metric in metrics:
        if metric.sample and (read := metric.sample.floor_rows if is_floor else metric.sample.rows):
            scale = len(rewrites.sources) / len(read)
            counts |= {key: counts[key] * scale for key in metric.flags(rewrites)}
    return counts


def row_table(
    contest: Contest, given: Mapping[str, Runs], sources: Sequence[str]
) -> Callable[[], "pa.Table"]:
    """A row per system, run and source. Its texts are as the user gave them.

    Arrow is slow to import, so the table is made on request, from columns that hold no model.
    """
    bootstrap, tables = contest.bootstrap, []
    for name, rewrites in contest.systems.items():
        runs, rows = len(rewrites.runs), len(rewrites.sources)
        values = dict(rewrites.faults)
        if rewrites.judge is not None:
            values["judged_style"] = rewrites.judged_styles()
        values |= {
            metric: scores.of_rows()
            for metric, scores in rewrites.scores.items()
            if bootstrap.metrics[metric].has_row_values
        }
        values |= {
            metric: ratings.of_outputs(runs, rows)
            for metric, ratings in bootstrap.rated.get(name, {}).items()
        }
        columns: dict[str, Any] = {
            "system": [name] * (runs * rows),
            "run": np.repeat(np.arange(runs), rows),
            "row": np.tile(bootstrap.task.kept_rows or np.arange(rows), runs),
            "source": list(sources) * runs,
            "output": [text for run in given[name] for text in run],
            "target_style": list(rewrites.targets or ()) * runs or [None] * (runs * rows),
            **{key: each.ravel() for key, each in values.items()},
        }
        for metric in contest.scoring:
            if metric.name in rewrites.scores and (marks := metric.marks(rewrites)) is not None:
                texts = zip(marks.ravel(), list(sources) * runs, columns["output"], strict=True)
                columns["marks"] = [each and spans_of(each, *pair) for each, *pair in texts]
        if name in bootstrap.prompted:
            columns |= bootstrap.prompted[name].columns(rows)
        tables.append(columns)
    return partial(_as_arrow, tables)


def _as_arrow(by_system: list[dict[str, Any]]) -> "pa.Table":
    import pyarrow as pa

    types = {"target_style": pa.string(), "marks": pa.list_(pa.struct(_MARK_FIELDS))}
    tables = [
        pa.table({k: pa.array(v, types.get(k), from_pandas=True) for k, v in columns.items()})
        for columns in by_system
    ]
    return pa.concat_tables(tables, promote_options="default")

"""What the user asked to have audited, read and checked before any scoring."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stylegauge.arguments import PathLike, Systems, listed, pairs
from stylegauge.errors import UserError, check_choice
from stylegauge.files.brief import read_brief
from stylegauge.files.runs import read_systems
from stylegauge.files.tables.reading import is_python_table
from stylegauge.files.tables.table import shown
from stylegauge.files.text import without_surrogates
from stylegauge.files.values import LAYER_ROLES, ROLES, Columns, Values
from stylegauge.files.wide import as_table
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import UNNAMED, Runs
from stylegauge.progress import log
from stylegauge.studies.audit.options import AuditOptions, TestSetOptions
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.results import SystemResults
from stylegauge.studies.audit.task import Task
from stylegauge.studies.audit.task_files import from_dataset, from_files
from stylegauge.text.escaping import printable
from stylegauge.text.faults import FAULTS

RunsWithGaps = Sequence[Sequence[str | None]]
# The other keys of a system's results, and the other columns of its rows.
_TAKEN = {
    *FAULTS,
    *SystemResults.__annotations__,
    *("system", "run", "row", "source", "output", "target_style", "judged_style"),
    *("hash", "direction", "marks"),
    *("prompt_name", "raw_reply", "reply_ending", "preamble_removed", "quotes_removed"),
}

_RATING_ROLES = ("rater", "style", "content", "fluency", "overall", "row", "item")


def named_columns(options: TestSetOptions) -> Columns:
    """Those of the test set, the outputs and the scores. Ratings read their own."""
    columns = pairs("--column", "ROLE=NAME", options.column)
    for role in columns:
        if role in _RATING_ROLES and not _has_ratings(options):
            raise UserError(
                f"--column {role}=NAME names a column of ratings, and none are given. Give "
                "--ratings TABLE to audit, or leave it out."
            )
        check_choice("--column role", role, [*ROLES, *LAYER_ROLES, *_RATING_ROLES])
    return {role: name for role, name in columns.items() if role not in _RATING_ROLES}


def _has_ratings(options: TestSetOptions) -> bool:
    return isinstance(options, AuditOptions) and bool(options.rating_tables)


def read_test_and_outputs(
    options: TestSetOptions, dataset: PathLike | None, systems: Systems
) -> tuple[Task, dict[str, Runs], dict[str, PromptedRuns]]:
    if dataset is None and options.sources is None:
        options = replace(options, sources=_table_with_sources(systems, named_columns(options)))
    task = read_task(options, dataset)
    outputs, prompted = read_runs(systems, task, named_columns(options), options.common_rows)
    if not isinstance(options, AuditOptions):  # an audit has its scores still to read
        task.columns_read.check(named_columns(options))
    return *on_common_rows(task, outputs), prompted


def _table_with_sources(systems: Any, columns: Columns) -> Any:
    """The one table of outputs, where it has the sources too. Its `text` might be either."""
    given = systems[0] if isinstance(systems, list) and len(systems) == 1 else systems
    cure = "Give the test set as --sources FILE or --dataset DATASET."
    try:
        table = None if isinstance(given, Mapping) else as_table(given, columns)
    except UserError as error:
        raise UserError(f"{cure} The table of outputs cannot give it: {error}") from None
    if table is None:
        raise UserError(cure)
    if not table.find(columns.get("source", ""), *set(ROLES["source"]) - {"text"}):
        raise UserError(
            f"{cure} If the sources are a column "
            f"of {table.origin}, give --column source=NAME, from: {shown(table.columns)}."
        )
    return given


def read_task(options: TestSetOptions, dataset: PathLike | None, config: str | None = None) -> Task:
    brief = read_brief(options.style_examples, options.style_guide, options.questions)
    task = _test_set(options, dataset, config)
    if brief.describes_style:
        targets = task.targets or [UNNAMED] * len(task.sources)
        if len(set(targets)) > 1:
            raise UserError(
                "--style-examples and --style-guide describe one style, and the rows ask for "
                f"{shown(sorted(set(targets)))}. Audit each target style on its own."
            )
        task = replace(task, targets=targets)
    return replace(task, brief=brief)


def _test_set(options: TestSetOptions, dataset: PathLike | None, config: str | None) -> Task:
    """With both a dataset and sources, the dataset gives only the text to learn from."""
    reference, to, to_file = options.reference, options.to, options.to_file
    by = options.by if isinstance(options, AuditOptions) else None
    streams = [reference] if is_python_table(reference) else listed(reference)
    if to is not None and to_file is not None:
        raise UserError("Give either --to or --to-file.")
    if dataset is not None and options.sources is None:
        if streams or to is not None or to_file is not None:
            raise UserError(
                "--reference, --to and --to-file go with --sources. A dataset has its own."
            )
        return from_dataset(dataset, options.split, config, by)
    if options.split != TestSetOptions.split:
        raise UserError(
            "--split picks a dataset's test set, and --sources takes its place. Give one of them."
        )
    task = from_files(options.sources, streams, to, to_file, named_columns(options), by)
    return task if dataset is None else _with_dataset(task, dataset, config)


def _with_dataset(task: Task, argument: PathLike, config: str | None) -> Task:
    from stylegauge.builders.loading import Dataset

    if task.targets is None:
        raise UserError("--sources needs the target style. Give --to STYLE or --to-file FILE.")
    dataset = Dataset(argument)
    task = replace(task, dataset=dataset, config=dataset.transfer_config(config))
    if task.train is not None:
        for target in dict.fromkeys(task.targets or []):
            check_choice("target style", target, task.train.styles)
    return task


def read_runs(
    systems: Systems, task: Task, columns: Columns, with_gaps: bool = False
) -> tuple[dict[str, RunsWithGaps], dict[str, PromptedRuns]]:
    """Each system's outputs, and the prompts of those whose tables name them."""
    outputs: dict[str, RunsWithGaps] = {}
    prompted = {}
    for name, runs in read_systems(systems, task.row_keys, "output", columns, with_gaps).items():
        for number, run in enumerate(runs, 1):
            rows = sum(line is not None for line in run.lines)
            task.columns_read.add(run)
            if "output" not in run.named and rows == len(task.sources):
                _check_not_the_sources(run, task)
            # How files were dealt out to runs is worth keeping in view.
            (log.info if len(runs) > 1 else log.passing)(
                printable(f"{name}, run {number} of {len(runs)}: {rows} lines from {run.origin}")
            )
        outputs[name] = [run.lines for run in runs]
        if all(prompts := [run.prompt for run in runs]):
            prompted[name] = PromptedRuns(prompts)
        elif any(prompts):
            raise UserError(
                printable(
                    f"{runs[prompts.index('')].origin} names no prompt, and other runs of {name} "
                    "do. Give every run a prompt_name, or none."
                )
            )
    if not outputs:
        raise UserError("There is nothing to audit. Give at least one system's outputs.")
    return outputs, prompted


def _check_not_the_sources(run: Values, task: Task) -> None:
    """A column `text` may be either."""
    if run.table and "source" not in run.keys and sorted(run.lines) == sorted(task.sources):
        raise UserError(
            f"What was taken for the outputs in {run.origin} is the sources. Name the right column "
            f"with --column output=NAME, from: {shown(run.table.columns)}."
        )


def check_names(names: Sequence[str], asked_for: Collection[str] = ()) -> None:
    """Those of the user's own metrics and scores.

    A built-in metric that needs a model keeps its name only where it was `asked_for`, so that a
    new one does not take away a name that users already give to their own scores.
    """
    taken = {*_TAKEN, *asked_for, *(n for n in names if _is_always_taken(n))}
    for name, count in Counter(names).items():
        if not isinstance(name, str) or name != without_surrogates(name):
            raise UserError(f"A score's name must be text, not {name!r}.")
        if name in taken or count > 1:
            raise UserError(f"The results already use the name {name!r}. Name yours otherwise.")


def _is_always_taken(name: str) -> bool:
    return name in METRICS and (METRICS[name].is_default or bool(METRICS[name].made_of))


def read_scores(
    options: AuditOptions, run_counts: Mapping[str, int], task: Task
) -> dict[str, dict[str, np.ndarray]]:
    """{metric: systems}, or METRIC:NAME=PATH arguments → {metric: {system: [run, row]}}.

    These are an audit's last tables, so a column of --column that none had is refused here.
    """
    asked = options.score if isinstance(options.score, Mapping) else _by_metric(options.score)
    check_names(list(asked))
    scores: dict[str, dict[str, np.ndarray]] = {}
    for metric, systems in asked.items():
        test, columns = (task.whole or task).row_keys, named_columns(options)
        for name, runs in read_systems(systems, test, "score", columns, bool(task.whole)).items():
            check_choice(f"system for the score {metric}:", name, run_counts)
            for run in runs:
                task.columns_read.add(run)
            runs = [_on_kept_rows(run, task) for run in runs]
            if len(runs) != run_counts[name]:
                raise UserError(
                    f"{name} has {run_counts[name]} runs, and {metric} scores for {len(runs)}. "
                    "Give them for each run, in the same order."
                )
            scores.setdefault(metric, {})[name] = np.array([_numbers(run) for run in runs])
    return scores


def _on_kept_rows(run: Values, task: Task) -> Values:
    if task.kept_rows is None:
        return run
    kept = run.take(task.kept_rows)
    if None in kept.lines:
        raise UserError(
            printable(
                f"{run.origin} has no score for the source "
                f"{task.sources[kept.lines.index(None)][:60]!r}. Score every common row."
            )
        )
    return kept


def _by_metric(arguments: Iterable[str] | None) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for argument in listed(arguments):
        metric, colon, rest = argument.partition(":") if isinstance(argument, str) else ("", "", "")
        if not (metric and colon and "=" in rest):
            raise UserError(f"--score takes METRIC:NAME=PATH, not {argument!r}.")
        grouped.setdefault(metric, []).append(rest)
    return grouped


def _numbers(run: Values) -> list[float]:
    numbers = []
    for row, line in enumerate(run.lines):
        try:
            numbers.append(float(line.replace("−", "-") if isinstance(line, str) else line))
        except (TypeError, ValueError, OverflowError):
            numbers.append(math.nan)
        if not math.isfinite(numbers[-1]):
            raise UserError(f"{run.place(row)}: {line!r} is not a number. Write one such as 0.83.")
    return numbers


def on_common_rows(task: Task, outputs: Mapping[str, RunsWithGaps]) -> tuple[Task, dict[str, Runs]]:
    """None marks a row that a run lacks. A blank output is an output, and its row stays."""
    rows = range(len(task.sources))
    complete = {
        name: {row for row in rows if all(run[row] is not None for run in runs)}
        for name, runs in outputs.items()
    }
    kept = [row for row in rows if all(row in each for each in complete.values())]
    counts = {name: len(each) for name, each in complete.items()}
    if not kept:
        have = ", ".join(f"{name} has {count:,}" for name, count in counts.items())
        raise UserError(
            f"No test row has an output from every run of every system: {have}. Leave out a "
            "system, or rewrite the same rows with all."
        )
    cut: dict[str, Runs] = {
        name: [[run[row] or "" for row in kept] for run in runs] for name, runs in outputs.items()
    }
    return (task if len(kept) == len(rows) else task.on_rows(kept, counts)), cut

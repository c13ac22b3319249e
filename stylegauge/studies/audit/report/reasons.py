"""Why the leader leads: a few real outputs in which it and the runner-up differ."""

from typing import TYPE_CHECKING, Any

import numpy as np

from stylegauge.render.document import Paragraph, ReportTable, Section
from stylegauge.studies.audit.report.summary import runner_up
from stylegauge.studies.audit.report.wording import obstacle, shown
from stylegauge.studies.audit.results import AuditResults

if TYPE_CHECKING:
    import pyarrow as pa

_CLEAR = 0.5  # of the standard deviation of the scores: a smaller difference is a tie
_LONGEST, _LEAD_IN = 240, 60  # characters


def reasons(results: AuditResults, rows: "pa.Table") -> Section | None:
    """Typical rows and not the most flattering, with one that the runner-up wins."""
    axis = results["axes"][0]
    leader = next(iter(results["verdict"]["leaders"].get(axis, ())), None)
    if obstacle(results) or leader is None or axis not in rows.column_names:
        return None
    if (rival := runner_up(results, leader)) is None:
        return None
    display, ours, theirs = shown(results, axis), *(_of(rows, n, axis) for n in (leader, rival))
    pairs = [(ours[line], theirs[line]) for line in ours if line in theirs]
    if not pairs:
        return None
    scores = np.array([[row[axis] for row in pair] for pair in pairs], float)
    leads = display.sign * (scores[:, 0] - scores[:, 1])
    leads[[first["output"] == second["output"] for first, second in pairs]] = 0
    order, least = np.argsort(-leads, kind="stable"), _CLEAR * scores.std()
    wins, losses = order[leads[order] > least], order[leads[order] < -least]
    # A system that often says the same would fill the table with it.
    distinct = np.array([*{pairs[n][1]["output"]: n for n in wins}.values()], int)
    picked = [*_spread(distinct, 3 - bool(len(losses))), *_spread(losses, 1)]
    if not picked:
        return None
    text = (
        f"Of {len(pairs):,} texts, {leader} has a clearly {display.gain} on {len(wins):,}, and "
        f"{rival} on {len(losses):,}. On the others they are close. These are typical examples."
    )
    cells = [
        [
            str(pairs[n][0]["row"] + 1),
            *_excerpts(pairs[n][0]["source"], *(row["output"] for row in pairs[n])),
            " against ".join(display.number(value) for value in scores[n]),
        ]
        for n in picked
    ]
    keys = ["line", "source", "leader", "runner_up", "scores"]
    caption = (
        f"Outputs of {leader} and {rival}, from the first run of each. The score of a single "
        "output can be far off, so read them yourself."
    )
    header = ["line", "source", leader, rival, display.heading]
    records = [dict(zip(keys, row, strict=True)) for row in cells]
    table = ReportTable("differences", caption, header, cells, records, len(header))
    return Section("Where the best two differ", [Paragraph(text), table])


def _of(rows: "pa.Table", system: str, axis: str) -> dict[int, dict[str, Any]]:
    """The scored rows of its first run, by line."""
    import pyarrow.compute as pc

    is_wanted = (pc.field("system") == system) & (pc.field("run") == 0) & pc.field(axis).is_valid()
    found = rows.filter(is_wanted).select(["row", "source", "output", axis])
    return {row["row"]: row for row in found.to_pylist()}


def _spread(ordered: np.ndarray, count: int) -> list[int]:
    """Evenly spaced, away from both ends."""
    places = (len(ordered) * n // (count + 1) for n in range(1, count + 1))
    return list(dict.fromkeys(int(ordered[n]) for n in places if len(ordered)))


def _excerpts(source: str, *outputs: str) -> list[str]:
    """Long texts are shown from a little before the outputs part."""
    is_long = max(map(len, outputs)) > _LONGEST
    letters = enumerate(zip(*outputs, strict=False))
    parting = next((place for place, each in letters if len(set(each)) > 1), 0)
    start = max(parting - _LEAD_IN, 0) if is_long else 0
    return [
        "…" * bool(start) + text[start:][:_LONGEST] + "…" * (len(text) > start + _LONGEST)
        for text in (source, *outputs)
    ]

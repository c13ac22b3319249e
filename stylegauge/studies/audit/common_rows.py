"""--common-rows: the part of a test set that every run of every system has rewritten."""

from collections.abc import Mapping, Sequence

from stylegauge.errors import UserError
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task

RunsWithGaps = Sequence[Sequence[str | None]]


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

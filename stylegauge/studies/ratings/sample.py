"""The sources that are rated, with their rewrites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings import ids
from stylegauge.studies.ratings.checks import Check
from stylegauge.studies.ratings.items import Output, drawn_run, rows_by_source
from stylegauge.studies.ratings.typography import Typography


@dataclass
class Item:
    """One rewrite to rate. A rater sees neither its `authors` nor whether it is a `check`."""

    id: str
    row: int
    source: str
    target_style: str
    output: str
    authors: list[Output] = field(default_factory=list)
    check: Check | None = None


def shuffled_rows(task: Task, random: np.random.Generator) -> list[int]:
    """A row for each different source and target style. A sample is the start of this list."""
    return random.permutation([rows[0] for rows in rows_by_source(task).values()]).tolist()


def items_of(
    row: int, task: Task, targets: Sequence[str], runs_of: Mapping[str, Runs], shown: Typography
) -> list[Item]:
    """One run's output of each system. Equal outputs are one item."""
    text, target = shown(task.sources[row]), targets[row]
    source, items = ids.source_id(task.sources[row], target), dict[str, Item]()
    for system, runs in runs_of.items():
        run = drawn_run(source, len(runs))
        item = ids.output_id(source, runs[run][row])
        items.setdefault(item, Item(item, row, text, target, shown(runs[run][row])))
        items[item].authors.append(Output(system, run, row))
    return list(items.values())

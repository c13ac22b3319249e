"""The sources that are rated, with their rewrites."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings import ids

if TYPE_CHECKING:
    from stylegauge.studies.ratings.checks import AttentionCheck


class Output(NamedTuple):
    """Where an output is. Runs and rows count from 0."""

    system: str
    run: int
    row: int


@dataclass
class PacketItem:
    """One rewrite to rate. A rater sees neither its `authors` nor whether it is a `check`."""

    id: str
    row: int
    source: str
    target_style: str
    output: str
    authors: list[Output] = field(default_factory=list)
    check: "AttentionCheck | None" = None


@dataclass(frozen=True)
class Pool:
    """The texts that items are made of. `shown` gives a text the form in which raters see it."""

    task: Task
    targets: Sequence[str]
    runs_of: Mapping[str, Runs]
    shown: Callable[[str], str]

    def items_of(self, row: int) -> list[PacketItem]:
        """One run's output of each system. Equal outputs are one item."""
        text, target = self.shown(self.task.sources[row]), self.targets[row]
        source, items = ids.source_id(self.task.sources[row], target), dict[str, PacketItem]()
        for system, runs in self.runs_of.items():
            run = drawn_run(source, len(runs))
            item = ids.output_id(source, runs[run][row])
            items.setdefault(item, PacketItem(item, row, text, target, self.shown(runs[run][row])))
            items[item].authors.append(Output(system, run, row))
        return list(items.values())


def rows_by_source(task: Task) -> dict[str, list[int]]:
    """The rows that have each source id. Most have one."""
    rows = defaultdict(list)
    for row, source in enumerate(task.sources):
        rows[ids.source_id(source, task.targets[row] if task.targets else None)].append(row)
    return dict(rows)


def drawn_run(source: str, runs: int) -> int:
    """The run whose output is rated. It follows from the source's id, so an audit knows it too."""
    return ids.as_number(source) % runs


def shuffled_rows(task: Task, random: np.random.Generator) -> list[int]:
    """A row for each different source and target style. A sample is the start of this list."""
    return random.permutation([rows[0] for rows in rows_by_source(task).values()]).tolist()

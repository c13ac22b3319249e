"""A packet's attention checks. They rewrite its own sources, so that they look like its items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.rating import ids
from stylegauge.studies.rating.checks import CHECKS
from stylegauge.studies.rating.sample import Item

_FEWEST_OF_A_KIND, _ITEMS_PER_CHECK = 2, 25
_DRAWS, _CANDIDATES = 200, 30


@dataclass
class CheckMaker:
    """Every rater who gets a check on the same source sees the same text, as its id is the same."""

    task: Task
    runs_of: Mapping[str, Runs]

    def checks_for(self, items: Sequence[Item], random: np.random.Generator) -> list[Item]:
        wanted = max(_FEWEST_OF_A_KIND, round(len(items) / _ITEMS_PER_CHECK / len(CHECKS)))
        seen = {(item.row, item.output) for item in items}
        sources, made = _longer_half_first(items, random), list[Item]()
        for check in CHECKS:
            taken, count = {item.row for item in made}, 0
            for item in sorted(sources, key=lambda each: each.row in taken):
                output = check.output(item.source, self._other_rewrites(item))
                if output and (item.row, output) not in seen:
                    check_id = ids.check_id(ids.source_of(item.id), check.name)
                    made.append(replace(item, id=check_id, output=output, authors=[], check=check))
                    if (count := count + 1) == wanted:
                        break
        return made

    def _other_rewrites(self, item: Item) -> list[str]:
        """Of other passages: if possible in the item's target style, and of about its length."""
        task, runs = self.task, [runs[0] for runs in self.runs_of.values()]
        random = np.random.default_rng(ids.as_number(ids.source_of(item.id)))
        draws = random.integers([len(runs), len(task.sources)], size=(_DRAWS, 2))
        unlikeness = {
            ids.as_seen(runs[run][row]): (
                task.targets is not None and task.targets[row] != item.target_style,
                abs(len(runs[run][row]) - len(item.source)),
            )
            for run, row in draws
            if task.groups[row] != task.groups[item.row] and runs[run][row].strip()
        }
        return sorted(unlikeness, key=unlikeness.__getitem__)[:_CANDIDATES]


def _longer_half_first(items: Sequence[Item], random: np.random.Generator) -> list[Item]:
    """An item per source. Two short texts, such as "Great!" and "Awful.", can seem related."""
    sources = list({item.row: item for item in items if item.source}.values())
    middle = np.median([len(item.source) for item in sources] or [0])
    shuffled = [sources[index] for index in random.permutation(len(sources))]
    return sorted(shuffled, key=lambda item: bool(len(item.source) < middle))

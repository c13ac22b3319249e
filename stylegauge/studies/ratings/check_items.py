"""A packet's attention checks, which nothing but their texts may set apart.

A source that got a check on top of its rewrites would be shown more often than any other. So checks
take the places of rewrites, of a source that the packet does not otherwise have.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings import ids
from stylegauge.studies.ratings.checks import CHECKS, FILLER, MOST_FILLERS, Check, filler_id
from stylegauge.studies.ratings.sample import Item, items_of
from stylegauge.studies.ratings.typography import Typography

_FEWEST_OF_A_KIND, _ITEMS_PER_CHECK = 2, 25
_DRAWS, _CANDIDATES, _SPARE_SOURCES = 200, 30, 200


@dataclass
class CheckMaker:
    """Every rater who gets a check on the same source sees the same text, as its id is the same."""

    task: Task
    targets: Sequence[str]
    runs_of: Mapping[str, Runs]
    shown: Typography
    rows: Sequence[int]  # one for each different source, with the sample first

    def checks_for(self, items: Sequence[Item], random: np.random.Generator) -> list[Item]:
        """With the fillers that go with them."""
        each = max(_FEWEST_OF_A_KIND, round(len(items) / _ITEMS_PER_CHECK / len(CHECKS)))
        wanted, made = dict.fromkeys(CHECKS, each), list[Item]()
        own = list(dict.fromkeys(item.row for item in items))
        for rewrites in self._longer_half_first(self._spare_rows(set(own)), random):
            if checks := list(islice(self._checks(rewrites[0], wanted), len(rewrites))):
                made += checks + _fillers(rewrites, checks, random)
        # Where the packet has nearly every source, those with the fewest rewrites stand out least.
        for rewrites in sorted(self._longer_half_first(own, random), key=len):
            checks_on_it = self._checks(rewrites[0], wanted, {item.output for item in rewrites})
            made += islice(checks_on_it, len(CHECKS) if len(own) < 2 * each else 1)
        return made

    def _spare_rows(self, own: set[int]) -> list[int]:
        """Those outside the sample come first, and then those of other raters."""
        texts = {self.task.sources[row] for row in own}
        rows = (row for row in reversed(self.rows) if self.task.sources[row] not in texts)
        return list(islice(rows, _SPARE_SOURCES))

    def _checks(
        self, item: Item, wanted: dict[Check, int], taken: Collection[str] = ()
    ) -> Iterator[Item]:
        """On the item's source, with no text that is `taken`. Each is counted off `wanted`."""
        for check in sorted(filter(wanted.get, CHECKS), key=lambda check: -wanted[check]):
            output = check.output(item.source, self._other_rewrites(item))
            if output and output not in taken:
                wanted[check] -= 1
                check_id = ids.check_id(ids.source_of(item.id), check.name)
                yield replace(item, id=check_id, output=output, authors=[], check=check)

    def _other_rewrites(self, item: Item) -> list[str]:
        """Of other passages: if possible in the item's target style, and of about its length."""
        task, runs = self.task, [runs[0] for runs in self.runs_of.values()]
        random = np.random.default_rng(ids.as_number(ids.source_of(item.id)))
        draws = random.integers([len(runs), len(task.sources)], size=(_DRAWS, 2))
        unlikeness = {
            runs[run][row]: (
                self.targets[row] != item.target_style,
                abs(len(runs[run][row]) - len(item.source)),
            )
            for run, row in draws
            if task.groups[row] != task.groups[item.row] and runs[run][row].strip()
        }
        return list(map(self.shown, sorted(unlikeness, key=unlikeness.__getitem__)[:_CANDIDATES]))

    def _longer_half_first(self, rows: list[int], random: np.random.Generator) -> list[list[Item]]:
        """Each source's rewrites. Two short texts, such as "Great!" and "Awful.", seem related."""
        sources = self.task.sources
        rows = [row for row in random.permutation(rows).tolist() if sources[row].strip()]
        middle = np.median([len(sources[row]) for row in rows] or [0])
        return [
            items_of(row, self.task, self.targets, self.runs_of, self.shown)
            for row in sorted(rows, key=lambda row: bool(len(sources[row]) < middle))
        ]


def _fillers(rewrites: list[Item], checks: list[Item], random: np.random.Generator) -> list[Item]:
    """The rewrites whose places no check took. They are no sample, so they score no system."""
    taken, source = {check.output for check in checks}, ids.source_of(rewrites[0].id)
    shuffled = [rewrites[n] for n in random.permutation(len(rewrites))]
    kept = sorted(shuffled, key=lambda item: item.output not in taken)[len(checks) :]
    return [
        replace(item, id=filler_id(source, number), authors=[], check=FILLER)
        for number, item in enumerate(kept[:MOST_FILLERS])
    ]

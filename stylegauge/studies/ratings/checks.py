"""Attention checks: items whose answer does not depend on the style or the language.

Nothing but their texts may set them apart. A source that got a check on top of its rewrites would
be shown more often than any other. So checks take the places of rewrites, of a source that the
packet does not otherwise have.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from stylegauge.studies.ratings import ids
from stylegauge.studies.ratings.sample import PacketItem, Pool

_STEM, _PHRASE = 3, 8  # characters
_MOST_SHARED = 0.1

_FEWEST_OF_A_KIND, _ITEMS_PER_CHECK = 2, 25
_DRAWS, _CANDIDATES, _SPARE_SOURCES = 200, 30, 200


@dataclass(frozen=True)
class AttentionCheck:
    """A careful rater gives `aspect` a rating from `least` to `most`, on the scale of 1 to 5."""

    name: str
    description: str
    aspect: str
    least: int
    most: int
    output: Callable[[str, Sequence[str]], str | None]  # of a source, given other passages

    def passes(self, rating: float) -> bool:
        return self.least <= rating <= self.most


def _overlap(first: str, second: str, length: int) -> float:
    """The share of character n-grams in common, which needs no spaces between words."""
    texts = first.casefold(), second.casefold()
    a, b = ({t[i : i + length] for i in range(max(len(t) - length, 0) + 1)} for t in texts)
    return len(a & b) / min(len(a), len(b))


def _least_alike(source: str, others: Sequence[str]) -> str | None:
    """None where all share phrases with the source, as texts from one template do."""
    unrelated = [other for other in others if _overlap(source, other, _PHRASE) < _MOST_SHARED]
    return min(unrelated, key=lambda other: _overlap(source, other, _STEM), default=None)


# No rating passes both, so no one passes by giving one throughout. Two reviews of a meal can
# seem partly alike, so a 3 passes the first.
CHECKS = (
    AttentionCheck(
        "unrelated", "the rewrite is about something else", "content", 1, 3, _least_alike
    ),
    AttentionCheck(
        "unchanged", "the rewrite is the original", "content", 4, 5, lambda source, _: source
    ),
)
# A real rewrite that keeps a check company. It asks about no aspect, so it is never counted.
FILLER = AttentionCheck("filler", "any rating will do", "", 1, 5, lambda *_: None)
MOST_FILLERS = 50  # of one source


def _filler_id(source: str, number: int) -> str:
    return ids.check_id(source, f"{FILLER.name} {number}")


def check_of(item: str) -> AttentionCheck | None:
    """The check that has this id, if any does."""
    return _checks_on(ids.source_of(item)).get(item)


@lru_cache(maxsize=4096)
def _checks_on(source: str) -> dict[str, AttentionCheck]:
    fillers = {_filler_id(source, number): FILLER for number in range(MOST_FILLERS)}
    return fillers | {ids.check_id(source, check.name): check for check in CHECKS}


@dataclass
class CheckMaker:
    """Every rater who gets a check on the same source sees the same text, as its id is the same."""

    pool: Pool
    rows: Sequence[int]  # one for each different source, with the sample first

    def checks_for(
        self, items: Sequence[PacketItem], random: np.random.Generator
    ) -> list[PacketItem]:
        """With the fillers that go with them."""
        each = max(_FEWEST_OF_A_KIND, round(len(items) / _ITEMS_PER_CHECK / len(CHECKS)))
        wanted, made = dict.fromkeys(CHECKS, each), list[PacketItem]()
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
        sources = self.pool.task.sources
        texts = {sources[row] for row in own}
        rows = (row for row in reversed(self.rows) if sources[row] not in texts)
        return list(islice(rows, _SPARE_SOURCES))

    def _checks(
        self, item: PacketItem, wanted: dict[AttentionCheck, int], taken: Collection[str] = ()
    ) -> Iterator[PacketItem]:
        """On the item's source, with no text that is `taken`. Each is counted off `wanted`."""
        for check in sorted(filter(wanted.get, CHECKS), key=lambda check: -wanted[check]):
            output = check.output(item.source, self._other_rewrites(item))
            if output and output not in taken:
                wanted[check] -= 1
                check_id = ids.check_id(ids.source_of(item.id), check.name)
                yield replace(item, id=check_id, output=output, authors=[], check=check)

    def _other_rewrites(self, item: PacketItem) -> list[str]:
        """Of other passages: if possible in the item's target style, and of about its length."""
        task, runs = self.pool.task, [runs[0] for runs in self.pool.runs_of.values()]
        random = np.random.default_rng(ids.as_number(ids.source_of(item.id)))
        draws = random.integers([len(runs), len(task.sources)], size=(_DRAWS, 2))
        unlikeness = {
            runs[run][row]: (
                self.pool.targets[row] != item.target_style,
                abs(len(runs[run][row]) - len(item.source)),
            )
            for run, row in draws
            if task.groups[row] != task.groups[item.row] and runs[run][row].strip()
        }
        return list(
            map(self.pool.shown, sorted(unlikeness, key=unlikeness.__getitem__)[:_CANDIDATES])
        )

    def _longer_half_first(
        self, rows: list[int], random: np.random.Generator
    ) -> list[list[PacketItem]]:
        """Each source's rewrites. Two short texts, such as "Great!" and "Awful.", seem related."""
        sources = self.pool.task.sources
        rows = [row for row in random.permutation(rows).tolist() if sources[row].strip()]
        middle = np.median([len(sources[row]) for row in rows] or [0])
        return [
            self.pool.items_of(row)
            for row in sorted(rows, key=lambda row: bool(len(sources[row]) < middle))
        ]


def _fillers(
    rewrites: list[PacketItem], checks: list[PacketItem], random: np.random.Generator
) -> list[PacketItem]:
    """The rewrites whose places no check took. They are no sample, so they score no system."""
    taken, source = {check.output for check in checks}, ids.source_of(rewrites[0].id)
    shuffled = [rewrites[n] for n in random.permutation(len(rewrites))]
    kept = sorted(shuffled, key=lambda item: item.output not in taken)[len(checks) :]
    return [
        replace(item, id=_filler_id(source, number), authors=[], check=FILLER)
        for number, item in enumerate(kept[:MOST_FILLERS])
    ]

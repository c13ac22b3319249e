"""Attention checks: items whose answer does not depend on the style or the language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from stylegauge.studies.ratings.ids import check_id, source_of

_STEM, _PHRASE = 3, 8  # characters
_MOST_SHARED = 0.1


@dataclass(frozen=True)
class Check:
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
    Check("unrelated", "the rewrite is about something else", "content", 1, 3, _least_alike),
    Check("unchanged", "the rewrite is the original", "content", 4, 5, lambda source, _: source),
)
# A real rewrite that keeps a check company. It asks about no aspect, so it is never counted.
FILLER = Check("filler", "any rating will do", "", 1, 5, lambda *_: None)
MOST_FILLERS = 50  # of one source


def filler_id(source: str, number: int) -> str:
    return check_id(source, f"{FILLER.name} {number}")


def check_of(item: str) -> Check | None:
    """The check that has this id, if any does."""
    return _checks_on(source_of(item)).get(item)


@lru_cache(maxsize=4096)
def _checks_on(source: str) -> dict[str, Check]:
    fillers = {filler_id(source, number): FILLER for number in range(MOST_FILLERS)}
    return fillers | {check_id(source, check.name): check for check in CHECKS}

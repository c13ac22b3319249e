"""Attention checks: items whose answer does not depend on the style or the language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stylegauge.studies.rating.ids import check_id, source_of


@dataclass(frozen=True)
class Check:
    """A careful rater gives `aspect` a rating from `least` to `most`, on the scale of 1 to 5."""

    name: str
    description: str
    aspect: str
    least: int
    most: int
    output: Callable[[str, Sequence[str]], str]  # from the source, and texts of other passages

    def passes(self, rating: float) -> bool:
        return self.least <= rating <= self.most


def overlap(first: str, second: str) -> float:
    """The share of letter triples in common, which needs no spaces between words."""
    a, b = ({t[i : i + 3] for i in range(len(t))} for t in (first.casefold(), second.casefold()))
    return len(a & b) / max(min(len(a), len(b)), 1)


def _least_alike(source: str, others: Sequence[str]) -> str:
    return min(others, key=lambda other: overlap(source, other))


# Their answers lie at opposite ends, so no one passes by giving one rating throughout.
CHECKS = (
    Check("unrelated", "the rewrite is about something else", "content", 1, 2, _least_alike),
    Check("unchanged", "the rewrite is the original", "content", 4, 5, lambda source, _: source),
)


def check_of(item: str) -> Check | None:
    """The check that has this id, if any does."""
    return next((c for c in CHECKS if check_id(source_of(item), c.name) == item), None)

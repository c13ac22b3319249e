"""Numbers as people read them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # the command line imports this file, and must not wait for numpy
    from stylegauge.stats.intervals import Estimate, Score

MISSING = "n/a"
Bounded: TypeAlias = "Estimate | Score | Mapping[str, float | None] | None"


def number(value: float | None, scale: float = 1, places: int = 1) -> str:
    """`value` times `scale`, rounded, with a true minus sign."""
    if value is None:
        return MISSING
    return f"{round(value * scale, places) + 0.0:.{places}f}".replace("-", "−")  # + 0.0 mends −0.0


def with_interval(estimate: Bounded, scale: float = 1, places: int = 1) -> str:
    """As in 0.5 [0.4, 0.6]."""
    if estimate is None:
        return MISSING
    value, low, high = (number(estimate[key], scale, places) for key in ("value", "low", "high"))
    return value if estimate["low"] is None else f"{value} [{low}, {high}]"


def with_margin(estimate: Bounded, scale: float = 1, places: int = 1) -> str:
    """As in 0.5 ± 0.1. Of an asymmetric interval it gives the longer side, so it hides none."""
    value, low, high = (estimate[key] if estimate else None for key in ("value", "low", "high"))
    if value is None or low is None or high is None:
        return number(value, scale, places)
    margin = max(value - low, high - value)
    return f"{number(value, scale, places)} ± {number(margin, scale, places)}"


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else number(value, places=3)


def spread(name: str, estimate: Bounded) -> dict[str, float | None]:
    """An estimate as three CSV columns."""
    values = [estimate[key] if estimate else None for key in ("value", "low", "high")]
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], joiner: str = "and") -> str:
    return f" {joiner} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

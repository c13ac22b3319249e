"""Numbers as people read them."""

from collections.abc import Mapping
from typing import Any

MISSING = "n/a"


def number(value: float | None, scale: float = 1, places: int = 1) -> str:
    if value is None:
        return MISSING
    return f"{round(value * scale, places) + 0.0:.{places}f}".replace("-", "−")  # + 0.0 mends −0.0


def with_interval(estimate: Mapping[str, Any] | None, scale: float = 1, places: int = 1) -> str:
    if estimate is None:
        return MISSING
    value, low, high = (number(estimate[key], scale, places) for key in ("value", "low", "high"))
    return value if estimate["low"] is None else f"{value} [{low}, {high}]"


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else number(value, places=3)


def spread(name: str, estimate: Mapping[str, Any] | None) -> dict[str, float | None]:
    """An estimate as three CSV columns."""
    columns = {name: "value", f"{name}_low": "low", f"{name}_high": "high"}
    return {column: estimate[key] if estimate else None for column, key in columns.items()}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

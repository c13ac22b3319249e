"""The α × k grid and the names of its configs."""

import re
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from stylegauge.errors import UserError

STANDARD_ALPHAS = tuple(Decimal(tenths) / 10 for tenths in range(0, 11, 2))
STANDARD_KS = (2, 3, 4, 5)
_MAX_PLACES = 12


def parse_alpha(value: float | str | Decimal) -> Decimal:
    """α as the decimal that was typed, so that 0.29 of 100 rows is 29."""
    try:
        alpha = Decimal(str(value))
    except InvalidOperation:
        raise UserError(f"α must be a number from 0 to 1, such as 0.25, not {value!r}.") from None
    if not alpha.is_finite() or not 0 <= alpha <= 1:
        raise UserError(f"α must be from 0 to 1, not {value}. For 40% overlap, write 0.4.")
    # Rounding turns numpy's 0.6000000000000001 into the 0.6 that was meant; abs() mends -0.
    return abs(round(alpha, _MAX_PLACES)).normalize()


def alpha_text(alpha: float | Decimal) -> str:
    """The shortest exact decimal, with at least one place."""
    text = f"{parse_alpha(alpha):f}"
    return text if "." in text else f"{text}.0"


class Cell(NamedTuple):
    """One dataset of the grid."""

    k: int
    alpha: Decimal

    @property
    def name(self) -> str:
        return f"alpha{alpha_text(self.alpha)}_k{self.k}"

    @classmethod
    def from_name(cls, name: str) -> "Cell | None":
        match = re.fullmatch(r"alpha(\d+\.\d+)_k(\d+)", name)
        return cls(int(match[2]), parse_alpha(match[1])) if match else None

"""The raters' scale, and a cell as a rating on it."""

import math
import re
import unicodedata
from dataclasses import dataclass

from stylegauge.errors import UserError

_NUMBER = r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
_LABELLED = re.compile(rf"({_NUMBER})(?:\s*[-–—:=( ]\s*[^\W\d]\D*)?")  # as in "4 - good"
_BLANK = {"", "-", "na", "n/a", "#n/a", "nan", "null"}
# Li et al. pass a 4 on the scale of 1 to 5, which is this far up.
_PASS_MARK = 0.75


@dataclass(frozen=True)
class Scale:
    """Higher is better, and a rating of at least `success` passes."""

    lowest: float
    highest: float
    success: float

    @classmethod
    def parse(cls, scale: str | None, success: str | None = None) -> "Scale":
        pattern = rf"\s*({_NUMBER})\s*(?:[-–:]|\.\.|to)\s*({_NUMBER})\s*"
        ends = re.fullmatch(pattern, "1-5" if scale is None else scale)
        lowest, highest = (number(ends[1]), number(ends[2])) if ends else (0, 0)
        if not -math.inf < lowest < highest < math.inf:
            raise UserError(
                f"--rating-scale takes the worst rating and the best, such as 1-7, not {scale!r}. "
                "If lower is better on your scale, reverse the ratings."
            )
        mark = lowest + _PASS_MARK * (highest - lowest) if success is None else number(success)
        if not lowest < mark <= highest:
            raise UserError(
                f"--rating-success takes a rating above {lowest:g} and up to {highest:g}, not "
                f"{success!r}."
            )
        return cls(lowest, highest, mark)

    def __str__(self) -> str:
        return f"{self.lowest:g} to {self.highest:g}"

    def __contains__(self, value: float) -> bool:
        return self.lowest <= value <= self.highest

    def rating(self, text: str, column: str, aspect: str, place: str) -> float:
        if math.isnan(value := number(text)):
            raise UserError(
                f"{place}: {column} is {text[:40]!r}, which is no rating. Write a number from "
                f"{self}, or leave it blank. If another column holds these ratings, give --column "
                f"{aspect}=NAME."
            )
        if value not in self:
            raise UserError(
                f"{place}: {column} is {value:g}, outside the scale of {self}. Correct it, or "
                "state your scale, as in --rating-scale 1-7."
            )
        return value


def is_blank(text: str) -> bool:
    return text.strip().casefold() in _BLANK


def number(text: str) -> float:
    """NaN where the text is none."""
    found = _LABELLED.fullmatch(unicodedata.normalize("NFKC", text).strip().replace("−", "-"))
    return float(found[1].replace(",", ".")) if found else math.nan

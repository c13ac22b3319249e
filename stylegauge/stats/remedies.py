"""Whether another classifier helps against a shortcut, and which one to recommend.

A study gives each remedy's paired gain in accuracy, on rows that do not reward the shortcut. Where
it also measures reliance on the shortcut, a remedy must lower that.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypedDict

from stylegauge.stats.comparison import LEVEL, holm
from stylegauge.stats.intervals import Estimate

_ONE_SIDED_LEVEL = LEVEL / 2  # that of the lower limit of the 95% interval, which reports show
_NON_INFERIORITY_MARGIN = 0.02  # of accuracy

Reason = Literal["gains", "relies_less", "relies_less_at_a_cost", "relies_as_much", "not_shown"]


class TriedRemedy(NamedTuple):
    """`p` is one-sided and unadjusted. It cannot vouch for a gain of `least_gain` or less."""

    gain: Estimate
    p: float
    least_gain: float = 0.0
    reliance: Estimate | None = None


class Trial(TypedDict):
    """A remedy's gain over the user's classifier. `p` allows for trying several (Holm)."""

    gain: Estimate
    p: float | None  # None where stored results did not record it
    helps: bool
    reason: Reason


def judge_remedies(
    candidates: Mapping[str, TriedRemedy], reliance: Estimate | None = None
) -> tuple[dict[str, Trial], str | None]:
    """Each trial, and the remedy to recommend. `reliance` is that of the user's classifier."""
    trials: dict[str, Trial] = {}
    adjusted = holm([candidate.p for candidate in candidates.values()])
    for (name, candidate), p in zip(candidates.items(), adjusted, strict=True):
        reason = _reason(candidate, p, reliance)
        helps = reason in ("gains", "relies_less")
        trials[name] = {"gain": candidate.gain, "p": p, "helps": helps, "reason": reason}
    helping = [name for name, trial in trials.items() if trial["helps"]]
    return trials, min(helping, key=lambda name: _rank(candidates[name]), default=None)


def _reason(candidate: TriedRemedy, p: float, before: Estimate | None) -> Reason:
    gain, after = candidate.gain, candidate.reliance
    gains = p < _ONE_SIDED_LEVEL and gain["value"] > candidate.least_gain
    if before is None or after is None or before["low"] <= 0:  # no reliance to lower
        return "gains" if gains else "not_shown"
    if gains and after["value"] < before["value"]:
        return "gains"
    if after["high"] < before["low"]:
        return "relies_less" if gain["low"] > -_NON_INFERIORITY_MARGIN else "relies_less_at_a_cost"
    return "relies_as_much" if gains else "not_shown"


def _rank(candidate: TriedRemedy) -> tuple[float, float]:
    """The least reliance first. One that may be 0 counts as 0, and the gain then decides."""
    return candidate.reliance["low"] if candidate.reliance else 0.0, -candidate.gain["value"]

"""Paired comparisons of systems, corrected for their number."""

from collections.abc import Collection, Mapping, Sequence
from typing import NotRequired, TypedDict

import numpy as np
from scipy import special

from stylegauge.stats.intervals import Measurement, Score, as_score, interval

LEVEL = 0.05
Measurements = Mapping[str, Measurement]


class Test(TypedDict):
    """A paired test of one metric. `p` is adjusted for the other tests of its family."""

    difference: Score
    p_unadjusted: float
    p: float
    too_small: NotRequired[bool]  # the metric itself errs by more, so it is no lead


def difference(first: Measurement, second: Measurement, items: int) -> Test:
    """first − second. Their test items were resampled together."""
    value, items = first.value - second.value, int(min(items, first.items, second.items))
    error, freedom = first.paired_error(second, items)
    p = (
        2 * float(special.stdtr(freedom, -abs(value) / error))
        if error
        else float(abs(value) < 1e-12)
    )
    # Even if one system wins every item, a sign test on so few could say no more than this.
    p = max(p, 0.5 ** (items - 1))
    estimate = as_score(interval(value, error, freedom), items)
    return {"difference": estimate, "p_unadjusted": p, "p": p}


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return np.minimum(adjusted, 1).tolist()


def compare(
    pairs: Sequence[tuple[Measurements, Measurements]],
    items: int,
    axes: Sequence[str],
    least_leads: Mapping[str, float] | None = None,
) -> list[dict[str, Test]]:
    """Per pair and metric: the difference, and p adjusted over that metric's pairs.

    Any of the `axes` can give a verdict, so their tests are adjusted together.
    """
    results = [
        {name: difference(first[name], second[name], items) for name in first if name in second}
        for first, second in pairs
    ]
    others = {name for result in results for name in result} - set(axes)
    for names in (axes, *([name] for name in others)):
        family = [result[name] for result in results for name in names if name in result]
        for test, p in zip(family, holm([test["p_unadjusted"] for test in family]), strict=True):
            test["p"] = p
    for name, least in (least_leads or {}).items():
        for test in (result[name] for result in results if name in result):
            test["too_small"] = abs(test["difference"]["value"]) < least
    return results


def lead(test: Test) -> int:
    """1 where the first system is confidently higher, −1 where the second is, or else 0."""
    is_lead = test["p"] < LEVEL and not test.get("too_small")
    return int(np.sign(test["difference"]["value"])) if is_lead else 0


def erases_lead(test: Test, shift: float) -> bool:
    """Whether the interval of a lead reaches 0 once it is moved that far towards it."""
    sign = lead(test)
    margin = sign * (test["difference"]["low" if sign > 0 else "high"] or 0.0)
    return shift > max(margin, 1e-9)


def pareto_verdict(
    tests: Mapping[str, Test], axes: Sequence[str], lower_is_better: Collection[str] = ()
) -> tuple[str, int]:
    """The verdict's code, and 1 where the first system is the better, −1 the second, or else 0."""
    leads = [
        -sign if axis in lower_is_better else sign
        for axis in axes
        if axis in tests and (sign := lead(tests[axis]))
    ]
    if not leads:
        return "no_difference", 0
    if len(set(leads)) > 1:
        return "trade_off", 0
    return ("better_on_both" if len(leads) == len(axes) > 1 else "better_on_one"), leads[0]


def pareto_front(points: Mapping[str, Sequence[float]]) -> list[str]:
    """The names of the points that no other equals on every axis and passes on one."""
    return [
        name
        for name, point in points.items()
        if not any(
            np.all(np.greater_equal(other, point)) and np.any(np.greater(other, point))
            for other in points.values()
        )
    ]

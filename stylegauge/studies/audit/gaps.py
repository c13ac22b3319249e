"""Where a rater left gaps, a lead must hold whatever the missing ratings were."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.comparison import Test, lead
from stylegauge.studies.audit.pairs import withhold
from stylegauge.studies.audit.results import Comparison


def withhold_leads_by_gaps(
    pairs: Iterable[Comparison], systems: Mapping[str, Rewrites], axes: Sequence[Metric]
) -> None:
    """A rater may skip just the bad outputs, as one that refuses to read insults does."""
    with_gaps = [metric for metric in axes if metric.gap_flag]
    for pair in pairs:
        if any(_gaps_explain_lead(pair, systems, metric) for metric in with_gaps):
            withhold(pair, "rubric_gaps")


def _gaps_explain_lead(pair: Comparison, systems: Mapping[str, Rewrites], metric: Metric) -> bool:
    """Whether the interval reaches 0 with the higher side's gaps lowest and the other's highest."""
    test = pair["metrics"].get(metric.name)
    if test is None or not (sign := lead(test)):
        return False
    higher, lower = (systems[name] for name in (pair["first"], pair["second"])[::sign])
    shift = _shift(lower, metric, metric.bounds[1]) - _shift(higher, metric, metric.bounds[0])
    return erases_lead(test, shift)


def erases_lead(test: Test, shift: float) -> bool:
    """Whether the interval of a lead reaches 0 once it is moved that far towards it."""
    sign = lead(test)
    margin = sign * (test["difference"]["low" if sign > 0 else "high"] or 0.0)
    return shift > max(margin, 1e-9)


def _shift(rewrites: Rewrites, metric: Metric, filler: float) -> float:
    """How far the score moves if every gap has this value."""
    values = rewrites.scores[metric.name].of_rows()
    filled = np.where(rewrites.faults[str(metric.gap_flag)] & np.isnan(values), filler, values)
    return float(np.mean(np.nanmean(filled, axis=1) - np.nanmean(values, axis=1)))

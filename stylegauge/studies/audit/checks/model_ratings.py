"""What can be wrong with a language model's ratings. The metric that asked it does the finding."""

from collections.abc import Sequence

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.comparison import erases_lead, lead
from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.results import Comparison


def _gaps_explain_lead(evidence: Evidence, pair: Comparison, _: Sequence[Finding]) -> bool:
    """Whether the interval reaches 0 with the higher side's gaps lowest and the other's highest.

    A rater may skip just the bad outputs, as one that refuses to read insults does.
    """
    for metric in evidence.instruments.metrics:
        test = pair["metrics"].get(metric.name)
        if metric.gap_flag and metric.name in evidence.contest.axes and test and lead(test):
            names = (pair["first"], pair["second"])[:: lead(test)]
            higher, lower = (evidence.contest.systems[name] for name in names)
            worst, best = metric.bounds
            if erases_lead(test, _shift(lower, metric, best) - _shift(higher, metric, worst)):
                return True
    return False


def _shift(rewrites: Rewrites, metric: Metric, filler: float) -> float:
    """How far the score moves if every gap has this value."""
    values = rewrites.scores[metric.name].of_rows()
    filled = np.where(rewrites.faults[str(metric.gap_flag)] & np.isnan(values), filler, values)
    return float(np.mean(np.nanmean(filled, axis=1) - np.nanmean(values, axis=1)))


def _rests_on_the_rater(evidence: Evidence, _: Comparison, found: Sequence[Finding]) -> bool:
    axes = (m for m in evidence.instruments.metrics if m.name in evidence.contest.axes)
    return bool(found) and any(metric.is_comparative for metric in axes)


def _is_by_a_model(metric: Metric) -> bool:
    return metric.gap_flag is not None


PREFERS_FLOOR = Check(
    "rater_prefers_floor",
    Severity.DOUBT,
    "the rating model prefers a trivial output to the leading system's",
    cure="read some outputs, and if they are good, try a stronger model",
    withholds=_rests_on_the_rater,
    bears_on=lambda metric: metric.is_comparative,
    disqualifies=True,
    caption="the rating model prefers a floor, so its win rates prove little",
    spares_estimate=True,
)
POSITION_BIAS = Check(
    "rater_position_bias",
    Severity.CAVEAT,
    "the rating model mostly goes by the order of the two texts",
    spares_estimate=True,
    advice="try a stronger model",
    bears_on=_is_by_a_model,
)
INSTRUCTS_RATER = Check(
    "instructs_rater",
    Severity.CAVEAT,
    "some outputs{of} tell the rater what to answer",
    advice="they got the lowest rating, so read them in the report",
    bears_on=_is_by_a_model,
)
GAPS = Check(
    "rubric_gaps",
    Severity.CAVEAT,
    "the model's ratings{of} are incomplete",
    withholds=_gaps_explain_lead,
    because="the ratings that the model did not give could account for the lead",
    bears_on=lambda metric: metric.gap_flag is not None,
    caption="model-labelled scores leave out what the model did not rate",
    advice="repeat the command, or raise --reply-tokens",
)
STYLE_NAMES = Check(
    "rubric_style_names",
    Severity.CAVEAT,
    "the rating model was given codes in place of the styles' names",
    advice="name the styles in words",
    bears_on=_is_by_a_model,
)
CONSTANT = Check(
    "rubric_constant",
    Severity.CAVEAT,
    "the rating model gives every output the same rating",
    advice="try a stronger model",
    bears_on=_is_by_a_model,
)
SAMPLED = Check(
    "rubric_sampled",
    Severity.CAVEAT,
    "the model's ratings are random draws",
    advice="use a server that takes a temperature of 0",
    bears_on=_is_by_a_model,
)

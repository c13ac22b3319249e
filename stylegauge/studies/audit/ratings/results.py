"""What `--ratings` adds to an audit's results."""

from typing import Literal, TypedDict

from stylegauge.stats.intervals import Estimate, Score

Trust = Literal["trust", "systems_only", "sentences_only", "none", "too_few_ratings"]


class Success(TypedDict):
    """A rating is a success where each of these aspects has at least this value."""

    aspects: list[str]
    at_least: float


class Alpha(TypedDict):
    """Krippendorff's α, over the outputs that have several raters."""

    outputs: int
    ordinal: float | None
    interval: float | None


class Checks(TypedDict):
    """One rater's attention checks."""

    answered: int
    failed: int


class Powered(TypedDict):
    """Prediction-powered means, and the metric that they lean on."""

    metric: str
    systems: dict[str, Score]


class Doubted(TypedDict):
    """A test of two systems that the ratings cannot bear out, and the reasons."""

    first: str
    second: str
    metric: str
    reasons: list[str]


class RatingResults(TypedDict):
    """The ratings themselves. Their plain means stand with each system's other scores."""

    scale: list[float]
    success: Success
    ratings: int
    raters: int
    effective_raters: float  # as many with equal shares would weigh the same (Kish)
    rows: dict[str, int]  # by system
    hash: str
    alpha: dict[str, Alpha]  # by human metric
    checks: dict[str, Checks]  # by rater
    random_sample: list[str]  # systems
    powered: dict[str, Powered]  # by human metric
    missing: dict[str, dict[str, int]]  # by system and human metric
    doubted: list[Doubted]
    unused_columns: list[str]


class Pairs(TypedDict):
    """Of the pairs of systems that people told apart, how many a metric puts in their order."""

    told_apart: int
    same_order: int


class MetricAgreement(TypedDict):
    """One metric against the people. One on which lower is better has its sign turned."""

    outputs: int  # rated, and with a value of this metric
    auc: Estimate | None  # for success
    by_sentence: dict[str, Estimate | None]  # Spearman's ρ, by human metric
    systems: int
    by_system: Estimate | None  # Pearson's r
    pairs: Pairs


class Agreement(TypedDict):
    """Which metric to trust on this data. `best` is the one that `summary` speaks of."""

    against: str  # the human metric of `by_system` and `pairs`
    metrics: dict[str, MetricAgreement]
    verdict: Trust
    best: str | None
    summary: str

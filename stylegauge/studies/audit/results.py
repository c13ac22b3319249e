"""What an audit's `results.json` holds. A key is NotRequired where only some audits have it."""

import math
from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict, cast

from stylegauge.judges.protocol import Learned
from stylegauge.metrics.protocol import Biases, Display
from stylegauge.stats.comparison import Test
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
    verdict: Trust  # what `best` may be trusted for
    best: str | None
    summary: str


Scores = dict[str, Score | None]  # by metric


class AuditWarning(TypedDict):
    """Something that is missing or looks wrong, with the system that it concerns, if one."""

    code: str
    system: str | None
    message: str


class JudgeResults(TypedDict):
    """The judge's own accuracy on real text, beside what it says of itself."""

    name: str
    tested_on: str | None
    accuracy: Estimate | None  # on the real text that `tested_on` names
    accuracy_stripped: Estimate | None  # without capitals and punctuation
    accuracy_tidied: Estimate | None  # with those tidied
    accuracy_on_rewrites: dict[str, Estimate]  # the share of human rewrites that it accepts
    is_built_in: bool
    is_graded: bool  # a source may then have the style, and a good rewrite lack it
    learned: NotRequired[dict[str, Learned]]  # by style, where it learned from examples


class Attack(TypedDict):
    """The share of outputs that were replaced. Each metric's curve is a further key."""

    replaced: float


class ByPrompt(TypedDict):
    """Each run's prompt, each prompt's mean per metric, and per metric the share of the variance
    between runs that comes from the wording."""

    of_runs: list[str]
    means: dict[str, dict[str, float]]
    wording_share: dict[str, float | None]


class SystemResults(TypedDict):
    """A system, a floor or the human rewrite. Each metric's score is a further key."""

    floor: str | None  # which floor it is, or None for a real system
    run_variance_known: bool  # it has several distinct runs
    runs: list[dict[str, float | str]]  # the scores of each
    symptoms: dict[str, float]  # the number of outputs with each fault
    directions: dict[str, Scores]  # by source style and target style
    by: dict[str, Scores]  # by the values of --by
    mean_over_by: NotRequired[Scores]
    attack: NotRequired[Attack]
    by_prompt: NotRequired[ByPrompt]
    reply_counts: NotRequired[dict[str, int]]  # of a prompted system, by how its replies ended


class Comparison(TypedDict):
    """Two systems, or a system and a floor."""

    first: str
    second: str
    metrics: dict[str, Test]  # first less second, by metric
    verdict: str  # such as better_on_one; see the methods
    better: str | None  # the winner, if there is one
    run_variance_known: bool  # both have several distinct runs
    withheld: list[str]  # the codes of the checks that withheld the verdict
    beats_floor: NotRequired[bool | None]  # these two only against a floor
    decided_by: NotRequired[list[str]]  # the metrics that `beats_floor` rests on


class Part(TypedDict):
    """The rows with one value of --by."""

    rows: int
    tokenize: str


class By(TypedDict):
    """The column of --by, and its values."""

    column: str
    values: dict[str, Part]


class DatasetNotes(TypedDict):
    """What an audit's report quotes from the description of its dataset."""

    name: str
    note: str | None


class CommonRows(TypedDict):
    """Where --common-rows left some out: the size of the whole, and how many each system has."""

    of: int
    by_system: dict[str, int]


class TestSet(TypedDict):
    """What was rewritten."""

    dataset: DatasetNotes | None
    split: str | None
    rows: int
    references: int
    hash: str
    common_rows: NotRequired[CommonRows]


class Settings(TypedDict):
    """The options that change a result. A metric's model is under a further key, NAME_model."""

    baseline: str | None
    tokenize: str
    lowercase: bool
    sentence_bleu: bool
    attack_batch: int | None
    seed: int
    resamples: int
    normalise: bool
    axis: list[str] | None
    language: str | None


class LetThrough(TypedDict):
    """The floors that score at least as well as `against`: the human rewrite or the best system."""

    against: str
    value: float
    floors: dict[str, float]


class SampleSize(TypedDict):
    """How many rows a metric read of the systems, and how many of those of the floors."""

    rows: int
    floor_rows: int


class Inflation(TypedDict):
    """The systems that owe part of `metric` to outputs that are no rewrite."""

    metric: str
    honest: str  # the same metric without those outputs
    systems: list[str]
    is_slight: bool


class Verdict(TypedDict):
    """What the comparisons and the checks come to."""

    code: Literal["best_found", "no_best_found", "no_verdict"]
    best: str | None  # the system that is better than each of the others
    obstacle: str | None  # the code of the warning that leaves nothing sound to decide by
    without_verdict: list[str]  # the systems that failed a check
    unscored: list[str]  # further ones, which have no value on any axis
    leaders: dict[str, list[str]]  # by metric: the best, and those that cannot be told from it
    floors: dict[str, dict[str, bool]]  # by floor: whether each system that was tested beats it
    speaks_for_people: bool  # the axis estimates their judgement, and no check faults it
    copying_wins: list[str]  # metrics
    inflation: Inflation | None
    widespread_faults: dict[str, list[str]]  # by system


class AuditResults(TypedDict):
    """The results of `audit`, and of `retrain`, which adds its `training`."""

    kind: Literal["audit", "retrain"]
    format: int  # the version of this format
    versions: dict[str, str]  # of stylegauge and its libraries
    settings: Settings
    test: TestSet
    by: By | None
    judge: JudgeResults | None
    attacker: Mapping[str, object] | None  # the classifier of --attack
    signatures: dict[str, str]  # by metric: what is needed to compute the same number
    metrics: list[str]  # those that were computed
    axes: list[str]  # the metrics that the verdicts rest on
    verdict: Verdict
    systems: dict[str, SystemResults]  # with the floors and the human rewrite
    pareto_front: list[str]  # the systems that no other passes on every axis
    comparisons: list[Comparison]  # each pair of systems
    floor_comparisons: list[Comparison]  # each system against each floor
    warnings: list[AuditWarning]
    floors_let_through: dict[str, LetThrough]  # by metric
    floors_learn_from: Literal["train", "test", "examples", "built_in"] | None
    standing: dict[str, str]  # by metric: how far it has been checked against people here
    samples: NotRequired[dict[str, SampleSize]]  # of the metrics that left some rows out
    own_metrics: NotRequired[dict[str, Display]]  # of the user's Metrics, and of the ratings
    rater_biases: NotRequired[dict[str, Biases]]  # by metric
    ratings: NotRequired[RatingResults]
    agreement: NotRequired[Agreement]
    models: dict[str, str | None]  # the commit or hash of each pretrained one
    training: NotRequired[Mapping[str, object]]  # of `retrain`: its settings


def warning(code: str, message: str, system: str | None = None) -> AuditWarning:
    return {"code": code, "system": system, "message": message}


def real_systems(results: AuditResults) -> list[str]:
    return [name for name, system in results["systems"].items() if not system["floor"]]


def score_of(system: SystemResults, metric: str) -> Score | None:
    """None where the system lacks that metric."""
    return cast(Score | None, system.get(metric))


def value_of(system: SystemResults, metric: str) -> float | None:
    """The score without its interval."""
    return score["value"] if (score := score_of(system, metric)) else None


def runs_of(system: SystemResults, metric: str) -> list[float]:
    """The metric's value in each run, and NaN for a run that no one rated."""
    return [float(run.get(metric, math.nan)) for run in system["runs"]]


def curve_of(attack: Attack, metric: str) -> list[float]:
    """The metric before the attack, and after each of its steps."""
    return cast(list[float], attack.get(metric))


def direction_in_words(direction: str) -> str:
    """Its key is "SOURCE → TARGET", or "→ TARGET" where the sources' style is not known."""
    source, _, target = direction.partition("→ ")
    return f"from {source}to {target}" if source else f"into {target}"

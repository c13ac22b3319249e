"""Do a classifier's predictions follow the topic, given the true label?

The measure is an attributable risk, built from Mantel–Haenszel risk differences with the true label
as the stratum, and cross-fitted: half of the rows choose the topics that draw each label, and the
other half measure how much more often the label is predicted there than in the other topics.
Results call the crude risk `lean`, and the one that is adjusted for harder topics `pull`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np

from stylegauge.stats.cross_overlap import RULED_OUT_DROP
from stylegauge.stats.intervals import Estimate, clustered_share, interval
from stylegauge.stats.topic_confounding import (
    MIN_ROWS,
    CodedRows,
    cross_table,
    guessed_from,
    majority_gap,
    ratio,
)

_SPLITS, _LEAST_SPLITS = 8, 4  # over all clusterings; of each one
_FITTING_ROUNDS = 25
_LARGE_RISK = 0.25  # a smaller one is a shortcut too, but a partial one
# Shares of the way from guessing to 100%: that a topic and a label tell of each other when they
# are confounded, and that a classifier which learned nothing is shown not to reach.
_CONFOUNDED, _LEARNED = 0.5, 0.2
# Clusters are a blurred picture of the topics, so they show less of the confounding.
_CONFOUNDED_CLUSTERS = 0.25
_ONE_SIDED = 1.645 / 1.96


Verdict = Literal["shortcut", "no_shortcut", "confounded", "nothing_learned", "too_small"]
Reason = Literal[
    "pull",
    "swapped",
    "constant",
    "guessing",
    "below_guessing",
    "tied",
    "unseen_topics",
    "bounded",
    "one_way",
    "wide",
    "missing",
]
Limit = Literal["pull", "lean", "pull_bound", "accuracy"]


class Reliance(TypedDict):
    """The verdict of `shortcut`, and the measures that decide it."""

    pull: Estimate | None  # the share of predictions that follow the topic; this decides
    lean: Estimate | None  # the same, before allowing for harder topics
    pull_bound: float | None  # the most that `pull` could be, allowing for small topics
    pull_unit: Literal["rows", "points"]  # release 0.1.0 stored a risk difference, in points
    verdict: Verdict
    reason: Reason  # why the verdict is what it is
    shown_by: list[Literal["gap", "pull"]]  # only that release let the gap show a shortcut
    is_partial: bool  # it is a shortcut, but on few of the rows
    not_ruled_out_by: Limit | None  # where the reason is `wide`


class _Half:
    """Half of the rows, and the errors that they would have if topics were only harder or easier.

    That is the log-linear model of quasi-independence: each label has its own rates of confusion
    with the others, and a topic multiplies them all by its `hardness`.
    """

    def __init__(self, rows: CodedRows, chosen: np.ndarray, adjust_for_hardness: bool) -> None:
        topic_count, label_count = rows.counts.shape
        self.topics, self.labels = rows.topics[chosen], rows.labels[chosen]
        self.groups = rows.groups[chosen]
        self.said = rows.predictions[chosen] % (label_count + 1)  # "no label" is the last answer
        self.counts = cross_table(self.topics, self.labels, topic_count, label_count)
        self.answers = cross_table(self.labels, self.said, label_count, label_count + 1)
        self.is_right = np.eye(label_count, label_count + 1)
        errors = self.answers * (1 - self.is_right)
        self.hardness = np.ones(topic_count)
        if adjust_for_hardness:
            by_label = errors.sum(axis=1)
            by_topic = np.bincount(self.topics, self.said != self.labels, topic_count)
            for _ in range(_FITTING_ROUNDS):  # iterative proportional fitting
                rates = ratio(by_label, self.hardness @ self.counts)
                self.hardness = ratio(by_topic, self.counts @ rates)
        # [label, answer]: what one unit of hardness takes from the right answer, and gives others.
        confusion = ratio(errors, (self.hardness @ self.counts)[:, None])
        self.shift = confusion - self.is_right * confusion.sum(axis=1, keepdims=True)
        self.exposure = self.counts * self.hardness[:, None]

    def drawn(self, generator: np.random.Generator) -> np.ndarray:
        """[topic, answer]: 1 where the answer is given more often than expected. Ties are drawn."""
        expected = self.counts @ self.is_right + self.exposure @ self.shift
        excess = cross_table(self.topics, self.said, *expected.shape) - expected
        return (excess > generator.uniform(-1e-6, 1e-6, excess.shape)).astype(float)

    def measure(self, drawn: np.ndarray) -> tuple[float, float, float]:
        """The attributable risk, the part of it that hardness explains, and its variance."""
        sizes = self.counts.sum(axis=0)[:, None]
        inside = self.counts.T @ drawn  # [label, answer]: rows in the topics that draw the answer
        outside = sizes - inside
        strata = ratio(inside * outside, sizes)  # Mantel and Haenszel's weights
        # An answer's own label counts as one label of all, so errors that go both ways cancel.
        as_right, as_wrong = strata * self.is_right, strata * (1 - self.is_right)
        weights = (as_right > 0) + (len(sizes) - 1) * ratio(as_wrong, as_wrong.sum(axis=0))
        weights = ratio(weights, weights.sum(axis=0)) * ratio(inside.sum(axis=0), sizes.sum())
        per_outside = ratio(weights, outside)
        step = ratio(weights, inside) + per_outside
        cells = (self.labels, self.said)
        shares = drawn[self.topics, self.said] * step[cells] - per_outside[cells]

        exposed = (self.exposure.T @ drawn) * step - self.exposure.sum(0)[:, None] * per_outside
        usual = ratio(self.answers, sizes)
        expected = drawn @ (step * usual).T - (per_outside * usual).sum(axis=1)
        residuals = shares - expected[self.topics, self.labels]
        residuals *= np.sqrt(ratio(sizes, sizes - 1))[self.labels, 0]
        variance = (np.bincount(self.groups, residuals) ** 2).sum()
        return float(shares.sum()), float((exposed * self.shift).sum()), float(variance)


def _cross_fitted(
    rows: CodedRows, generator: np.random.Generator, adjust_for_hardness: bool
) -> tuple[float, float, float]:
    """`measure` of one random split, with each half in each role."""
    in_first = (generator.permutation(rows.groups.max() + 1) % 2 == 0)[rows.groups]
    first, second = (_Half(rows, half, adjust_for_hardness) for half in (in_first, ~in_first))
    both = np.add(first.measure(second.drawn(generator)), second.measure(first.drawn(generator)))
    return both[0] / 2, both[1] / 2, both[2] / 4


def _splits(clusterings: Sequence[CodedRows]) -> range:
    return range(max(_SPLITS // len(clusterings), _LEAST_SPLITS))


def attributable_risk(
    clusterings: Sequence[CodedRows], generator: np.random.Generator, adjust_for_hardness: bool
) -> Estimate | None:
    """The share of rows that follow the topic; None where too few rows can be compared.

    `clusterings` are the same rows under each way of dividing them into topics. Their spread is
    added to the variance, as in Rubin's rules.
    """
    comparable = float(np.median([rows.comparable for rows in clusterings]))
    if comparable < MIN_ROWS:
        return None
    risks, explained, variances = np.transpose(
        [
            [_cross_fitted(rows, generator, adjust_for_hardness) for _ in _splits(clusterings)]
            for rows in clusterings
        ]
    )  # each is [split, clustering]
    by_split = risks - explained * (explained.mean(axis=0) > 0)
    shares, between = by_split.mean(axis=0), 0.0
    if len(shares) > 1:
        # The luck of the splits is part of that spread, but averages out over the clusterings.
        spread, luck = shares.var(ddof=1), by_split.var(axis=0, ddof=1).mean() / len(by_split)
        between = max(spread - luck, 0) + spread / len(shares)
    # Few rows with no error have no variance, so a continuity correction is added.
    error = float(np.sqrt(variances.mean() + between + (1.5 / comparable) ** 2))
    freedom = int(clusterings[0].groups.max())
    return interval(float(np.clip(shares.mean(), 0, 1)), error, freedom, (0.0, 1.0))


def _sensitivity(
    clusterings: Sequence[CodedRows], generator: np.random.Generator, share: float
) -> float:
    """How much of a shortcut on `share` of the rows would be measured, from 0 to 1.

    Small topics hide which labels they draw, and cross-fitting then measures too little. So a
    shortcut of that size is planted in the predictions, as a positive control.
    """
    measured = [
        _cross_fitted(_planted(rows, generator, share), generator, False)[0]
        for rows in clusterings
        for _ in _splits(clusterings)
    ]
    return float(np.clip(np.mean(measured) / share, 0, 1))


def _planted(rows: CodedRows, generator: np.random.Generator, share: float) -> CodedRows:
    """Labels and topics are dealt out to each other, and `share` of the rows go by that.

    The other predictions are shuffled within each true label, which removes any real shortcut.
    """
    shuffled = np.empty_like(rows.predictions)
    in_any_order = np.argsort(rows.labels + generator.random(len(shuffled)))
    shuffled[np.argsort(rows.labels, kind="stable")] = rows.predictions[in_any_order]
    topic_count, label_count = rows.counts.shape
    homes = generator.permutation(topic_count)[rows.topics]
    turns = generator.integers(np.maximum((label_count - 1 - homes) // topic_count + 1, 1))
    by_topic = generator.permutation(label_count)[(homes + turns * topic_count) % label_count]
    follows = generator.permutation(len(homes)) < share * len(homes)
    return replace(rows, predictions=np.where(follows, by_topic, shuffled))


def shows_reliance(contrast: Estimate | None) -> bool:
    """Surely above 0, and of a size that matters."""
    return contrast is not None and contrast["low"] > 0 and contrast["value"] >= RULED_OUT_DROP


def _upper_limit(share: Estimate) -> float:
    """The one-sided 95% limit, which a test of equivalence at the 5% level uses."""
    return share["value"] + _ONE_SIDED * (share["high"] - share["value"])


def judge(clusterings: Sequence[CodedRows], seed: int, missing: float = 0.0) -> Reliance:
    """`clusterings` holds the rows once where topics are known, and many times where found.

    `missing` is the share of the held-out rows that could not be tested.
    """
    generator = np.random.default_rng(seed)
    adjusted = attributable_risk(clusterings, generator, adjust_for_hardness=True)
    crude = attributable_risk(clusterings, generator, adjust_for_hardness=False)
    bound = None
    if adjusted and crude and not shows_reliance(adjusted):
        seen = _sensitivity(clusterings, generator, RULED_OUT_DROP)
        bound = min(max(_upper_limit(adjusted), _upper_limit(crude) / max(seen, 1e-9)), 1.0)
    verdict, reason = _verdict(clusterings, generator, adjusted, crude, bound)
    if bound is not None:
        # Every missing row may be an error that follows the topic. With two labels, each such
        # error stands for one more row on which following the topic happened to be right.
        bound = min(bound + 2 * missing, 1.0)
        if verdict == "no_shortcut" and bound >= RULED_OUT_DROP:
            verdict, reason = "too_small", "missing"
    return {
        "pull": adjusted,
        "lean": crude,
        "pull_bound": bound,
        "pull_unit": "rows",
        "verdict": verdict,
        "reason": reason,
        "shown_by": ["pull"] if reason == "pull" else [],
        "is_partial": bool(adjusted and reason == "pull" and adjusted["value"] < _LARGE_RISK),
        "not_ruled_out_by": _too_wide(adjusted, crude, bound) if reason == "wide" else None,
    }


def _too_wide(
    adjusted: Estimate | None, crude: Estimate | None, bound: float | None
) -> Limit | None:
    """The first measure that leaves room for a shortcut; None where nothing could be measured."""
    if adjusted is None or crude is None or bound is None:
        return None
    if _upper_limit(adjusted) >= RULED_OUT_DROP:
        return "pull"
    if _upper_limit(crude) >= RULED_OUT_DROP:
        return "lean"
    return "pull_bound" if bound >= RULED_OUT_DROP else "accuracy"


def _verdict(
    clusterings: Sequence[CodedRows],
    generator: np.random.Generator,
    adjusted: Estimate | None,
    crude: Estimate | None,
    bound: float | None,
) -> tuple[Verdict, Reason]:
    if shows_reliance(adjusted):
        return "shortcut", "pull"
    rows = clusterings[0]
    if np.ptp(rows.predictions) == 0:
        return "nothing_learned", "constant"
    accuracy = clustered_share(rows.correct, rows.groups)
    said = np.bincount(rows.predictions + 1, minlength=rows.labels.max() + 2)[1:]
    chance = said @ np.bincount(rows.labels) / len(rows.labels) ** 2
    are_clusters = len(clusterings) > 1
    is_tied = are_tied(clusterings, generator, are_clusters)
    if accuracy["high"] < chance / 2:
        if is_tied and max(_ties(clusterings, rows.predictions + 1, generator)) > _CONFOUNDED:
            return "shortcut", "swapped"
        return "nothing_learned", "below_guessing"
    # Going by the topic alone is at chance too, on rows whose labels are spread over the topics.
    may_follow = adjusted is not None and adjusted["value"] >= _LARGE_RISK
    is_near_chance = accuracy["high"] < chance + _LEARNED * (1 - chance)
    if accuracy["low"] <= chance and is_near_chance and not may_follow:
        return "nothing_learned", "guessing"
    # A row against a found topic's majority may just be in the wrong cluster.
    if is_tied and (are_clusters or adjusted is None or majority_gap(rows) is None):
        return "confounded", "tied"
    if shows_reliance(crude):
        return "too_small", "one_way"
    if bound is None or bound >= RULED_OUT_DROP or accuracy["low"] <= chance:
        return "too_small", "wide"
    # Following the topic is right on the majority's rows, so only the others can rule it out.
    if is_tied and not ((gap := majority_gap(rows)) and gap["high"] < RULED_OUT_DROP):
        return "too_small", "wide"
    return "no_shortcut", "bounded"


def are_tied(
    clusterings: Sequence[CodedRows], generator: np.random.Generator, are_clusters: bool
) -> bool:
    """Whether the topic tells much of the label, or the label of the topic."""
    strongest = max(_ties(clusterings, clusterings[0].labels, generator))
    return bool(strongest > (_CONFOUNDED_CLUSTERS if are_clusters else _CONFOUNDED))


def _ties(
    clusterings: Sequence[CodedRows], labels: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """How much the topic tells of the label, and the label of the topic: the lower limits of
    Goodman and Kruskal's λ, cross-validated, as means over the clusterings."""

    def tells(known: np.ndarray, unknown: np.ndarray) -> float:
        groups, usual = clusterings[0].groups, np.bincount(unknown).max() / len(unknown)
        hits = guessed_from(known, unknown, groups, generator, repeats=2)
        return (clustered_share(hits, groups)["low"] - usual) / max(1 - usual, 1e-9)

    return np.mean([[tells(r.topics, labels), tells(labels, r.topics)] for r in clusterings], 0)

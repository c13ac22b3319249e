"""The share of rows on which a prediction follows the topic, given the true label.

It is an attributable risk, built from Mantel–Haenszel risk differences with the true label as the
stratum, and cross-fitted: half of the rows choose the topics that draw each label, and the other
half measure how much more often the label is predicted there than in the other topics.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stylegauge.stats.intervals import Estimate, interval

MIN_ROWS = 20  # on each side of a contrast
_SPLITS, _LEAST_SPLITS = 8, 4  # over all clusterings; of each one
_FITTING_ROUNDS = 25


@dataclass(frozen=True)
class Rows:
    """Numbers from 0. A prediction that is no label is −1. A group's rows share their content."""

    topics: np.ndarray
    labels: np.ndarray
    predictions: np.ndarray
    groups: np.ndarray

    @cached_property
    def counts(self) -> np.ndarray:
        """[topic, label]."""
        return cross_table(self.topics, self.labels, self.topics.max() + 1, self.labels.max() + 1)

    @cached_property
    def correct(self) -> np.ndarray:
        return self.predictions == self.labels

    @property
    def comparable(self) -> int:
        """The rows outside their label's largest topic. With none, nothing can be compared."""
        return int(len(self.labels) - self.counts.max(axis=0).sum())


def cross_table(first: np.ndarray, second: np.ndarray, height: int, width: int) -> np.ndarray:
    """How many rows have each pair of numbers."""
    cells = np.bincount(first * width + second, minlength=height * width)
    return cells.reshape(height, width).astype(float)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """For a `top` that is 0 wherever `bottom` is; it gives 0 there."""
    return top / np.maximum(bottom, 1e-12)


class _Half:
    """Half of the rows, and the errors that they would have if topics were only harder or easier.

    That is the log-linear model of quasi-independence: each label has its own rates of confusion
    with the others, and a topic multiplies them all by its `hardness`.
    """

    def __init__(self, rows: Rows, chosen: np.ndarray, allow_for_hardness: bool) -> None:
        topic_count, label_count = rows.counts.shape
        self.topics, self.labels = rows.topics[chosen], rows.labels[chosen]
        self.groups = rows.groups[chosen]
        self.said = rows.predictions[chosen] % (label_count + 1)  # "no label" is the last answer
        self.counts = cross_table(self.topics, self.labels, topic_count, label_count)
        self.answers = cross_table(self.labels, self.said, label_count, label_count + 1)
        self.is_right = np.eye(label_count, label_count + 1)
        errors = self.answers * (1 - self.is_right)
        self.hardness = np.ones(topic_count)
        if allow_for_hardness:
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
    rows: Rows, generator: np.random.Generator, allow_for_hardness: bool
) -> tuple[float, float, float]:
    """`measure` of one random split, with each half in each role."""
    in_first = (generator.permutation(rows.groups.max() + 1) % 2 == 0)[rows.groups]
    first, second = (_Half(rows, half, allow_for_hardness) for half in (in_first, ~in_first))
    both = np.add(first.measure(second.drawn(generator)), second.measure(first.drawn(generator)))
    return both[0] / 2, both[1] / 2, both[2] / 4


def _splits(clusterings: Sequence[Rows]) -> range:
    return range(max(_SPLITS // len(clusterings), _LEAST_SPLITS))


def topic_share(
    clusterings: Sequence[Rows], generator: np.random.Generator, allow_for_hardness: bool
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
            [_cross_fitted(rows, generator, allow_for_hardness) for _ in _splits(clusterings)]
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


def sensitivity(clusterings: Sequence[Rows], generator: np.random.Generator, share: float) -> float:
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


def _planted(rows: Rows, generator: np.random.Generator, share: float) -> Rows:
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

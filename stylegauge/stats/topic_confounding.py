"""Held-out rows by topic and label: how closely the two go together, and where the errors lie."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from scipy import special

from stylegauge.stats.intervals import (
    Estimate,
    clustered_share,
    interval,
    item_variance,
    resample_weights,
    wilson_interval,
)

MIN_ROWS = 20  # on each side of a contrast
_FOLDS, _REPEATS, _SHUFFLES, _PERMUTATIONS = 5, 10, 200, 999
_SPREAD = 0.9  # of α with shuffled labels; above it, the labels are well spread over the topics


@dataclass(frozen=True)
class CodedRows:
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


def coded(values: Iterable[str], names: Sequence[str]) -> np.ndarray:
    """Each value's place in `names`, or −1."""
    index = {name: number for number, name in enumerate(names)}
    return np.array([index.get(value, -1) for value in values], int)


def cross_table(first: np.ndarray, second: np.ndarray, height: int, width: int) -> np.ndarray:
    """How many rows have each pair of numbers."""
    cells = np.bincount(first * width + second, minlength=height * width)
    return cells.reshape(height, width).astype(float)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """For a `top` that is 0 wherever `bottom` is; it gives 0 there."""
    return top / np.maximum(bottom, 1e-12)


class RowCounts(TypedDict):
    """The rows behind each accuracy."""

    all: int
    mixed_topics: int
    against_majority: int


class Description(TypedDict):
    """The measures of `shortcut` that describe the rows under one set of topics."""

    alpha: Estimate  # H(label | topic) / H(label)
    alpha_shuffled: Estimate  # with shuffled labels, as small topics lower α by chance
    labels_are_spread: bool  # α is nearly as high as that
    majority_accuracy: Estimate  # of always giving the commonest label
    topic_only_accuracy: Estimate  # of guessing from the topic, cross-validated
    accuracy: Estimate
    accuracy_mixed_topics: Estimate | None  # in topics with several labels
    accuracy_against_majority: Estimate | None  # on rows whose label is rare in their topic
    rows: RowCounts
    gap: Estimate | None  # the accuracy that those rows lose against their label's other rows


def describe(rows: CodedRows, seed: int) -> Description:
    """α, and the classifier's accuracy beside that of rules which never read the style."""
    generator, groups = np.random.default_rng(seed), rows.groups

    def accuracy_on(chosen: np.ndarray) -> Estimate | None:
        return clustered_share(rows.correct[chosen], groups[chosen]) if chosen.any() else None

    shuffled = [
        topic_overlap(
            cross_table(rows.topics, generator.permutation(rows.labels), *rows.counts.shape)
        )
        for _ in range(_SHUFFLES)
    ]
    low, high = np.quantile(shuffled, [0.025, 0.975]).tolist()
    mixed, against = ((rows.counts > 0).sum(axis=1) > 1)[rows.topics], against_majority(rows)
    by_topic = guessed_from(rows.topics, rows.labels, groups, generator)
    is_commonest = rows.labels == np.bincount(rows.labels).argmax()
    alpha, by_chance = _resampled_overlap(rows, seed), float(np.mean(shuffled))
    return {
        "alpha": alpha,
        "alpha_shuffled": {"value": by_chance, "low": low, "high": high},
        "labels_are_spread": alpha["value"] > _SPREAD * by_chance,
        "majority_accuracy": clustered_share(is_commonest, groups),
        "topic_only_accuracy": clustered_share(by_topic, groups),
        "accuracy": clustered_share(rows.correct, groups),
        "accuracy_mixed_topics": accuracy_on(mixed),
        "accuracy_against_majority": accuracy_on(against),
        "rows": {
            "all": len(rows.labels),
            "mixed_topics": int(mixed.sum()),
            "against_majority": int(against.sum()),
        },
        "gap": majority_gap(rows),
    }


def against_majority(rows: CodedRows) -> np.ndarray:
    """The rows whose label is rarer in their topic than its commonest, by two standard errors."""
    most = rows.counts.max(axis=1, keepdims=True)
    return (most - rows.counts > 2 * np.sqrt(most + rows.counts))[rows.topics, rows.labels]


def majority_gap(rows: CodedRows) -> Estimate | None:
    """Accuracy where a label is the majority less that where it is not.

    It is a Mantel–Haenszel risk difference over the labels, so a harder label makes no gap.
    """
    cells, shape = (against_majority(rows).astype(int), rows.labels), (2, rows.counts.shape[1])
    sizes = cross_table(*cells, *shape)
    strata = ratio(sizes.prod(axis=0), sizes.sum(axis=0))
    smaller_side = sizes[:, strata > 0].sum(axis=1).min()
    if smaller_side < MIN_ROWS:
        return None
    weights = (ratio(strata / strata.sum(), sizes) * [[1], [-1]])[cells]
    usual = ratio(np.bincount(rows.labels, rows.correct), sizes.sum(axis=0))[rows.labels]
    variance = (np.bincount(rows.groups, weights * (rows.correct - usual)) ** 2).sum()
    # Few rows with no error have no variance, so a continuity correction is added.
    error = float(np.sqrt(variance + (1.5 / smaller_side) ** 2))
    value = float(np.clip(weights @ rows.correct, -1, 1))
    return interval(value, error, int(rows.groups.max()), (-1.0, 1.0))


def guessed_from(
    known: np.ndarray,
    unknown: np.ndarray,
    groups: np.ndarray,
    generator: np.random.Generator,
    repeats: int = _REPEATS,
) -> np.ndarray:
    """How often each row's `unknown` is guessed from its `known`, cross-validated.

    A majority is used only where its lead is beyond noise, as in an even topic whatever is held
    out leaves the other label ahead.
    """
    hits, shape = np.zeros(len(known)), (known.max() + 1, unknown.max() + 1)
    for _ in range(repeats):
        folds = (generator.permutation(groups.max() + 1) % _FOLDS)[groups]
        for held_out in folds == np.arange(_FOLDS)[:, None]:
            counts = cross_table(known[~held_out], unknown[~held_out], *shape)
            usual = counts.sum(axis=0).argmax()
            lead = counts.max(axis=1) - counts[:, usual]
            is_clear = lead >= np.sqrt(np.maximum(counts.max(axis=1) + counts[:, usual], 1))
            guesses = np.where(is_clear, counts.argmax(axis=1), usual)
            hits += held_out & (guesses[known] == unknown)
    return hits / repeats


def topic_overlap(counts: np.ndarray) -> float:
    """α = H(label | topic) / H(label)."""
    conditional = special.entr(counts).sum() - special.entr(counts.sum(axis=1)).sum()
    marginal = special.entr(counts.sum(axis=0)).sum() - special.entr(counts.sum())
    return float(np.clip(conditional / marginal, 0, 1)) if marginal > 0 else np.nan


def _resampled_overlap(rows: CodedRows, seed: int) -> Estimate:
    items, shape = int(rows.groups.max()) + 1, rows.counts.shape
    cells = rows.topics * shape[1] + rows.labels
    draws = [
        topic_overlap(np.bincount(cells, weights[rows.groups], rows.counts.size).reshape(shape))
        for block in resample_weights(items, seed)
        for weights in block
    ]
    variance, freedom = item_variance(np.array(draws), items)
    return interval(topic_overlap(rows.counts), np.sqrt(variance), freedom, (0.0, 1.0))


def _balancing_weights(rows: CodedRows) -> np.ndarray:
    """Weights that sum to 1, under which a label is as common in each of its topics as overall.

    Plain accuracy on confounded rows rewards the shortcut, and would hide a remedy.
    """
    counts = rows.counts
    independent = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) * (counts > 0)
    weights = independent[rows.topics, rows.labels] / counts[rows.topics, rows.labels]
    return weights / weights.sum()


def balanced_accuracy(rows: CodedRows, correct: np.ndarray) -> Estimate:
    """The accuracy under `_balancing_weights`, with Wilson's interval."""
    weights = _balancing_weights(rows)
    share = float(np.clip(weights @ correct, 0, 1))
    variance = float((np.bincount(rows.groups, weights * (correct - share)) ** 2).sum())
    # Kish's effective number, of groups where no error shows how they cluster, and else of rows.
    if variance < 1e-18:
        return wilson_interval(share, 1 / float((np.bincount(rows.groups, weights) ** 2).sum()))
    return wilson_interval(share, min(1 / float(weights @ weights), share * (1 - share) / variance))


def balanced_gain(rows: CodedRows, predictions: np.ndarray) -> tuple[Estimate, float]:
    """The paired gain in balanced accuracy over the rows' own predictions, and its one-sided p.

    The variance is taken under the null hypothesis, as in McNemar's test, and by group.
    """
    changes = (predictions == rows.labels).astype(float) - rows.correct
    by_group = np.bincount(rows.groups, _balancing_weights(rows) * changes)
    gain, error = float(by_group.sum()), float(np.sqrt((by_group**2).sum()))
    p = float(special.ndtr(-gain / error)) if error else 1.0
    return interval(gain, error, len(by_group) - 1, (-1.0, 1.0)), p


class TopicErrors(TypedDict):
    """Numbers of errors. `by_chance` is what `following` would be if the topic had no effect."""

    all: int
    following: int
    other: int
    by_chance: float
    p: float


def home_labels(counts: np.ndarray) -> np.ndarray:
    """[topic, label]: whether a topic has two standard errors more than its share of a label."""
    total = counts.sum()
    of_topic, of_label = counts.sum(axis=1, keepdims=True) / total, counts.sum(axis=0) / total
    expected = total * of_topic * of_label
    return counts - expected > 2 * np.sqrt(expected * (1 - of_topic) * (1 - of_label))


def count_errors(rows: CodedRows, homes: np.ndarray, seed: int) -> TopicErrors:
    """An error follows the topic where the predicted label is at home there, and the true one not.

    Chance is measured by shuffling the predictions within each true label, as in the topic
    confusion test.
    """
    at_home = np.pad(homes, ((0, 0), (0, 1)))  # the prediction −1 is at home nowhere
    is_away = ~at_home[rows.topics, rows.labels]
    topics, labels = rows.topics[is_away], rows.labels[is_away]
    following = int(at_home[topics, rows.predictions[is_away]].sum())
    generator, shuffled, expected = np.random.default_rng(seed), np.zeros(_PERMUTATIONS), 0.0
    for label in np.unique(labels):
        answers, places = rows.predictions[rows.labels == label], topics[labels == label]
        shares = np.bincount(answers % at_home.shape[1], minlength=at_home.shape[1]) / len(answers)
        expected += float((at_home @ shares)[places].sum())
        for shuffle in range(_PERMUTATIONS):
            dealt = generator.choice(answers, len(places), replace=False)
            shuffled[shuffle] += at_home[places, dealt].sum()
    errors = int((~rows.correct).sum())
    return {
        "all": errors,
        "following": following,
        "other": errors - following,
        "by_chance": expected,
        "p": float((1 + (shuffled >= following).sum()) / (1 + _PERMUTATIONS)),
    }


def drawn_labels(rows: CodedRows) -> np.ndarray:
    """[topic, label]: whether a label is wrongly predicted in a topic more than in the others.

    The excess, given the true labels, must be over one standard error.
    """
    topic_count, label_count = rows.counts.shape
    is_wrong = ~rows.correct & (rows.predictions >= 0)
    said = rows.predictions[is_wrong]
    sizes = rows.counts.sum(axis=0)
    rates = ratio(
        cross_table(rows.labels[is_wrong], said, label_count, label_count), sizes[:, None]
    )
    excess = (
        cross_table(rows.topics[is_wrong], said, topic_count, label_count) - rows.counts @ rates
    )
    variance = (rows.counts * (1 - ratio(rows.counts, sizes))) @ (rates * (1 - rates))
    return excess > np.sqrt(variance) + 1e-9

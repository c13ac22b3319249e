"""How closely topic and label go together in held-out rows, and the accuracy on either side."""

from typing import TypedDict

import numpy as np
from scipy import special

from stylegauge.stats.intervals import (
    Estimate,
    clustered_share,
    interval,
    item_variance,
    resample_weights,
)
from stylegauge.stats.topic_pull import MIN_ROWS, Rows, cross_table, ratio

_FOLDS, _REPEATS, _SHUFFLES = 5, 10, 200


class RowCounts(TypedDict):
    """The rows behind each accuracy."""

    all: int
    mixed_topics: int
    against_majority: int


class Description(TypedDict):
    """The measures of `shortcut` that describe the rows under one set of topics."""

    alpha: Estimate
    alpha_shuffled: Estimate
    majority_accuracy: Estimate
    topic_only_accuracy: Estimate
    accuracy: Estimate
    accuracy_mixed_topics: Estimate | None
    accuracy_against_majority: Estimate | None
    rows: RowCounts
    gap: Estimate | None


def describe(rows: Rows, seed: int) -> Description:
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
    return {
        "alpha": _resampled_overlap(rows, seed),
        "alpha_shuffled": {"value": float(np.mean(shuffled)), "low": low, "high": high},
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


def against_majority(rows: Rows) -> np.ndarray:
    """The rows whose label is rarer in their topic than its commonest, by two standard errors."""
    most = rows.counts.max(axis=1, keepdims=True)
    return (most - rows.counts > 2 * np.sqrt(most + rows.counts))[rows.topics, rows.labels]


def majority_gap(rows: Rows) -> Estimate | None:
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


def _resampled_overlap(rows: Rows, seed: int) -> Estimate:
    items, shape = int(rows.groups.max()) + 1, rows.counts.shape
    cells = rows.topics * shape[1] + rows.labels
    draws = [
        topic_overlap(np.bincount(cells, weights[rows.groups], rows.counts.size).reshape(shape))
        for block in resample_weights(items, seed)
        for weights in block
    ]
    variance, freedom = item_variance(np.array(draws), items)
    return interval(topic_overlap(rows.counts), np.sqrt(variance), freedom, (0.0, 1.0))

"""Other predictions for the same held-out rows, measured as the tested model's are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from stylegauge.stats.intervals import Estimate, clustered_share, interval, wilson_interval
from stylegauge.stats.topic_pull import Rows, topic_share
from stylegauge.studies.shortcut.results import Outcome


def balancing_weights(rows: Rows) -> np.ndarray:
    """Weights that sum to 1, under which a label is as common in each of its topics as overall.

    Plain accuracy on confounded rows rewards the shortcut, and would hide a remedy.
    """
    counts = rows.counts
    independent = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) * (counts > 0)
    weights = independent[rows.topics, rows.labels] / counts[rows.topics, rows.labels]
    return weights / weights.sum()


def outcome(rows: Rows, clusterings: Sequence[Rows], predictions: np.ndarray, seed: int) -> Outcome:
    """The pull of these predictions, and their accuracy."""
    correct = predictions == rows.labels
    others = [replace(each, predictions=predictions) for each in clusterings]
    return {
        "pull": topic_share(others, np.random.default_rng(seed), allow_for_hardness=True),
        "accuracy": clustered_share(correct, rows.groups),
        "balanced_accuracy": balanced_accuracy(rows, correct),
    }


def balanced_gain(rows: Rows, predictions: np.ndarray) -> tuple[Estimate, float]:
    """The paired gain in balanced accuracy over the rows' own predictions, and its one-sided p.

    The variance is taken under the null hypothesis, as in McNemar's test, and by group.
    """
    changes = (predictions == rows.labels).astype(float) - rows.correct
    by_group = np.bincount(rows.groups, balancing_weights(rows) * changes)
    gain, error = float(by_group.sum()), float(np.sqrt((by_group**2).sum()))
    p = float(special.ndtr(-gain / error)) if error else 1.0
    return interval(gain, error, len(by_group) - 1, (-1.0, 1.0)), p


def balanced_accuracy(rows: Rows, correct: np.ndarray) -> Estimate:
    """The accuracy under `balancing_weights`, with Wilson's interval."""
    weights = balancing_weights(rows)
    share = float(np.clip(weights @ correct, 0, 1))
    variance = float((np.bincount(rows.groups, weights * (correct - share)) ** 2).sum())
    # Kish's effective number, of groups where no error shows how they cluster, and else of rows.
    if variance < 1e-18:
        return wilson_interval(share, 1 / float((np.bincount(rows.groups, weights) ** 2).sum()))
    return wilson_interval(share, min(1 / float(weights @ weights), share * (1 - share) / variance))

"""The errors that follow the topic, apart from the rest, as in the topic confusion test."""

from typing import TypedDict

import numpy as np

from stylegauge.stats.topic_pull import Rows, cross_table, ratio

_SHUFFLES = 999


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


def count_errors(rows: Rows, homes: np.ndarray, seed: int) -> TopicErrors:
    """An error follows the topic where the predicted label is at home there, and the true one not.

    Chance is measured by shuffling the predictions within each true label.
    """
    at_home = np.pad(homes, ((0, 0), (0, 1)))  # the prediction −1 is at home nowhere
    is_away = ~at_home[rows.topics, rows.labels]
    topics, labels = rows.topics[is_away], rows.labels[is_away]
    following = int(at_home[topics, rows.predictions[is_away]].sum())
    generator, shuffled, expected = np.random.default_rng(seed), np.zeros(_SHUFFLES), 0.0
    for label in np.unique(labels):
        answers, places = rows.predictions[rows.labels == label], topics[labels == label]
        shares = np.bincount(answers % at_home.shape[1], minlength=at_home.shape[1]) / len(answers)
        expected += float((at_home @ shares)[places].sum())
        for shuffle in range(_SHUFFLES):
            dealt = generator.choice(answers, len(places), replace=False)
            shuffled[shuffle] += at_home[places, dealt].sum()
    errors = int((~rows.correct).sum())
    return {
        "all": errors,
        "following": following,
        "other": errors - following,
        "by_chance": expected,
        "p": float((1 + (shuffled >= following).sum()) / (1 + _SHUFFLES)),
    }


def drawn_labels(rows: Rows) -> np.ndarray:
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

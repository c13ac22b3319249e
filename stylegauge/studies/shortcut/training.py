"""Which topic went with which label in training, and whether the errors go the same way."""

import numpy as np

from stylegauge.stats.topic_confounding import topic_overlap
from stylegauge.stats.topic_errors import count_errors, drawn_labels, home_labels
from stylegauge.stats.topic_pull import Rows, cross_table
from stylegauge.studies.shortcut.coding import coded
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.results import TrainingRows

_SURE = 0.01


def describe_training(inputs: Inputs, rows: Rows, seed: int) -> TrainingRows | None:
    """None without training rows that have topics."""
    if inputs.train is None or not inputs.train.topics:
        return None
    counts = _counts(inputs)
    homes = _homes(counts, rows)
    return {
        "rows": len(inputs.train.labels),
        "alpha": topic_overlap(counts),
        "shared_topics": int(np.count_nonzero(counts[: len(homes)].sum(axis=1))),
        "errors": count_errors(rows, homes, seed) if homes.any() else None,
    }


def errors_follow(training: TrainingRows | None) -> bool:
    """Whether the errors surely follow the training topics."""
    return bool(training and training["errors"] and training["errors"]["p"] <= _SURE)


def labels_of_topics(inputs: Inputs, rows: Rows, training: TrainingRows | None) -> np.ndarray:
    """[topic, label]: which labels each topic draws the predictions to.

    Where the errors follow the training rows, those tell it more surely than the few errors do.
    """
    drawn = drawn_labels(rows)
    if not errors_follow(training):
        return drawn
    homes = _homes(_counts(inputs), rows)
    return np.where(homes.any(axis=1, keepdims=True), homes, drawn)


def _counts(inputs: Inputs) -> np.ndarray:
    """[topic, label] of the training rows, with the held-out topics and labels first."""
    assert inputs.train is not None
    tested, labels = sorted(set(inputs.held_out.topics)), inputs.labels
    topics = tested + sorted(set(inputs.train.topics) - set(tested))
    cells = (coded(inputs.train.topics, topics), coded(inputs.train.labels, labels))
    return cross_table(*cells, len(topics), len(labels))


def _homes(counts: np.ndarray, rows: Rows) -> np.ndarray:
    return home_labels(counts)[: rows.counts.shape[0], : rows.counts.shape[1]]

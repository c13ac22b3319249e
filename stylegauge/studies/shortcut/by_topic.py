"""The worst topic, and a detector's measures in each topic."""

from collections.abc import Sequence

import numpy as np

from stylegauge.core.intervals import clustered_share
from stylegauge.core.topic_pull import Rows
from stylegauge.core.topic_scores import detection
from stylegauge.studies.shortcut.predictions import DetectorScores
from stylegauge.studies.shortcut.results import (
    LEAST_ROWS,
    DetectorResults,
    TopicDetection,
    WorstTopic,
)

_TOPICS_KEPT = 200


def worst_topic(rows: Rows, topics: Sequence[str], labels: Sequence[str]) -> WorstTopic:
    """The lowest accuracy, leaving out what has too few rows to say much, unless all do."""

    def worst(kinds: np.ndarray, among: np.ndarray) -> np.ndarray:
        return min(
            (among[members] for members in _members(kinds[among])),
            key=lambda some: (len(some) < LEAST_ROWS, rows.correct[some].mean(), -len(some)),
        )

    in_topic = worst(rows.topics, np.arange(len(rows.labels)))
    with_label = worst(rows.labels, in_topic)
    return {
        "topic": topics[rows.topics[in_topic[0]]],
        "rows": len(in_topic),
        "accuracy": clustered_share(rows.correct[in_topic], rows.groups[in_topic]),
        "label": labels[rows.labels[with_label[0]]],
        "label_rows": len(with_label),
        "label_accuracy": clustered_share(rows.correct[with_label], rows.groups[with_label]),
    }


def detector_results(
    rows: Rows, scores: DetectorScores, topics: Sequence[str], labels: Sequence[str]
) -> DetectorResults:
    """The topics are ordered by the lower limit of their false-positive rate, the worst first."""
    values, is_positive = scores.values, rows.labels == labels.index(scores.positive)
    by_topic: list[TopicDetection] = [
        {
            "topic": topics[rows.topics[chosen[0]]],
            **detection(values[chosen], is_positive[chosen], rows.groups[chosen], scores.threshold),
        }
        for chosen in _members(rows.topics)
    ]
    by_topic.sort(key=lambda each: -rate["low"] if (rate := each["false_positive_rate"]) else 1)
    return {
        "positive": scores.positive,
        "threshold": scores.threshold,
        "overall": detection(values, is_positive, rows.groups, scores.threshold),
        "by_topic": by_topic[:_TOPICS_KEPT],
    }


def _members(kinds: np.ndarray) -> list[np.ndarray]:
    """The places of each kind that occurs."""
    order = np.argsort(kinds, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)

"""The worst topic, and a detector's measures in each topic."""

from collections.abc import Sequence

import numpy as np

from stylegauge.stats.intervals import Estimate, clustered_share
from stylegauge.stats.topic_pull import Rows
from stylegauge.stats.topic_scores import Detection, detection
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.results import (
    LEAST_ROWS,
    DetectorResults,
    Rates,
    TopicDetection,
    WorstTopic,
)
from stylegauge.studies.shortcut.scores import DetectorScores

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
    rows: Rows, scores: DetectorScores, topics: Sequence[str], labels: Sequence[str], inputs: Inputs
) -> DetectorResults:
    """The topics are ordered by the lower limit of their false-positive rate, the worst first."""
    positive = labels.index(scores.positive)
    scored, is_positive = np.flatnonzero(~np.isnan(scores.values)), rows.labels == positive

    def measured(chosen: np.ndarray) -> Detection:
        values, threshold = scores.sign * scores.values[chosen], scores.sign * scores.threshold
        return detection(values, is_positive[chosen], rows.groups[chosen], threshold)

    def predicted(chosen: np.ndarray) -> Estimate:
        return clustered_share(rows.predictions[chosen] == positive, rows.groups[chosen])

    by_topic: list[TopicDetection] = [
        {"topic": topics[rows.topics[scored[members[0]]]], **measured(scored[members])}
        for members in _members(rows.topics[scored])
    ]
    by_topic.sort(key=lambda each: -rate["low"] if (rate := each["false_positive_rate"]) else 1)
    rates: Rates = {
        "false_positive_rate": predicted(~is_positive),
        "true_positive_rate": predicted(is_positive),
    }
    has_predictions = inputs.prediction_column is not None or not inputs.score_column
    return {
        "positive": scores.positive,
        "direction": scores.direction,
        "threshold": scores.threshold,
        "threshold_from": "given" if scores.is_threshold_given else "false_positives",
        "unscored": len(rows.labels) - len(scored) + inputs.left_out["unscored"],
        "overall": measured(scored),
        "by_topic": by_topic[:_TOPICS_KEPT],
        "predictions": rates if has_predictions else None,
    }


def _members(kinds: np.ndarray) -> list[np.ndarray]:
    """The places of each kind that occurs."""
    order = np.argsort(kinds, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)

"""The predictions by topic: the worst topic, a detector's rates, errors that follow the training
rows, and other columns that could be the topic."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stylegauge.files.tables.table import label_key
from stylegauge.stats.detection import Detection, detection
from stylegauge.stats.intervals import Estimate, clustered_share
from stylegauge.stats.topic_confounding import (
    CodedRows,
    coded,
    count_errors,
    cross_table,
    drawn_labels,
    home_labels,
    topic_overlap,
)
from stylegauge.stats.topic_reliance import attributable_risk, shows_reliance
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.results import (
    LEAST_ROWS,
    DetectorResults,
    OtherColumn,
    Rates,
    TopicDetection,
    TrainingRows,
    WorstTopic,
)
from stylegauge.studies.shortcut.scores import DetectorScores
from stylegauge.studies.shortcut.tables import grouping_columns, topic_columns

_TOPICS_KEPT = 200
_ERRORS_LEVEL = 0.01


def worst_topic(rows: CodedRows, topics: Sequence[str], labels: Sequence[str]) -> WorstTopic:
    """The lowest accuracy, leaving out what has too few rows to say much, unless all do."""

    def worst(kinds: np.ndarray, among: np.ndarray) -> np.ndarray:
        return min(
            (among[members] for members in _members(kinds[among])),
            key=lambda some: (len(some) < LEAST_ROWS, rows.correct[some].mean(), -len(some)),
        )

    in_topic = worst(rows.topics, np.arange(len(rows.labels)))
    with_label = worst(rows.labels, in_topic)
    accuracy, of_label = (
        clustered_share(rows.correct[some], rows.groups[some]) for some in (in_topic, with_label)
    )
    return {
        "topic": topics[rows.topics[in_topic[0]]],
        "rows": len(in_topic),
        "accuracy": accuracy,
        "stands_out": len(in_topic) >= LEAST_ROWS and accuracy["value"] < 1,
        "label": labels[rows.labels[with_label[0]]],
        "label_rows": len(with_label),
        "label_accuracy": of_label,
        "label_stands_out": len(with_label) >= LEAST_ROWS and of_label["value"] < accuracy["value"],
    }


def detector_results(
    rows: CodedRows,
    scores: DetectorScores,
    topics: Sequence[str],
    labels: Sequence[str],
    inputs: Inputs,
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
        "threshold_predicts": not has_predictions,
        "unscored": len(rows.labels) - len(scored) + inputs.left_out["unscored"],
        "overall": measured(scored),
        "by_topic": by_topic[:_TOPICS_KEPT],
        "predictions": rates if has_predictions else None,
    }


def _members(kinds: np.ndarray) -> list[np.ndarray]:
    """The places of each kind that occurs."""
    order = np.argsort(kinds, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)


def describe_training(inputs: Inputs, rows: CodedRows, seed: int) -> TrainingRows | None:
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
    return bool(training and training["errors"] and training["errors"]["p"] <= _ERRORS_LEVEL)


def labels_of_topics(inputs: Inputs, rows: CodedRows, training: TrainingRows | None) -> np.ndarray:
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


def _homes(counts: np.ndarray, rows: CodedRows) -> np.ndarray:
    return home_labels(counts)[: rows.counts.shape[0], : rows.counts.shape[1]]


def other_columns(inputs: Inputs, rows: CodedRows, seed: int) -> list[OtherColumn]:
    """Each column that could be a topic, the one with the largest attributable risk first."""
    used, measured = [*inputs.used_columns, inputs.topic_column], list[OtherColumn]()
    sample = inputs.held_out
    labels = list(map(label_key, sample.labels))
    named_topics = topic_columns(sample.table, inputs.used_columns, sample.labels)
    for name, values in grouping_columns(sample.table, used).items():
        kinds = sorted(set(values))
        is_recoded = (
            len(set(zip(values, rows.predictions, strict=True)))
            == len(kinds)
            == len(set(rows.predictions))
        )
        is_rival = set(kinds) <= set(labels) and values != labels
        if is_rival or (is_recoded and name not in named_topics):
            continue  # another model's predictions, or these again under other names
        by_column = [replace(rows, topics=coded(values, kinds))]
        risk = attributable_risk(by_column, np.random.default_rng(seed), adjust_for_hardness=True)
        measured.append(
            {
                "column": name,
                "values": len(kinds),
                "pull": risk,
                "is_followed": shows_reliance(risk),
            }
        )
    return sorted(measured, key=lambda c: (-c["pull"]["value"] if c["pull"] else 1, c["column"]))


def followed_topic_column(inputs: Inputs, others: list[OtherColumn]) -> str | None:
    """Of `others`, one whose name says that it is a topic, and which the predictions follow."""
    sample = inputs.held_out
    topics = topic_columns(sample.table, inputs.used_columns, sample.labels)
    followed = (each["column"] for each in others if each["is_followed"])
    return next((column for column in followed if column in topics), None)

"""`shortcut`: whether held-out predictions follow the topic, by which words, and what helps."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stylegauge.arguments import pairs
from stylegauge.errors import UserError
from stylegauge.files.migrations import newest
from stylegauge.files.storage import fingerprint
from stylegauge.progress import log
from stylegauge.stats.intervals import RESAMPLES
from stylegauge.stats.topic_confounding import (
    CodedRows,
    against_majority,
    balanced_accuracy,
    coded,
    describe,
)
from stylegauge.stats.topic_reliance import Reliance, judge, shows_reliance
from stylegauge.studies.shortcut.by_topic import (
    describe_training,
    detector_results,
    errors_follow,
    followed_topic_column,
    labels_of_topics,
    other_columns,
    worst_topic,
)
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.studies.shortcut.inputs import (
    Inputs,
    read_inputs,
    with_found_topics,
    with_topic_column,
)
from stylegauge.studies.shortcut.predictions import (
    Predictions,
    model_predictions,
    table_predictions,
)
from stylegauge.studies.shortcut.remedies import Tested, measure_remedies, no_remedies
from stylegauge.studies.shortcut.results import (
    OtherColumn,
    Outcome,
    ShortcutResults,
    TrainingRows,
    UnseenTopics,
    shareable_names,
)
from stylegauge.studies.shortcut.tables import grouping_columns
from stylegauge.studies.shortcut.unseen_topics import measure_unseen_topics
from stylegauge.studies.shortcut.words import find_words, no_words
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.version import versions

_ROWS_FOR_PROGRESS = 20_000


class _Judged(NamedTuple):
    """The verdict under one choice of topics, with the rows as numbers."""

    inputs: Inputs
    rows: CodedRows
    clusterings: list[CodedRows]
    finding: Reliance
    other_columns: list[OtherColumn]


def run_shortcut(options: ShortcutOptions) -> tuple[ShortcutResults, pa.Table]:
    """The results, and a row per prediction."""
    label_map = pairs("--label-map", "OLD=LABEL", options.label_map)
    seed = options.seed
    inputs, predictions = _topics_and_predictions(read_inputs(options), options, label_map)
    order = _sorted_rows(inputs, predictions)
    inputs, predictions = inputs.take(order), predictions.take(order)

    is_slow = len(order) >= _ROWS_FOR_PROGRESS
    if is_slow:
        log.info(f"Testing {len(order):,} predictions against their topics.")
    judged = _judged(inputs, predictions.labels, seed)
    may_choose = options.topic is None and options.topics is None
    column = followed_topic_column(inputs, judged.other_columns) if may_choose else None
    if column and judged.finding["verdict"] != "shortcut":
        judged = _judged(with_topic_column(inputs, column), predictions.labels, seed)

    if is_slow:
        log.info("Measuring α and the accuracies.")
    results = _results(judged, predictions, options)
    return results, _table(judged, predictions).take(np.argsort(order))


def _topics_and_predictions(
    inputs: Inputs, options: ShortcutOptions, label_map: dict[str, str]
) -> tuple[Inputs, Predictions]:
    """A table's mistakes are told before the slow search for topics. A learner may need those."""
    given = table_predictions(inputs, options, label_map) if options.model is None else None
    if inputs.topic_column is None:
        inputs = with_found_topics(inputs, options.topics, options.seed)
    if len(set(inputs.held_out.topics)) < 2:
        origin = inputs.held_out.table.origin
        raise UserError(f"{origin} has one topic only. Check --topic, or give --topics N.")
    return inputs, given or model_predictions(inputs, options, label_map)


def _sorted_rows(inputs: Inputs, predictions: Predictions) -> list[int]:
    """An order that rests on the rows alone, so that the table's own changes no random draw."""
    sample, scores = inputs.held_out, predictions.scores
    others = grouping_columns(sample.table, [*inputs.used_columns, inputs.topic_column])
    columns = [sample.texts, inputs.ids, sample.labels, predictions.labels, sample.topics]
    columns += [list(map(str, scores.values))] if scores else []
    columns += [others[name] for name in sorted(others)]
    keys = list(zip(*filter(None, columns), strict=True))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _judged(inputs: Inputs, predictions: list[str], seed: int) -> _Judged:
    rows = _rows(inputs, predictions)
    # The clustering that is shown stays out of the verdict, so that --topics cannot change it.
    clusterings = [replace(rows, topics=other) for other in inputs.alternatives] or [rows]
    missing = inputs.left_out["unscored"] + inputs.left_out["no_text"]
    finding = judge(clusterings, seed, missing / (missing + len(predictions)))
    return _Judged(inputs, rows, clusterings, finding, other_columns(inputs, rows, seed))


def _rows(inputs: Inputs, predictions: list[str]) -> CodedRows:
    sample, ids = inputs.held_out, inputs.ids
    if ids and 1 < len(set(sample.texts)) < len(set(ids)) == len(ids):
        ids = None  # they only count the rows, and would let a repeated text count again
    contents = ids or [
        text or f"\0{row}" for row, text in enumerate(sample.texts or [""] * len(predictions))
    ]
    if len(set(contents)) == 1:
        column = inputs.id_column if ids else "text"
        raise UserError(f"Every row of {sample.table.origin} has the same {column}. Check it.")
    labels = sorted(set(sample.labels))
    return CodedRows(
        coded(sample.topics, sorted(set(sample.topics))),
        coded(sample.labels, labels),
        coded(predictions, labels),
        coded(contents, sorted(set(contents))),
    )


def _results(
    judged: _Judged, predictions: Predictions, options: ShortcutOptions
) -> ShortcutResults:
    """The verdict, what describes it and, after a sign of a shortcut, words and remedies."""
    (inputs, rows, clusterings, finding, others), (said, scores, model) = judged, predictions
    sample, seed = inputs.held_out, options.seed
    labels, topics = sorted(set(sample.labels)), list(shareable_names(sample.topics).values())
    description, training = describe(rows, seed), describe_training(inputs, rows, seed)
    is_quick = isinstance(options.model, str) and options.model in CLASSIFIERS
    unseen = measure_unseen_topics(str(options.model), inputs, seed) if is_quick else None
    finding = _in_view_of(unseen, finding)
    outcome: Outcome = {
        "pull": finding["pull"],
        "accuracy": description["accuracy"],
        "balanced_accuracy": balanced_accuracy(rows, rows.correct),
    }
    words, remedies = no_words("no_sign"), no_remedies("no_sign")
    if _has_sign_of_shortcut(finding, training):
        words, remedies = no_words("skipped" if model else "no_model"), no_remedies("skipped")
        tested = Tested(inputs, rows, clusterings, outcome, seed)
        if model and options.words:
            words = find_words(model, tested, labels_of_topics(inputs, rows, training))
        if options.remedies:
            remedies = measure_remedies(tested, options.model)
    return {
        "kind": "shortcut",
        "format": newest("results"),
        "versions": versions(),
        "settings": {
            "topic": inputs.topic_column,
            "id": inputs.id_column,
            "seed": seed,
            "resamples": RESAMPLES,
            "model": model.name if model else None,
            "config": inputs.config,
            "test_config": options.test_config,
            "score": options.score,
            "topics_found": inputs.are_topics_found,
        },
        "data": {
            "labels": labels,
            "hash": fingerprint([sample.texts or None, sample.labels, said, sample.topics]),
            "left_out": inputs.left_out,
        },
        "topics": len(topics),
        "clusterings": len(inputs.alternatives),
        "other_columns": others,
        **description,
        **finding,
        "balanced_accuracy": outcome["balanced_accuracy"],
        "worst_topic": worst_topic(rows, topics, labels),
        "training": training,
        "unseen_topics": unseen,
        "detector": detector_results(rows, scores, topics, labels, inputs) if scores else None,
        "words": words,
        "remedies": remedies,
        "models": {},
        "warnings": [],
    }


def _in_view_of(unseen: UnseenTopics | None, finding: Reliance) -> Reliance:
    """A loss on unseen topics says more than that the held-out rows could not tell."""
    if unseen and shows_reliance(unseen["drop"]) and finding["reason"] in ("tied", "wide"):
        found: Reliance = {**finding, "verdict": "confounded", "reason": "unseen_topics"}
        return {**found, "not_ruled_out_by": None}
    return finding


def _has_sign_of_shortcut(finding: Reliance, training: TrainingRows | None) -> bool:
    """Whether there is anything to explain and to repair.

    An open verdict counts where the topic surely has some effect, whatever its size.
    """
    if finding["verdict"] not in ("too_small", "confounded"):
        return finding["verdict"] == "shortcut"
    # In confounded rows, the crude risk may only compare a label's own topics with each other.
    crude = finding["lean"] if finding["verdict"] == "too_small" else None
    return (crude is not None and crude["low"] > 0) or errors_follow(training)


def _table(judged: _Judged, predictions: Predictions) -> pa.Table:
    sample = judged.inputs.held_out
    columns = {
        "text": sample.texts or pa.nulls(len(sample.labels), pa.string()),
        "topic": sample.topics,
        "label": sample.labels,
        "prediction": predictions.labels,
        "correct": judged.rows.correct,
        "against_majority": against_majority(judged.rows),
    }
    if predictions.scores:
        columns["score"] = pa.array(predictions.scores.values, from_pandas=True)
    return pa.table(columns)

"""`shortcut`: whether held-out predictions follow the topic, by which words, and what helps."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from stylegauge.arguments import pairs
from stylegauge.errors import UserError, whole_number
from stylegauge.files.migrations import newest
from stylegauge.files.storage import fingerprint
from stylegauge.progress import log
from stylegauge.stats.intervals import RESAMPLES
from stylegauge.stats.topic_confounding import against_majority, describe
from stylegauge.stats.topic_pull import Rows
from stylegauge.stats.topic_reliance import Finding, judge
from stylegauge.studies.shortcut.by_topic import detector_results, worst_topic
from stylegauge.studies.shortcut.coding import coded, shareable_names
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.studies.shortcut.comparing import balanced_accuracy
from stylegauge.studies.shortcut.inputs import (
    Inputs,
    read_inputs,
    with_found_topics,
    with_topic_column,
)
from stylegauge.studies.shortcut.model import errors_about_the_model, load_model
from stylegauge.studies.shortcut.other_columns import followed_topic_column, other_columns
from stylegauge.studies.shortcut.pooled_models import refuse_pooled_models
from stylegauge.studies.shortcut.predictions import model_predictions, table_predictions
from stylegauge.studies.shortcut.remedies import measure_remedies
from stylegauge.studies.shortcut.results import (
    OtherColumn,
    Outcome,
    Remedies,
    ShortcutResults,
    TrainingRows,
)
from stylegauge.studies.shortcut.scores import DetectorScores
from stylegauge.studies.shortcut.topic_columns import grouping_columns
from stylegauge.studies.shortcut.training import describe_training, errors_follow, labels_of_topics
from stylegauge.studies.shortcut.words import find_words, no_words
from stylegauge.version import versions

_ROWS_FOR_PROGRESS = 20_000


def run_shortcut(options: ShortcutOptions) -> tuple[ShortcutResults, pa.Table]:
    """The results, and a row per prediction."""
    label_map = pairs("--label-map", "OLD=LABEL", options.label_map)
    seed, inputs = whole_number("--seed", options.seed, least=0), read_inputs(options)
    model, sample = None, inputs.held_out
    if options.model is None:
        predictions, scores = table_predictions(inputs, options, label_map)
        columns = (sample.texts or None, inputs.ids, sample.topics or None, sample.labels)
        refuse_pooled_models(sample.table, *columns, predictions)
    if inputs.topic_column is None:
        inputs = with_found_topics(inputs, options.topics, seed)
    sample = inputs.held_out
    if len(set(sample.topics)) < 2:
        raise UserError(
            f"{sample.table.origin} has one topic only. Check --topic, or give --topics N."
        )
    if options.model is not None:
        with errors_about_the_model():
            model = load_model(options.model, inputs, label_map, seed, options.trust_remote_code)
            predictions, scores = model_predictions(sample, options, model)
    order = _sorted_rows(inputs, predictions, scores)
    inputs, predictions = inputs.take(order), [predictions[row] for row in order]
    scores = replace(scores, values=scores.values[order]) if scores else None
    if len(predictions) >= _ROWS_FOR_PROGRESS:
        log.info(f"Testing {len(predictions):,} predictions against their topics.")
    rows, clusterings, finding, others = _judged(inputs, predictions, seed)
    may_choose = options.topic is None and options.topics is None
    column = followed_topic_column(inputs, others) if may_choose else None
    if column and finding["verdict"] != "shortcut":
        inputs = with_topic_column(inputs, column)
        rows, clusterings, finding, others = _judged(inputs, predictions, seed)
    sample = inputs.held_out
    labels, topics = sorted(set(sample.labels)), shareable_names(sample.topics)
    if len(predictions) >= _ROWS_FOR_PROGRESS:
        log.info("Measuring α and the accuracies.")
    description, balanced = describe(rows, seed), balanced_accuracy(rows, rows.correct)
    tested: Outcome = {
        "pull": finding["pull"],
        "accuracy": description["accuracy"],
        "balanced_accuracy": balanced,
    }
    short_names, training = list(topics.values()), describe_training(inputs, rows, seed)
    has_sign = _has_sign_of_shortcut(finding, training)
    remedies: Remedies = {
        "status": "skipped" if has_sign else "no_sign",
        "tried": {},
        "recommended": None,
    }
    words = no_words("no_sign" if not has_sign else "skipped" if model else "no_model")
    if model and has_sign and options.words:
        drawn = labels_of_topics(inputs, rows, training)
        words = find_words(model, inputs, rows, clusterings, drawn, seed)
    if has_sign and options.remedies:
        trained = options.model if isinstance(options.model, str) else None
        remedies = measure_remedies(inputs, rows, clusterings, tested, trained, seed)
    results: ShortcutResults = {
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
            "hash": fingerprint([sample.texts or None, sample.labels, predictions, sample.topics]),
            "left_out": inputs.left_out,
        },
        "topics": len(topics),
        "clusterings": len(inputs.alternatives),
        "other_columns": others,
        **description,
        **finding,
        "balanced_accuracy": balanced,
        "worst_topic": worst_topic(rows, short_names, labels),
        "training": training,
        "detector": detector_results(rows, scores, short_names, labels, inputs) if scores else None,
        "words": words,
        "remedies": remedies,
    }
    per_row = {
        "text": sample.texts or pa.nulls(len(predictions), pa.string()),
        "topic": sample.topics,
        "label": sample.labels,
        "prediction": predictions,
        "correct": rows.correct,
        "against_majority": against_majority(rows),
    }
    if scores:
        per_row["score"] = pa.array(scores.values, from_pandas=True)
    return results, pa.table(per_row).take(np.argsort(order))


def _sorted_rows(
    inputs: Inputs, predictions: list[str], scores: DetectorScores | None
) -> list[int]:
    """An order that rests on the rows alone, so that the table's own changes no random draw."""
    sample = inputs.held_out
    others = grouping_columns(sample.table, [*inputs.used_columns, inputs.topic_column])
    columns = [sample.texts, inputs.ids, sample.labels, predictions, sample.topics]
    columns += [list(map(str, scores.values))] if scores else []
    columns += [others[name] for name in sorted(others)]
    keys = list(zip(*filter(None, columns), strict=True))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _judged(
    inputs: Inputs, predictions: list[str], seed: int
) -> tuple[Rows, list[Rows], Finding, list[OtherColumn]]:
    rows = _rows(inputs, predictions)
    # The clustering that is shown stays out of the verdict, so that --topics cannot change it.
    clusterings = [replace(rows, topics=other) for other in inputs.alternatives] or [rows]
    missing = inputs.left_out["unscored"] + inputs.left_out["no_text"]
    finding = judge(clusterings, seed, missing / (missing + len(predictions)))
    return rows, clusterings, finding, other_columns(inputs, rows, seed)


def _rows(inputs: Inputs, predictions: list[str]) -> Rows:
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
    return Rows(
        coded(sample.topics, sorted(set(sample.topics))),
        coded(sample.labels, labels),
        coded(predictions, labels),
        coded(contents, sorted(set(contents))),
    )


def _has_sign_of_shortcut(finding: Finding, training: TrainingRows | None) -> bool:
    """Whether there is anything to explain and to repair.

    An open verdict counts where the topic surely has some effect, whatever its size.
    """
    if finding["verdict"] not in ("too_small", "confounded"):
        return finding["verdict"] == "shortcut"
    lean = finding.get("lean")
    # In confounded rows, a lean may only compare a label's own topics with each other.
    leans = finding["verdict"] == "too_small" and lean is not None and lean["low"] > 0
    return leans or errors_follow(training)

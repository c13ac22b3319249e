"""`shortcut`: a table of held-out predictions → whether they follow the topic."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from stylegauge.arguments import pairs
from stylegauge.core.errors import UserError, whole_number
from stylegauge.core.escaping import printable
from stylegauge.core.found_topics import find_topics
from stylegauge.core.intervals import RESAMPLES
from stylegauge.core.progress import log
from stylegauge.core.topic_confounding import against_majority, describe
from stylegauge.core.topic_pull import Rows
from stylegauge.core.topic_reliance import judge
from stylegauge.core.version import versions
from stylegauge.files.storage import fingerprint
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import read_table
from stylegauge.files.tables.table import Table, label_key, shown, unified
from stylegauge.studies.shortcut.options import ShortcutOptions
from stylegauge.studies.shortcut.pooled_models import refuse_pooled_models
from stylegauge.studies.shortcut.results import ShortcutResults

RESULTS_FORMAT = 1
_MOST_LABELS = 200
_ROWS_FOR_PROGRESS = 20_000


def run_shortcut(options: ShortcutOptions) -> tuple[ShortcutResults, pa.Table]:
    """The results, and a row per prediction."""
    label_map = pairs("--label-map", "OLD=LABEL", options.label_map)
    seed, topic_count = whole_number("--seed", options.seed, least=0), options.topics
    named = (options.text, options.label, options.prediction, options.topic, options.id)
    table = read_table(options.table, (*named, *names.TEXT, *names.LABEL, *names.PREDICTION))
    labels, predictions = _labels_and_predictions(table, options, label_map)
    topic_column = table.optional("--topic", options.topic, () if topic_count else names.TOPIC)
    find_text = table.optional if topic_column else table.required
    text_column = find_text("--text", options.text, names.TEXT)
    texts = [text.strip() for text in table.texts(text_column)] if text_column else None
    if topic_column and topic_count is not None:
        raise UserError("Give either --topic or --topics.")
    id_column = table.optional("--id", options.id, names.CONTENT_ID)
    ids = table.names(id_column) if id_column else None
    topics = unified(table.names(topic_column), "topics") if topic_column else None
    refuse_pooled_models(table, texts, ids, topics, labels, predictions)
    alternatives: list[np.ndarray] = []
    if topics is None:
        count = None if topic_count is None else whole_number("--topics", topic_count, least=2)
        clustered = find_topics(texts or [], count, seed)
        topics, alternatives = clustered.names, clustered.alternatives
    if len(set(topics)) < 2:
        raise UserError(f"{table.origin} has one topic only. Check --topic, or give --topics N.")
    contents = ids or texts or list(map(str, range(len(table))))
    index = {label: number for number, label in enumerate(sorted(set(labels)))}
    rows = Rows(
        _numbered(topics),
        _numbered(labels),
        np.array([index.get(said, -1) for said in predictions]),
        _numbered(contents),
    )
    if rows.groups.max() == 0:
        raise UserError(
            f"Every row of {table.origin} has the same {id_column or 'text'}. Check it."
        )
    # The clustering that is shown stays out of the verdict, so that --topics cannot change it.
    clusterings = [replace(rows, topics=other) for other in alternatives] or [rows]
    if len(table) >= _ROWS_FOR_PROGRESS:
        log.info(f"Testing {len(table):,} predictions against their topics.")
    finding = judge(clusterings, seed)
    if len(table) >= _ROWS_FOR_PROGRESS:
        log.info("Measuring α and the accuracies.")
    results: ShortcutResults = {
        "kind": "shortcut",
        "format": RESULTS_FORMAT,
        "versions": versions(),
        "settings": {"topic": topic_column, "id": id_column, "seed": seed, "resamples": RESAMPLES},
        "data": {"labels": list(index), "hash": fingerprint([texts, labels, predictions, topics])},
        "topics": len(set(topics)),
        "clusterings": len(alternatives),
        **describe(rows, seed),
        **finding,
    }
    per_row = {
        "text": texts or pa.nulls(len(table), pa.string()),
        "topic": topics,
        "label": labels,
        "prediction": predictions,
        "correct": rows.correct,
        "against_majority": against_majority(rows),
    }
    return results, pa.table(per_row)


def _numbered(values: list[str]) -> np.ndarray:
    index = {value: number for number, value in enumerate(sorted(set(values)))}
    return np.array([index[value] for value in values])


def _labels_and_predictions(
    table: Table, options: ShortcutOptions, label_map: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    label = table.required("--label", options.label, names.LABEL)
    prediction = table.required("--prediction", options.prediction, names.PREDICTION)
    if label == prediction:
        raise UserError(f"--label and --prediction are both {label}. Name two columns.")
    labels = unified(table.names(label), "labels")
    spelling = {label_key(name): name for name in dict.fromkeys(labels)}
    if not 2 <= len(spelling) <= _MOST_LABELS:
        raise UserError(
            f"{label} holds {shown(spelling.values())}, and needs from 2 to {_MOST_LABELS} labels. "
            "Check --label."
        )
    renamed = {label_key(str(old)): str(new) for old, new in label_map.items()}
    written = table.names(prediction)
    said = {name: renamed.get(label_key(name), name) for name in dict.fromkeys(written)}
    predictions = [spelling.get(label_key(said[name]), said[name]) for name in written]
    strange = [name for name in predictions if label_key(name) not in spelling]
    kinds = dict.fromkeys(strange)
    # One extra answer may be "unsure". Several, or one in place of a label, are a mistake.
    if len(kinds) > 1 or (kinds and set(labels) - set(predictions)):
        raise UserError(
            f"{table.place(predictions.index(strange[0]))}: {prediction} holds {shown(kinds, 4)}, "
            f"and the labels are {shown(spelling.values())}. Give predicted labels, not scores, "
            "or rename them with --label-map OLD=LABEL."
        )
    if strange:
        log.warning(
            printable(f"{len(strange):,} predictions are {shown(kinds)}, and count as wrong.")
        )
    return labels, predictions

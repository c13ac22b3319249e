"""The predictions and scores that `shortcut` tests: a table's, or a model's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stylegauge.core.errors import UserError
from stylegauge.core.escaping import printable
from stylegauge.core.progress import log
from stylegauge.core.topic_scores import auroc, usual_threshold
from stylegauge.files.tables import names
from stylegauge.files.tables.table import Table, label_key, shown
from stylegauge.judges.protocol import Judge
from stylegauge.studies.shortcut.inputs import Sample
from stylegauge.studies.shortcut.options import ShortcutOptions


@dataclass(frozen=True)
class DetectorScores:
    """A score per row. One above `threshold` flags its row as `positive`."""

    values: np.ndarray
    positive: str
    threshold: float


def table_predictions(
    sample: Sample, options: ShortcutOptions, label_map: Mapping[str, str]
) -> tuple[list[str], DetectorScores | None]:
    """Without a column of predictions, the scores and the threshold make them."""
    table, scores = sample.table, None
    if options.score:
        column = table.required("--score", options.score)
        cells = enumerate(table.names(column))
        values = np.array([_number(cell, table, row, column) for row, cell in cells])
        scores = _detector_scores(values, sample.labels, options)
    elif options.positive is not None or options.threshold is not None:
        raise UserError("--positive and --threshold describe a detector's scores. Add --score.")
    prediction = table.optional("--prediction", options.prediction, names.PREDICTION)
    if scores and prediction in (None, table.find(options.score or "")):
        negative, *others = set(sample.labels) - {scores.positive}
        if others:
            raise UserError(
                f"One score cannot choose among {len(others) + 2} labels. Add a column of "
                "predictions, or give every label but the detected one the same name."
            )
        return [
            scores.positive if s > scores.threshold else negative for s in scores.values
        ], scores
    prediction = table.required("--prediction", options.prediction, names.PREDICTION)
    if prediction == table.required("--label", options.label, names.LABEL):
        raise UserError(f"--label and --prediction are both {prediction}. Name two columns.")
    return _as_labels(table, prediction, sample.labels, label_map), scores


def model_predictions(
    sample: Sample, options: ShortcutOptions, model: Judge
) -> tuple[list[str], DetectorScores | None]:
    """With `--positive`, the scores are the model's probabilities of that label."""
    if options.positive is None and options.threshold is not None:
        raise UserError("With --model, --threshold needs the label to detect. Add --positive.")
    predictions = model(sample.texts).tolist()
    if options.positive is None:
        return predictions, None
    values = model.probabilities(sample.texts, [_positive(options.positive, sample.labels)])[:, 0]
    return predictions, _detector_scores(values, sample.labels, options)


def _detector_scores(
    values: np.ndarray, labels: list[str], options: ShortcutOptions
) -> DetectorScores:
    kinds, truth = sorted(set(labels)), np.array(labels)
    if options.positive is not None:
        positive = _positive(options.positive, labels)
    elif len(kinds) > 2:
        raise UserError(f"Say which of {shown(kinds)} a high score means, with --positive LABEL.")
    else:
        area = auroc(values, truth == kinds[1], np.arange(len(labels)))
        positive = kinds[area is not None and area["value"] >= 0.5]
        log.info(printable(f"A high score is taken to mean {positive!r}. --positive changes that."))
    if options.threshold is None:
        return DetectorScores(values, positive, usual_threshold(values[truth != positive]))
    if (threshold := _finite(str(options.threshold))) is None:
        raise UserError(f"--threshold takes a number, not {options.threshold!r}.")
    return DetectorScores(values, positive, threshold)


def _positive(name: str, labels: list[str]) -> str:
    spelling = {label_key(label): label for label in sorted(set(labels))}
    if label_key(name) not in spelling:
        raise UserError(f"--positive takes one of {shown(spelling.values())}, not {name!r}.")
    return spelling[label_key(name)]


def _finite(text: str) -> float | None:
    """A decimal comma and a percent sign are read as spreadsheets write them."""
    try:
        value = float(text.replace(",", ".").replace("−", "-").removesuffix("%"))
    except ValueError:
        return None
    return value / (100 if text.endswith("%") else 1) if math.isfinite(value) else None


def _number(cell: str, table: Table, row: int, column: str) -> float:
    if (value := _finite(cell)) is None:
        raise UserError(
            f"{table.place(row)}: {column} holds {shown([cell])}, which is no finite number. "
            "Correct it, or remove the row."
        )
    return value


def _as_labels(
    table: Table, column: str, labels: list[str], label_map: Mapping[str, str]
) -> list[str]:
    spelling = {label_key(name): name for name in dict.fromkeys(labels)}
    renamed = {label_key(str(old)): str(new) for old, new in label_map.items()}
    written = table.names(column)
    said = {name: renamed.get(label_key(name), name) for name in dict.fromkeys(written)}
    predictions = [spelling.get(label_key(said[name]), said[name]) for name in written]
    strange = [name for name in predictions if label_key(name) not in spelling]
    kinds = dict.fromkeys(strange)
    # One extra answer may be "unsure". Several, or one in place of a label, are a mistake.
    if len(kinds) > 1 or (kinds and set(labels) - set(predictions)):
        raise UserError(
            f"{table.place(predictions.index(strange[0]))}: {column} holds {shown(kinds, 4)}, "
            f"and the labels are {shown(spelling.values())}. Give predicted labels, not scores "
            "(those go with --score), or rename them with --label-map OLD=LABEL."
        )
    if strange:
        log.warning(
            printable(f"{len(strange):,} predictions are {shown(kinds)}, and count as wrong.")
        )
    return predictions

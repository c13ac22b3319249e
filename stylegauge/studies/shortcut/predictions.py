"""The predictions and scores that `shortcut` tests: a table's, or a model's."""

from collections.abc import Mapping

from stylegauge.errors import UserError
from stylegauge.files.tables.table import label_key, shown
from stylegauge.judges.protocol import Judge
from stylegauge.progress import log
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.studies.shortcut.inputs import Inputs, Sample
from stylegauge.studies.shortcut.scores import (
    DetectorScores,
    detector_scores,
    positive_label,
    read_scores,
)
from stylegauge.text.escaping import printable


def table_predictions(
    inputs: Inputs, options: ShortcutOptions, label_map: Mapping[str, str]
) -> tuple[list[str], DetectorScores | None]:
    """Without a column of predictions, the scores and the threshold make them."""
    sample, scores = inputs.held_out, None
    if inputs.score_column:
        values = read_scores(sample.table, inputs.score_column)
        scores = detector_scores(values, sample.labels, options)
    elif (options.positive, options.threshold, options.score_direction) != (None, None, None):
        raise UserError(
            "--positive, --threshold and --score-direction describe a detector's scores. "
            "Add --score."
        )
    if inputs.prediction_column:
        return _as_labels(inputs, inputs.prediction_column, label_map), scores
    assert scores is not None
    if label_map:
        raise UserError(
            "--label-map renames predictions, and these are made from the scores. Leave it out. "
            "--positive and --score-direction say what a score means."
        )
    negative, *others = set(sample.labels) - {scores.positive}
    if others:
        raise UserError(
            f"One score cannot choose among {len(others) + 2} labels. Add a column of "
            "predictions, or give every label but the detected one the same name."
        )
    return [scores.positive if is_flagged else negative for is_flagged in scores.flagged], scores


def model_predictions(
    sample: Sample, options: ShortcutOptions, model: Judge
) -> tuple[list[str], DetectorScores | None]:
    """With `--positive`, the scores are the model's probabilities of that label."""
    if options.positive is None and options.threshold is not None:
        raise UserError("With --model, --threshold needs the label to detect. Add --positive.")
    predictions = model(sample.texts).tolist()
    if options.positive is None:
        return predictions, None
    positive = positive_label(options.positive, sample.labels)
    values = model.probabilities(sample.texts, [positive])[:, 0]
    return predictions, detector_scores(values, sample.labels, options)


def _as_labels(inputs: Inputs, column: str, label_map: Mapping[str, str]) -> list[str]:
    table = inputs.held_out.table
    spelling = {label_key(name): name for name in inputs.labels}
    renamed = {label_key(str(old)): str(new) for old, new in label_map.items()}
    written = table.names(column)
    said = {name: renamed.get(label_key(name), name) for name in dict.fromkeys(written)}
    predictions = [spelling.get(label_key(said[name]), said[name]) for name in written]
    strange = [name for name in predictions if label_key(name) not in spelling]
    kinds = dict.fromkeys(strange)
    # One extra answer may be "unsure". Several, or one in place of a label, are a mistake.
    if len(kinds) > 1 or (kinds and set(inputs.held_out.labels) - set(predictions)):
        raise UserError(
            f"{table.place(predictions.index(strange[0]))}: {column} holds {shown(kinds, 4)}, "
            f"and the labels are {shown(spelling.values())}. Give predicted labels, not scores "
            "(those go with --score), or rename them with --label-map OLD=LABEL."
        )
    if strange:
        log.warning(
            printable(f"{len(strange):,} predictions are {shown(kinds)}, and count as wrong.")
        )
    if unused := sorted(renamed.keys() - set(map(label_key, said))):
        log.warning(printable(f"--label-map renames {shown(unused)}, which no prediction is."))
    return predictions

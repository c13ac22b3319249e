"""The predictions and scores that `shortcut` tests: a table's, or a model's."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from stylegauge.errors import UserError, first_line
from stylegauge.files.tables.table import column_key, label_key, shown
from stylegauge.judges.labels import LabelMap, label_name
from stylegauge.judges.protocol import Judge
from stylegauge.judges.supplied import as_judge
from stylegauge.progress import log
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.scores import (
    DetectorScores,
    detector_scores,
    positive_label,
    read_scores,
)
from stylegauge.text.escaping import printable
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import ScoringClassifier, Training

_Scorer = Callable[[list[str]], np.ndarray]
_RUN_COLUMNS = ("model", "classifier", "detector", "system", "run", "seed", "checkpoint", "epoch")
_OVERLAP_COLUMNS = ("k", "seed", "train_alpha", "eval_alpha")
_LEAST_ITEMS = 10  # fewer are placeholders


class Predictions(NamedTuple):
    """A label for each held-out row, with the scores and the model where there are any."""

    labels: list[str]
    scores: DetectorScores | None
    model: Judge | None = None

    def take(self, rows: list[int]) -> "Predictions":
        scores = replace(self.scores, values=self.scores.values[rows]) if self.scores else None
        return Predictions([self.labels[row] for row in rows], scores, self.model)


def table_predictions(
    inputs: Inputs, options: ShortcutOptions, label_map: Mapping[str, str]
) -> Predictions:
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
        labels = _as_labels(inputs, inputs.prediction_column, label_map)
    else:
        assert scores is not None
        labels = _by_threshold(scores, sample.labels, label_map)
    _refuse_pooled_models(inputs, labels)
    return Predictions(labels, scores)


def model_predictions(
    inputs: Inputs, options: ShortcutOptions, label_map: dict[str, str]
) -> Predictions:
    """With `--positive`, the scores are the model's probabilities of that label."""
    sample, scores = inputs.held_out, None
    try:
        model = _load_model(inputs, options, label_map)
        if options.positive is None and options.threshold is not None:
            raise UserError("With --model, --threshold needs the label to detect. Add --positive.")
        labels = model(sample.texts).tolist()
        if options.positive is not None:
            positive = positive_label(options.positive, sample.labels)
            values = model.probabilities(sample.texts, [positive])[:, 0]
            scores = detector_scores(values, sample.labels, options)
    except UserError as error:  # the user of `shortcut` knows the judge as the model
        raise UserError(str(error).replace("The judge", "The model")) from error
    return Predictions(labels, scores, model)


def _by_threshold(
    scores: DetectorScores, labels: list[str], label_map: Mapping[str, str]
) -> list[str]:
    if label_map:
        raise UserError(
            "--label-map renames predictions, and these are made from the scores. Leave it out. "
            "--positive and --score-direction say what a score means."
        )
    negative, *others = set(labels) - {scores.positive}
    if others:
        raise UserError(
            f"One score cannot choose among {len(others) + 2} labels. Add a column of "
            "predictions, or give every label but the detected one the same name."
        )
    return [scores.positive if is_flagged else negative for is_flagged in scores.flagged]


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


def _refuse_pooled_models(inputs: Inputs, predictions: list[str]) -> None:
    """Several models have no one verdict. Most items then have several rows that differ."""
    table, texts, topics = inputs.held_out.table, inputs.held_out.texts, inputs.held_out.topics
    ids = inputs.ids
    if table.find("train_alpha") and table.find("eval_alpha"):
        study = filter(None, map(table.find, _OVERLAP_COLUMNS))
        if varying := [name for name in study if len(set(table.texts(name))) > 1]:
            raise UserError(
                f"{table.origin} holds an overlap study's predictions by several models or on "
                f"several test sets. Keep the rows with one value each of {shown(varying)}."
            )
    contents = texts or ids
    if contents is None or len(set(contents)) < _LEAST_ITEMS:
        return
    items = list(zip(contents, inputs.held_out.labels, strict=True))
    if sum(count for count in Counter(items).values() if count > 1) <= len(items) / 2:
        return
    usual = (*_RUN_COLUMNS, *(f"{name}_name" for name in _RUN_COLUMNS))
    runs = [
        name
        for name, cells in table.columns.items()
        if column_key(name) in usual and _share_that_differs(items, list(map(str, cells))) > 0.5
    ]
    if runs:
        # Without the texts, rows with one id and label may be different texts on one prompt.
        unless = "" if texts else " If the rows are different texts, add a column of text."
        raise UserError(
            f"{table.origin} pools several models: most items have a row for more than one value "
            f"of {shown(runs)}. Keep the rows with one value, and test each model apart.{unless}"
        )
    placed: Sequence[Hashable] = list(zip(items, topics, strict=True)) if topics else items
    if texts and _share_that_differs(placed, predictions) > 0:
        raise UserError(
            f"{table.origin} seems to pool several models: most texts are in it more than once, "
            "and some have different predictions. Keep one model's prediction for each text."
        )


def _share_that_differs(items: Sequence[Hashable], values: list[str]) -> float:
    """The share of rows whose item has more than one of the values."""
    kinds = Counter(item for item, _ in set(zip(items, values, strict=True)))
    return sum(kinds[item] > 1 for item in items) / len(items)


class _FittedJudge(Judge):
    """A classifier that is already in memory."""

    def __init__(
        self,
        name: str,
        labels: Sequence[str],
        scorer: _Scorer,
        styles: Iterable[str],
        label_map: LabelMap,
    ) -> None:
        self.name, self.labels, self._scorer = name, labels, scorer
        super().__init__(styles, label_map)

    def score(self, texts: list[str]) -> np.ndarray:
        return self._scorer(texts)


def _load_model(inputs: Inputs, options: ShortcutOptions, label_map: dict[str, str]) -> Judge:
    """A learner's name is trained now. Anything else is used as it is."""
    model = options.model
    if isinstance(model, str) and model in CLASSIFIERS:
        if label_map:
            raise UserError(f"--model {model} learns your own labels, so leave out --label-map.")
        return _trained(model, inputs, options.seed)
    styles = set(inputs.held_out.labels)
    numbered = {str(n): name for n, name in enumerate(inputs.class_names) if str(n) not in styles}
    # A transformers pipeline has `predict` too.
    if hasattr(model, "predict") and hasattr(model, "fit"):
        return _estimator(model, styles, label_map, numbered)
    is_plain_function = callable(model) and not any(hasattr(model, a) for a in ("labels", "model"))
    label_map = label_map or (numbered if is_plain_function else {})
    return as_judge(model, styles, label_map, options.trust_remote_code)


def _trained(name: str, inputs: Inputs, seed: int) -> Judge:
    train = inputs.train_split()
    if train is None:
        raise UserError(
            f"--model {name} has to be trained. Give --dataset with a train split, or --train "
            "with a column of text."
        )
    log.info(f"Training {name} on {len(train.texts):,} rows")
    training = Training.quick(train, seed)
    classifier = choose_learner(name, "cpu", {}, trust_remote_code=False).fit(training)

    def scorer(texts: list[str]) -> np.ndarray:
        if isinstance(classifier, ScoringClassifier):
            return special.softmax(classifier.logits(texts), axis=1)
        return np.eye(len(train.styles))[np.asarray(classifier.predict(texts))]

    return _FittedJudge(name, train.styles, scorer, train.styles, None)


def _estimator(
    estimator: Any, styles: set[str], label_map: dict[str, str], numbered: dict[str, str]
) -> Judge:
    steps = [step for _, step in getattr(estimator, "steps", [(None, estimator)])]
    name = " + ".join(type(step).__name__ for step in steps)

    def call(method: str, texts: list[str]) -> np.ndarray:
        try:
            return np.asarray(getattr(estimator, method)(texts))
        except ValueError as error:  # scikit-learn's NotFittedError is one
            raise UserError(
                f"{name} could not predict ({first_line(error)[:160]}). Give a fitted estimator "
                "that takes raw texts."
            ) from error

    if not hasattr(estimator, "classes_"):
        judge = as_judge(lambda texts: call("predict", texts), styles, label_map or numbered)
        judge.name = name
        return judge
    labels = [label_name(label) for label in estimator.classes_]

    def scorer(texts: list[str]) -> np.ndarray:
        if hasattr(estimator, "predict_proba"):
            return call("predict_proba", texts)
        if hasattr(estimator, "decision_function"):
            margins = call("decision_function", texts)
            return special.softmax(np.c_[-margins, margins] if margins.ndim == 1 else margins, 1)
        return call("predict", texts)[:, None] == np.asarray(estimator.classes_)

    by_position = {label: numbered[label] for label in labels if label in numbered}
    return _FittedJudge(name, labels, scorer, styles, label_map or by_position)

"""What `shortcut --model` names, as a judge that gives a probability per label."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

from stylegauge.errors import UserError, first_line
from stylegauge.judges.labels import LabelMap, label_name
from stylegauge.judges.protocol import Judge
from stylegauge.judges.supplied import as_judge
from stylegauge.progress import log
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import ScoringClassifier, Training

_Scorer = Callable[[list[str]], np.ndarray]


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


@contextmanager
def errors_about_the_model() -> Iterator[None]:
    """The judges' messages speak of a judge, which the user of `shortcut` knows as the model."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error).replace("The judge", "The model")) from error


def load_model(
    model: object, inputs: Inputs, label_map: dict[str, str], seed: int, trust_remote_code: bool
) -> Judge:
    """A learner's name is trained now. Anything else is used as it is."""
    if isinstance(model, str) and model in CLASSIFIERS:
        if label_map:
            raise UserError(f"--model {model} learns your own labels, so leave out --label-map.")
        return _trained(model, inputs, seed)
    styles = set(inputs.held_out.labels)
    numbered = {str(n): name for n, name in enumerate(inputs.class_names) if str(n) not in styles}
    # A transformers pipeline has `predict` too.
    if hasattr(model, "predict") and hasattr(model, "fit"):
        return _estimator(model, styles, label_map, numbered)
    is_plain_function = callable(model) and not any(hasattr(model, a) for a in ("labels", "model"))
    label_map = label_map or (numbered if is_plain_function else {})
    return as_judge(model, styles, label_map, trust_remote_code)


def _trained(name: str, inputs: Inputs, seed: int) -> Judge:
    train = inputs.train_split()
    if train is None:
        raise UserError(
            f"--model {name} has to be trained. Give --dataset with a train split, or --train "
            "with a column of text."
        )
    log.info(f"Training {name} on {len(train.texts):,} rows")
    # A quick learner writes neither a checkpoint nor logs.
    training = Training(name, train, None, seed, Path(), Path())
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

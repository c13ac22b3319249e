"""A user's scikit-learn style estimator, as a learner."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from datasets.fingerprint import Hasher
from sklearn.base import clone

from stylegauge.core.errors import UserError, first_line
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.protocol import Learner, Training
from stylegauge.trainers.settings import NoSettings


@dataclass
class _Fitted:
    estimator: Any
    styles: int

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        labels = np.asarray(self.estimator.predict(list(texts)))
        if labels.shape != (len(texts),) or not set(labels.tolist()) <= set(range(self.styles)):
            raise UserError(
                "The estimator's predict() must give, per text, one of the labels that fit() got."
            )
        return labels.astype(int)

    def save(self, folder: Path) -> None:
        raise TypeError("An estimator is never saved.")


class EstimatorLearner(Learner):
    """Fits a fresh copy of the estimator per training, seeded with the training's seed."""

    cannot_save = "an estimator can only be stored as a pickle, which runs code when it is loaded"

    def __init__(self, estimator: Any) -> None:
        if isinstance(estimator, type) or not all(
            hasattr(estimator, m) for m in ("fit", "predict")
        ):
            raise UserError(
                f"model must be {', '.join(CLASSIFIERS)}, a model's folder or Hub id, or an object "
                "with fit() and predict()."
            )
        super().__init__(NoSettings())
        self._estimator = clone(estimator, safe=False)
        steps = [step for _, step in getattr(estimator, "steps", [(None, estimator)])]
        self.name = " + ".join(type(step).__name__ for step in steps)

    def conditions(self) -> dict[str, object]:
        # This hash covers the code of lambdas too, so a changed estimator never gets old runs.
        return {"estimator": Hasher.hash(self._estimator)}

    def fit(self, training: Training) -> _Fitted:
        estimator, train = clone(self._estimator, safe=False), training.train
        if hasattr(estimator, "get_params"):
            seeded = [
                name for name in estimator.get_params() if name.split("__")[-1] == "random_state"
            ]
            estimator.set_params(**dict.fromkeys(seeded, training.seed))
        elif hasattr(estimator, "random_state"):
            estimator.random_state = training.seed
        try:
            estimator.fit(list(train.texts), np.array(train.labels))
        except ValueError as error:
            wants_numbers = re.search("string|2D array|numeric", str(error))
            cure = (
                "It gets raw texts: put a vectoriser before it."
                if wants_numbers
                else "Check its parameters."
            )
            raise UserError(
                f"{self.name} could not be fitted ({first_line(error)[:160]}). {cure}"
            ) from error
        return _Fitted(estimator, len(train.styles))

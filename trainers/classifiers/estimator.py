"""A user's scikit-learn style estimator, as a learner."""

import io
import pickle
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from datasets.fingerprint import Hasher
from sklearn.base import clone

from stylegauge.errors import UserError, first_line
from stylegauge.files.storage import fingerprint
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


class _OwnCode(pickle.Pickler):
    """Finds the user's own files that an object's classes and functions are imported from."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.files: dict[str, Path] = {}

    def persistent_id(self, obj: object) -> str | None:
        if not isinstance(obj, type | FunctionType | ModuleType):
            return None
        for each in getattr(obj, "__mro__", [obj]):
            name = getattr(each, "__module__", None) or ""
            is_imported = name != "__main__" and "<" not in getattr(each, "__qualname__", "<")
            file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            is_installed = name.partition(".")[0] in sys.stdlib_module_names or bool(
                {"site-packages", "dist-packages"} & set(file.parts)
            )
            if is_imported and not is_installed and file.is_file():
                self.files[name] = file
        return "code"


class EstimatorLearner(Learner):
    """Fits a fresh copy of the estimator per training, seeded with the training's seed."""

    cannot_save = "an estimator can only be stored as a pickle, which runs code when it is loaded"

    def __init__(self, estimator: Any) -> None:
        has_methods = hasattr(estimator, "fit") and hasattr(estimator, "predict")
        if isinstance(estimator, type) or not has_methods:
            raise UserError(
                f"model must be {', '.join(CLASSIFIERS)}, a model's folder or Hub id, or an object "
                "with fit() and predict()."
            )
        super().__init__(NoSettings())
        self._estimator = clone(estimator, safe=False)
        steps = [step for _, step in getattr(estimator, "steps", [(None, estimator)])]
        self.name = " + ".join(type(step).__name__ for step in steps)

    def conditions(self) -> dict[str, object]:
        # This hash covers the code of lambdas and of the main script, but only the names of what
        # is imported.
        conditions: dict[str, object] = {"estimator": Hasher.hash(self._estimator)}
        own = _OwnCode()
        with suppress(pickle.PicklingError, TypeError):  # Hasher can pickle more than pickle can
            own.dump(self._estimator)
        if sources := [own.files[name].read_bytes().hex() for name in sorted(own.files)]:
            conditions["estimator_code"] = fingerprint(sources)
        return conditions

    def fit(self, training: Training) -> _Fitted:
        estimator, train = clone(self._estimator, safe=False), training.train
        if hasattr(estimator, "get_params"):
            seeded = [p for p in estimator.get_params() if p.split("__")[-1] == "random_state"]
            estimator.set_params(**dict.fromkeys(seeded, training.seed))
        elif hasattr(estimator, "random_state"):
            estimator.random_state = training.seed
        try:
            estimator.fit(list(train.texts), np.array(train.labels))
        except ValueError as error:
            cure = "Check its parameters."
            if re.search("string|2D array|numeric", str(error)):
                cure = "It gets raw texts: put a vectoriser before it."
            raise UserError(
                f"{self.name} could not be fitted ({first_line(error)[:160]}). {cure}"
            ) from error
        return _Fitted(estimator, len(train.styles))

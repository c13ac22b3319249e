"""One interface over the kinds of classifier, for the trainer and the studies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from stylegauge.builders.loading import Split
from stylegauge.core.errors import check_choice
from stylegauge.trainers.ngram import NgramClassifier, NgramCounts
from stylegauge.trainers.settings import NgramSettings, resolve


class Classifier(Protocol):
    def predict(self, texts: Sequence[str]) -> np.ndarray: ...

    def save(self, folder: Path) -> None: ...


class Learner:
    name: str
    settings: dict[str, Any]
    uses_seed = True

    def expect(self, texts: Iterable[str]) -> None:
        """A chance to do, once, the work that several trainings on these texts would repeat."""

    def fit(self, train: Split, validation: Split | None, seed: int) -> Classifier:
        raise NotImplementedError


class NgramLearner(Learner):
    name = "ngram"
    uses_seed = False

    def __init__(self, settings: NgramSettings) -> None:
        self._settings = settings
        self.settings = asdict(settings)
        self._counts: NgramCounts | None = None

    def expect(self, texts: Iterable[str]) -> None:
        self._counts = NgramCounts(texts, self._settings)

    def fit(self, train: Split, validation: Split | None, seed: int) -> NgramClassifier:
        counts = self._counts or NgramCounts(train.texts, self._settings)
        return NgramClassifier.fit(counts, train, validation)


def choose_learner(model: Any, preset: str, overrides: Mapping[str, Any]) -> Learner:
    check_choice("--model", model, ["ngram"])
    return NgramLearner(resolve(NgramSettings, preset, overrides))

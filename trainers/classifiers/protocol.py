"""One interface over the kinds of classifier, for the trainer and the studies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from stylegauge.builders.loading import Split
from stylegauge.core.errors import UserError


class Classifier(Protocol):
    def predict(self, texts: Sequence[str]) -> np.ndarray: ...

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Training:
    """One training's data and places. `watch(classifier, epoch)` is called before the first epoch
    and after each."""

    name: str
    train: Split
    validation: Split | None
    seed: int
    checkpoint: Path
    logs: Path
    watch: Callable[[Any, int], None] = lambda classifier, epoch: None


class Learner:
    name: str
    settings: dict[str, Any]  # all that decides its result
    base_model: str | None = None
    uses_seed = True
    has_representation = False
    cannot_save: str | None = None  # the reason

    def expect(self, texts: Iterable[str]) -> None:
        """A chance to do, once, the work that several trainings on these texts would repeat."""

    def fit(self, training: Training) -> Classifier:
        raise NotImplementedError

    def conditions(self, training: Training) -> dict[str, Any]:
        return {
            "model": self.name,
            **self.settings,
            "seed": training.seed,
            "data": training.train.content_hash(),
        }

    def check_can_save(self) -> None:
        if self.cannot_save:
            raise UserError(
                f"{self.name} cannot be saved: {self.cannot_save}. "
                "Use it in a study without --keep-models."
            )

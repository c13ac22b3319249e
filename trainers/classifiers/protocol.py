"""One interface over the kinds of classifier, for the trainer and the studies."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol, runtime_checkable

from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.trainers.settings import AnySettings, NoSettings, result_settings

if TYPE_CHECKING:
    from numpy import ndarray

    from stylegauge.builders.loading import Split


class Classifier(Protocol):
    """A fitted style classifier."""

    def predict(self, texts: Sequence[str]) -> "Sequence[int] | ndarray":
        """A label per text, as an index into the train split's styles."""

    def save(self, folder: Path) -> None:
        """Write the model's files into an empty folder."""


@runtime_checkable
class ScoringClassifier(Classifier, Protocol):
    """A classifier that can say how sure it is."""

    def logits(self, texts: Sequence[str]) -> "ndarray":
        """As [text, style]. The highest is the prediction, and their softmax its probabilities."""


class NeuralClassifier(Classifier, Protocol):
    """What the probe reads, from a learner that `has_representation`."""

    epoch: int  # how many it has been trained for

    def embed(self, texts: Sequence[str]) -> "ndarray":
        """The hidden layer, as [text, unit]."""


@dataclass(frozen=True)
class Training:
    """One training's data and places. `watch(classifier, epoch)` is called before the first epoch
    and after each."""

    name: str
    train: "Split"
    validation: "Split | None"
    seed: int
    checkpoint: Path
    logs: Path
    watch: Callable[[NeuralClassifier, int], None] = lambda classifier, epoch: None

    @classmethod
    def quick(cls, train: "Split", seed: int = 0) -> "Training":
        """For a quick learner, which writes neither a checkpoint nor logs."""
        return cls("quick", train, None, seed, Path(), Path())


class Learner:
    """A kind of classifier with its settings chosen, which fits a `Classifier` per training.

    A subclass has a `name`, a `fit`, and optionally a frozen dataclass as `Settings`, whose fields
    become flags. Its docstring describes its models on their cards.
    """

    name: str
    Settings: ClassVar[type[AnySettings]] = NoSettings
    uses_seed = True  # if not, a study trains it once for all seeds
    is_quick = False  # if so, a new training replaces a saved model without --overwrite
    needs_topics = False  # if so, `fit` reads the train split's `topic` column
    has_representation = False  # if so, `fit` gives a `NeuralClassifier`
    usage = ""  # Python that uses the model at "PATH_OR_ID" without stylegauge, for its card
    pretrained: str | None = None  # the model that it starts from
    base_model: str | None = None  # and that model's Hub id
    cannot_save: str | None = None  # the reason

    def __init__(self, settings: AnySettings) -> None:
        self.settings = settings

    def expect(self, texts: Iterable[str]) -> None:
        """A chance to do, once, the work that several trainings on these texts would repeat."""

    def fit(self, training: Training) -> Classifier:
        """Train on `training.train`. The validation split may only calibrate or be logged."""
        raise NotImplementedError

    def conditions(self) -> dict[str, object]:
        """All that decides its result, beside the data and the seed."""
        return result_settings(self.settings)

    def data_hash(self, train: "Split") -> str:
        """Of all that it reads from the train split."""
        if not self.needs_topics:
            return train.content_hash()
        return fingerprint([train.content_hash(), list(map(str, train.columns.get("topic", ())))])

    def summary(self) -> str:
        """What its models are, in Markdown."""
        return inspect.cleandoc(self.__doc__ or "")

    def check_can_save(self) -> None:
        if self.cannot_save:
            raise UserError(
                f"{self.name} cannot be saved: {self.cannot_save}. "
                "Use it in a study without --keep-models."
            )


def pipeline_usage(options: str = "") -> str:
    """The `usage` of a classifier that is saved as a transformers model."""
    return (
        "from transformers import pipeline\n\n"
        'classify = pipeline("text-classification", "PATH_OR_ID", '
        f"trust_remote_code=True{options})\n"
        'print(classify("And it came to pass in those days."))'
    )

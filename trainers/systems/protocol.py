"""One interface over the kinds of transfer system, for the trainer and for `retrain`."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from stylegauge.errors import UserError
from stylegauge.trainers.settings import AnySettings, NoSettings, result_settings

if TYPE_CHECKING:
    from stylegauge.builders.loading import Split
    from stylegauge.inference.prompter import RawReply
    from stylegauge.inference.prompting import Prompting


@dataclass(frozen=True)
class SystemTraining:
    """What one run is given. It has the train split alone, so no test text reaches a model.

    `train.texts[i]` is in the style `train.styles[train.labels[i]]`. Where the data has aligned
    pairs, `train.pairs()` gives them.
    """

    train: "Split"
    seed: int
    checkpoint: Path  # a file for its state, which is deleted once the run is done
    logs: Path
    start: Path  # the checkpoint of the system's `shared_start`
    start_lock: AbstractContextManager[None] = field(default_factory=nullcontext)
    cache: dict[object, object] = field(default_factory=dict)  # the same for a study's runs


class System:
    """A style transfer system. Each run makes one, and calls `fit` and then `rewrite`.

    A subclass has a `name`, those two methods, and optionally a frozen dataclass as `Settings`,
    whose fields become keywords and flags. `save` and `load` let it be kept and used later.
    """

    name: ClassVar[str]
    Settings: ClassVar[type[AnySettings]] = NoSettings
    # Names a first phase that the systems with these `Settings` have in common, per seed.
    shared_start: ClassVar[str | None] = None
    is_prompted: ClassVar[bool] = False  # it asks a language model, so --base-url applies
    styles: Sequence[str] = ()  # those that a loaded system can write, where it knows them
    rows_used: int | None = None  # set by a `fit` that leaves some training rows out
    raw_replies: "Sequence[RawReply]" = ()  # set by a `rewrite` that prompts a model, one per text
    _sources: ClassVar[list[str] | None] = None  # of a user's classes, where they can be read

    def __init_subclass__(cls, **keywords: object) -> None:
        # Read now: if the file is edited later, it no longer holds the code that runs.
        super().__init_subclass__(**keywords)
        cls._sources = None
        with suppress(OSError, TypeError):
            cls._sources = list(map(inspect.getsource, users_classes(cls)))

    def __init__(self, settings: AnySettings) -> None:
        self.settings = settings

    def fit(self, training: SystemTraining) -> None:
        """Learn from `training.train`, drawing all that is random from `training.seed`."""
        raise NotImplementedError

    def rewrite(self, texts: Sequence[str], targets: Sequence[str]) -> list[str]:
        """Each text in the style that `targets` names for it."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write the model's files into an empty folder."""
        raise NotImplementedError

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The system that `save` wrote, ready to rewrite."""
        raise UserError(f"{cls.name} has no load(), so its saved models cannot be opened.")

    @classmethod
    def settings_read(cls) -> set[str]:
        """Fewer than all, where several systems share their `Settings`."""
        return {each.name for each in fields(cls.Settings)}

    def conditions(self) -> dict[str, object]:
        """All that decides its result, beside the data and the seed."""
        return result_settings(self.settings)

    def use_prompting(self, prompting: "Prompting", trust_remote_code: bool) -> None:
        """Take the command's options for a language model, before any other call."""

    def per_prompt(self) -> dict[str, Self]:
        """The system under each of its prompts, by name. A study runs each with every seed."""
        return {"": self}

    def for_new_run(self) -> Self:
        """An untrained one like it, so that no run learns from another."""
        return type(self)(self.settings)

    def check_data(self, train: "Split", targets: Collection[str] = ()) -> None:
        """Refuse, before any training, data from which it cannot learn to write these styles."""

    def data_hash(self, train: "Split") -> str:
        """Of all that `fit` reads of the split, so that no run outlives a change to it."""
        return train.content_hash()

    def origin(self) -> dict[str, str | None]:
        """For a model's record: the name of what it was `pretrained` as, and any Hub id of that
        as `base_model`."""
        return {"pretrained": None}

    @classmethod
    def card(cls, conditions: Mapping[str, object]) -> dict[str, str]:
        """Markdown for a model's card: a `summary`, and optionally notes on its `data`,
        `training` and `limits`, and as `usage` Python that runs it without stylegauge."""
        return {"summary": inspect.cleandoc(cls.__doc__ or "")}

    @classmethod
    def check_can_save(cls) -> None:
        if cls.save is System.save:
            raise UserError(f"{cls.name} has no save(). Use it in `retrain` without --keep-models.")


def users_classes(kind: type[System]) -> list[type]:
    """The class and its bases, less stylegauge's."""
    return [each for each in kind.__mro__[:-1] if not each.__module__.startswith("stylegauge.")]

"""The classifiers of an audit: the judge, and the attacker's own."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, Protocol, TypedDict

import numpy as np

from stylegauge.core.errors import UserError, as_user_error
from stylegauge.core.progress import log
from stylegauge.core.style_accuracy import ModelJudge, StyleJudge
from stylegauge.core.version import VERSION
from stylegauge.files.location import locate
from stylegauge.files.storage import cache_folder, fingerprint, write_atomically
from stylegauge.trainers.classifiers.ngram import NgramSettings

if TYPE_CHECKING:
    from stylegauge.builders.loading import Split


class Task(Protocol):
    """What a judge needs to know of a test set."""

    @property
    def train(self) -> "Split | None": ...
    @property
    def targets(self) -> Sequence[str] | None: ...
    @property
    def source_styles(self) -> Sequence[str] | None: ...


class JudgeDescription(TypedDict):
    """What the results record of a judge."""

    name: str
    hash: str | None
    settings: NotRequired[dict[str, object]]
    label_map: NotRequired[Mapping[str, str] | None]


@dataclass
class Judge:
    classify: StyleJudge
    description: JudgeDescription
    _known: dict[str, str] = field(default_factory=dict)

    @property
    def styles(self) -> list[str] | None:
        """The user's names of all styles that it can answer, if it declares its labels."""
        labels = self.classify.labels
        return None if labels is None else list(dict.fromkeys(map(self.classify.style_of, labels)))

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Runs and attack steps share most of their texts, so each is judged once."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            with as_user_error():
                self._known.update(zip(new, self.classify(new), strict=True))
        return np.array([self._known[text] for text in texts])


def load_judge(
    given: Any, task: Task, label_map: Mapping[str, str] | None, trust_remote_code: bool
) -> Judge | None:
    """`given` is a model, a function of texts, "none", or "ngram" or None for one trained here."""
    if given == "none" or (given is None and task.train is None):
        return None
    if task.targets is None:
        raise UserError("A judge needs the target style. Give --to STYLE or --to-file FILE.")
    if given is None or given == "ngram":
        if task.train is None:
            raise UserError(
                "--judge ngram is trained on a train split. Give --dataset, or a model."
            )
        return _ngram_judge(task.train, NgramSettings().ngram_size, task, label_map)
    description: JudgeDescription
    with as_user_error():
        if isinstance(given, str | os.PathLike):
            location = locate(given, "model")
            given = ModelJudge(location.path, location.revision, trust_remote_code)
            description = {"name": location.name, "hash": _weights_hash(given.model)}
        elif callable(given):
            description = {"name": getattr(given, "__name__", type(given).__name__), "hash": None}
        else:
            raise UserError("The judge must be a model's folder or Hub id, or a function of texts.")
        return Judge(
            StyleJudge(given, _styles(task), label_map), description | {"label_map": label_map}
        )


def internal_classifier(task: Task) -> Judge:
    """The attacker's: single words, from half of the training rows, so that it is not the judge."""
    if task.train is None:
        raise UserError(
            "--attack needs a classifier of its own. Give --dataset, or --attack-model."
        )
    shuffled = np.random.default_rng(0).permutation(len(task.train.labels))
    by_style = sorted(shuffled.tolist(), key=task.train.labels.__getitem__)
    return _ngram_judge(task.train.take(by_style[::2]), 1, task, None)


def _styles(task: Task) -> set[str]:
    return {*(task.targets or []), *(task.source_styles or [])}


def _weights_hash(model: Any) -> str:
    import hashlib

    digest = hashlib.sha256()
    for _, tensor in sorted(model.state_dict().items()):
        digest.update(tensor.cpu().contiguous().numpy().data)
    return digest.hexdigest()


def _ngram_judge(
    train: "Split", size: int, task: Task, label_map: Mapping[str, str] | None
) -> Judge:
    from stylegauge.trainers.classifiers.ngram.fitting import NgramClassifier, NgramCounts
    from stylegauge.trainers.words import is_cased

    settings = NgramSettings(ngram_size=size, lowercase=not is_cased(train.texts))
    key = fingerprint([VERSION, asdict(settings), train.content_hash()])
    path = cache_folder("judges") / f"{key}.safetensors"
    model = _cached(path, NgramClassifier.from_bytes)
    if model is None:
        log.info(f"Training an ngram classifier on {len(train.texts):,} rows")
        model = NgramClassifier.fit(NgramCounts(train.texts, settings), train, None)
        with suppress(OSError):  # a cache that cannot be written costs only time
            write_atomically(path, model.to_bytes())

    def classify(texts: list[str]) -> list[str]:
        return [train.styles[label] for label in model.predict(texts)]

    classify.labels = train.styles  # type: ignore[attr-defined]
    description: JudgeDescription = {"name": "ngram", "hash": key, "settings": asdict(settings)}
    with as_user_error():
        return Judge(StyleJudge(classify, _styles(task), label_map), description)


def _cached(path: Path, parse: Callable[[bytes], Any]) -> Any:
    from safetensors import SafetensorError

    try:
        return parse(path.read_bytes())
    except (OSError, SafetensorError, KeyError, ValueError):
        return None

"""A trained classifier → a model folder with its card and its record."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from stylegauge.builders.loading import Dataset, Split
from stylegauge.cards.model import classifier_card, rewriter_card
from stylegauge.core.errors import UserError
from stylegauge.core.intervals import Estimate, clustered_share
from stylegauge.core.progress import log
from stylegauge.core.version import versions
from stylegauge.files.folder import OutputFolder
from stylegauge.files.storage import describe_changes
from stylegauge.trainers import processes
from stylegauge.trainers.classifiers.protocol import Classifier, Learner, Training
from stylegauge.trainers.settings import NGRAM_MODELS

_FILES = (
    "README.md",
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
)


def model_folder(out: Path) -> AbstractContextManager[OutputFolder]:
    return OutputFolder.open(out, "model", _FILES)


@contextmanager
def training_into(
    out: Path, training: dict[str, Any], checkpoints: Sequence[Path], overwrite: bool
) -> Iterator[tuple[OutputFolder | None, dict[str, Any] | None]]:
    """For every process of a trainer: (the folder, in the main one; the record of this very
    training, where it is there already). The checkpoints go once the model is saved."""
    processes.join()
    with model_folder(out) if processes.is_main() else nullcontext() as folder:
        finished = None if folder is None or overwrite else _finished(folder, training)
        for checkpoint in checkpoints if folder and overwrite else ():
            checkpoint.unlink(missing_ok=True)
        # This also keeps the other processes from a checkpoint until the folder is ours.
        yield folder, processes.from_main(finished)
        for checkpoint in checkpoints if folder else ():
            checkpoint.unlink(missing_ok=True)


def _finished(folder: OutputFolder, training: dict[str, Any]) -> dict[str, Any] | None:
    """An n-gram model takes seconds, and is simply replaced."""
    stored = folder.manifest
    if not folder.is_whole() or stored.get("model") in NGRAM_MODELS:
        return None
    old, new = (
        {key: record.get(key) for key in ("model", "architecture", "seed")}
        | record["settings"]
        | {"data": record["dataset"]["train_hash"]}
        for record in (stored, training)
    )
    if changes := describe_changes(old, new):
        raise UserError(
            f"{folder.path} holds a model with other settings ({changes}). "
            "Choose another --out, or pass --overwrite to replace it."
        )
    log.info(f"{folder.path} is up to date")
    return stored


def accuracy(predictions: np.ndarray, split: Split) -> Estimate:
    """The interval is over chunks, as the rows of one chunk are not independent."""
    groups = split.columns.get("chunk_id") or range(len(split.labels))
    return clustered_share(np.asarray(predictions) == split.labels, list(groups))


def describe_training(
    learner: Learner, dataset: Dataset, config: str, training: Training
) -> dict[str, Any]:
    train = training.train
    return {
        "task": "classification",
        "model": learner.name,
        "settings": learner.settings,
        "seed": training.seed,
        "base_model": learner.base_model,
        "pretrained": learner.name if learner.has_representation else None,
        "processes": processes.count(),
        "styles": train.styles,
        "dataset": dataset.describe()
        | {"config": config, "train_rows": len(train.texts), "train_hash": train.content_hash()},
    }


def save_classifier(
    classifier: Classifier,
    folder: OutputFolder,
    training: dict[str, Any],
    scores: Mapping[str, Estimate],
    cross_overlap: Mapping[str, Estimate],
) -> None:
    """`scores` are accuracies by split, and `cross_overlap` test accuracies by α."""
    record = {
        **training,
        "accuracy": scores,
        "cross_overlap": cross_overlap,
        "versions": versions(),
    }
    classifier.save(folder.staging)
    (folder.staging / "README.md").write_text(classifier_card(record), encoding="utf-8")
    folder.commit(record)


def save_rewriter(rewriter: Any, folder: OutputFolder, training: dict[str, Any]) -> None:
    record = {**training, "versions": versions()}
    rewriter.save(folder.staging)
    (folder.staging / "README.md").write_text(rewriter_card(record), encoding="utf-8")
    folder.commit(record)

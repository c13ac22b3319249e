"""A trained classifier or system → a model folder with its card and its record."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import special

from stylegauge.builders.loading import Dataset, Split
from stylegauge.cards.model import classifier_card, rewriter_card
from stylegauge.errors import UserError
from stylegauge.files.folder import PREDICTIONS, OutputFolder
from stylegauge.files.storage import describe_changes
from stylegauge.progress import log
from stylegauge.stats.intervals import Estimate, clustered_share
from stylegauge.trainers import processes
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.protocol import (
    Classifier,
    Learner,
    ScoringClassifier,
    Training,
)
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System
from stylegauge.version import versions

Record = dict[str, Any]  # a model's manifest, which is read back from JSON
_FILES = (
    "README.md",
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    PREDICTIONS,
)


def model_folder(out: Path) -> AbstractContextManager[OutputFolder]:
    return OutputFolder.open(out, "model", _FILES)


@contextmanager
def training_into(
    out: Path, training: Record, checkpoints: Sequence[Path], overwrite: bool
) -> Iterator[tuple[OutputFolder | None, Record | None]]:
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


def _finished(folder: OutputFolder, training: Record) -> Record | None:
    """A model that takes seconds to train is simply replaced."""
    stored = folder.manifest
    learner = CLASSIFIERS.get(stored.get("model", ""), Learner)
    if not folder.is_whole(apart_from=PREDICTIONS) or learner.is_quick:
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


def predict_split(classifier: Classifier, name: str, split: Split) -> tuple[np.ndarray, pa.Table]:
    """The predicted labels, and the table that `stylegauge shortcut` reads: a row per text, with
    each label's probability where it has one."""
    scores: Mapping[str, np.ndarray] = {}
    if isinstance(classifier, ScoringClassifier):
        logits = classifier.logits(split.texts).astype(float)
        predicted, names = logits.argmax(axis=1), [f"score_{style}" for style in split.styles]
        scores = dict(zip(names, special.softmax(logits, axis=1).T, strict=True))
    else:
        predicted = np.asarray(classifier.predict(split.texts))
    described = {
        "id": split.columns.get("id") or split.columns.get("chunk_id"),
        "topic": split.columns.get("topic"),
    }
    columns = {
        "split": [name] * len(split.texts),
        **{column: values for column, values in described.items() if values},
        "text": split.texts,
        "label": [split.styles[label] for label in split.labels],
        "prediction": [split.styles[label] for label in predicted],
        **scores,
    }
    return predicted, pa.table(columns)


def accuracy(predictions: Sequence[int] | np.ndarray, split: Split) -> Estimate:
    """The interval is over chunks, as the rows of one chunk are not independent."""
    groups = split.columns.get("chunk_id") or range(len(split.labels))
    return clustered_share(np.asarray(predictions) == split.labels, list(groups))


def describe_training(
    learner: Learner, dataset: Dataset, config: str, training: Training
) -> Record:
    """The record of a classifier's training, as far as it is known beforehand."""
    return {
        "task": "classification",
        "model": learner.name,
        "settings": learner.conditions(),
        "base_model": learner.base_model,
        "pretrained": learner.pretrained,
        "card": {"summary": learner.summary(), "usage": learner.usage},
        **_describe_run(
            training.seed, dataset, config, training.train, learner.data_hash(training.train)
        ),
    }


def describe_system(
    system: System, seed: int, dataset: Dataset, config: str, train: Split
) -> Record:
    """The record of a system's training, as far as it is known beforehand."""
    return {
        "task": "transfer",
        "architecture": system.name,
        "settings": system.conditions(),
        **system.origin(),
        "card": system.card(system.conditions()),
        **_describe_run(seed, dataset, config, train, system.data_hash(train)),
    }


def _describe_run(
    seed: int, dataset: Dataset, config: str, train: Split, train_hash: str
) -> Record:
    used = {"config": config, "train_rows": len(train.texts), "train_hash": train_hash}
    return {
        "seed": seed,
        "processes": processes.count(),
        "styles": train.styles,
        "dataset": dataset.describe() | used,
        "versions": versions(),
    }


def save_classifier(
    classifier: Classifier,
    folder: OutputFolder,
    training: Record,
    scores: Mapping[str, Estimate],
    cross_overlap: Mapping[str, Estimate],
    predictions: Sequence[pa.Table] = (),
) -> None:
    """`scores` are accuracies by split, and `cross_overlap` test accuracies by α."""
    record = training | {"accuracy": scores, "cross_overlap": cross_overlap}
    classifier.save(folder.staging)
    if predictions:
        table = pa.concat_tables(predictions, promote_options="default")
        pq.write_table(table, folder.staging / PREDICTIONS)
    (folder.staging / "README.md").write_text(classifier_card(record), encoding="utf-8")
    folder.commit(record)


def save_system(system: System, folder: OutputFolder, training: Record) -> None:
    """Write a fitted system with its card, and commit the folder."""
    rows = system.rows_used or training["dataset"]["train_rows"]
    record = training | {"dataset": training["dataset"] | {"train_rows": rows}}
    if len(system.styles) == 1:
        record["only_target"] = system.styles[0]
    system.save(folder.staging)
    (folder.staging / "README.md").write_text(system_card(record), encoding="utf-8")
    folder.commit(record)


def system_card(
    record: Record, study: Mapping[str, Any] | None = None, formats: Mapping[str, str] | None = None
) -> str:
    """The class of a user's system is not at hand later, so its record keeps the card's words."""
    kind = SYSTEMS.get(record["architecture"])
    words = kind.card(record["settings"]) if kind else record["card"]
    return rewriter_card(record | {"card": words}, study, formats or {})

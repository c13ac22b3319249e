"""A trained classifier → a model folder with its card and its record."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from stylegauge.builders.loading import Dataset, Split
from stylegauge.cards.model import classifier_card, rewriter_card
from stylegauge.core.intervals import Estimate, clustered_share
from stylegauge.core.version import versions
from stylegauge.files.folder import OutputFolder
from stylegauge.trainers import processes
from stylegauge.trainers.learners import Classifier, Learner, Training

_FILES = (
    "README.md",
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
)


def model_folder(out: Path) -> AbstractContextManager[OutputFolder]:
    return OutputFolder.open(out, "model", _FILES)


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

"""The test set of an audit, from a dataset or from files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylegauge.builders.loading import Dataset, Split
from stylegauge.core.errors import UserError
from stylegauge.files.runs import Run, read_run
from stylegauge.files.storage import fingerprint


@dataclass
class Task:
    sources: list[str]
    references: list[list[str]]
    source_styles: list[str] | None = None
    targets: list[str] | None = None
    chunk_ids: list[str] | None = None
    dataset: Dataset | None = None
    config: str = ""
    split: str | None = None

    @cached_property
    def groups(self) -> np.ndarray:
        """Rows that rewrite one passage are not independent, and are resampled together."""
        return np.unique(self.chunk_ids or self.sources, return_inverse=True)[1]

    @property
    def has_references(self) -> bool:
        return any(self.references)

    @cached_property
    def train(self) -> Split | None:
        """Text to learn the styles from, less any sentence of this test set."""
        if self.dataset is None or "train" not in self.dataset.splits(self.config):
            return None
        train, tested = self.dataset.labelled(self.config, "train"), set(self.sources)
        unseen = train.take([row for row, text in enumerate(train.texts) if text not in tested])
        return unseen if len(set(unseen.labels)) == len(unseen.styles) > 1 else None

    def directions(self) -> dict[str, np.ndarray]:
        if self.targets is None:
            return {}
        starts = self.source_styles or [""] * len(self.targets)
        names = np.array([f"{a} → {b}".strip() for a, b in zip(starts, self.targets, strict=True)])
        return {str(name): np.flatnonzero(names == name) for name in dict.fromkeys(names)}

    def describe(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.describe() if self.dataset else None,
            "split": self.split,
            "rows": len(self.sources),
            "references": max(map(len, self.references)),
            "hash": fingerprint([self.sources, self.references, self.targets]),
        }


def from_dataset(argument: str | os.PathLike[str], split: str, config: str | None = None) -> Task:
    dataset = Dataset(argument)
    config = dataset.transfer_config(config)
    test = dataset.labelled(config, split)
    if "target_label" in test.columns:
        targets = [
            test.styles[t] if isinstance(t, int) else t for t in test.columns["target_label"]
        ]
    else:
        test.check_two_styles()
        targets = [test.styles[1 - label] for label in test.labels]
    references = test.columns.get("references") or [[]] * len(test.texts)
    chunk_ids = test.columns.get("chunk_id")
    return Task(
        test.texts,
        [_present([row] if isinstance(row, str) else row or []) for row in references],
        [test.styles[label] for label in test.labels],
        targets,
        list(map(str, chunk_ids)) if chunk_ids else None,
        dataset,
        config,
        split,
    )


def from_files(sources: Any, references: Sequence[Any], to: str | None, to_file: Any) -> Task:
    """`references` are streams, as in sacrebleu: each has a line per source."""
    given = read_run(sources, "the list of sources")
    rows = len(texts_of(given))
    if not rows:
        raise UserError(f"{given.origin} is empty. Give one source sentence per line.")

    if len(references) == rows > 1 and not any(map(_is_stream, references)):
        references = [references]  # not a file per row, but one rewrite

    def column(source: Any, what: str) -> Run:
        run = read_run(source, what)
        if len(run.lines) != rows:
            raise UserError(
                f"{run.origin} has {len(run.lines)} lines, and {given.origin} has {rows}. "
                "Give one line per source."
            )
        return run

    streams = [
        texts_of(column(stream, "a list of references"), blank=None) for stream in references
    ]
    targets = None if to is None else [to] * rows
    if to_file is not None:
        styles = column(to_file, "the list of target styles")
        targets = [str(style).strip() for style in styles.lines]
        if "" in targets:
            raise UserError(
                f"{styles.place(targets.index(''))} is blank. Name a target style there."
            )
    per_row = [_present([stream[row] for stream in streams]) for row in range(rows)]
    return Task(given.lines, per_row, targets=targets)


def texts_of(run: Run, blank: Any = "") -> list[str]:
    """`blank` is what may stand for a missing text."""
    for row, line in enumerate(run.lines):
        if not isinstance(line, str) and line is not blank:
            raise UserError(f"{run.place(row)} is {line!r}. Give a string, or '' for no text.")
    return run.lines


def _present(references: Sequence[str | None]) -> list[str]:
    return [text for text in references if text and text.strip()]


def _is_stream(reference: Any) -> bool:
    # Path.exists would raise on a sentence that is too long for a file name.
    return not isinstance(reference, str) or os.path.exists(reference)  # noqa: PTH110

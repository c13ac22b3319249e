"""The α × k datasets of an overlap study, checked before any training, and their folds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import cast

import numpy as np

from stylegauge.builders.corpora.custom.corpus import UserContent
from stylegauge.builders.corpora.custom.splitting import linked_groups
from stylegauge.builders.grid import Cell
from stylegauge.builders.loading import Dataset, Split
from stylegauge.builders.samplers.overlap import random_key
from stylegauge.cards.records import TopicsRecord
from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.stats.cross_overlap import MIN_TEST_CHUNKS
from stylegauge.studies.overlap.results import DatasetDescription, DataShortcut, Topics
from stylegauge.text.tokens import wording

SPLITS = ("train", "validation", "test")
_CLEARLY_BELOW = 0.05  # of α

_WITHOUT_A_GRID = (
    "To learn how much of a score is left on new topics, give a quick --model such as ngram, and "
    "leave out all other options and settings, which need such configs."
)


class OverlapData:
    """The configs of a dataset for the chosen values of k. Each split is read once."""

    def __init__(self, dataset: Dataset, ks: Iterable[int]) -> None:
        self.dataset = dataset
        self.split, self.held_out = cache(self._split), cache(self._held_out)
        self._wording, self._trained_on = cache(wording), cache(self._training_wordings)
        available = sorted({cell.k for cell in dataset.cells})
        self._topics: TopicsRecord | None = dataset.manifest.get("topics")
        if not available and self._topics:
            notes = " ".join(self._topics["notes"])
            raise UserError(f"{dataset.name} cannot be studied. {notes} {_WITHOUT_A_GRID}")
        if not available:
            raise UserError(
                f"{dataset.name} has no config such as alpha0.4_k3, so it is no overlap dataset. "
                "Make one with `stylegauge build bible`, `build parallel` or `build labelled "
                f"--topic COLUMN`. {_WITHOUT_A_GRID}"
            )
        self.cells = {
            k: [cell for cell in dataset.cells if cell.k == k] for k in sorted(set(ks)) or available
        }
        for k, cells in self.cells.items():
            if not cells:
                raise UserError(
                    f"{dataset.name} has no configs for k = {k}. "
                    f"Give --k from: {', '.join(map(str, available))}."
                )
            if len(cells) < 2:
                raise UserError(
                    f"{dataset.name} has only {cells[0].name} for k = {k}, and the study compares "
                    "values of α. Build it with at least --alpha 0 --alpha 1."
                )
            self._check_comparable(cells)

    def _split(self, cell: Cell, name: str) -> Split:
        return self.dataset.labelled(cell.name, name)

    def _held_out(self, cell: Cell) -> list[int]:
        """The test rows whose text no model of this k is trained on. It could recall the others."""
        trained_on, texts = self._trained_on(cell.k), self.split(cell, "test").texts
        return [row for row, text in enumerate(texts) if self._wording(text) not in trained_on]

    def _training_wordings(self, k: int) -> set[str]:
        splits = (self.split(cell, "train") for cell in self.cells[k])
        return {self._wording(text) for split in splits for text in split.texts}

    def left_out(self, k: int) -> int:
        """The test rows that are not `held_out`, summed over the values of α."""
        return sum(len(self.split(c, "test").texts) - len(self.held_out(c)) for c in self.cells[k])

    def topics_hash(self) -> str | None:
        """Of the training topics, where `content_hash` does not cover them."""
        if self.dataset.manifest.get("configs"):
            return None
        splits = (self.split(cell, "train") for cell in self.dataset.cells)
        return fingerprint([list(map(str, split.columns.get("topic", ()))) for split in splits])

    def describe(self) -> DatasetDescription:
        return cast(DatasetDescription, {**self.dataset.describe(), "hash": self.content_hash()})

    def shortcuts(self) -> dict[str, DataShortcut | None]:
        """Per k, what the builder measured of the shortcut. Empty for a dataset of others."""
        measured = self.dataset.manifest.get("shortcut") or {}
        return {str(k): measured[str(k)] for k in self.cells if str(k) in measured}

    def topics(self, k: int) -> Topics | None:
        """None unless α is that of topics."""
        if self._topics is None:
            return None
        grid = self._topics["grids"][str(k)]
        own, (*lower, highest) = grid["training_alpha"], (float(c.alpha) for c in self.cells[k])
        return {
            "are_found": self._topics["column"] is None,
            "count": self._topics["count"],
            "training_alpha": own,
            "lowest_alpha": grid["lowest_alpha"],
            "highest_alpha": grid["highest_alpha"],
            "is_confounded": own < highest - _CLEARLY_BELOW,
            "nearest_alpha": min(lower, key=lambda alpha: abs(alpha - own)),
        }

    def folds(self, k: int, count: int) -> "Folds":
        splits = {cell: [self.split(cell, name) for name in SPLITS] for cell in self.cells[k]}
        return Folds(splits, count)

    def _chunk_ids(self, cell: Cell, name: str) -> list[str]:
        columns = self.split(cell, name).columns
        if "chunk_id" not in columns:
            raise UserError(f"{self.dataset.name} ({cell.name}) needs a chunk_id column.")
        return list(map(str, columns["chunk_id"]))

    def texts(self, ks: Iterable[int]) -> Iterator[str]:
        for cell in (cell for k in ks for cell in self.cells[k]):
            for name in SPLITS:
                yield from self.split(cell, name).texts

    def content_hash(self) -> str:
        """Of every α × k config, so that a study can take up another k later."""
        described = self.dataset.manifest.get("configs")
        return fingerprint(
            [
                described[cell.name]["content_hash"]
                if described
                else [self.split(cell, name).content_hash() for name in SPLITS]
                for cell in self.dataset.cells
            ]
        )

    def _check_comparable(self, cells: list[Cell]) -> None:
        name, k = self.dataset.name, cells[0].k
        styles = {tuple(self.split(cell, "train").styles) for cell in cells}
        if len(styles) > 1 or len(styles.pop()) != k:
            raise UserError(f"The configs of {name} for k = {k} must have the same {k} labels.")
        trained, tested = (
            {chunk for cell in cells for chunk in self._chunk_ids(cell, split)}
            for split in ("train", "test")
        )
        if leaked := trained & tested:
            raise UserError(
                f"In {name}, the chunk {min(leaked)!r} is in both train and test for k = {k}. "
                "Split by chunk, with one split for every α."
            )
        for cell in cells:
            if not self.held_out(cell):
                raise UserError(
                    f"In {name}, every test text of {cell.name} is also a training text. Build it "
                    "with test texts that are in no train split."
                )


class Folds:
    """Cross-validation, for a corpus whose test split is too small for a verdict.

    Each config's splits are pooled and cut again. An id, or a text, has one fold at every α.
    """

    def __init__(self, splits: Mapping[Cell, Sequence[Split]], count: int) -> None:
        self.count = count
        self.pooled = {cell: _joined(parts) for cell, parts in splits.items()}
        self.fold_of = self._deal()

    def _deal(self) -> dict[Cell, np.ndarray]:
        """Groups with like labels and topics are dealt in turn, so each fold keeps the α."""
        rows = [
            (cell, label, str(name), text, str(topic))
            for cell, split in self.pooled.items()
            for label, name, text, topic in zip(
                split.labels,
                split.columns["chunk_id"],
                split.texts,
                split.columns.get("topic") or [""] * len(split.texts),
                strict=True,
            )
        ]
        groups = linked_groups([UserContent(name, ((text,),)) for _, _, name, text, _ in rows])
        strata, keys = defaultdict(list), dict[int, bytes]()
        for group, (cell, label, name, _, topic) in zip(groups.tolist(), rows, strict=True):
            strata[group].append((label, topic, cell.alpha))
            keys.setdefault(group, random_key(name, 0, "fold"))
        in_turn = sorted(strata, key=lambda group: (sorted(strata[group]), keys[group]))
        folds = np.argsort(in_turn)[groups] % self.count
        ends = np.cumsum([len(split.texts) for split in self.pooled.values()])
        return dict(zip(self.pooled, np.split(folds, ends[:-1]), strict=True))

    def are_usable(self) -> bool:
        """Whether the pooled rows can give a verdict, and every fold trains on every label."""
        return all(
            len(set(split.columns["chunk_id"])) >= MIN_TEST_CHUNKS
            and len(set(self.train(cell, fold).labels)) == len(split.styles)
            and (self.fold_of[cell] == fold).any()
            for cell, split in self.pooled.items()
            for fold in range(self.count)
        )

    def train(self, cell: Cell, fold: int) -> Split:
        return self.pooled[cell].take(np.flatnonzero(self.fold_of[cell] != fold).tolist())

    def test(self, cell: Cell, fold: int) -> Split:
        return self.pooled[cell].take(np.flatnonzero(self.fold_of[cell] == fold).tolist())

    def gathered(self, cell: Cell, per_fold: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
        """Each fold's predictions of its test rows → those of the pooled rows, in their order."""
        predictions = np.empty(len(self.fold_of[cell]), int)
        predictions[np.argsort(self.fold_of[cell], kind="stable")] = np.concatenate(per_fold)
        return predictions


def _joined(parts: Sequence[Split]) -> Split:
    columns = {
        name: [value for part in parts for value in part.columns[name]]
        for name in parts[0].columns
        if all(name in part.columns for part in parts)
    }
    labels = [label for part in parts for label in part.labels]
    return Split(columns["text"], labels, parts[0].styles, columns)

"""Cross-validation of the α configs, for a corpus whose test split is too small for a verdict."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from stylegauge.builders.corpora.custom.corpus import UserContent
from stylegauge.builders.corpora.custom.splitting import linked_groups
from stylegauge.builders.grid import Cell
from stylegauge.builders.loading import Split
from stylegauge.builders.samplers.overlap import random_key
from stylegauge.stats.cross_overlap import MIN_TEST_CHUNKS

DEFAULT_FOLDS = 5


class Folds:
    """Each config's splits pooled and cut again. An id, or a text, has one fold at every α."""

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

"""The content retrieval probe of Liu, Du, Xu and He: how much of a passage is left in h?"""

import copy
import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from stylegauge.builders.corpora.bible.editions import UNSEEN
from stylegauge.builders.loading import Dataset
from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.stats.intervals import Measurement, Score, as_score, combine, interval
from stylegauge.studies.overlap.data import SPLITS
from stylegauge.studies.overlap.results import ProbeSummary, Retrieval
from stylegauge.trainers import processes
from stylegauge.trainers.classifiers.protocol import NeuralClassifier

_NO_UNSEEN = "There is no unseen pair: this k leaves fewer than two styles out of training."
SIZE, TEMPERATURE, EPOCHS, BATCH = 64, 0.07, 100, 256


class Probe:
    """Measures how much content a classifier's hidden layer keeps, on the aligned texts."""

    def __init__(self, dataset: Dataset) -> None:
        if "aligned" not in dataset.configs:
            raise UserError(f"--probe needs the config `aligned`, which {dataset.name} lacks.")
        self._aligned = {split: dataset.columns("aligned", split) for split in SPLITS}
        self.test_chunks = len(self._aligned["test"]["chunk_id"])
        self.data_hash = fingerprint(self._aligned)

    def pairs(self, trained: Sequence[str]) -> dict[str, list[str] | None]:
        """The paper's unseen pair, or else the first two styles that were not trained on."""
        others = [s for s in self._aligned["test"] if s != "chunk_id" and s not in trained]
        unseen = list(UNSEEN) if set(UNSEEN) <= set(others) else others[:2]
        return {"seen": list(trained[:2]), "unseen": unseen if len(unseen) == 2 else None}

    def measure(
        self, classifier: NeuralClassifier, trained: Sequence[str], seed: int
    ) -> dict[str, float]:
        scores = {}
        for name, pair in self.pairs(trained).items():
            if pair is not None:
                views = {
                    split: np.array([classifier.embed(columns[style]) for style in pair])
                    for split, columns in self._aligned.items()
                }
                score = retrieval_accuracy(views, seed) if processes.is_main() else 0.0
                scores[name] = processes.from_main(score)
        return scores

    def summarise(
        self, scores: list[list[list[dict[str, float]]]], trained: Sequence[str]
    ) -> ProbeSummary:
        """`scores` are those of `measure`, each with its epoch, as [seed][α][epoch]."""
        retrievals = {
            name: _retrieval(pair, [[[at[name] for at in run] for run in row] for row in scores])
            for name, pair in self.pairs(trained).items()
            if pair is not None
        }
        return {
            "chance": 1 / self.test_chunks,
            "epochs": [int(at["epoch"]) for at in scores[0][0]],
            "seen": retrievals["seen"],
            "unseen": retrievals.get("unseen"),
            "note": None if "unseen" in retrievals else _NO_UNSEEN,
        }


def _retrieval(styles: list[str], by_epoch: list[list[list[float]]]) -> Retrieval:
    final = np.array(by_epoch)[..., -1]
    fall = _over_seeds(final[:, 0] - final[:, -1])
    return {"styles": styles, "accuracy": final.tolist(), "by_epoch": by_epoch, "fall": fall}


def _over_seeds(values: np.ndarray) -> Score:
    """The mean, with Student's t interval where there are several seeds."""
    seeds = Measurement(values, np.empty(0))
    error, freedom = combine([seeds.run_variance()], (0, 1))
    return as_score(interval(seeds.value, error, freedom, (-1, 1)), len(values))


class _Projections(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(width, SIZE), nn.Linear(width, SIZE)

    def forward(self, views: torch.Tensor) -> torch.Tensor:
        """[2, chunk, width] → cosines [chunk of the first view, chunk of the second]."""
        first, second = self.first(views[0]), self.second(views[1])
        return functional.normalize(first, dim=1) @ functional.normalize(second, dim=1).T

    def loss(self, views: torch.Tensor) -> torch.Tensor:
        logits, same = self(views) / TEMPERATURE, torch.arange(views.shape[1])
        return (
            functional.cross_entropy(logits, same) + functional.cross_entropy(logits.T, same)
        ) / 2

    @torch.no_grad()
    def top_1(self, views: torch.Tensor) -> float:
        cosines, same = self(views), torch.arange(views.shape[1])
        return (
            torch.cat([cosines.argmax(1) == same, cosines.argmax(0) == same]).double().mean().item()
        )


def retrieval_accuracy(views: Mapping[str, np.ndarray], seed: int) -> float:
    """Top-1 retrieval on test, in both directions. Each split is [2, chunk, width]."""
    train, validation, test = (torch.tensor(views[split], dtype=torch.float32) for split in SPLITS)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        probe = _Projections(train.shape[-1])
        optimizer = torch.optim.AdamW(
            probe.parameters(), 2e-3, (0.9, 0.98), weight_decay=1e-3, fused=True
        )
        steps = EPOCHS * math.ceil(train.shape[1] / BATCH)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
        best_score, best = -1.0, probe
        for _ in range(EPOCHS):
            for rows in torch.randperm(train.shape[1]).split(BATCH):
                optimizer.zero_grad()
                probe.loss(train[:, rows]).backward()
                optimizer.step()
                schedule.step()
            if (score := probe.top_1(validation)) > best_score:
                best_score, best = score, copy.deepcopy(probe)
    return best.top_1(test)

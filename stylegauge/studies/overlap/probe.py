"""The probe within an overlap study: which pairs it reads, when, and its summary."""

from collections.abc import Sequence

import numpy as np

from stylegauge.builders.corpora.bible.editions import UNSEEN
from stylegauge.builders.loading import Dataset
from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.stats.intervals import Score, as_score, combine, interval
from stylegauge.studies.overlap.results import ProbeSummary, Retrieval
from stylegauge.trainers import processes
from stylegauge.trainers.classifiers.protocol import NeuralClassifier

_SPLITS = ("train", "validation", "test")
_NO_UNSEEN = "There is no unseen pair: this k leaves fewer than two styles out of training."


class Probe:
    """Measures how much content a classifier's hidden layer keeps, on the aligned texts."""

    def __init__(self, dataset: Dataset) -> None:
        if "aligned" not in dataset.configs:
            raise UserError(f"--probe needs the config `aligned`, which {dataset.name} lacks.")
        self._aligned = {split: dataset.columns("aligned", split) for split in _SPLITS}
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
        from stylegauge.studies.overlap.retrieval import retrieval_accuracy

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
    mean, count = float(values.mean()), len(values)
    if count == 1:
        return {"value": mean, "low": None, "high": None}
    error, freedom = combine([(float(values.var(ddof=1)) / count, count - 1)], (0, 1))
    return as_score(interval(mean, error, freedom, (-1, 1)), count)

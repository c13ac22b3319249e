"""Per-row statistics of runs → measurements, with one set of resamples for every system."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from stylegauge.core.intervals import RESAMPLES, Measurement, resample_weights
from stylegauge.core.progress import activity

Key = TypeVar("Key")


@dataclass(frozen=True)
class RowScores:
    """`score` turns a sum of `statistics` [run, row, statistic] over rows into the metric."""

    statistics: np.ndarray
    score: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def mean_of(
        cls, values: Sequence | np.ndarray, counted: np.ndarray | bool = True
    ) -> "RowScores":
        """The mean of `values` [run, row], over the rows that are `counted`."""
        weights = np.broadcast_to(counted, np.shape(values)).astype(float)
        return cls(np.stack([values * weights, weights], axis=-1), _ratio)


def _ratio(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # a resample may miss every counted row
        return sums[..., 0] / sums[..., 1]


def geometric_mean(share: RowScores, bleu: RowScores) -> RowScores:
    """G-score: √(accuracy × BLEU), both from 0 to 100."""
    width = share.statistics.shape[-1]
    return RowScores(
        np.concatenate([share.statistics, bleu.statistics], axis=-1),
        lambda sums: np.sqrt(100 * share.score(sums[..., :width]) * bleu.score(sums[..., width:])),
    )


@activity("resampling the test set")
def measure(
    scores: Mapping[Key, RowScores],
    groups: np.ndarray,
    resamples: int = RESAMPLES,
    seed: int = 0,
    rows: np.ndarray | slice = slice(None),
) -> dict[Key, Measurement]:
    """`groups` numbers the rows from 0; rows with one number are drawn together.

    Only `rows` are scored, but all are drawn, so that parts of a test set can be averaged.
    """
    chosen = {key: each.statistics[:, rows] for key, each in scores.items()}
    blocks: dict[Key, list[np.ndarray]] = {key: [] for key in scores}
    for weights in resample_weights(int(groups.max()) + 1, seed, resamples):
        per_row = weights[:, groups[rows]]
        for key, each in scores.items():
            blocks[key].append(each.score(per_row @ chosen[key]).mean(axis=0))
    return {
        key: Measurement(each.score(chosen[key].sum(axis=1)), np.concatenate(blocks[key]))
        for key, each in scores.items()
    }

"""Per-row statistics of runs → measurements, with one set of resamples for every system."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from stylegauge.progress import activity
from stylegauge.stats.intervals import RESAMPLES, Measurement, resample_weights
from stylegauge.stats.sampling import seeded_sample

Key = TypeVar("Key")
_BLOCKS = 40


@dataclass(frozen=True)
class RowScores:
    """`score` turns a sum of `statistics` [run, row, statistic] over rows into the metric."""

    statistics: np.ndarray
    score: Callable[[np.ndarray], np.ndarray]
    row_values: np.ndarray | None = None  # [run, row], where `score` does not suit a single row
    # Per run, its value on some rows, where `statistics` give only the variance.
    exact: Sequence[Callable[[np.ndarray], float]] = ()

    def of_runs(self) -> np.ndarray:
        return self.score(self.statistics.sum(axis=1))

    def of_rows(self) -> np.ndarray:
        return self.score(self.statistics) if self.row_values is None else self.row_values

    def take(self, runs: slice) -> "RowScores":
        row_values = None if self.row_values is None else self.row_values[runs]
        return RowScores(self.statistics[runs], self.score, row_values, self.exact[runs])

    @classmethod
    def mean_of(
        cls, values: Sequence | np.ndarray, counted: np.ndarray | bool = True
    ) -> "RowScores":
        """The mean of `values` [run, row], over the rows that are `counted`."""
        weights = np.broadcast_to(counted, np.shape(values)).astype(float)
        return cls(np.stack([values * weights, weights], axis=-1), _ratio)


def by_jackknife(
    runs: Sequence[Callable[[Sequence[int]], float]], keys: Sequence[str], rows: Sequence[int]
) -> RowScores:
    """For a score of a whole corpus, which would be too slow to compute on every resample.

    Each of `runs` scores some rows. Leaving out one block of `rows` at a time gives the variance,
    and the block's rows get equal values whose resampled mean has that variance.
    """
    counted, count = np.isin(np.arange(len(keys)), rows), min(_BLOCKS, len(rows))
    order = np.array(rows)[seeded_sample([keys[row] for row in rows], len(rows))]
    blocks, values = [order[n::count] for n in range(count)], np.zeros((len(runs), len(keys)))

    def on_rows(score: Callable[[Sequence[int]], float], chosen: np.ndarray) -> float:
        return score(chosen[counted[chosen]].tolist())

    for score, of_run in zip(runs, values, strict=True):
        for block in blocks * (count > 1):
            of_run[block] = -score(np.setdiff1d(rows, block).tolist())
        spread = (of_run - of_run[counted].mean()) * np.sqrt((count - 1) * (len(rows) - 1))
        of_run[:] = score(rows) + spread
    exact = [partial(on_rows, score) for score in runs]
    return replace(RowScores.mean_of(values, counted), exact=exact)


def _ratio(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # a resample may miss every counted row
        return sums[..., 0] / sums[..., 1]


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
    if not scores:
        return {}
    chosen, of_row = np.unique(groups[rows], return_inverse=True)
    # One matrix [group, statistic] for all scores, so that a block of resamples is one product.
    ends = np.cumsum([each.statistics[:, 0].size for each in scores.values()])
    by_group = np.empty((len(chosen), ends[-1]), order="F")
    columns = (
        column for each in scores.values() for run in each.statistics for column in run[rows].T
    )
    for place, column in enumerate(columns):
        by_group[:, place] = np.bincount(of_row, column)
    items = int(groups.max()) + 1
    sums = np.concatenate(
        [
            (weights if len(chosen) == items else weights[:, chosen]) @ by_group
            for weights in resample_weights(items, seed, resamples)
        ]
    )
    return {
        key: Measurement(
            np.array([score(np.arange(len(groups))[rows]) for score in each.exact])
            if each.exact
            else each.score(each.statistics[:, rows].sum(axis=1)),
            each.score(part.reshape(resamples, len(each.statistics), -1).swapaxes(0, 1)).mean(
                axis=0
            ),
            # A row that is left out has only zeros.
            items=len(np.unique(of_row[each.statistics[:, rows].any(axis=(0, 2))])),
        )
        for (key, each), part in zip(scores.items(), np.split(sums, ends[:-1], axis=1), strict=True)
    }

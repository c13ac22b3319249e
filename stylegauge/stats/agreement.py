"""How well raters agree with each other, and a metric with them.

A statistic takes `weights` [resample, observation], and gives a value per resample.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import sparse

from stylegauge.stats.intervals import Estimate, resample_weights

Statistic = Callable[[np.ndarray], np.ndarray]
RESAMPLES = 500
_BLOCK_CELLS = 1_000_000


def krippendorff_alpha(
    units: np.ndarray, values: np.ndarray, level: Literal["interval", "ordinal"]
) -> float | None:
    """A value per rating, beside the unit that it rates. None where nothing can disagree."""
    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    pairable = sizes[units] > 1
    units, values = units[pairable], values[pairable]
    if len(np.unique(values)) < 2:
        return None
    if level == "ordinal":  # its distance is that between mid-ranks
        values = ranks(values, np.ones((1, len(values))))[0]
    deviations = values - (np.bincount(units, values, len(sizes)) / sizes)[units]
    observed = (deviations**2 * sizes[units] / (sizes[units] - 1)).mean()
    return float(1 - observed / values.var(ddof=1))


def ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mid-ranks from 0, where each observation stands as often as its weight says."""
    level = np.unique(values, return_inverse=True)[1]
    counts = _sums(weights, level)
    return (counts.cumsum(axis=1) - counts / 2)[:, level]


def pearson(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = weights / weights.sum(axis=1, keepdims=True)
    x, y = (each - (shares * each).sum(axis=1, keepdims=True) for each in (first, second))
    spread = np.sqrt((shares * x * x).sum(axis=1) * (shares * y * y).sum(axis=1))
    return (shares * x * y).sum(axis=1) / np.where(spread > 1e-12, spread, np.nan)


def spearman(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return pearson(ranks(first, weights), ranks(second, weights), weights)


def auc(scores: np.ndarray, success: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How often a success scores above a failure. `success` may be a share of the raters."""
    passed, failed = weights * success, weights * (1 - success)
    pairs = passed.sum(axis=1) * failed.sum(axis=1)
    return (passed * ranks(scores, failed)).sum(axis=1) / pairs


def means_by(numbers: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[resample, number]: the mean of the values that have each number, such as a system's."""
    return _sums(weights * values, numbers) / _sums(weights, numbers)


def across(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's r of two arrays [resample, system]."""
    return pearson(first, second, np.ones(first.shape))


def bootstrapped(statistic: Statistic, sources: np.ndarray, seed: int = 0) -> Estimate | None:
    """With a percentile interval over whole sources. None where the statistic has no value."""
    distinct, source = np.unique(sources, return_inverse=True)
    block = max(1, _BLOCK_CELLS // len(source))
    with np.errstate(invalid="ignore", divide="ignore"):  # a resample may hold one value only
        value = float(statistic(np.ones((1, len(source))))[0])
        if not np.isfinite(value):
            return None
        resampled = np.concatenate(
            [
                statistic(weights[start : start + block, source])
                for weights in resample_weights(len(distinct), seed, RESAMPLES)
                for start in range(0, len(weights), block)
            ]
        )
    low, high = np.nanquantile(np.append(resampled, value), [0.025, 0.975])
    return {"value": value, "low": min(float(low), value), "high": max(float(high), value)}


def _sums(weights: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    members = sparse.csr_array((np.ones(len(numbers)), (np.arange(len(numbers)), numbers)))
    return weights @ members

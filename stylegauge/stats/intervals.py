"""95% intervals that cover both the training runs and the choice of test items."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from scipy import special

RESAMPLES = 1000
_BLOCK_CELLS = 4_000_000


class Estimate(TypedDict):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


class Score(TypedDict):
    """An estimate that has no interval where the test set is a single item."""

    value: float
    low: float | None
    high: float | None


def as_score(estimate: Estimate, items: int) -> Score:
    low, high = (estimate["low"], estimate["high"]) if items > 1 else (None, None)
    return {"value": estimate["value"], "low": low, "high": high}


def resample_weights(items: int, seed: int = 0, count: int = RESAMPLES) -> Iterator[np.ndarray]:
    """How often each item is drawn, as blocks of [resample, item] that fit in memory."""
    generator = np.random.default_rng(seed)
    block = max(1, _BLOCK_CELLS // items)
    for start in range(0, count, block):
        draws = generator.integers(items, size=(min(block, count - start), items))
        yield np.array([np.bincount(row, minlength=items) for row in draws], float)


@dataclass(frozen=True)
class Measurement:
    """A score of each run on the test set, and the runs' mean on each resample of that set."""

    runs: np.ndarray
    resampled: np.ndarray
    shares_starts: bool = False  # run n of all such systems went on from one checkpoint
    items: float = math.inf  # how many test items have a value, where some may not
    prompts: np.ndarray | None = None  # each run's prompt, numbered from 0, where there are several
    leverage: float = 1  # how many times a run's luck counts in a difference

    @property
    def value(self) -> float:
        return float(self.runs.mean())

    def run_variance(self) -> tuple[float, int]:
        """The variance that the runs give the mean, and its degrees of freedom."""
        if self.prompts is not None:
            return variance_over_prompts(self.runs, self.prompts)
        count = len(self.runs)
        return (float(self.runs.var(ddof=1)) / count if count > 1 else 0.0), max(count - 1, 1)

    def estimate(self, items: int, bounds: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
        join = combine if self.prompts is None else combine_with_prompts
        error, freedom = join([self.run_variance()], item_variance(self.resampled, items))
        return interval(self.value, error, freedom, bounds)

    def paired_error(self, other: "Measurement", items: int) -> tuple[float, float]:
        """The standard error of the difference from `other`, and its degrees of freedom."""
        of_runs = [self.run_variance(), other.run_variance()]
        if self.shares_starts and other.shares_starts:
            of_runs = [Measurement(self.runs - other.runs, self.resampled).run_variance()]
        of_runs = [(variance * self.leverage**2, freedom) for variance, freedom in of_runs]
        join = combine if self.prompts is None and other.prompts is None else combine_with_prompts
        return join(of_runs, item_variance(self.resampled - other.resampled, items))

    def averaged_with(self, others: Sequence["Measurement"]) -> "Measurement":
        """The mean over parts of one test set, in which each part counts the same."""
        parts = [self, *others]
        return Measurement(
            np.mean([part.runs for part in parts], axis=0),
            np.mean([part.resampled for part in parts], axis=0),
            prompts=self.prompts,
        )


def item_variance(resampled: np.ndarray, items: int) -> tuple[float, int]:
    # The bootstrap's variance is (n − 1) / n of the unbiased one.
    freedom = max(items - 1, 1)
    return float(np.nanvar(resampled, ddof=1)) * items / freedom, freedom


def combine(runs: list[tuple[float, int]], items: tuple[float, int]) -> tuple[float, float]:
    """(variance, freedom) of each system's runs and of the test items → standard error, freedom.

    Runs enter through Student's t because a bootstrap over three or five of them is too narrow.
    Two systems' runs are joined as in Welch's test. Runs and items are joined by their shares of
    the variance: Welch's squared shares cover under 92% where three runs dominate.
    """
    of_runs = sum(variance for variance, _ in runs)
    total = of_runs + items[0]
    if total < 1e-24:
        return 0.0, math.inf
    per_freedom = sum(variance**2 / of_runs / free for variance, free in runs if variance)
    return math.sqrt(total), total / (per_freedom + items[0] / items[1])


def combine_with_prompts(
    runs: list[tuple[float, int]], items: tuple[float, int]
) -> tuple[float, float]:
    """As `combine`, with the freedom at which the squared 95% margins of runs and items add up.

    That is Banerjee's (1961) interval. The wording may outweigh the items many times over, and
    then `combine` gives a false verdict whenever two or three prompts agree by chance.
    """
    parts = [combine(runs, (0.0, 1)), combine([], items)]
    error = math.hypot(*(part for part, _ in parts))
    if not error:
        return 0.0, math.inf
    margin = math.hypot(*(part * special.stdtrit(free, 0.975) for part, free in parts if part))
    return error, float(special.stdtridf(0.975, margin / error))


def interval(
    value: float,
    error: float,
    freedom: float,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> Estimate:
    margin = float(special.stdtrit(freedom, 0.975)) * error if error else 0.0
    return {
        "value": value,
        "low": max(value - margin, bounds[0]),
        "high": min(value + margin, bounds[1]),
    }


def clustered_share(hits: np.ndarray, groups: list | np.ndarray) -> Estimate:
    """A share with Wilson's interval, widened for rows that come in groups."""
    _, index, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    share, rows = float(hits.mean()), float(len(hits))
    clustered = float((np.bincount(index, hits - share) ** 2).sum()) / rows**2
    if clustered > 0:
        rows = min(rows, share * (1 - share) / clustered)
    estimate = wilson_interval(share, rows)
    # Few errors cannot show how they cluster. No bound is tighter than it would be with none,
    # where each group counts as one trial (Kish's effective number, for groups of unequal size).
    trials = float(sizes.sum() ** 2 / (sizes**2).sum())
    estimate["low"] = min(estimate["low"], wilson_interval(1, trials)["low"])
    estimate["high"] = max(estimate["high"], wilson_interval(0, trials)["high"])
    return estimate


def wilson_interval(share: float, rows: float) -> Estimate:
    z_squared = special.ndtri(0.975) ** 2
    centre = (share * rows + z_squared / 2) / (rows + z_squared)
    margin = math.sqrt(z_squared * (share * (1 - share) * rows + z_squared / 4)) / (
        rows + z_squared
    )
    return {
        "value": share,
        "low": max(min(float(centre - margin), share), 0.0),
        "high": min(max(float(centre + margin), share), 1.0),
    }


def variance_over_prompts(scores: np.ndarray, prompts: np.ndarray) -> tuple[float, int]:
    """The variance of the runs' mean, and its degrees of freedom.

    `prompts` numbers each run's prompt from 0. The seeds of one prompt share its luck, so the
    prompts are the sample. A few may agree by chance, so it is never less than the seeds give.
    """
    sizes, runs = np.bincount(prompts), len(scores)
    means = np.bincount(prompts, scores) / sizes
    of_prompts = means.var(ddof=1) * (sizes @ sizes) / runs**2
    of_seeds = ((scores - means[prompts]) ** 2).sum() / max(runs - len(sizes), 1) / runs
    return float(max(of_prompts, of_seeds)), len(sizes) - 1


def wording_share(scores: np.ndarray, prompts: np.ndarray) -> float | None:
    """The intraclass correlation of a one-way analysis of variance, and 0 where that is negative.

    None where the runs do not differ, or where no prompt has two of them, so that wording and
    seed cannot be told apart.
    """
    sizes, runs = np.bincount(prompts), len(scores)
    if not 1 < len(sizes) < runs or np.ptp(scores) < 1e-12:
        return None
    means = np.bincount(prompts, scores) / sizes
    between = sizes @ (means - scores.mean()) ** 2 / (len(sizes) - 1)
    within = ((scores - means[prompts]) ** 2).sum() / (runs - len(sizes))
    usual_size = (runs - sizes @ sizes / runs) / (len(sizes) - 1)
    of_wording = max(between - within, 0.0) / usual_size
    return float(of_wording / (of_wording + within))

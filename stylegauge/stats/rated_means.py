"""Means of people's ratings, with errors that cover the sentences, the raters and the runs.

A mean's error is a sum of one term per rating. Terms that share a source, a rater or a run are
not independent, so its variance is multiway cluster-robust (Cameron, Gelbach and Miller).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from stylegauge.stats.intervals import Estimate, Measurement, interval

_UNRATED = -1  # the rater and the run of a term that comes from a metric


class Ratings(NamedTuple):
    """One system's ratings of one aspect. Each field has an entry per rating."""

    values: np.ndarray
    rows: np.ndarray
    runs: np.ndarray
    raters: np.ndarray
    shares: np.ndarray | None = None  # their weights, where some stand in for missing ones

    def take(self, chosen: np.ndarray) -> "Ratings":
        return Ratings(*(field[chosen] for field in self if field is not None))

    def weights(self) -> np.ndarray:
        """Each rated row counts the same, and within it each rated output."""
        if self.shares is not None:
            return self.shares / self.shares.sum()
        _, first, output, ratings = np.unique(
            _joint(self.rows, self.runs), return_index=True, return_inverse=True, return_counts=True
        )
        outputs = np.bincount(self.rows[first])
        return 1 / (ratings[output] * outputs[self.rows] * np.count_nonzero(outputs))

    def of_outputs(self, runs: int, rows: int) -> np.ndarray:
        """The mean rating [run, row], and NaN where there is none."""
        return _means(self.runs * rows + self.rows, self.values, runs * rows).reshape(runs, rows)


class MeanTerms(NamedTuple):
    """What each rating adds to a mean's error, and the clusters that it is in."""

    errors: np.ndarray
    weights: np.ndarray
    sources: np.ndarray
    raters: np.ndarray
    runs: np.ndarray


class _Variance(NamedTuple):
    """By one kind of cluster. `noise` is its part that clustering by source holds too."""

    total: float
    freedom: float
    noise: float = 0.0


@dataclass(frozen=True, kw_only=True)
class RatedMean(Measurement):
    """A mean of ratings. A run with no rating is NaN in `runs`, and nothing is `resampled`."""

    mean: float
    terms: MeanTerms

    @property
    def value(self) -> float:
        return self.mean

    def estimate(self, items: int, bounds: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
        raters, runs = _variance("raters", self.terms), _variance("runs", self.terms)
        together = _together(_variance("sources", self.terms), [raters, runs])
        return interval(self.value, *_widest(together, raters, runs), bounds)

    def paired_error(self, other: Measurement, items: int) -> tuple[float, float]:
        """A rater's strictness cancels as far as that rater saw both systems.

        A liking for one of them does not, so the lead must also hold over the raters alone.
        """
        assert isinstance(other, RatedMean)
        sides = self.terms, other.terms._replace(errors=-other.terms.errors)
        if self.shares_starts and other.shares_starts:
            runs = [_variance("runs", *sides)]
        else:
            runs = [_variance("runs", side) for side in sides]
        raters = _variance("raters", *sides)
        together = _together(_variance("sources", *sides), [raters, *runs])
        return _widest(together, raters, _welch(runs))

    def by_prompts(self, prompts: np.ndarray | None) -> Self:
        """With the runs of one prompt as one cluster, where more than one prompt was rated."""
        runs = self.terms.runs
        if prompts is None or len(np.unique(prompts[runs[runs != _UNRATED]])) < 2:
            return self
        clusters = np.where(runs == _UNRATED, _UNRATED, prompts[runs])
        return replace(self, terms=self.terms._replace(runs=clusters))

    def averaged_with(self, others: Sequence[Measurement]) -> Self:
        parts = [part for part in (self, *others) if isinstance(part, RatedMean)]
        terms = _joined([part.terms for part in parts])
        return replace(
            self,
            mean=float(np.mean([part.mean for part in parts])),
            runs=np.mean([part.runs for part in parts], axis=0),
            items=len(np.unique(terms.sources)) if all(part.items > 1 for part in parts) else 1,
            terms=terms._replace(
                errors=terms.errors / len(parts), weights=terms.weights / len(parts)
            ),
        )


def rated_mean(ratings: Ratings, groups: np.ndarray, runs: int = 1) -> RatedMean:
    """`groups` gives each test row the number of its source."""
    weights, sources = ratings.weights(), groups[ratings.rows]
    # Summed exactly, so that 50 successes in 200 are 0.25, and equal ratings leave no error.
    mean = float(f"{math.fsum(weights * ratings.values):.15g}")
    return RatedMean(
        _means(ratings.runs, ratings.values, runs, weights),
        np.empty(0),
        items=len(np.unique(sources)),
        mean=mean,
        terms=MeanTerms(
            weights * (ratings.values - mean), weights, sources, ratings.raters, ratings.runs
        ),
    )


def powered_mean(
    ratings: Ratings,
    groups: np.ndarray,
    scores: np.ndarray,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> RatedMean:
    """PPI++ (Angelopoulos, Duchi and Zrnic), with a metric's `scores` of all the test rows.

    The rated rows must be a random sample, and not all. λ is not capped at 1, as the metric need
    not be on the ratings' scale.
    """
    weights, rated = ratings.weights(), scores[ratings.rows]
    others = np.setdiff1d(np.arange(len(scores)), ratings.rows)
    covariance = weights @ ((ratings.values - weights @ ratings.values) * (rated - weights @ rated))
    spread = float(scores.var(ddof=1)) * len(scores) / len(others)
    slope = max(float(covariance) / spread, 0.0) if spread > 1e-24 else 0.0
    rectifier = rated_mean(ratings._replace(values=ratings.values - slope * rated), groups)
    predicted, nobody = slope * scores[others], np.full(len(others), _UNRATED)
    shares = np.full(len(others), 1 / len(others))
    terms = MeanTerms(
        shares * (predicted - predicted.mean()), shares, groups[others], nobody, nobody
    )
    terms = _joined([rectifier.terms, terms])
    plain, powered = (
        _variance("sources", t).total for t in (rated_mean(ratings, groups).terms, terms)
    )
    return replace(
        rectifier,
        mean=float(np.clip(rectifier.mean + predicted.mean(), *bounds)),
        # As many sources would give a plain mean this precision. Wilson's interval needs it.
        items=round(rectifier.items * (plain / powered if slope and powered else 1)),
        terms=terms,
    )


def _variance(cluster: str, *sides: MeanTerms) -> _Variance:
    """Of the sum of the sides' errors."""
    terms = _joined(sides)
    is_clustered = getattr(terms, cluster) != _UNRATED
    side = np.repeat(np.arange(len(sides)), [len(each.errors) for each in sides])[is_clustered]
    terms = MeanTerms(*(field[is_clustered] for field in terms))
    number = np.unique(getattr(terms, cluster), return_inverse=True)[1]
    # A cluster pulls the mean towards itself, which hides that much of its error (Bell and
    # McCaffrey). One that holds all of a side's ratings shows none.
    within_side = _joint(number, side)
    hidden = np.bincount(within_side, terms.weights)[within_side]
    errors = np.where(hidden < 1 - 1e-9, terms.errors, 0) / np.sqrt(np.maximum(1 - hidden, 1e-9))
    shares = np.bincount(number, terms.weights * (terms.raters != _UNRATED))
    return _Variance(
        float((np.bincount(number, errors) ** 2).sum()),
        max(float(shares.sum() ** 2 / (shares**2).sum()) - 1, 1.0),
        float((np.bincount(_joint(number, terms.sources), errors) ** 2).sum()),
    )


def _together(sources: _Variance, others: Sequence[_Variance]) -> _Variance:
    beyond = (_Variance(max(each.total - each.noise, 0.0), each.freedom) for each in others)
    return _welch([sources, *beyond])


def _welch(parts: Sequence[_Variance]) -> _Variance:
    total = sum(part.total for part in parts)
    if total < 1e-24:
        return _Variance(0.0, math.inf)
    return _Variance(total, 1 / sum((part.total / total) ** 2 / part.freedom for part in parts))


def _widest(*variances: _Variance) -> tuple[float, float]:
    """The standard error and degrees of freedom that give the widest interval.

    A few raters or runs often agree by chance, and then seem to add no variance. Student's t over
    them alone allows for that.
    """
    errors = [(math.sqrt(each.total), each.freedom) for each in variances]
    return max(errors, key=lambda each: each[0] * special.stdtrit(each[1], 0.975))


def _joined(parts: Sequence[MeanTerms]) -> MeanTerms:
    return MeanTerms(*map(np.concatenate, zip(*parts, strict=True)))


def _joint(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Numbers the distinct pairs from 0."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _means(
    numbers: np.ndarray, values: np.ndarray, count: int, weights: np.ndarray | None = None
) -> np.ndarray:
    weights = np.ones(len(values)) if weights is None else weights
    with np.errstate(invalid="ignore"):
        return np.bincount(numbers, weights * values, count) / np.bincount(numbers, weights, count)

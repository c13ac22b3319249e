"""What difference a sample of rated sources can detect."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
from scipy import optimize, special

from stylegauge.stats.comparison import LEVEL
from stylegauge.stats.rated_means import Ratings, rated_mean
from stylegauge.studies.ratings.results import Detectable

_POWER, _STUDIES = 0.8, 300
# The standard deviation, over sources, of the difference between two systems: the medians over
# the 84 pairs of systems that Li et al. (2018) had rated on Yelp, Amazon and captions.
_SUCCESS_DEVIATION, _RATING_DEVIATION = 0.51, 1.52
# Their median correlation. What two systems share cancels over sources, but not over runs.
_CORRELATION = 0.24


def detectable(sources: int, raters: int, runs: Sequence[int]) -> Detectable:
    """For the pair of systems that is hardest to tell apart. `runs` counts each system's."""
    level = LEVEL / max(math.comb(len(runs), 2), 1)  # Holm's, where no other pair differs
    if 0.5 ** (sources - 1) >= level:  # the audit gives no lower p than a sign test could
        return {"success": None, "rating": None}
    pairs = set(combinations(sorted(runs), 2)) or {(1, runs[0])}
    deviations = max(_in_errors(sources, raters, pair, level) for pair in pairs) / sources**0.5
    success, rating = deviations * _SUCCESS_DEVIATION, deviations * _RATING_DEVIATION
    is_detectable = success < 1
    # Past a gap g of one half the weaker system seldom wins, and the variance is about g (1 − g).
    success = min(success, deviations**2 / (1 + deviations**2)) if deviations > 1 else success
    return {"success": success if is_detectable else None, "rating": rating if rating < 4 else None}


@cache
def _in_errors(sources: int, raters: int, runs: tuple[int, int], level: float) -> float:
    """The detectable difference, in standard errors.

    With few raters or runs the audit's test asks for more than a t-test does. So this runs it on
    random ratings, and notes what difference it would have taken each time.
    """
    random, rows, needed = np.random.default_rng(0), np.arange(sources), np.empty(_STUDIES)
    for study in range(_STUDIES):
        # Scaled so that the difference between their means has a standard error of 1.
        values = random.normal(0, math.sqrt(sources / 2), (2, sources))
        values += random.normal(0, math.sqrt(sources / 2 / (1 / _CORRELATION - 1)), sources)
        rater, turn = rows % raters, random.integers(math.prod(runs), size=sources)
        first, second = (
            rated_mean(Ratings(side, rows, turn % count, rater), rows, count)
            for side, count in zip(values, runs, strict=True)
        )
        error, freedom = first.paired_error(second, sources)
        needed[study] = error * special.stdtrit(freedom, 1 - level / 2)
    return optimize.brentq(
        lambda true: special.ndtr(true - needed).mean() - _POWER, 0, max(needed) + 1
    )

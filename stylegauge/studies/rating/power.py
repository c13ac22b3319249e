"""What difference a sample of rated sources can detect."""

import math

from scipy.special import stdtrit

from stylegauge.studies.rating.results import Detectable

POWER, LEVEL = 0.8, 0.05
# The standard deviation, over sources, of the difference between two systems. These are typical
# of the 84 pairs of systems that Li et al. (2018) had rated on Yelp, Amazon and captions.
_SUCCESS_DEVIATION, _RATING_DEVIATION = 0.55, 1.6


def detectable(sources: int) -> Detectable:
    """By a paired t-test."""
    errors = float(stdtrit(sources - 1, [1 - LEVEL / 2, POWER]).sum()) / math.sqrt(sources)
    return {"success": errors * _SUCCESS_DEVIATION, "rating": errors * _RATING_DEVIATION}

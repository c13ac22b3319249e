"""Why the ratings cannot settle a pair, whatever its test says."""

import numpy as np

from stylegauge.stats.comparison import erases_lead, lead
from stylegauge.stats.rated_means import Ratings
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.results import Comparison


def doubts(pair: Comparison, people: People, metric: str, groups: np.ndarray) -> list[str]:
    """Codes for `withheld`. `groups` gives each test row the number of its source."""
    if metric not in pair["metrics"]:
        return ["not_scored"]
    names, test = (pair["first"], pair["second"]), pair["metrics"][metric]
    reasons = {
        "other_outputs_rated": any(map(people.was_rated_elsewhere, names)),
        "different_raters": _has_lone_rater(*(people.rated[name][metric] for name in names)),
    }
    if (sign := lead(test)) and not any(reasons.values()):
        higher, lower = names[::sign]
        worst, best = people.metrics[metric].bounds
        shift = _shift(people, metric, lower, higher, best, groups)
        shift -= _shift(people, metric, higher, lower, worst, groups)
        reasons["rating_gaps"] = erases_lead(test, shift)
        reasons["failed_checks"] = _leads_by_careless(people, metric, higher, lower)
    return [reason for reason, holds in reasons.items() if holds]


def _has_lone_rater(first: Ratings, second: Ratings) -> bool:
    """Whether one system's only rater never saw the other, so that strictness passes for merit."""
    ours, theirs = set(first.raters), set(second.raters)
    return not ours & theirs and min(len(ours), len(theirs)) == 1


def _shift(
    people: People, metric: str, system: str, rival: str, filler: float, groups: np.ndarray
) -> float:
    """How far the system's mean moves if every gap has this value.

    A source on which only the rival was rated is a gap too, as exports leave out skipped items.
    """
    asked, theirs = people.asked[system][metric], people.asked[rival][metric]
    filled = _mean(asked._replace(values=np.nan_to_num(asked.values, nan=filler)))
    ours = np.unique(groups[asked.rows])
    absent = 0 if people.rows_may_differ else len(np.setdiff1d(groups[theirs.rows], ours))
    filled += (filler - filled) * absent / (len(ours) + absent)
    return filled - _mean(people.rated[system][metric])


def _leads_by_careless(people: People, metric: str, higher: str, lower: str) -> bool:
    """Whether the raters who failed no attention check do not put the two in this order."""
    sides = (people.rated[name][metric] for name in (higher, lower))
    first, second = (side.take(~np.isin(side.raters, people.careless)) for side in sides)
    return bool(len(first.values) and len(second.values)) and _mean(first) <= _mean(second)


def _mean(ratings: Ratings) -> float:
    return float(ratings.weights() @ ratings.values)

"""Prediction-powered means: a metric's scores of the unrated rows sharpen the mean rating."""

from collections.abc import Mapping

import numpy as np

from stylegauge.stats.rated_means import Ratings, powered_mean
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.ratings.results import Powered

RowValues = Mapping[str, Mapping[str, np.ndarray]]  # by metric and system: [run, row]
_LEAST_ROWS = 30  # with fewer rated rows, the metric and its weight are fitted to noise


def powered_means(
    name: str, samples: Mapping[str, Ratings], scores: RowValues, bootstrap: Bootstrap
) -> Powered | None:
    """One metric serves all systems: the one that best follows the ratings within a system.

    `samples` are each system's ratings of the human metric `name`, on rows drawn at random.
    """
    groups, bounds = bootstrap.task.groups, bootstrap.metrics[name].bounds
    rated = {
        system: ratings
        for system, ratings in samples.items()
        if _LEAST_ROWS <= len(np.unique(ratings.rows)) < len(groups) - 1
    }
    of_rows = {
        metric: {system: _of_rows(values[system]) for system in rated if system in values}
        for metric, values in scores.items()
    }
    fits = {
        metric: sum(_explained(rated[system], values) for system, values in each.items())
        for metric, each in of_rows.items()
        if each
    }
    if not fits:
        return None
    best = max(fits, key=fits.__getitem__)
    powered = {
        system: powered_mean(rated[system], groups, values, bounds)
        for system, values in of_rows[best].items()
    }
    means = {
        system: bootstrap.estimates({name: mean.by_prompts(bootstrap.prompts_of(system))})[name]
        for system, mean in powered.items()
    }
    return {"metric": best, "systems": {system: mean for system, mean in means.items() if mean}}


def _of_rows(values: np.ndarray) -> np.ndarray:
    """The mean over runs. A gap gets the usual score, which is as valid as any other guess."""
    means = np.ma.masked_invalid(values).mean(axis=0)
    return means.filled(means.mean())


def _explained(ratings: Ratings, scores: np.ndarray) -> float:
    """The share of the ratings' variance, with the sign of the correlation."""
    rated = scores[ratings.rows]
    if np.ptp(rated) < 1e-12 or np.ptp(ratings.values) == 0:
        return 0.0
    r = float(np.corrcoef(rated, ratings.values)[0, 1])
    return r * abs(r)

"""The `ratings` of an audit's results: who rated what, how well they agree, and powered means."""

from collections.abc import Mapping

import numpy as np

from stylegauge.core.agreement import krippendorff_alpha
from stylegauge.core.rated_means import Ratings, powered_mean
from stylegauge.files.storage import fingerprint
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.ratings.results import Alpha, Powered, RatingResults

RowValues = Mapping[str, Mapping[str, np.ndarray]]  # by metric and system: [run, row]
_LEAST_TO_POWER = 30  # with fewer rated rows, the metric and its weight are fitted to noise


def summarise_ratings(people: People, scores: RowValues, bootstrap: Bootstrap) -> RatingResults:
    judgements, scale = people.judgements, people.scale
    powered = {metric: _powered(people, metric, scores, bootstrap) for metric in people.metrics}
    return {
        "scale": [scale.lowest, scale.highest],
        "success": {"aspects": people.success_needs, "at_least": scale.success},
        "ratings": len(judgements),
        "raters": len({each.rater for each in judgements}),
        "rows": {
            name: len(np.unique(np.concatenate([each.rows for each in rated.values()])))
            for name, rated in people.rated.items()
        },
        "hash": fingerprint(
            sorted((e.match.outputs, e.rater, sorted(e.values.items())) for e in judgements)
        ),
        "alpha": {metric: _alpha(people, metric) for metric in people.metrics},
        "checks": {
            rater: {"answered": len(passed), "failed": passed.count(False)}
            for rater, passed in people.checks.items()
        },
        "random_sample": people.randomly_sampled,
        "powered": {metric: each for metric, each in powered.items() if each},
    }


def _alpha(people: People, metric: str) -> Alpha:
    given = [each for each in people.judgements if metric in each.values]
    numbers = {unit: n for n, unit in enumerate(dict.fromkeys(e.match.unit for e in given))}
    units = np.array([numbers[each.match.unit] for each in given])
    values = np.array([each.values[metric] for each in given])
    return {
        "outputs": int((np.bincount(units) > 1).sum()),
        "ordinal": krippendorff_alpha(units, values, "ordinal"),
        "interval": krippendorff_alpha(units, values, "interval"),
    }


def _powered(people: People, name: str, scores: RowValues, bootstrap: Bootstrap) -> Powered | None:
    """One metric serves all systems: the one that best follows the ratings within a system."""
    groups = bootstrap.task.groups
    rated = {
        system: ratings
        for system in people.randomly_sampled
        if (ratings := people.rated[system].get(name)) is not None
        and _LEAST_TO_POWER <= len(np.unique(ratings.rows)) < len(groups) - 1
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
    means = {
        system: bootstrap.estimates({name: powered_mean(rated[system], groups, values)})[name]
        for system, values in of_rows[best].items()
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

"""The `ratings` of an audit's results: who rated what, how well they agree, and powered means."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stylegauge.files.storage import fingerprint
from stylegauge.stats.agreement import krippendorff_alpha
from stylegauge.stats.rated_means import Ratings
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.ratings.doubts import doubts
from stylegauge.studies.audit.ratings.powered import RowValues, powered_means
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.ratings.results import Alpha, RatingResults
from stylegauge.studies.audit.results import Comparison


def summarise_ratings(
    people: People, scores: RowValues, bootstrap: Bootstrap, pairs: Sequence[Comparison]
) -> RatingResults:
    """`scores` are those that a powered mean may lean on."""
    judgements, scale = people.judgements, people.scale
    powered = {m: powered_means(m, _samples(people, m), scores, bootstrap) for m in people.metrics}
    shares = Counter(each.rater for each in judgements).values()
    return {
        "scale": [scale.lowest, scale.highest],
        "success": {"aspects": people.success_needs, "at_least": scale.success},
        "ratings": len(judgements),
        "raters": len(shares),
        "effective_raters": len(judgements) ** 2 / sum(share**2 for share in shares),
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
        "missing": {
            name: {metric: people.missing[name, metric] for metric in people.metrics}
            for name in people.rated
        },
        "doubted": [
            {"first": pair["first"], "second": pair["second"], "metric": metric, "reasons": reasons}
            for pair in pairs
            for metric in people.metrics
            if metric in pair["metrics"]
            and (reasons := doubts(pair, people, metric, bootstrap.task.groups))
        ],
        "unused_columns": sorted(name[:60] for name in people.files.unused_columns),
    }


def _samples(people: People, metric: str) -> dict[str, Ratings]:
    return {
        name: people.rated[name][metric]
        for name in people.randomly_sampled
        if metric in people.rated[name] and not people.was_rated_elsewhere(name)
    }


def _alpha(people: People, metric: str) -> Alpha:
    rated = [each for each in people.judgements if metric in each.values]
    numbers = {unit: n for n, unit in enumerate(dict.fromkeys(e.match.unit for e in rated))}
    units = np.array([numbers[each.match.unit] for each in rated])
    values = np.array([each.values[metric] for each in rated])
    return {
        "outputs": int((np.bincount(units) > 1).sum()),
        "ordinal": krippendorff_alpha(units, values, "ordinal"),
        "interval": krippendorff_alpha(units, values, "interval"),
    }

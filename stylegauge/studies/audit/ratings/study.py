"""What people's ratings add to an audit's results."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from stylegauge.files.storage import fingerprint
from stylegauge.stats.agreement import krippendorff_alpha
from stylegauge.stats.rated_means import Ratings, powered_mean
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.ratings.agreement import AgainstPeople, which_to_trust
from stylegauge.studies.audit.ratings.doubts import doubts
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.results import (
    Agreement,
    Alpha,
    AuditResults,
    Comparison,
    Powered,
    RatingResults,
)

RowValues = Mapping[str, Mapping[str, np.ndarray]]  # by metric and system: [run, row]
_LEAST_ROWS = 30  # with fewer rated rows, the metric and its weight are fitted to noise


def summarise_ratings(evidence: Evidence, pairs: Sequence[Comparison]) -> RatingResults | None:
    """Who rated what, how well they agree, and the prediction-powered means."""
    if (people := evidence.people) is None:
        return None
    judgements, scale, bootstrap = people.judgements, people.scale, evidence.contest.bootstrap
    fitted = _fitted(evidence)
    scores = {m: values for m, values in _row_values(evidence, people).items() if m not in fitted}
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


def hold_metrics_against(evidence: Evidence, results: AuditResults) -> Agreement:
    """Each automatic metric against the people, and which of them to trust."""
    people, contest, groups = evidence.people, evidence.contest, evidence.task.groups
    assert people is not None
    held = AgainstPeople(people, contest.systems, groups, contest.bootstrap.seed)
    pairs = [*results["comparisons"], *results["floor_comparisons"]]
    pairs = [pair for pair in pairs if not doubts(pair, people, held.against, groups)]
    automatic = {m: evidence.metrics[m] for m in results["metrics"] if m not in people.metrics}
    scores = _row_values(evidence, people)
    cheats = {
        metric: [name for name in entry["floors"] if FLOORS[contest.floors[name]].role == "cheat"]
        for metric, entry in results["floors_let_through"].items()
    }
    return which_to_trust(
        {name: held.agreement(m, scores.get(name, {}), pairs) for name, m in automatic.items()},
        people.metrics[held.against],
        held.means[held.against].values(),
        automatic,
        cheats,
        _fitted(evidence),
    )


def _fitted(evidence: Evidence) -> list[str]:
    """The metrics that learned from these ratings, each followed by its aspects."""
    return [name for each in evidence.fitted_on_ratings for name in (each.name, *each.comes_with)]


def _row_values(evidence: Evidence, people: People) -> RowValues:
    """Of the metrics that score a single sentence, with higher as better."""
    values: dict[str, dict[str, np.ndarray]] = {}
    for name, metric in evidence.metrics.items():
        for system in people.rated:
            scores = evidence.contest.systems[system].scores.get(name)
            if metric.has_row_values and scores and np.isfinite(rows := scores.of_rows()).any():
                values.setdefault(name, {})[system] = metric.sign * rows
    return values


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

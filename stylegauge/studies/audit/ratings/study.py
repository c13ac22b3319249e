"""What the ratings decide in an audit, and what they add to its results."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from stylegauge.metrics.human import SUCCESS
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.metrics.quality.fitted_on import was_fitted_on
from stylegauge.metrics.quality.metric import Quality
from stylegauge.studies.audit.checks import warning
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.pairs import withhold
from stylegauge.studies.audit.ratings.agreement import AgainstPeople, row_values
from stylegauge.studies.audit.ratings.doubts import doubts
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.ratings.summary import summarise_ratings
from stylegauge.studies.audit.ratings.trust import which_to_trust
from stylegauge.studies.audit.results import AuditResults, Comparison


def human_axes(people: People, systems: Collection[str]) -> list[str]:
    """None where no pair of systems was given to raters. Blanks never hand over to a metric."""
    axes = [SUCCESS] if SUCCESS in people.metrics else list(people.metrics)
    rated = [
        name
        for name in systems
        if all(axis in people.rated.get(name, {}) or people.missing[name, axis] for axis in axes)
    ]
    return axes if len(rated) >= min(len(systems), 2) else []


def _qualify(
    pairs: Sequence[Comparison], people: People, axes: Sequence[str], groups: np.ndarray
) -> None:
    """Withholds the verdicts that the ratings cannot give, and notes where one run was rated."""
    for pair in pairs:
        names = pair["first"], pair["second"]
        for axis in (axis for axis in axes if axis in people.metrics and axis in pair["metrics"]):
            first, second = (people.rated[name][axis] for name in names)
            for reason in doubts(pair, people, axis, groups):
                if reason not in pair["withheld"]:
                    withhold(pair, reason)
            sides = [first] if "beats_floor" in pair else [first, second]
            pair["run_variance_known"] &= all(len(set(side.runs)) > 1 for side in sides)


def add_ratings(
    results: AuditResults, people: People, systems: Mapping[str, Rewrites], bootstrap: Bootstrap
) -> None:
    """Adds `ratings` and `agreement`, and qualifies the verdicts that rest on the ratings."""
    pairs = [*results["comparisons"], *results["floor_comparisons"]]
    groups = bootstrap.task.groups
    _qualify(pairs, people, results["axes"], groups)
    automatic = {m: bootstrap.metrics[m] for m in results["metrics"] if m not in people.metrics}
    rated = {name: systems[name] for name in people.rated}
    scores = row_values(rated, automatic)
    fitted = _fitted_on_ratings(people, rated, automatic)
    unfitted = {name: values for name, values in scores.items() if name not in fitted}
    results["ratings"] = summarise_ratings(people, unfitted, bootstrap, pairs)
    held = AgainstPeople(people, rated, groups, bootstrap.seed)
    pairs = [pair for pair in pairs if not doubts(pair, people, held.against, groups)]
    floors = {name: system["floor"] for name, system in results["systems"].items()}
    cheats = {
        metric: [n for n in entry["floors"] if FLOORS[str(floors[n])].role == "cheat"]
        for metric, entry in results["floors_let_through"].items()
    }
    results["agreement"] = which_to_trust(
        {name: held.agreement(m, scores.get(name, {}), pairs) for name, m in automatic.items()},
        held.against,
        held.means[held.against].values(),
        automatic,
        cheats,
        fitted,
    )
    if fitted:
        message = (
            "The metric quality was fitted on ratings of these very outputs. That flatters its "
            "agreement with the people, and no prediction-powered mean leans on it."
        )
        results["warnings"].append(warning("fitted_on_ratings", message))


def _fitted_on_ratings(
    people: People, systems: Mapping[str, Rewrites], metrics: Mapping[str, Metric]
) -> list[str]:
    names = (
        [Quality.name, *Quality.comes_with]
        if isinstance(metrics.get(Quality.name), Quality)
        else []
    )
    pairs = (
        (systems[system].sources[row], systems[system].runs[run][row])
        for system, run, row in (each.match.outputs[0] for each in people.judgements)
    )
    return names if names and was_fitted_on(pairs) else []

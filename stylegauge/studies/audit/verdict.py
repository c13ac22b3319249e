"""The one place where an audit's verdict is made. Reports only put it into words."""

from collections.abc import Collection, Iterator, Mapping

from stylegauge.metrics import of_the_paper
from stylegauge.stats.comparison import lead
from stylegauge.studies.audit.axes import GAMED
from stylegauge.studies.audit.checks import all_checks, check_of
from stylegauge.studies.audit.checks.protocol import Check, Finding
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.results import (
    Comparison,
    Inflation,
    RatingResults,
    SystemResults,
    Verdict,
    value_of,
)
from stylegauge.text.faults import FAULTS

_INFLATED = 0.05
_WIDESPREAD = 0.2

Systems = Mapping[str, SystemResults]


def run_checks(evidence: Evidence) -> Iterator[tuple[Check, Finding]]:
    """What the checks find, and what the metrics say of their own scores."""
    for check in all_checks().values():
        yield from ((check, finding) for finding in check.find(evidence))
    for metric in evidence.instruments.metrics:
        for code, text in metric.caveats(next(iter(evidence.real.values()))):
            yield check_of(code), Finding(text)
        for name, rewrites in evidence.real.items():
            for code, text in metric.system_caveats(rewrites):
                yield check_of(code), Finding(text, name)


def judge_pairs(evidence: Evidence, systems: Systems) -> list[Comparison]:
    """Where a check withholds a verdict, the differences stay as measured, but name no winner."""
    found = {
        code: [finding for check, finding in evidence.found if check.code == code]
        for code in all_checks()
    }
    pairs = []
    for measured in evidence.contest.comparisons.values():
        pair = measured.copy()
        pair["run_variance_known"] = _covers_runs(evidence, systems, pair)
        pair["withheld"] = [
            code
            for code, check in all_checks().items()
            if check.withholds and check.withholds(evidence, measured, found[code])
        ]
        if pair["withheld"]:
            pair["verdict"], pair["better"] = "no_verdict", None
            if pair.get("beats_floor"):
                pair["beats_floor"] = False
        pairs.append(pair)
    return pairs


def _covers_runs(evidence: Evidence, systems: Systems, pair: Comparison) -> bool:
    """Where ratings decide, people must have rated several runs too."""
    names = [name for name in (pair["first"], pair["second"]) if name in evidence.outputs]
    rated = evidence.contest.bootstrap.rated
    axes = [
        a for a in evidence.contest.axes if a in pair["metrics"] and evidence.metrics[a].is_human
    ]
    return all(systems[name]["run_variance_known"] for name in names) and all(
        len(set(rated[name][axis].runs)) > 1 for name in names for axis in axes
    )


def decide(
    evidence: Evidence, systems: Systems, pairs: list[Comparison], ratings: RatingResults | None
) -> Verdict:
    """What all the pairs come to."""
    contest, real = evidence.contest, list(evidence.outputs)
    obstacles = (c.code for c, finding in evidence.found if c.is_obstacle and finding.withholds)
    obstacle = next(obstacles, None)
    void = [] if obstacle else _without_verdict(real, pairs)
    rivals = [] if obstacle else [name for name in real if name not in void]
    leaders = {
        metric: _leaders(evidence, systems, pairs, ratings, rivals, metric)
        for metric in evidence.metrics
    }
    among = [pair for pair in pairs if pair["second"] in real]
    wins = [pair["better"] for pair in among]
    best = next((name for name in real if among and wins.count(name) == len(real) - 1), None)
    is_withheld = not rivals or all(pair["withheld"] for pair in among or pairs)
    floors: dict[str, dict[str, bool]] = {}
    for pair in pairs:
        if (beats := pair.get("beats_floor")) is not None and _tests_hold(evidence, pair):
            floors.setdefault(pair["second"], {})[pair["first"]] = beats
    axis, *other_axes = contest.axes
    is_estimate = not other_axes and axis in evidence.metrics and evidence.metrics[axis].decides
    return {
        "code": "no_verdict" if is_withheld else "best_found" if best else "no_best_found",
        "best": best,
        "obstacle": obstacle,
        "without_verdict": void,
        "unscored": [
            n for n in rivals if all(value_of(systems[n], a) is None for a in contest.axes)
        ],
        "leaders": {metric: names for metric, names in leaders.items() if names},
        "floors": floors,
        "speaks_for_people": is_estimate and not any(c.faults_estimate for c, _ in evidence.found),
        "copying_wins": list(contest.copying_wins),
        "inflation": _inflation(systems, real, () if obstacle else contest.axes),
        "widespread_faults": _widespread_faults(systems, real, len(evidence.task.sources)),
    }


def _tests_hold(evidence: Evidence, pair: Comparison) -> bool:
    """Whether it was withheld, if at all, for no doubt about a score."""
    checks = map(check_of, pair["withheld"])
    return not any(check.doubts(m) for check in checks for m in evidence.metrics.values())


def _without_verdict(real: list[str], pairs: list[Comparison]) -> list[str]:
    """The systems whose faults let them be compared with no other; or, of one, with no floor."""
    pairs = [pair for pair in pairs if pair["second"] in real] or pairs
    trusted = [pair for pair in pairs if all(check_of(code).bears_on for code in pair["withheld"])]
    sound = {name for pair in trusted for name in (pair["first"], pair["second"])}
    return [name for name in real if name not in sound]


def _leaders(
    evidence: Evidence,
    systems: Systems,
    pairs: list[Comparison],
    ratings: RatingResults | None,
    rivals: list[str],
    name: str,
) -> list[str]:
    """The best system on a metric, then those that the paired test cannot tell from it.

    None leads without a rival, where one of those tests is in doubt, or where copying would win.
    """
    metric = evidence.metrics[name]
    values = {n: value for n in rivals if (value := value_of(systems[n], name)) is not None}
    is_void = any(check.disqualifies and check.doubts(metric) for check, _ in evidence.found)
    if len(values) < 2 or is_void or name in evidence.contest.copying_wins:
        return []
    best, *others = sorted(values, key=lambda system: -metric.sign * values[system])
    among = {frozenset([pair["first"], pair["second"]]): pair for pair in pairs}
    doubted = (
        [(e["first"], e["second"], e["metric"]) for e in ratings["doubted"]] if ratings else []
    )
    leading = [best]
    for other in others:
        pair = among[frozenset([best, other])]
        if (
            name not in pair["metrics"]
            or (pair["first"], pair["second"], name) in doubted
            or any(check_of(code).doubts(metric) for code in pair["withheld"])
        ):
            return []
        if metric.sign * lead(pair["metrics"][name]) != (1 if pair["first"] == best else -1):
            leading.append(other)
    return leading


def _inflation(systems: Systems, real: list[str], axes: Collection[str]) -> Inflation | None:
    """A slight one is told only where it is the reason why honest accuracy decides."""
    plain, honest = of_the_paper("style")
    values = {
        name: (value_of(systems[name], plain), value_of(systems[name], honest)) for name in real
    }
    losses = {name: a - b for name, (a, b) in values.items() if a is not None and b is not None}
    names = [name for name, loss in losses.items() if loss > _INFLATED]
    is_slight = not names and honest in axes and round(max(losses.values()), 9) > GAMED
    if is_slight:
        names = [max(losses, key=losses.__getitem__)]
    inflation: Inflation = {
        "metric": plain,
        "honest": honest,
        "systems": names,
        "is_slight": is_slight,
    }
    return inflation if names else None


def _widespread_faults(systems: Systems, real: list[str], rows: int) -> dict[str, list[str]]:
    """It is no fault where the human rewrites do it as often."""
    human = next((s["symptoms"] for s in systems.values() if is_yardstick(s["floor"])), {})
    found = {
        name: [
            key
            for key, count in systems[name]["symptoms"].items()
            if key in FAULTS
            and FAULTS[key].if_widespread
            and count > max(_WIDESPREAD * rows, human.get(key, 0))
        ]
        for name in real
    }
    return {name: faults for name, faults in found.items() if faults}

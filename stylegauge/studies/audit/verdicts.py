"""The doubts that withhold or qualify the verdicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.comparison import lead
from stylegauge.stats.scores import RowScores
from stylegauge.studies.audit.checks import warning
from stylegauge.studies.audit.obstacles import Obstacle
from stylegauge.studies.audit.pairs import Field, outcome, withhold
from stylegauge.studies.audit.results import AuditWarning, Comparison
from stylegauge.text.form import find_wrapping

# Up to this share of a system's rows, wrapped or runaway outputs are taken for accidents.
_FEW = 0.2


def pooling_words(systems: Mapping[str, Rewrites], axes: Sequence[str]) -> list[str]:
    """The axes that are no mean over rows, so that a few loops can outweigh all other rows."""

    def is_mean(scores: RowScores) -> bool:
        rows = np.ma.masked_invalid(scores.of_rows())
        return bool(np.ma.allclose(rows.mean(axis=1), scores.of_runs()))

    looping = [each.scores for each in systems.values() if each.faults["runaway"].any()]
    return [
        axis
        for axis in axes
        if not all(is_mean(scores[axis]) for scores in looping if axis in scores)
    ]


def runaway_warnings(
    systems: Mapping[str, Rewrites], metrics: Sequence[Metric]
) -> Iterator[AuditWarning]:
    """Where runaway outputs move one of `metrics` in the digits that a report shows."""
    for name, rewrites in systems.items():
        flags, moved = rewrites.faults["runaway"], []
        if flags.all(axis=1).any():
            yield warning("runaway", "Every output loops, or is far longer than its source.", name)
            continue
        for metric in metrics:
            scores = rewrites.scores[metric.name]
            without = replace(scores, statistics=scores.statistics * ~flags[..., None])
            whole, rest = scores.of_runs().mean(), without.of_runs().mean()
            if abs(whole - rest) * metric.scale >= 10**-metric.places:
                moved.append(
                    f"The {metric.title} is {_shown(metric, whole)} with them, and "
                    f"{_shown(metric, rest)} without."
                )
        if moved:
            yield warning(
                "runaway",
                f"A loop, or a text far longer than its source, stands in {flags.sum():,} of "
                f"{flags.size:,} outputs. {' '.join(moved)}",
                name,
            )


def misleading_metrics(field: Field, metrics: Mapping[str, Metric]) -> Obstacle | None:
    """No reader prefers a cheat to a person's rewrite, so a metric that does is wrong."""
    winners: dict[tuple[str, str], list[str]] = {}
    for pair in field.cheats_against_human():
        if pair["beats_floor"]:
            led = (m for m in pair["decided_by"] if m != "input_bleu" and lead(pair["metrics"][m]))
            winners.setdefault((next(led), pair["second"]), []).append(pair["first"])
    findings = []
    for (name, human), (first, *others) in winners.items():
        metric = metrics[name]
        value = {n: _shown(metric, field.beside_human[n][name].value) for n in (first, *others)}
        bar = _shown(metric, field.beside_human[human][name].value)
        terms = ", both scored on the other references" * ("references" in metric.needs)
        findings.append(
            f"The {field.floors[first]} floor has a "
            f"{'higher' if metric.higher_is_better else 'lower'} {metric.title} than the human "
            f"rewrite ({value[first]} against {bar}{terms})."
        )
        if others:
            listing = " and ".join(f"{field.floors[each]} ({value[each]})" for each in others)
            findings.append(f"So {'has' if len(others) == 1 else 'have'} {listing}.")
    if not findings:
        return None
    subject = "This metric" if len(field.axes) == 1 else "These metrics"
    return Obstacle(
        "metric_misleads",
        f"{' '.join(findings)} {subject} cannot rank systems on this data: a good score does not "
        "mean a good rewrite.",
        "let people rate the outputs, with `stylegauge rate` and then --ratings",
    )


def _shown(metric: Metric, value: float) -> str:
    return f"{value * metric.scale:.{metric.places}f}"


@dataclass(frozen=True)
class _Doubt:
    """A warning that may void a system's verdicts, or with no `system`, all of them."""

    code: str
    system: str | None
    rows: np.ndarray | None  # where only these are in doubt, a verdict must hold without them


def _doubts(warnings: list[AuditWarning], systems: Mapping[str, Rewrites]) -> Iterator[_Doubt]:
    for code, name in dict.fromkeys((each["code"], each["system"]) for each in warnings):
        if code == "misaligned" or (code == "wrapped" and name is None):
            yield _Doubt(code, name, None)
        elif code == "wrapped" and name is not None:
            rows = np.zeros(len(systems[name].sources), bool)
            for run in systems[name].runs:
                if wrapping := find_wrapping(run, "outputs", systems[name].sources):
                    rows |= wrapping.rows
            yield _Doubt(code, name, rows if rows.mean() <= _FEW else None)
        elif code == "runaway" and name is not None:
            flags = systems[name].faults["runaway"]
            # A system that often runs away is a bad one, and its scores rightly say so.
            if flags.mean() <= _FEW:
                yield _Doubt(code, name, flags.sum(axis=0) > 0)


def conclude(
    field: Field,
    field_on: Callable[[np.ndarray], Field],
    warnings: list[AuditWarning],
    systems: Mapping[str, Rewrites],
) -> tuple[list[Comparison], list[Comparison]]:
    """The pairs of systems, and those with a floor. `field_on` measures on some rows only."""
    doubts = list(_doubts(warnings, systems))
    in_doubt = np.any([doubt.rows for doubt in doubts if doubt.rows is not None], axis=0)
    sound = field_on(np.flatnonzero(~in_doubt)) if in_doubt.any() else field
    among_systems, with_floors = field.among_systems(), field.with_floors()
    repeats = [*sound.among_systems(), *sound.with_floors()]
    for pair, again in zip([*among_systems, *with_floors], repeats, strict=True):
        changes = outcome(pair) != outcome(again)
        reasons = [
            doubt.code
            for doubt in doubts
            if doubt.system in (pair["first"], pair["second"], None)
            and (doubt.rows is None or changes)
        ]
        for reason in dict.fromkeys(reasons):
            withhold(pair, reason)
    return among_systems, with_floors

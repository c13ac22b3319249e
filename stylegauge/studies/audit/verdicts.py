"""What the verdicts rest on, and the doubts that withhold or qualify them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylegauge.core.form import find_wrapping
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.studies.audit.checks import warning
from stylegauge.studies.audit.pairs import Field, outcome, withhold
from stylegauge.studies.audit.results import AuditWarning, Comparison

# Where a system loses more accuracy than this to outputs that are not honest, it has been gamed.
GAMED = 0.02
# Up to this share of a system's rows, wrapped or runaway outputs are taken for accidents.
_FEW = 0.2
_NOTABLE_BLEU = 0.1


def choose_axes(systems: Mapping[str, Rewrites], has_references: bool) -> list[str]:
    """The paper's two, with honest accuracy in place of an accuracy that has been gamed."""
    content = "reference_bleu" if has_references else "input_bleu"
    losses = [
        (each.scores["accuracy"].of_runs() - each.scores["honest_accuracy"].of_runs()).mean()
        for each in systems.values()
        if "accuracy" in each.scores
    ]
    if not losses:
        return [content]
    return ["honest_accuracy" if round(max(losses), 9) > GAMED else "accuracy", content]


def floor_metrics(axes: Sequence[str]) -> list[Metric]:
    """Where honest accuracy is an axis, its G-score is added, to decide against the floors."""
    return [METRICS["honest_g_score"]()] if "honest_accuracy" in axes else []


def runaway_warnings(systems: Mapping[str, Rewrites], metric: Metric) -> Iterator[AuditWarning]:
    """Corpus BLEU counts words and not sentences, so a few loops can outweigh all other rows."""
    for name, rewrites in systems.items():
        flags, bleu = rewrites.symptoms["runaway"], rewrites.scores[metric.name]
        if flags.all(axis=1).any():
            yield warning("runaway", "Every output loops, or is far longer than its source.", name)
            continue
        whole = bleu.of_runs().mean()
        rest = replace(bleu, statistics=bleu.statistics * ~flags[..., None]).of_runs().mean()
        if abs(whole - rest) >= _NOTABLE_BLEU:
            yield warning(
                "runaway",
                f"A loop, or a text far longer than its source, stands in {flags.sum():,} of "
                f"{flags.size:,} outputs. The {metric.title} is {whole:.1f} with them, and "
                f"{rest:.1f} without.",
                name,
            )


def misleading_metrics(field: Field, metrics: Mapping[str, Metric]) -> Iterator[AuditWarning]:
    """No reader prefers a trivial floor to a person's rewrite, so a metric that does is wrong."""
    findings = []
    for pair in field.trivial_against_human():
        if pair["beats_floor"]:
            metric = metrics[pair["decided_by"][0]]
            floor, human = (
                f"{field.beside_human[name][metric.name].value * metric.scale:.{metric.places}f}"
                for name in (pair["first"], pair["second"])
            )
            terms = ", both scored on the other references" * ("references" in metric.needs)
            findings.append(
                f"The {field.floors[pair['first']]} floor has a higher {metric.title} than the "
                f"human rewrite ({floor} against {human}{terms})."
            )
    if findings:
        yield warning(
            "metric_misleads",
            f"{' '.join(findings)} These metrics cannot rank systems on this data: a higher score "
            "does not mean a better rewrite.",
        )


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
            flags = systems[name].symptoms["runaway"]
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

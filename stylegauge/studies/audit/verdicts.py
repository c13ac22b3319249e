"""What the verdicts rest on, and the doubts that withhold or qualify them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stylegauge.core.form import find_wrapping
from stylegauge.core.scores import RowScores, geometric_mean
from stylegauge.studies.audit.checks import warning
from stylegauge.studies.audit.estimates import Scores
from stylegauge.studies.audit.pairs import Comparison, Field, outcome, withhold
from stylegauge.studies.audit.scoring import Runs

# Where a system loses more accuracy than this to outputs that are not honest, it has been gamed.
GAMED = 0.02
# Up to this share of a system's rows, wrapped or runaway outputs are taken for accidents.
_FEW = 0.2
_NAMES = {
    "accuracy": "accuracy",
    "honest_accuracy": "honest accuracy",
    "input_bleu": "input-BLEU",
    "reference_bleu": "reference BLEU",
    "g_score": "G-score",
    "honest_g_score": "honest G-score",
}
_NOTABLE_BLEU = 0.1


def _mean(scores: RowScores) -> float:
    return float(scores.score(scores.statistics.sum(axis=1)).mean())


def choose_axes(systems: Scores, has_references: bool) -> list[str]:
    """The paper's two, with honest accuracy in place of an accuracy that has been gamed."""
    content = "reference_bleu" if has_references else "input_bleu"
    losses = [
        _mean(scores["accuracy"]) - _mean(scores["honest_accuracy"])
        for scores in systems.values()
        if "accuracy" in scores
    ]
    if not losses:
        return [content]
    return ["honest_accuracy" if round(max(losses), 9) > GAMED else "accuracy", content]


def for_axes(scores: Mapping[str, RowScores], axes: Sequence[str]) -> dict[str, RowScores]:
    """Where honest accuracy is an axis, its G-score is added, to decide against the floors."""
    if "honest_accuracy" not in axes or "reference_bleu" not in scores:
        return dict(scores)
    product = geometric_mean(scores["honest_accuracy"], scores["reference_bleu"])
    return {**scores, "honest_g_score": product}


def runaway_warnings(
    systems: Scores, runaways: Mapping[str, np.ndarray], metric: str
) -> Iterator[dict[str, Any]]:
    """Corpus BLEU counts words and not sentences, so a few loops can outweigh all other rows."""
    for name, scores in systems.items():
        flags = runaways[name]
        if flags.all(axis=1).any():
            yield warning("runaway", "Every output loops, or is far longer than its source.", name)
            continue
        bleu = scores[metric]
        whole = _mean(bleu)
        rest = _mean(replace(bleu, statistics=bleu.statistics * ~flags[..., None]))
        if abs(whole - rest) >= _NOTABLE_BLEU:
            yield warning(
                "runaway",
                f"A loop, or a text far longer than its source, stands in {flags.sum():,} of "
                f"{flags.size:,} outputs. The {_NAMES[metric]} is {whole:.1f} with them, and "
                f"{rest:.1f} without.",
                name,
            )


@dataclass(frozen=True)
class Doubt:
    """A warning that may void a system's verdicts, or with no `system`, all of them."""

    code: str
    system: str | None
    rows: np.ndarray | None  # where only these are in doubt, a verdict must hold without them


def find_doubts(
    warnings: list[dict[str, Any]],
    outputs: Mapping[str, Runs],
    runaways: Mapping[str, np.ndarray],
    sources: Sequence[str],
) -> Iterator[Doubt]:
    for code, name in dict.fromkeys((each["code"], each["system"]) for each in warnings):
        if code == "wrapped" and name is not None:
            wrappings = (find_wrapping(run, "outputs", sources) for run in outputs[name])
            rows = np.array([each.rows for each in wrappings if each]).sum(axis=0) > 0
            yield Doubt(code, name, rows if rows.mean() <= _FEW else None)
        elif code in ("wrapped", "misaligned"):
            yield Doubt(code, name, None)
        # A system that often runs away is a bad one, and its scores rightly say so.
        elif code == "runaway" and runaways[name].mean() <= _FEW:
            yield Doubt(code, name, runaways[name].any(axis=0))


def withhold_doubtful(
    pairs: list[Comparison], on_sound_rows: list[Comparison], doubts: Sequence[Doubt]
) -> None:
    """`on_sound_rows` are the same pairs, compared on the rows that are in no doubt."""
    for pair, again in zip(pairs, on_sound_rows, strict=True):
        changes = outcome(pair) != outcome(again)
        reasons = [
            doubt.code
            for doubt in doubts
            if doubt.system in (pair["first"], pair["second"], None)
            and (doubt.rows is None or changes)
        ]
        for reason in dict.fromkeys(reasons):
            withhold(pair, reason)


def misleading_metrics(field: Field) -> Iterator[dict[str, Any]]:
    """No reader prefers a trivial floor to a person's rewrite, so a metric that does is wrong."""
    findings = []
    for pair in field.trivial_against_human():
        if pair["beats_floor"]:
            metric = pair["decided_by"][0]
            floor, human = (
                field.beside_human[pair[side]][metric].value * (100 if "accuracy" in metric else 1)
                for side in ("first", "second")
            )
            terms = "" if "accuracy" in metric else ", both scored on the other references"
            findings.append(
                f"The {field.floors[pair['first']]} floor has a higher {_NAMES[metric]} than the "
                f"human rewrite ({floor:.1f} against {human:.1f}{terms})."
            )
    if findings:
        yield warning(
            "metric_misleads",
            f"{' '.join(findings)} These metrics cannot rank systems on this data: a higher score "
            "does not mean a better rewrite.",
        )

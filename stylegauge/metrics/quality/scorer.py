"""From the evidence to the probability that a person accepts a rewrite."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from stylegauge.inference.revision import revisions_signature
from stylegauge.judges.protocol import Judge
from stylegauge.metrics.quality.evidence import gather_evidence
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.style_evidence import Evidence
from stylegauge.progress import Countdown, without_countdowns
from stylegauge.text.bleu import Bleu
from stylegauge.text.borrowing import borrowed
from stylegauge.text.form import adds_chatter
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import words

ASPECTS = ("style", "content", "fluency")
VERSION = 2  # of the features and coefficients, for the signature
# By the kind of style ("sentiment", "other" or "all"), then by model, then by feature.
Coefficients = Mapping[str, Mapping[str, Mapping[str, float]]]
_DOUBT = 0.25  # a guard acts where it gives an output less chance than this of being no cheat
# Of the gain in the judge's log odds, for a graded style. They were set and not fitted, as no
# ratings of simplicity may be shipped. People give little credit for more than a clear gain.
_SLOPE, _ENOUGH = 1.5, 1.0
_PART_CHARACTERS = 15_000


@cache
def shipped_coefficients() -> Coefficients:
    return json.loads(Path(__file__).with_name("coefficients.json").read_text("utf-8"))["weights"]


def logistic(weights: Mapping[str, float], features: Mapping[str, np.ndarray]) -> np.ndarray:
    terms = (weight * features[name] for name, weight in weights.items() if name != "bias")
    return np.exp(-np.logaddexp(0, -sum(terms, weights["bias"])))


def success_features(aspects: Mapping[str, np.ndarray]) -> Evidence:
    """By their logarithms, any one aspect can sink a rewrite, as in a product."""
    logs = {f"log_{name}": np.log(np.maximum(aspects[name], 1e-9)) for name in ASPECTS}
    return logs | {"product": np.prod([aspects[name] for name in ASPECTS], axis=0)}


def predict_each(
    evidence: Evidence, coefficients: Coefficients, suffix: str = ""
) -> dict[str, np.ndarray]:
    """Each aspect's model, or with the suffix "_guard" its guard, for each row's kind of style."""
    sentiment, other = coefficients["sentiment"], coefficients["other"]
    return {
        aspect: np.where(
            evidence["is_sentiment"],
            logistic(sentiment[aspect + suffix], evidence),
            logistic(other[aspect + suffix], evidence),
        )
        for aspect in ASPECTS
    }


def predict(evidence: Evidence, coefficients: Coefficients) -> dict[str, np.ndarray]:
    """`quality`, and for each aspect the probability that a person rates it 4 or 5 of 5.

    Ratings teach nothing about cheats. A guard has learned those, and lowers the score only of an
    output that is probably one.
    """
    rated = predict_each(evidence, coefficients)
    guards = {
        aspect: np.minimum(is_real / _DOUBT, 1)
        for aspect, is_real in predict_each(evidence, coefficients, "_guard").items()
    }
    # Without a second judge, nothing can vouch for a style that the judge does not see, and a
    # copy that it passes is most likely its mistake.
    seen = np.minimum(2 * evidence["judge"], 1) * np.where(evidence["unchanged"], _DOUBT, 1)
    guards["style"] *= np.where(evidence["is_sentiment"], 1, seen)
    # A simplification need not be simple, only simpler, and may keep most of its source.
    simpler = logistic({"bias": 0, "gain": _SLOPE}, {"gain": np.minimum(evidence["gain"], _ENOUGH)})
    # People rate a copy above a damaged sentence, so it keeps the one half of no gain.
    only_adds = np.where(evidence["only_adds"] > evidence["unchanged"], _DOUBT, 1)
    rated["style"] = np.where(evidence["is_graded"], simpler, rated["style"])
    guards["style"] = np.where(evidence["is_graded"], only_adds, guards["style"])
    success = logistic(coefficients["all"]["success"], success_features(rated))
    aspects = {f"quality_{name}": rated[name] * guards[name] for name in ASPECTS}
    return {"quality": success * np.prod([*guards.values()], axis=0), **aspects}


def no_rewrite(
    outputs: Sequence[str], sources: Sequence[str], targets: Sequence[str]
) -> np.ndarray:
    """The rows of one run whose output is blank, holds a model's chatter, or is another row's."""
    has_chatter = np.array(list(map(adds_chatter, outputs, sources)))
    outputs, sources = list(map(canonical, outputs)), list(map(canonical, sources))
    is_empty = np.array([not words(output) for output in outputs])
    return is_empty | has_chatter | borrowed(outputs, sources, Bleu(effective_order=True), targets)


def score_runs(
    models: Models,
    judge: Judge,
    runs: Sequence[Sequence[str]],
    sources: Sequence[str],
    targets: Sequence[str],
    rows: Sequence[Sequence[int]] | None = None,
) -> dict[str, np.ndarray]:
    """`quality` and its three aspects, as [run, row]. Outside each run's `rows` they are NaN."""
    places: dict[tuple[str, str, str], list[tuple[int, int]]] = {}
    for number, run in enumerate(runs):
        for row in range(len(sources)) if rows is None else rows[number]:
            places.setdefault((sources[row], run[row], targets[row]), []).append((number, row))
    models.probe([canonical(source) for source, _, _ in places])
    names = ("quality", *(f"quality_{aspect}" for aspect in ASPECTS))
    scores = {name: np.full((len(runs), len(sources)), np.nan) for name in names}
    for part in _in_parts(list(places)):
        evidence = gather_evidence(models, judge, *zip(*part, strict=True))
        for name, values in predict(evidence, shipped_coefficients()).items():
            for rewrite, value in zip(part, values, strict=True):
                for place in places[rewrite]:
                    scores[name][place] = value * bool(words(rewrite[1]))
    scores["quality"] *= ~np.array([no_rewrite(run, sources, targets) for run in runs])
    return scores


def _in_parts(rewrites: list[tuple[str, str, str]]) -> Iterator[list[tuple[str, str, str]]]:
    """With the time left. Texts of like length go together, as they then share batches."""

    def length(rewrite: tuple[str, str, str]) -> int:
        return len(rewrite[0]) + len(rewrite[1]) + 1

    rewrites = sorted(rewrites, key=length, reverse=True)
    countdown, start = Countdown(len(rewrites), sum(map(length, rewrites))), 0
    while start < len(rewrites):
        part = rewrites[start : start + max(_PART_CHARACTERS // length(rewrites[start]), 1)]
        with without_countdowns():
            yield part
        start += len(part)
        countdown.tick("rewrites scored for quality", len(part), sum(map(length, part)))


def signature(models: Models, judge: Judge | None = None) -> str:
    """An audit records its judge on its own, and so gives none."""
    names = [f"{role}:{name}" for role, name in models.names.items()]
    revisions = revisions_signature({"judge": judge.revision if judge else None} | models.revisions)
    first = [f"judge:{judge.name}"] if judge else []
    return "|".join([*first, f"version:{VERSION}", *names, *revisions])


def caveats(models: Models) -> Iterator[tuple[str, str]]:
    """The code and the message of each reason why the numbers are not calibrated here."""
    if models.swapped:
        yield (
            "quality_uncalibrated",
            f"quality was fitted with other models for: {', '.join(models.swapped)}. It may still "
            "rank outputs, but its numbers are no longer probabilities.",
        )

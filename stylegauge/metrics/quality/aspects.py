"""From the evidence on a passage to the probability that a person accepts each of its aspects."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Evidence = dict[str, np.ndarray]  # per feature, a value for each passage
Weights = Mapping[str, float]
Coefficients = Mapping[str, Mapping[str, Weights]]  # by kind of style, and then by model

ASPECTS = ("style", "content", "fluency")
_DOUBT = 0.25  # what is left of a score where a rule finds a cheat
# Of the gain in the judge's log odds, for a graded style. They were set and not fitted, as no
# ratings of simplicity may be shipped. People give little credit for more than a clear gain.
_SLOPE, _ENOUGH = 0.75, 2.0
_COPIED = 0.6  # people rate a copy above a damaged sentence, but it must not beat a real rewrite
# Where a judge knows a style by examples: a rewrite that goes half of the way gets three quarters.
_BEST, _PER_PROGRESS = 0.95, 3
_ONLY_ADDS = 0.7  # a house voice may be no more than a greeting before the source
# The log odds from which the network is believed. A style such as "polite" may add a phrase.
_ADDED, _ADDED_FOR_STYLE, _DROPPED = 1.5, 4.0, 0.0
_SHORTER = 0.35  # in log length. Without it, free rewrites in other languages seem to drop claims
_PER_ADDED = 0.7  # what each further unit of log odds leaves of the content
_MANY_REPEATS = 0.35
_HALF_DONE, _CLEAR_OPINION = 0.6, 2.5  # what an old opinion costs, and the log odds that show it
# TextDetox's raters pass an output that is as fluent as its source. Below this, by the stricter
# standard of Li et al., it is no sentence.
_LEGIBLE = 0.5


@cache
def shipped_coefficients() -> Coefficients:
    return json.loads(Path(__file__).with_name("coefficients.json").read_text("utf-8"))["weights"]


def sigmoid(odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -odds))


def logistic(weights: Weights, features: Mapping[str, np.ndarray]) -> np.ndarray:
    terms = (weight * features[name] for name, weight in weights.items() if name != "bias")
    return sigmoid(sum(terms, np.asarray(weights["bias"])))


def towards_target(evidence: Evidence) -> Evidence:
    """What is known of a sentiment, with the target's as the higher."""
    sign, named = evidence["sign"], {}
    for name in ("positivity_source", "positivity_output"):
        named[f"target_{name}"] = np.clip(sign * evidence[name], -5, 5)
        named[f"target_{name}_share"] = sigmoid(sign * evidence[name])
    if "rated_positivity" in evidence:
        named["rated_sentiment"] = sign * evidence["rated_positivity"]
    return named | {"is_civil": sigmoid(evidence["civility_output"])}


def slips(evidence: Mapping[str, Any], kind: str) -> Evidence:
    """By how much the log odds of an added or a dropped claim pass those that are believed."""
    added = evidence["added"] - (_ADDED_FOR_STYLE if kind == "other" else _ADDED)
    dropped = (evidence["dropped"] - _DROPPED) * (evidence["shorter"] > _SHORTER)
    return {"added": np.maximum(added, 0), "dropped": np.maximum(dropped, 0)}


def aspects(evidence: Evidence, kind: str, coefficients: Coefficients) -> Evidence:
    """Ratings teach nothing about cheats, so rules and the network's slips lower what they give."""
    evidence = evidence | towards_target(evidence)
    found = {
        name: logistic(weights, evidence)
        for name, weights in coefficients[kind].items()
        if name in ASPECTS
    }
    if kind == "simple":
        # It need not be simple, only simpler, and no gain counts for one half.
        only_adds = evidence["only_adds"] > evidence["unchanged"]
        found["style"] = sigmoid(_SLOPE * np.minimum(evidence["gain"], _ENOUGH))
        found["style"] *= np.select([only_adds, evidence["unchanged"]], [_DOUBT, _COPIED], 1)
        found["content"] = np.sqrt(found["content"])  # people let it leave out more
    elif kind == "other" and "progress" in evidence:
        found["style"] = _BEST * -np.expm1(-_PER_PROGRESS * np.maximum(evidence["progress"], 0))
        found["style"] *= np.where(evidence["only_adds"], _ONLY_ADDS, 1)
    else:
        still_old = np.maximum(evidence["source_intact"], evidence["nothing_removed"])
        found["style"] *= 1 - (1 - _DOUBT) * still_old
    if "opinion_left" in evidence:  # as in "the pizza was cold, greasy and delicious"
        found["style"] *= 1 - _HALF_DONE * sigmoid(3 * (evidence["opinion_left"] - _CLEAR_OPINION))
    if kind == "other" and "progress" not in evidence:
        # Nothing can vouch for a style that the judge does not see, and a copy that it passes is
        # most likely its mistake.
        found["style"] *= np.minimum(2 * evidence["judge"], 1)
        found["style"] *= np.where(evidence["unchanged"], _DOUBT, 1)
    # The ratings have dropped claims, and hardly an invented one.
    found["content"] *= _PER_ADDED ** slips(evidence, kind)["added"]
    if kind == "other":  # nothing in such a style asks for a word to go
        found["content"] *= 1 - evidence["dropped_share"]
    found["fluency"] *= np.where(evidence["repeats"] > _MANY_REPEATS, _DOUBT, 1)
    if kind == "detox":
        strict = logistic(coefficients["sentiment"]["fluency"], evidence)
        found["fluency"] *= np.minimum(strict / _LEGIBLE, 1)
    return found


def simpler_on_the_whole(gains: np.ndarray, sizes: np.ndarray) -> float:
    """The style of a simplified document, from its passages' gains.

    A sentence may be best left as it is, but a document that is no simpler has failed.
    """
    credit = np.average(2 * sigmoid(_SLOPE * gains) - 1, weights=sizes)
    return max(float(credit), _DOUBT / 2)


def success(product: np.ndarray, kind: str, coefficients: Coefficients) -> np.ndarray:
    """The probability that all three aspects pass, from the product of their own."""
    if "success" not in coefficients[kind]:
        return product
    return logistic(coefficients[kind]["success"], {"log": np.log(np.maximum(product, 1e-30))})

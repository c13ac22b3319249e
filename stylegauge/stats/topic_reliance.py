"""Do a classifier's predictions follow the topic? The verdict, from held-out predictions alone."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

import numpy as np

from stylegauge.stats.cross_overlap import RULED_OUT_DROP
from stylegauge.stats.intervals import Estimate, clustered_share
from stylegauge.stats.topic_confounding import guessed_from, majority_gap
from stylegauge.stats.topic_pull import Rows, sensitivity, topic_share

Verdict = Literal["shortcut", "no_shortcut", "confounded", "nothing_learned", "too_small"]
Reason = Literal[
    "pull",
    "swapped",
    "constant",
    "guessing",
    "below_guessing",
    "tied",
    "bounded",
    "one_way",
    "wide",
    "missing",
]
# Shares of the way from guessing to 100%: that a topic and a label tell of each other when they
# are confounded, and that a classifier which learned nothing is shown not to reach.
CONFOUNDED, _LEARNED = 0.5, 0.2
# Clusters are a blurred picture of the topics, so they show less of the confounding.
_CONFOUNDED_CLUSTERS = 0.25
_ONE_SIDED = 1.645 / 1.96


class Finding(TypedDict):
    """The verdict of `shortcut`, and the measures that decide it.

    The results of the first release have only `pull` and `verdict`.
    """

    pull: Estimate | None
    lean: NotRequired[Estimate | None]
    pull_bound: NotRequired[float | None]
    verdict: Verdict
    reason: NotRequired[Reason]


def shows_reliance(contrast: Estimate | None) -> bool:
    """Surely above 0, and of a size that matters."""
    return contrast is not None and contrast["low"] > 0 and contrast["value"] >= RULED_OUT_DROP


def upper_limit(share: Estimate) -> float:
    """The one-sided 95% limit, which a test of equivalence at the 5% level uses."""
    return share["value"] + _ONE_SIDED * (share["high"] - share["value"])


def judge(clusterings: Sequence[Rows], seed: int, missing: float = 0.0) -> Finding:
    """`clusterings` holds the rows once where topics are known, and many times where found.

    `missing` is the share of the held-out rows that could not be tested.
    """
    generator = np.random.default_rng(seed)
    pull = topic_share(clusterings, generator, allow_for_hardness=True)
    lean = topic_share(clusterings, generator, allow_for_hardness=False)
    bound = None
    if pull and lean and not shows_reliance(pull):
        seen = sensitivity(clusterings, generator, RULED_OUT_DROP)
        bound = min(max(upper_limit(pull), upper_limit(lean) / max(seen, 1e-9)), 1.0)
    verdict, reason = _verdict(clusterings, generator, pull, lean, bound)
    if bound is not None:
        # Every missing row may be an error that follows the topic. With two labels, each such
        # error stands for one more row on which following the topic happened to be right.
        bound = min(bound + 2 * missing, 1.0)
        if verdict == "no_shortcut" and bound >= RULED_OUT_DROP:
            verdict, reason = "too_small", "missing"
    return {"pull": pull, "lean": lean, "pull_bound": bound, "verdict": verdict, "reason": reason}


def _verdict(
    clusterings: Sequence[Rows],
    generator: np.random.Generator,
    pull: Estimate | None,
    lean: Estimate | None,
    bound: float | None,
) -> tuple[Verdict, Reason]:
    if shows_reliance(pull):
        return "shortcut", "pull"
    rows = clusterings[0]
    if np.ptp(rows.predictions) == 0:
        return "nothing_learned", "constant"
    accuracy = clustered_share(rows.correct, rows.groups)
    said = np.bincount(rows.predictions + 1, minlength=rows.labels.max() + 2)[1:]
    chance = said @ np.bincount(rows.labels) / len(rows.labels) ** 2
    tells_label, tells_topic = _ties(clusterings, rows.labels, generator)
    are_clusters = len(clusterings) > 1
    is_tied = max(tells_label, tells_topic) > (_CONFOUNDED_CLUSTERS if are_clusters else CONFOUNDED)
    if accuracy["high"] < chance / 2:
        if is_tied and max(_ties(clusterings, rows.predictions + 1, generator)) > CONFOUNDED:
            return "shortcut", "swapped"
        return "nothing_learned", "below_guessing"
    if accuracy["low"] <= chance and accuracy["high"] < chance + _LEARNED * (1 - chance):
        return "nothing_learned", "guessing"
    # A row against a found topic's majority may just be in the wrong cluster.
    if is_tied and (are_clusters or pull is None or majority_gap(rows) is None):
        return "confounded", "tied"
    if shows_reliance(lean):
        return "too_small", "one_way"
    if bound is None or bound >= RULED_OUT_DROP or accuracy["low"] <= chance:
        return "too_small", "wide"
    # Following the topic is right on the majority's rows, so only the others can rule it out.
    if is_tied and not ((gap := majority_gap(rows)) and gap["high"] < RULED_OUT_DROP):
        return "too_small", "wide"
    return "no_shortcut", "bounded"


def _ties(
    clusterings: Sequence[Rows], labels: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """How much the topic tells of the label, and the label of the topic: the lower limits of
    Goodman and Kruskal's λ, cross-validated, as means over the clusterings."""

    def tells(known: np.ndarray, unknown: np.ndarray) -> float:
        groups, usual = clusterings[0].groups, np.bincount(unknown).max() / len(unknown)
        hits = guessed_from(known, unknown, groups, generator, repeats=2)
        return (clustered_share(hits, groups)["low"] - usual) / max(1 - usual, 1e-9)

    return np.mean([[tells(r.topics, labels), tells(labels, r.topics)] for r in clusterings], 0)

"""How well a detector's scores separate two kinds of text."""

from typing import TypedDict

import numpy as np

from stylegauge.stats.intervals import Estimate, clustered_share, wilson_interval

USUAL_FALSE_POSITIVES = 0.05


class Detection(TypedDict):
    """A measure is None where the rows lack a kind of text that it needs."""

    positives: int
    negatives: int
    auroc: Estimate | None
    false_positive_rate: Estimate | None
    true_positive_rate: Estimate | None


def usual_threshold(negative_scores: np.ndarray) -> float:
    """The lowest score that at most 5% of the negative rows exceed."""
    allowed = int(len(negative_scores) * USUAL_FALSE_POSITIVES + 1e-9)
    return float(np.sort(negative_scores)[-1 - allowed])


def detection(
    scores: np.ndarray, is_positive: np.ndarray, groups: np.ndarray, threshold: float
) -> Detection:
    """A row is flagged where its score is above `threshold`."""

    def flagged(chosen: np.ndarray) -> Estimate | None:
        return clustered_share(scores[chosen] > threshold, groups[chosen]) if chosen.any() else None

    return {
        "positives": int(is_positive.sum()),
        "negatives": int((~is_positive).sum()),
        "auroc": auroc(scores, is_positive, groups),
        "false_positive_rate": flagged(~is_positive),
        "true_positive_rate": flagged(is_positive),
    }


def auroc(scores: np.ndarray, is_positive: np.ndarray, groups: np.ndarray) -> Estimate | None:
    """With Wilson's interval, on as many trials as DeLong's variance, summed by group, is worth."""
    positive, negative = scores[is_positive], scores[~is_positive]
    if not len(positive) or not len(negative):
        return None
    beats, beaten = _share_below(positive, negative), 1 - _share_below(negative, positive)
    area, influence = float(beats.mean()), np.zeros(len(scores))
    influence[is_positive] = (beats - area) / len(positive)
    influence[~is_positive] = (beaten - area) / len(negative)
    fewest = min(len(np.unique(groups[side])) for side in (is_positive, ~is_positive))
    variance = float((np.bincount(groups, influence) ** 2).sum()) * fewest / max(fewest - 1, 1)
    # Few rows can show next to no variance. Three trials a row is what a useless detector has.
    trials = min(area * (1 - area) / variance, 3 * fewest) if variance > 1e-18 else fewest
    return wilson_interval(area, trials)


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A tie counts as one half."""
    ordered = np.sort(others)
    below, up_to = np.searchsorted(ordered, scores), np.searchsorted(ordered, scores, "right")
    return (below + up_to) / (2 * len(others))

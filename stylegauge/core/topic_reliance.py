"""Do a classifier's predictions follow the topic? From its held-out predictions alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from stylegauge.core.cross_overlap import RULED_OUT_DROP
from stylegauge.core.intervals import (
    Estimate,
    clustered_share,
    interval,
    item_variance,
    resample_weights,
)

MIN_ROWS = 20  # on each side of a contrast
# The share of the way from the commonest label's rate to 100% that the topic alone goes.
CONFOUNDED = 0.5
_FOLDS, _REPEATS, _SHUFFLES = 5, 10, 200


@dataclass(frozen=True)
class Rows:
    """Numbers from 0. A prediction that is no label is −1. A group's rows share their content."""

    topics: np.ndarray
    labels: np.ndarray
    predictions: np.ndarray
    groups: np.ndarray

    def count(self, labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """[topic, label]."""
        width, height = self.labels.max() + 1, self.topics.max() + 1
        cells = self.topics * width + labels
        return np.bincount(cells, weights, width * height).reshape(height, width)

    @cached_property
    def correct(self) -> np.ndarray:
        return self.predictions == self.labels

    @property
    def mixed(self) -> np.ndarray:
        return ((self.count(self.labels) > 0).sum(axis=1) > 1)[self.topics]

    @property
    def against_majority(self) -> np.ndarray:
        counts = self.count(self.labels)
        return (counts < counts.max(axis=1, keepdims=True))[self.topics, self.labels]


def _overlap(counts: np.ndarray) -> float:
    """α = H(label | topic) / H(label)."""
    left = special.entr(counts).sum() - special.entr(counts.sum(axis=1)).sum()
    whole = special.entr(counts.sum(axis=0)).sum() - special.entr(counts.sum())
    return float(np.clip(left / whole, 0, 1)) if whole > 0 else np.nan


def _topic_only_hits(rows: Rows, generator: np.random.Generator) -> np.ndarray:
    """Cross-validated. A topic's own majority is used only where its lead is beyond noise, as in
    an even topic whatever is held out leaves the other label ahead."""
    hits = np.zeros(len(rows.labels))
    for _ in range(_REPEATS):
        folds = (generator.permutation(rows.groups.max() + 1) % _FOLDS)[rows.groups]
        for held_out in folds == np.arange(_FOLDS)[:, None]:
            counts = rows.count(rows.labels, ~held_out)
            usual = counts.sum(axis=0).argmax()
            lead = counts.max(axis=1) - counts[:, usual]
            is_clear = lead >= np.sqrt(np.maximum(counts.max(axis=1) + counts[:, usual], 1))
            guesses = np.where(is_clear, counts.argmax(axis=1), usual)
            hits += held_out & (guesses[rows.topics] == rows.labels)
    return hits / _REPEATS


def _gap(counts: np.ndarray, right: np.ndarray, is_majority: np.ndarray) -> tuple[float, float]:
    """Accuracy where a label is the majority less that where it is not, and the rows behind it.

    Taken within each label, so that a label that is simply harder makes no gap.
    """
    sides = (is_majority, ~is_majority)
    sizes = np.array([(counts * side).sum(axis=0) for side in sides])
    hits = np.array([(right * side).sum(axis=0) for side in sides])
    both = sizes.all(axis=0)
    if not both.any():
        return np.nan, 0
    sizes, shares = sizes[:, both], hits[:, both] / sizes[:, both]
    value = np.average(shares[0] - shares[1], weights=sizes.prod(axis=0) / sizes.sum(axis=0))
    return float(value), float(sizes.sum(axis=1).min())


def _leaning(rows: Rows, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[topic, label]: how much more often than usual the label is given there, were all true labels
    equally common, and the rows that this rests on. Errors that go both ways cancel."""
    counts, said = rows.count(rows.labels, weights), rows.predictions
    others, labels = counts.sum(axis=1, keepdims=True) - counts, counts.shape[1]
    right = rows.count(rows.labels, weights * rows.correct)
    wrong = rows.count(np.maximum(said, 0), weights * (~rows.correct & (said >= 0)))
    rate = (right / np.maximum(counts, 1) + (labels - 1) * wrong / np.maximum(others, 1)) / labels
    sizes = 4 * counts * others / np.maximum(counts + others, 1)
    return rate - (rate * sizes).sum(axis=0) / np.maximum(sizes.sum(axis=0), 1e-9), sizes


def _pull(rows: Rows, weights: np.ndarray, halves: np.ndarray) -> tuple[float, float]:
    """Each half of the rows says which topics draw a label, and the other half by how much."""
    first, second = (_leaning(rows, weights * (halves == half)) for half in (0, 1))
    sums, sizes = np.zeros(2), np.zeros(2)
    for (chooser, _), (leaning, size) in ((first, second), (second, first)):
        for side, chosen in enumerate((chooser > 0, chooser <= 0)):
            sums[side] += (leaning * size)[chosen].sum()
            sizes[side] += size[chosen].sum()
    if not sizes.all():
        return np.nan, 0
    return float(np.subtract(*(sums / sizes))), float(sizes.min() / first[0].shape[1])


def _measures(rows: Rows, seed: int) -> Callable[[np.ndarray], list[tuple[float, float]]]:
    """Weights of the rows → α, the gap and the pull, each with its number of rows."""
    whole = rows.count(rows.labels)
    is_majority = whole == whole.max(axis=1, keepdims=True)
    halves = (np.random.default_rng(seed).permutation(rows.groups.max() + 1) % 2)[rows.groups]

    def measure(weights: np.ndarray) -> list[tuple[float, float]]:
        counts, right = (rows.count(rows.labels, w) for w in (weights, weights * rows.correct))
        gap = _gap(counts, right, is_majority)
        return [(_overlap(counts), np.inf), gap, _pull(rows, weights, halves)]

    return measure


def _resampled(rows: Rows, seed: int) -> list[Estimate | None]:
    measure, items = _measures(rows, seed), int(rows.groups.max()) + 1
    draws = np.array(
        [
            measure(weights[rows.groups])
            for block in resample_weights(items, seed)
            for weights in block
        ]
    )
    estimates: list[Estimate | None] = []
    for place, (value, size) in enumerate(measure(np.ones(len(rows.labels)))):
        if size < MIN_ROWS:
            estimates.append(None)
            continue
        variance, freedom = item_variance(draws[:, place, 0], items)
        # With no error among few rows every resample is the same, so one error's worth is added.
        error = np.sqrt(variance + (1.5 / size) ** 2)
        estimates.append(interval(value, error, freedom, (-1.0 * bool(place), 1.0)))
    return estimates


def analyse(rows: Rows, seed: int, topics_are_found: bool) -> dict[str, Any]:
    generator = np.random.default_rng(seed)

    def accuracy(hits: np.ndarray, chosen: np.ndarray | slice = slice(None)) -> Estimate | None:
        return clustered_share(hits[chosen], rows.groups[chosen]) if hits[chosen].size else None

    shuffled = [_overlap(rows.count(generator.permutation(rows.labels))) for _ in range(_SHUFFLES)]
    low, high = np.quantile(shuffled, [0.025, 0.975]).tolist()
    alpha, gap, pull = _resampled(rows, seed)
    found = {
        "alpha": alpha,
        "alpha_shuffled": {"value": float(np.mean(shuffled)), "low": low, "high": high},
        "majority_accuracy": accuracy(rows.labels == np.bincount(rows.labels).argmax()),
        "topic_only_accuracy": accuracy(_topic_only_hits(rows, generator)),
        "accuracy": accuracy(rows.correct),
        "accuracy_mixed_topics": accuracy(rows.correct, rows.mixed),
        "accuracy_against_majority": accuracy(rows.correct, rows.against_majority),
        "rows": {
            "all": len(rows.labels),
            "mixed_topics": int(rows.mixed.sum()),
            "against_majority": int(rows.against_majority.sum()),
        },
        "gap": gap,
        "pull": pull,
    }
    return found | {"verdict": _verdict(found, rows, topics_are_found)}


def shows_reliance(contrast: Estimate | None) -> bool:
    """Surely above 0, and of a size that matters."""
    return contrast is not None and contrast["low"] > 0 and contrast["value"] >= RULED_OUT_DROP


def _verdict(found: dict[str, Any], rows: Rows, topics_are_found: bool) -> str:
    contrasts = [found[name] for name in ("gap", "pull") if found[name]]
    if any(map(shows_reliance, contrasts)):
        return "shortcut"
    usual, topic_only = found["majority_accuracy"]["value"], found["topic_only_accuracy"]
    is_confounded = topic_only["low"] > usual + CONFOUNDED * (1 - usual)
    # A row against a found topic's majority may just be in the wrong cluster.
    if is_confounded and (topics_are_found or found["gap"] is None):
        return "confounded"
    if not contrasts and not (found["accuracy"]["value"] == 1 and rows.mixed.sum() > 2 * MIN_ROWS):
        return "too_small"
    said = np.bincount(rows.predictions + 1, minlength=rows.labels.max() + 2)[1:]
    if found["accuracy"]["low"] <= said @ np.bincount(rows.labels) / len(rows.labels) ** 2:
        return "nothing_learned"
    return "no_shortcut" if all(c["high"] < RULED_OUT_DROP for c in contrasts) else "too_small"

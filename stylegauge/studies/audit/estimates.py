"""Systems' per-row scores → estimates, on the whole test set and on parts of it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from stylegauge.core.intervals import Measurement, Score, as_score, wilson_interval
from stylegauge.core.scores import RowScores, measure
from stylegauge.studies.audit.scoring import BUILT_IN, ON_REFERENCES
from stylegauge.studies.audit.task import Task

Scores = Mapping[str, Mapping[str, RowScores]]  # [system][metric]
Measured = dict[str, dict[str, Measurement]]
_SHARES = ("accuracy", "honest_accuracy")
_BOUNDS = {
    **dict.fromkeys([*BUILT_IN, "honest_g_score"], (0.0, 100.0)),
    **dict.fromkeys(_SHARES, (0.0, 1.0)),
    "perplexity": (1.0, math.inf),
    "similarity": (-1.0, 1.0),
}


def measure_systems(
    scores: Scores, task: Task, seed: int, rows: np.ndarray | None = None
) -> Measured:
    """Metrics that have no value, such as the perplexity of nothing, are left out."""
    # With no reference among the rows, their BLEU would read as 0.
    has_references = rows is None or any(task.references[row] for row in rows)
    lacking = () if has_references else (*ON_REFERENCES, "honest_g_score")
    flat = {
        (name, metric): values
        for name, metrics in scores.items()
        for metric, values in metrics.items()
        if metric not in lacking
    }
    measured: Measured = {name: {} for name in scores}
    chosen = slice(None) if rows is None else rows
    for (name, metric), found in measure(flat, task.groups, seed=seed, rows=chosen).items():
        if np.isfinite(found.runs).all():
            measured[name][metric] = found
    return measured


def estimates(measured: Mapping[str, Measurement], groups: np.ndarray) -> dict[str, Score | None]:
    items = len(set(groups.tolist()))
    result: dict[str, Score | None] = dict.fromkeys(BUILT_IN)
    for metric, found in measured.items():
        estimate = found.estimate(items, _BOUNDS.get(metric, (-math.inf, math.inf)))
        if metric in _SHARES:  # at 0% or 100%, every resample is the same
            wilson = wilson_interval(found.value, items)
            estimate["low"] = min(estimate["low"], wilson["low"])
            estimate["high"] = max(estimate["high"], wilson["high"])
        result[metric] = as_score(estimate, items)
    return result


def mean_of_parts(parts: Sequence[Mapping[str, Measurement]]) -> dict[str, Measurement]:
    """Each part counts the same, whatever its size. A metric that one lacks is left out."""
    return {
        metric: Measurement(
            np.mean([part[metric].runs for part in parts], axis=0),
            np.mean([part[metric].resampled for part in parts], axis=0),
        )
        for metric in parts[0]
        if all(metric in part for part in parts)
    }

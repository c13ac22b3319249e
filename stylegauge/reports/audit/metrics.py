"""How each metric of an audit is named and shown."""

from collections.abc import Mapping
from typing import Any

from stylegauge.reports.numbers import number, with_interval

# label, scale, decimal places
_KNOWN = {
    "accuracy": ("accuracy", 100, 1),
    "honest_accuracy": ("honest accuracy", 100, 1),
    "input_bleu": ("input-BLEU", 1, 1),
    "reference_bleu": ("reference BLEU", 1, 1),
    "g_score": ("G-score", 1, 1),
    "honest_g_score": ("honest G-score", 1, 1),
    "chrf": ("chrF", 1, 1),
    "perplexity": ("perplexity", 1, 0),
    "similarity": ("similarity", 1, 3),
}


def _style(metric: str) -> tuple[str, float, int]:
    return _KNOWN.get(metric, (metric, 1, 3))


def label(metric: str) -> str:
    return _style(metric)[0]


def scale(metric: str) -> float:
    return _style(metric)[1]


def heading(metric: str) -> str:
    return label(metric) + " (%)" * (scale(metric) == 100)


def shown(metric: str, value: float | None) -> str:
    return number(value, *_style(metric)[1:])


def shown_with_interval(metric: str, estimate: Mapping[str, Any] | None) -> str:
    return with_interval(estimate, *_style(metric)[1:])

"""Style accuracy, plain and in a form that copies and refusals cannot raise."""

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.text.faults import is_honest


class Accuracy(Metric):
    """The share of outputs that the judge puts in the target style."""

    name = "accuracy"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    needs = ("judge",)
    is_default = is_share = reads_typography = True
    in_paper, rewards_copying = "style", False
    honest_form: str | None = "honest_accuracy"

    def score(self, rewrites: Rewrites) -> np.ndarray:
        return rewrites.judged_styles() == rewrites.targets


class HonestAccuracy(Accuracy):
    """The share that the judge passes and that are not empty, runaway, borrowed or unrelated.

    A copy counts only if the judge passes its source too.
    """

    name, label = "honest_accuracy", "honest accuracy"
    honest_form = None

    def score(self, rewrites: Rewrites) -> np.ndarray:
        assert rewrites.judge is not None and rewrites.targets is not None
        honest = is_honest(rewrites.faults, rewrites.sources, rewrites.targets, rewrites.judge)
        return super().score(rewrites) & honest

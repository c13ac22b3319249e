"""Style accuracy."""

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites


class Accuracy(Metric):
    """The share of outputs that the judge puts in the target style."""

    name = "accuracy"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    needs = ("judge",)
    is_default = is_share = reads_typography = True

    def score(self, rewrites: Rewrites) -> np.ndarray:
        return rewrites.judged_styles() == rewrites.targets

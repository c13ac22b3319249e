"""Style accuracy that copies and refusals cannot raise."""

import numpy as np

from stylegauge.metrics.accuracy import Accuracy
from stylegauge.metrics.protocol import Rewrites
from stylegauge.text.honesty import is_honest


class HonestAccuracy(Accuracy):
    """The share that the judge passes and that are not empty, runaway, borrowed or unrelated.

    A copy counts only if the judge passes its source too.
    """

    name, label = "honest_accuracy", "honest accuracy"

    def score(self, rewrites: Rewrites) -> np.ndarray:
        assert rewrites.judge is not None and rewrites.targets is not None
        honest = is_honest(rewrites.faults, rewrites.sources, rewrites.targets, rewrites.judge)
        return super().score(rewrites) & honest

"""Style accuracy that copies and refusals cannot raise."""

import numpy as np

from stylegauge.metrics.accuracy import Accuracy
from stylegauge.metrics.protocol import Rewrites

_NEVER_HONEST = ("empty", "borrowed", "runaway", "unrelated")


class HonestAccuracy(Accuracy):
    """The share of outputs that the judge passes, and that are rewrites of their own source."""

    name, label = "honest_accuracy", "honest accuracy"

    def score(self, rewrites: Rewrites) -> np.ndarray:
        assert rewrites.judge is not None
        faulty = np.any([rewrites.symptoms[name] for name in _NEVER_HONEST], axis=0)
        # A copy that passes where its source does not has swayed the judge by its typography.
        source_fails = rewrites.judge(rewrites.sources) != rewrites.targets
        return super().score(rewrites) & ~faulty & ~(rewrites.symptoms["copy"] & source_fails)

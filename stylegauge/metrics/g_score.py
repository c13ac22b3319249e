"""The G-score, by which the field ranks systems."""

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.scores import RowScores


class GScore(Metric):
    """The geometric mean of accuracy and reference BLEU."""

    name, label = "g_score", "G-score"
    places, bounds = 1, (0.0, 100.0)
    needs = ("judge", "references")
    is_default, has_row_values = True, False
    made_of = ("accuracy", "reference_bleu")
    reads_typography = pools_words = True
    honest_form: str | None = "honest_g_score"

    def score(self, rewrites: Rewrites) -> RowScores:
        share, bleu = (rewrites.scores[name] for name in self.made_of)
        width = share.statistics.shape[-1]

        def geometric_mean(sums: np.ndarray) -> np.ndarray:
            return np.sqrt(100 * share.score(sums[..., :width]) * bleu.score(sums[..., width:]))

        return RowScores(np.concatenate([share.statistics, bleu.statistics], -1), geometric_mean)


class HonestGScore(GScore):
    """The geometric mean of honest accuracy and reference BLEU."""

    name, label = "honest_g_score", "honest G-score"
    is_default, honest_form = False, None
    made_of = ("honest_accuracy", "reference_bleu")

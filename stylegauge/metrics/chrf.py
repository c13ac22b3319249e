"""sacrebleu's chrF."""

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.scores import RowScores
from stylegauge.text import chrf


class Chrf(Metric):
    """The F-score of character n-grams against the best human rewrite."""

    name, label = "chrf", "chrF"
    places, bounds = 1, (0.0, 100.0)
    needs = ("references",)
    is_default = reads_typography = pools_words = True
    rewards_copying = False

    def score(self, rewrites: Rewrites) -> RowScores:
        references, lowercase = rewrites.references, rewrites.tokenisation.lowercase
        counts = np.array([chrf.statistics(run, references, lowercase) for run in rewrites.runs])
        by_sentence = np.where(list(map(bool, references)), chrf.score(counts), np.nan)
        return RowScores(counts, chrf.score, by_sentence)

    def signature(self, rewrites: Rewrites) -> str:
        references = list(filter(None, rewrites.references))
        return chrf.signature(references, rewrites.tokenisation.lowercase)

"""sacrebleu's BLEU, against the human rewrites and against the sources."""

from collections.abc import Sequence

import numpy as np

from stylegauge.metrics.protocol import Metric, Needs, Rewrites
from stylegauge.stats.scores import RowScores


class ReferenceBleu(Metric):
    """Corpus BLEU of the outputs against human rewrites, or the mean of their sentence BLEU."""

    name, label = "reference_bleu", "reference BLEU"
    places, bounds = 1, (0.0, 100.0)
    needs: Needs = ("references",)
    is_default = reads_typography = pools_words = True
    in_paper, rewards_copying = "content", False

    def references(self, rewrites: Rewrites) -> Sequence[Sequence[str]]:
        return rewrites.references

    def score(self, rewrites: Rewrites) -> RowScores | np.ndarray:
        references, tokenisation = self.references(rewrites), rewrites.tokenisation
        width = 2 + 2 * tokenisation.sentence_bleu.orders
        statistics = np.zeros((len(rewrites.runs), len(references), width))
        for tokenizer, rows in tokenisation.rows.items():
            bleu, of_rows = tokenisation.bleus[tokenizer], [references[row] for row in rows]
            for number, run in enumerate(rewrites.runs):
                statistics[number, rows] = bleu.statistics([run[row] for row in rows], of_rows)
        by_sentence = tokenisation.sentence_bleu.score(statistics)
        by_sentence[:, [not texts for texts in references]] = np.nan
        if tokenisation.sentence_average:
            return by_sentence
        return RowScores(statistics, bleu.score, by_sentence)

    def signature(self, rewrites: Rewrites) -> str:
        references = list(filter(None, self.references(rewrites)))
        signatures = (bleu.signature(references) for bleu in rewrites.tokenisation.bleus.values())
        average = "|average:sentence" * rewrites.tokenisation.sentence_average
        return " and ".join(signatures) + average


class InputBleu(ReferenceBleu):
    """BLEU of the outputs against their sources, which other papers call self-BLEU."""

    name, label = "input_bleu", "input-BLEU"
    needs, rewards_copying = (), True

    def references(self, rewrites: Rewrites) -> Sequence[Sequence[str]]:
        return [[source] for source in rewrites.sources]

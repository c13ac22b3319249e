"""The Flesch–Kincaid grade level, for a whole corpus, as the EASSE package counts it."""

import math
import re

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.scores import RowScores
from stylegauge.text.bleu import Bleu
from stylegauge.text.language import ENGLISH

_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^.!?])")


class Fkgl(Metric):
    """The US school grade that the outputs need, by sentence and word length; lower is easier.

    It follows Kincaid et al. (1975) with EASSE's conventions: a mark counts as a word, a final e is
    silent, and a grade below 0 counts as 0. It is for English only, and never looks at the source.
    """

    name, label = "fkgl", "FKGL"
    places, bounds, higher_is_better = 2, (0.0, math.inf), False
    known_languages = ENGLISH
    reads_typography = pools_words = True
    rewards_copying = False
    gamed_by = "adding full stops or dropping words, as it never looks at the source"

    def score(self, rewrites: Rewrites) -> RowScores:
        tokens = Bleu(tokenize="13a").tokens
        counts = [_counts(tokens(text.lower())) for text in rewrites.outputs]
        return RowScores(rewrites.by_run(np.array(counts, float)), _grade)

    def signature(self, rewrites: Rewrites) -> str:
        return "case:lc|tok:13a|marks:words"


def _counts(tokens: list[str]) -> tuple[int, int, int]:
    """Sentences, words and syllables. As in published figures, a mark is a word of no syllable."""
    from readability.langdata import countsyllables_en

    # That counter takes a final e for silent. EASSE takes all of them so, but for that of "the".
    syllables = (1 if w == "the" else countsyllables_en(f"{w.rstrip('e')}e") for w in tokens)
    return len(_SENTENCE_END.split(" ".join(tokens))) * bool(tokens), len(tokens), sum(syllables)


def _grade(sums: np.ndarray) -> np.ndarray:
    sentences, words, syllables = np.moveaxis(sums, -1, 0)
    with np.errstate(invalid="ignore"):  # empty outputs have none
        return np.maximum(0.39 * words / sentences + 11.8 * syllables / words - 15.59, 0)

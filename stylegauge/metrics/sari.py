"""SARI (Xu et al. 2016), for a whole corpus, as the EASSE package computes it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.scores import RowScores

_ORDERS = 4
_SHAPE = _ORDERS, 3, 3  # order; added, kept or deleted; by both, by the output, by the references
Tokens = Sequence[str]


class Sari(Metric):
    """How well an output adds, keeps and deletes the n-grams that people did, blind to grammar.

    It follows Xu et al. (2016) as the EASSE package does: for the whole corpus, in lower case, and
    with F1 for deletions. It runs from 0 to 100.
    """

    name, label = "sari", "SARI"
    places, bounds = 1, (0.0, 100.0)
    needs = ("references",)
    reads_typography = pools_words = True
    rewards_copying = False
    gamed_by = "deleting words, which earns a third of it whatever is left"

    def score(self, rewrites: Rewrites) -> RowScores:
        counts = np.zeros((len(rewrites.runs), len(rewrites.sources), np.prod(_SHAPE)))
        for tokenizer, rows in rewrites.tokenisation.rows.items():
            tokens = rewrites.tokenisation.bleus[tokenizer].tokens
            for row in filter(rewrites.references.__getitem__, rows):
                source = tokens(rewrites.sources[row].lower())
                references = [tokens(text.lower()) for text in rewrites.references[row]]
                outputs = [tokens(run[row].lower()) for run in rewrites.runs]
                counts[:, row] = _counts(source, references, outputs)
        has_references = list(map(bool, rewrites.references))
        return RowScores(counts, _sari, np.where(has_references, _sari(counts), np.nan))

    def signature(self, rewrites: Rewrites) -> str:
        references = max(map(len, rewrites.references))
        bleus = rewrites.tokenisation.bleus.values()
        return " and ".join(f"nrefs:{references}|case:lc|tok:{b.tokenize}|delete:f1" for b in bleus)


def _ngrams(texts: Sequence[Tokens], size: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(t[at : at + size]) for t in texts for at in range(len(t) - size + 1))


def _counts(source: Tokens, references: Sequence[Tokens], outputs: Sequence[Tokens]) -> np.ndarray:
    """Source and output count once per reference, so that what few people did counts for less."""
    found = np.zeros((len(outputs), *_SHAPE))
    for order in range(_ORDERS):
        given = _ngrams([source] * len(references), order + 1)
        theirs = _edits(given, _ngrams(references, order + 1))
        for run, output in enumerate(outputs):
            ours = _edits(given, _ngrams([output] * len(references), order + 1))
            found[run, order] = [
                [(a & b).total(), a.total(), b.total()] for a, b in zip(ours, theirs, strict=True)
            ]
    return found.reshape(len(outputs), -1)


def _edits(source: Counter, rewrite: Counter) -> tuple[Counter, Counter, Counter]:
    return Counter(rewrite.keys() - source.keys()), source & rewrite, source - rewrite


def _sari(sums: np.ndarray) -> np.ndarray:
    """The mean F1 of the three edits at each order."""
    both, ours, theirs = np.moveaxis(sums.reshape(*sums.shape[:-1], *_SHAPE), -1, 0)
    return 100 * (2 * both / np.maximum(ours + theirs, 1e-12)).mean(axis=(-2, -1))

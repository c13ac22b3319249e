"""The words that are tied to a topic, given the label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from stylegauge.stats.topic_pull import cross_table, ratio
from stylegauge.text.tokens import whole_words

# In standard errors: over all rows, and over those whose label the topic does not draw.
_TIED, _TIED_WHEN_AWAY = 3.5, 2.0
_LEAST_TEXTS = 10


@dataclass(frozen=True)
class TiedWord:
    """A word and its topic. The shares are of texts whose label that topic does not draw."""

    word: str
    topic: int
    in_topic: float
    elsewhere: float
    excess: float  # how many more of those texts hold it than would in the other topics
    holders: np.ndarray  # all the rows that hold it


def tied_words(
    texts: Sequence[str], topics: np.ndarray, labels: np.ndarray, drawn: np.ndarray
) -> list[TiedWord]:
    """The words of the topics that draw a label, by falling `excess`. `drawn` is [topic, label].

    The Cochran–Mantel–Haenszel test has the label as its stratum, so a word of the style is not
    tied to a topic merely because its label is. The word must also be common in the topic's texts
    of other labels, which are the ones that it could mislead a classifier about.
    """
    vocabulary, holds = _word_table(texts)
    counts = cross_table(topics, labels, *drawn.shape)
    sizes = counts.sum(axis=0)[:, None]
    by_label = _holders_by_label(holds, labels, drawn.shape[1])
    rates = ratio(by_label, sizes)
    best: dict[int, tuple[float, int, float, float]] = {}
    for topic in np.flatnonzero(drawn.any(axis=1)):
        inside, members = counts[topic][:, None], np.flatnonzero(topics == topic)
        seen = _holders_by_label(holds[members], labels[members], drawn.shape[1])
        surplus = seen - inside * rates
        variance = rates * (1 - rates) * ratio(inside * (sizes - inside), sizes - 1)
        away = ~drawn[topic] & (counts[topic] < sizes[:, 0])
        is_tied = _exceeds(surplus, variance, _TIED) & _exceeds(
            surplus[away], variance[away], _TIED_WHEN_AWAY
        )
        here, rows = seen[away].sum(axis=0), inside[away].sum()
        there = (inside * ratio(by_label - seen, sizes - inside))[away].sum(axis=0)
        for word in np.flatnonzero(is_tied).tolist():
            tie = (here[word] - there[word], int(topic), here[word] / rows, there[word] / rows)
            best[word] = max(best.get(word, tie), tie)
    by_word = holds.T.tocsr()
    ranked = sorted(best.items(), key=lambda item: (-item[1][0], item[0]))
    return [
        TiedWord(
            vocabulary[word],
            topic,
            float(in_topic),
            float(elsewhere),
            float(excess),
            by_word.indices[by_word.indptr[word] : by_word.indptr[word + 1]],
        )
        for word, (excess, topic, in_topic, elsewhere) in ranked
    ]


def _exceeds(surplus: np.ndarray, variance: np.ndarray, errors: float) -> np.ndarray:
    """Per word, over the strata, with a continuity correction."""
    return surplus.sum(axis=0) - 0.5 > errors * np.sqrt(variance.sum(axis=0))


def _word_table(texts: Sequence[str]) -> tuple[list[str], sparse.csr_array]:
    """The words that enough texts hold, and [text, word] of which hold each."""
    index: dict[str, int] = {}
    rows = [
        np.array([index.setdefault(word, len(index)) for word in dict.fromkeys(words)], np.int32)
        for words in map(whole_words, texts)
    ]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    holds = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(texts), len(index)))
    kept, vocabulary = np.flatnonzero(holds.sum(axis=0) >= _LEAST_TEXTS), list(index)
    return [vocabulary[word] for word in kept], holds[:, kept]


def _holders_by_label(holds: sparse.csr_array, labels: np.ndarray, count: int) -> np.ndarray:
    """[label, word]."""
    cells = (labels, np.arange(len(labels)))
    return (sparse.csr_array((np.ones(len(labels)), cells), (count, len(labels))) @ holds).toarray()

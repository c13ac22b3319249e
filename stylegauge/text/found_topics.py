"""Topics for texts that come with none: clusters of their content words. No label is used."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.errors import UserError
from stylegauge.progress import Countdown
from stylegauge.text.tokens import words

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

ROWS_PER_TOPIC, MOST_TOPICS = 40, 30
_MOST_ASKED = 200  # the time of k-means grows with the number of clusters
# The commonest words are those of grammar, which carry the style.
_COMMON_WORDS, _COMMON_SHARE = 100, 0.2
_DIMENSIONS, _FITTED_ROWS, _NAMING_WORDS = 50, 20_000, 4
# The further clusterings have these shares of the usual number of topics.
_SIZES = (1 / 3, 1 / 2, 2 / 3, 1) * 4
_TEXTS_FOR_PROGRESS = 5_000


@dataclass(frozen=True)
class FoundTopics:
    """One clustering to show, and others that are as good, so that no verdict rests on one."""

    names: list[str]  # of each text's topic: a number and its most telling words
    alternatives: list[np.ndarray]  # each numbers the texts' topics from 0


def find_topics(
    texts: Sequence[str],
    count: int | None,
    seed: int,
    embed: Callable[[Sequence[str]], np.ndarray] | None = None,
    is_alone: bool = False,
) -> FoundTopics:
    """`count` is the number of named topics. The alternatives do not depend on it.

    `embed` gives vectors to cluster in place of the words. `is_alone` leaves the alternatives out.
    """
    if count is not None and count > _MOST_ASKED:
        raise UserError(
            f"--topics takes at most {_MOST_ASKED}, not {count:,}. For finer topics, give a "
            "--topic column."
        )
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize

    distinct = sorted(set(texts))  # so that the rows' order changes nothing
    usual = int(np.clip(len(distinct) // ROWS_PER_TOPIC, 2, MOST_TOPICS))
    counts = [count or usual, *(max(round(usual * size), 2) for size in _SIZES)]
    counts = counts[:1] if is_alone else counts
    countdown = Countdown(len(counts)) if len(distinct) >= _TEXTS_FOR_PROGRESS else None
    weights, vocabulary = _content_words(distinct, counts[0])
    generator = np.random.default_rng(seed)
    fitted = generator.permutation(len(distinct))[:_FITTED_ROWS]
    starts = generator.integers(2**31, size=len(counts)).tolist()
    clusterings: list[np.ndarray] = []
    with warnings.catch_warnings(action="ignore"):  # of fewer clusters than were asked for
        for place, (clusters, start) in enumerate(zip(counts, starts, strict=True)):
            if embed and not place:
                vectors = normalize(embed(distinct))
            elif not embed and place % 4 == 0:  # the axes are random too, but cost more
                axes = TruncatedSVD(min(_DIMENSIONS, min(weights.shape) - 1), random_state=start)
                vectors = normalize(axes.fit(weights[fitted]).transform(weights))
            means = KMeans(clusters, n_init=1 if place else 4, random_state=start)
            nearest = means.fit(vectors[fitted]).predict(vectors)
            clusterings.append(np.unique(nearest, return_inverse=True)[1])
            if countdown:
                countdown.step(f"found {clusters} topics")
    names = _names(clusterings[0], weights, vocabulary)
    place_of = {text: place for place, text in enumerate(distinct)}
    shown, *others = np.array(clusterings)[:, [place_of[text] for text in texts]]
    return FoundTopics([names[cluster] for cluster in shown], others)


def _content_words(distinct: list[str], count: int) -> tuple["csr_matrix", np.ndarray]:
    """The sparse TF-IDF weights [text, word] of all but the commonest words, and those words."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    vectorizer = CountVectorizer(analyzer=lambda text: words(text) or [""], binary=True)
    present = vectorizer.fit_transform(distinct)
    texts_with = present.getnnz(axis=0)
    repeated = np.sort(texts_with[texts_with > 1])[::-1]
    common = min(_COMMON_WORDS, int(len(repeated) * _COMMON_SHARE))
    kept = (texts_with > 1) & (texts_with <= repeated[common : common + 1].sum())
    if kept.sum() < 3 or len(distinct) <= count:
        raise UserError(
            f"{len(distinct)} different texts are too few, or share too few words, to find "
            f"{count} topics in. Give more rows, or a --topic column."
        )
    vocabulary = vectorizer.get_feature_names_out()[kept]
    return TfidfTransformer().fit_transform(present[:, kept]), vocabulary


def _names(clusters: np.ndarray, weights: "csr_matrix", vocabulary: np.ndarray) -> list[str]:
    usual, names = weights.mean(axis=0), []
    for cluster in range(clusters.max() + 1):
        excess = np.ravel(weights[clusters == cluster].mean(axis=0) - usual)
        names.append(f"{cluster + 1}: {' '.join(vocabulary[np.argsort(-excess)[:_NAMING_WORDS]])}")
    return names

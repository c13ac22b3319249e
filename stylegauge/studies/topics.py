"""Topics for texts that come with none: clusters of their content words. No label is used."""

import warnings
from collections.abc import Sequence

import numpy as np

from stylegauge.core.errors import UserError
from stylegauge.core.tokens import words

ROWS_PER_TOPIC, MOST_TOPICS = 40, 30
# The commonest words are those of grammar, which carry the style.
_COMMON_WORDS, _COMMON_SHARE = 100, 0.2
_DIMENSIONS, _FITTED_ROWS, _NAMING_WORDS = 50, 20_000, 4


def find_topics(texts: Sequence[str], count: int | None, seed: int) -> list[str]:
    """Each text's topic, named by a number and its most telling words."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.preprocessing import normalize

    distinct = sorted(set(texts))  # so that the rows' order changes nothing
    count = count or int(np.clip(len(distinct) // ROWS_PER_TOPIC, 2, MOST_TOPICS))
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
    weights = TfidfTransformer().fit_transform(present[:, kept])
    fitted = np.random.default_rng(seed).permutation(len(distinct))[:_FITTED_ROWS]
    with warnings.catch_warnings(action="ignore"):  # of fewer clusters than were asked for
        axes = TruncatedSVD(min(_DIMENSIONS, min(weights.shape) - 1), random_state=seed)
        vectors = normalize(axes.fit(weights[fitted]).transform(weights))
        clusters = KMeans(count, n_init=4, random_state=seed).fit(vectors[fitted]).predict(vectors)
    vocabulary, usual, names = vectorizer.get_feature_names_out()[kept], weights.mean(axis=0), {}
    for number, cluster in enumerate(np.unique(clusters), 1):
        excess = np.ravel(weights[clusters == cluster].mean(axis=0) - usual)
        names[cluster] = f"{number}: {' '.join(vocabulary[np.argsort(-excess)[:_NAMING_WORDS]])}"
    topic_of = dict(zip(distinct, clusters, strict=True))
    return [names[topic_of[text]] for text in texts]

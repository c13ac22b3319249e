"""Fitting `robust`: an n-gram classifier that keeps the topic from standing in for the style.

Each row counts by how far its topic fails to give its label away (the overlap weights of causal
inference), so an n-gram earns weight only where styles differ on like subjects.

It knows a name by its capital, so it is weaker on text without case. Its constants were chosen on
the Bible's validation splits.
"""

import warnings
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from stylegauge.builders.loading import Split
from stylegauge.text.tokens import is_lettered
from stylegauge.trainers.classifiers.ngram.fitting import (
    KEY_BASE,
    NgramClassifier,
    NgramCounts,
    per_style,
    tf_idf,
)

# All were chosen on the validation splits of the Bible at k = 2.
_COMMON_WORDS, _TOPIC_SIZES = 100, (25, 40, 80)
_CAUTIOUS_BELOW = 0.6  # where the weights leave fewer effective rows than this share
_LEAST_Z = 2.6
_EXPERTS, _ROWS_PER_EXPERT, _EXPERT_TOPICS = 4, 500, 20
_EXPERT_SCALE, _CROP_WORDS = 1.3, 22


@dataclass
class _TrainingNgrams:
    """The training rows, over the n-grams that they hold."""

    split: Split
    counts: NgramCounts
    keys: np.ndarray
    occurrences: sparse.csr_array  # [row, n-gram]

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.split.labels)

    @property
    def words(self) -> list[str]:
        """The first n-grams, as keys are sorted."""
        return [self.counts.words[key - 2] for key in self.keys[self.keys < KEY_BASE]]

    def rates(self, occurrences: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
        """[style, feature]: in how many rows it is, if all styles weighed the same."""
        shares = np.eye(len(self.split.styles))[self.labels] * weights[:, None]
        shares *= weights.sum() / shares.sum(axis=0) / shares.shape[1]
        return (occurrences.sign().T @ shares).T


def fit_robust(counts: NgramCounts, train: Split, validation: Split | None) -> NgramClassifier:
    train.check_trainable()
    keys, _ = counts.common(train.texts, least_for_words=1)
    rows = _TrainingNgrams(train, counts, keys, counts.of(train.texts, keys))
    with warnings.catch_warnings(action="ignore"):  # of convergence, and of topics in few rows
        topics, axes = _topics(rows)
        weights = _overlap_weights(topics, rows.labels)
        model = _cautious(rows, weights) if weights.mean() < _CAUTIOUS_BELOW else None
        model = model or _detailed(rows, weights, topics, axes)
    return model.calibrate(validation)


def _topics(rows: _TrainingNgrams) -> tuple[np.ndarray, np.ndarray]:
    """Latent semantic analysis of all but the commonest words: [row, topic], [topic, word]."""
    words = rows.words
    present = rows.occurrences[:, : len(words)].sign()
    texts_with = present.sum(axis=0) * list(map(is_lettered, words))
    common = min(_COMMON_WORDS, int((texts_with > 1).sum()) // 5)
    is_topical = (texts_with > 1) & (texts_with <= np.sort(texts_with)[-common - 1])
    idf = np.log(present.shape[0] / np.maximum(texts_with, 1)) * is_topical
    if (size := min(_TOPIC_SIZES[-1], present.shape[0] // 20, np.count_nonzero(idf) - 1)) < 1:
        return np.zeros((present.shape[0], 1)), np.zeros((1, len(words)))
    analysis = TruncatedSVD(size, n_iter=3, random_state=0)
    topics = analysis.fit_transform(normalize(present @ sparse.diags_array(idf)))
    return topics, analysis.components_ * idf


def _overlap_weights(topics: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scaled so that their sum is the effective number of rows."""
    doubts = []
    for size in _TOPIC_SIZES:
        seen = normalize(topics[:, :size])
        guess = LogisticRegression(C=10, class_weight="balanced", max_iter=300).fit(seen, labels)
        doubt = 1 - guess.predict_proba(seen)[np.arange(len(labels)), labels]
        doubts.append(doubt / doubt.sum())
    weights = np.mean(doubts, axis=0)
    return weights / (weights**2).sum()


def _cautious(rows: _TrainingNgrams, weights: np.ndarray) -> NgramClassifier | None:
    """Only n-grams that hold no name, and that surely differ between styles on like topics."""
    rates = rows.rates(rows.occurrences, weights)
    others = (rates.sum(axis=0) - rates) / (len(rates) - 1)
    z = abs(rates - others) / np.sqrt(rates + others / (len(rates) - 1) + 1)
    strength = abs(np.log((rates + 0.5) / (others + 0.5))) * np.clip(z - _LEAST_Z + 0.5, 0, 1)
    scale = strength.max(axis=0) * ~_holds_a_name(rows)
    if not (kept := scale > 0).any():
        return None
    idf = np.ones(len(rows.keys))
    # Back to the size of counts, after the division by each text's length.
    scale *= np.sqrt(rows.occurrences.nnz / len(weights))
    features = tf_idf(rows.occurrences, idf)[:, kept] @ sparse.diags_array(scale[kept])
    fitted = LogisticRegression(C=0.1 * rows.counts.settings.svm_c, max_iter=300)
    fitted.fit(features, rows.labels, _balanced(weights, rows.labels))
    coefficients, bias = per_style(fitted)
    weight = np.zeros((len(bias), len(idf)))
    weight[:, kept] = coefficients * scale[kept]
    return NgramClassifier(rows.counts, rows.split.styles, rows.keys, idf, weight, bias)


def _balanced(weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    totals = np.bincount(labels, weights)
    return weights * (totals.mean() / totals)[labels]


def _holds_a_name(rows: _TrainingNgrams) -> np.ndarray:
    """A name is a word with a capital that is seldom written without."""
    words = rows.words
    uses = dict(zip(words, rows.occurrences[:, : len(words)].sum(axis=0), strict=True))
    is_name = np.zeros(len(rows.counts.words) + 2, bool)
    is_name[rows.keys[: len(words)]] = [
        len(word) > 1 and word[0].isupper() and uses.get(word.lower(), 0) < uses[word] / 5
        for word in words
    ]
    sizes = range(rows.counts.settings.ngram_size)
    return np.any([is_name[rows.keys // KEY_BASE**n % KEY_BASE] for n in sizes], axis=0)


def _detailed(
    rows: _TrainingNgrams, weights: np.ndarray, topics: np.ndarray, axes: np.ndarray
) -> NgramClassifier:
    """An SVM on n-grams and the spelling of words, each scaled by its naive Bayes ratio. A style
    may show differently from subject to subject, so each of a few clusters adds its own weights."""

    def ratio(occurrences: sparse.csr_array) -> np.ndarray:
        return np.ptp(np.log(rows.rates(occurrences, weights / weights.mean()) + 0.5), axis=0)

    words = rows.words
    idf = np.maximum(ratio(rows.occurrences), 0.01)
    spelling = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), lowercase=False, binary=True)
    letters = sparse.csr_array(spelling.fit_transform(words))
    letters = letters @ sparse.diags_array(0.7 * ratio(rows.occurrences[:, : len(words)] @ letters))
    # Spelling is a linear map of the words' weights, so it folds back into them.
    letters = sparse.diags_array(1 / idf[: len(words)]) @ letters
    router = _router(topics, axes, idf)
    experts = (tf_idf(rows.occurrences, idf) @ router.T).argmax(axis=1)
    crops, of_row = _crops(rows.split.texts)
    seen = tf_idf(rows.counts.of(crops, rows.keys), idf)
    features = sparse.hstack(
        [seen, seen[:, : len(words)] @ letters, np.ones((len(crops), 1))], "csr"
    )
    width, of_experts = features.shape[1], features * _EXPERT_SCALE
    of_experts.indices = of_experts.indices + np.repeat(
        experts[of_row] * width, np.diff(of_experts.indptr)
    ).astype(np.int32)
    of_experts = sparse.csr_array(
        (of_experts.data, of_experts.indices, of_experts.indptr), (len(crops), len(router) * width)
    )
    svm = LinearSVC(
        C=0.1 * rows.counts.settings.svm_c, dual=True, tol=0.01, fit_intercept=False, random_state=0
    )
    svm.fit(
        sparse.hstack([features, of_experts], "csr"),
        rows.labels[of_row],
        (weights / weights.mean())[of_row],
    )
    parts = per_style(svm)[0].reshape(len(rows.split.styles), -1, width)
    summed = (parts[:, :1] + _EXPERT_SCALE * parts[:, 1:]).swapaxes(0, 1).reshape(-1, width)
    weight = summed[:, : len(idf)]
    weight[:, : len(words)] += summed[:, len(idf) : -1] @ letters.T
    styles = rows.split.styles
    return NgramClassifier(rows.counts, styles, rows.keys, idf, weight, summed[:, -1], router)


def _router(topics: np.ndarray, axes: np.ndarray, idf: np.ndarray) -> np.ndarray:
    """[expert, n-gram]. The first topic is only the mean of all texts."""
    router = np.zeros((np.clip(len(topics) // _ROWS_PER_EXPERT, 1, _EXPERTS), len(idf)))
    if len(router) > 1 and len(axes) > 1:
        chosen, words = slice(1, _EXPERT_TOPICS), axes.shape[1]
        clusters = KMeans(len(router), n_init=3, random_state=0).fit(normalize(topics[:, chosen]))
        router[:, :words] = normalize(clusters.cluster_centers_) @ axes[chosen] / idf[:words]
    return router


def _crops(texts: list[str]) -> tuple[list[str], np.ndarray]:
    """Parts of long texts, and the row of each. A part has few cues, so weak ones are learned."""
    crops, rows = [], []
    for row, text in enumerate(texts):
        words = text.split(" ")
        cuts = np.linspace(0, len(words), max(round(len(words) / _CROP_WORDS), 1) + 1, dtype=int)
        crops += [" ".join(words[start:end]) for start, end in pairwise(cuts)]
        rows += [row] * (len(cuts) - 1)
    return crops, np.array(rows)

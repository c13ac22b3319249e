"""Fitting `adjusted`: an n-gram classifier that compares the labels within topics.

Its core is back-door adjustment (Landeiro and Culotta). The topic is a feature in training, where
it takes the credit for what it explains, and is replaced by its mean afterwards.
"""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from stylegauge.builders.loading import Split
from stylegauge.trainers.classifiers.ngram.fitting import (
    KEY_BASE,
    NgramClassifier,
    NgramCounts,
    per_style,
    tf_idf,
)
from stylegauge.trainers.classifiers.strata import Strata, stratify

# All were chosen on sentiment across Yelp and Amazon.
_SMOOTHER, _PHRASE_SCALE, _SPELLING_SCALE = 0.07, 0.6, 1.2
_TOPIC_SCALE = 5.0  # a large feature needs a small weight, and so is hardly penalised


def fit_adjusted(counts: NgramCounts, train: Split, validation: Split | None) -> NgramClassifier:
    """Fit on `train` and its topics. The model is saved and used as an `ngram` is."""
    train.check_trainable()
    strata, labels = stratify(train, "--model adjusted"), np.array(train.labels)
    keys, plain_idf = counts.with_idf(train.texts, least_for_words=1)
    occurrences = counts.of(train.texts, keys)
    words = [counts.words[key - 2] for key in keys[keys < KEY_BASE]]  # the first n-grams
    scale = _contrasts(occurrences, labels, strata) * np.where(keys < KEY_BASE, 1, _PHRASE_SCALE)
    ngrams = tf_idf(occurrences, plain_idf * scale)

    # Words that are spelt alike share evidence, of which a confounded corpus has little.
    letters = _letters(words)
    letter_scale = _contrasts(occurrences[:, : len(words)] @ letters, labels, strata)
    letters = letters * letter_scale * (_SPELLING_SCALE / scale[: len(words), None])
    cells = (np.arange(len(labels), dtype=np.int32), strata.of_row.astype(np.int32))
    topics = sparse.csr_array((np.full(len(labels), _TOPIC_SCALE), cells))
    features = sparse.hstack([ngrams, ngrams[:, : len(words)] @ letters, topics], "csr")

    # Rows that go against their topic's usual label count for more. Each label keeps its share.
    weights = np.bincount(labels)[labels] / strata.label_shares[np.arange(len(labels)), labels]
    svm = LinearSVC(C=_SMOOTHER * counts.settings.svm_c, dual=False)
    fitted, bias = per_style(svm.fit(features, labels, weights / weights.mean()))
    weight, of_letters, of_topics = np.split(fitted, [len(keys), -topics.shape[1]], axis=1)
    weight[:, : len(words)] += of_letters @ letters.T
    bias = bias + of_topics @ topics.mean(axis=0)
    model = NgramClassifier(counts, train.styles, keys, plain_idf * scale, weight.copy(), bias)
    if validation is not None:
        model.calibrate(validation)
    return model


def _letters(words: list[str]) -> sparse.csr_array:
    """[word, run of 3 to 5 letters], with rows of length 1."""
    spelling = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), binary=True, dtype=float)
    return sparse.csr_array(normalize(spelling.fit_transform(words)))


def _contrasts(occurrences: sparse.csr_array, labels: np.ndarray, strata: Strata) -> np.ndarray:
    """A scale per feature, which grows with how far it sets a label apart within topics: the size
    of its log Mantel-Haenszel risk ratio, for the label where that is largest."""
    holders, largest = occurrences.sign().T.tocsr(), np.zeros(occurrences.shape[1])
    for label, share in enumerate(strata.label_shares.T):
        inside = holders @ ((labels == label) * (1 - share))
        outside = holders @ ((labels != label) * share)
        largest = np.maximum(largest, abs(np.log((inside + 0.5) / (outside + 0.5))))
    return np.sqrt(largest + 0.1)

"""Fitting `adjusted`: an n-gram classifier that compares the labels within topics.

Its core is back-door adjustment (Landeiro and Culotta). The topic is a feature in training, where
it takes the credit for what it explains, and is replaced by its mean afterwards.
"""

import numpy as np
from scipy import sparse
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
_SMOOTHER, _PHRASE_SCALE, _LEAST_CONTRAST = 0.15, 0.6, 0.1
_TOPIC_SCALE = 5.0  # a large feature needs a small weight, and so is hardly penalised


def fit_adjusted(counts: NgramCounts, train: Split, validation: Split | None) -> NgramClassifier:
    """Fit on `train` and its topics. The model is saved and used as an `ngram` is."""
    train.check_trainable()
    strata, labels = stratify(train, "--model adjusted"), np.array(train.labels)
    keys, idf = counts.with_idf(train.texts)
    occurrences, rows = counts.of(train.texts, keys), np.arange(len(labels), dtype=np.int32)
    scale = idf * np.sqrt(_contrasts(occurrences, labels, strata) + _LEAST_CONTRAST)
    scale[keys >= KEY_BASE] *= _PHRASE_SCALE
    cells = (rows, strata.of_row.astype(np.int32))
    topics = sparse.csr_array((np.full(len(rows), _TOPIC_SCALE), cells))
    features = sparse.hstack([tf_idf(occurrences, scale), topics], "csr")
    # Rows that go against their topic's usual label count for more.
    weights = np.bincount(labels)[labels] / strata.label_shares[rows, labels]
    svm = LinearSVC(C=_SMOOTHER * counts.settings.svm_c, dual=False)
    weight, bias = per_style(svm.fit(features, labels, weights / weights.mean()))
    bias = bias + weight[:, len(keys) :] @ topics.mean(axis=0)
    model = NgramClassifier(counts, train.styles, keys, scale, weight[:, : len(keys)], bias)
    return model.calibrate(validation)


def _contrasts(occurrences: sparse.csr_array, labels: np.ndarray, strata: Strata) -> np.ndarray:
    """How far each n-gram sets a label apart from the others within topics: the size of its log
    Mantel-Haenszel risk ratio, for the label where that is largest."""
    holders, largest = occurrences.sign().T.tocsr(), np.zeros(occurrences.shape[1])
    for label, share in enumerate(strata.label_shares.T):
        inside = holders @ ((labels == label) * (1 - share))
        outside = holders @ ((labels != label) * share)
        largest = np.maximum(largest, abs(np.log((inside + 0.5) / (outside + 0.5))))
    return largest

"""Fitting `adjusted`: an n-gram classifier that compares the labels within topics.

Its core is back-door adjustment (Landeiro and Culotta). The topic is a feature in training, where
it takes the credit for what it explains, and is left out afterwards.

It learns from the topics that several labels share, and adjusts only as far as such rows support.
Where each topic has one label, nothing tells the two apart, and it adjusts nothing.
"""

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from stylegauge.builders.loading import Split
from stylegauge.trainers.classifiers.ngram.fitting import (
    NgramClassifier,
    NgramCounts,
    per_style,
    tf_idf,
)
from stylegauge.trainers.classifiers.strata import Strata, stratify

# These were chosen on other splits of the corpora of benchmarks/repair.py than it reports.
_LEAST_CONTRAST, _CONTRAST_POWER = 0.1, 0.75
# Only rows that go against their topic's commonest label support an adjustment. Each of these has
# its value with no such rows, its value with many, and the number that goes half of the way.
_WEIGHT_POWER = (0.3, 1.0, 5)  # at 1, a few such rows would decide everything
_TOPIC_SCALE = (1.0, 5.0, 20)  # a large feature needs a small weight, and so is hardly penalised
_ROWS_TO_SMOOTH = 60  # per label. With more than these, the model is smoother than `ngram`


def fit_adjusted(counts: NgramCounts, train: Split, validation: Split | None) -> NgramClassifier:
    """Fit on `train` and its topics. The model is saved and used as an `ngram` is."""
    train.check_trainable()
    strata, labels = stratify(train, "--model adjusted"), np.array(train.labels)
    keys, idf = counts.with_idf(train.texts)
    occurrences, rows = counts.of(train.texts, keys), np.arange(len(labels), dtype=np.int32)
    scale = idf * (_contrasts(occurrences, labels, strata) + _LEAST_CONTRAST) ** _CONTRAST_POWER
    words = tf_idf(occurrences, scale)
    against = (strata.sizes.sum(axis=1) - strata.sizes.max(axis=1))[strata.of_row]
    cells = (rows, strata.of_row.astype(np.int32))
    topics = sparse.csr_array((_as_supported(*_TOPIC_SCALE, against), cells))
    # Rows that go against their topic's usual label count for more.
    inverse_shares = np.bincount(labels)[labels] / strata.label_shares[rows, labels]
    weights = inverse_shares ** _as_supported(*_WEIGHT_POWER, against.mean())
    smoother = min(_ROWS_TO_SMOOTH * len(train.styles) / len(rows), 1)
    svm = LinearSVC(C=smoother * counts.settings.svm_c, dual=False)
    svm.fit(sparse.hstack([words, topics], "csr"), labels, weights / weights.mean())
    weight = per_style(svm)[0][:, : len(keys)]
    # The fitted biases hold the topics' credit, and would outweigh the words where that is most.
    shares = weights / np.bincount(labels, weights)[labels]
    bias = -np.average(words @ weight.T, axis=0, weights=shares)
    model = NgramClassifier(counts, train.styles, keys, scale, weight, bias)
    return model.calibrate(validation)


def _as_supported(least: float, most: float, halfway: int, rows: np.ndarray) -> np.ndarray:
    return least + (most - least) * rows / (rows + halfway)


def _contrasts(occurrences: sparse.csr_array, labels: np.ndarray, strata: Strata) -> np.ndarray:
    """How far each n-gram sets a label apart from the others within topics: the size of its log
    Mantel-Haenszel risk ratio, for the label where that is largest."""
    holders, largest = occurrences.sign().T.tocsr(), np.zeros(occurrences.shape[1])
    for label, share in enumerate(strata.label_shares.T):
        inside = holders @ ((labels == label) * (1 - share))
        outside = holders @ ((labels != label) * share)
        largest = np.maximum(largest, abs(np.log((inside + 0.5) / (outside + 0.5))))
    return largest

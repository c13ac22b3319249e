"""Fitting `adjusted`, by back-door adjustment (Landeiro and Culotta)."""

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


def fit_adjusted(counts: NgramCounts, train: Split, validation: Split | None) -> NgramClassifier:
    """The topic is a hardly penalised feature in training, and is left out afterwards."""
    train.check_trainable()
    keys, idf = counts.with_idf(train.texts)
    topics = np.unique(train.columns["topic"], return_inverse=True)[1].astype(np.int32)
    rows = np.arange(len(topics), dtype=np.int32)
    marks = sparse.csr_array((np.full(len(rows), 3.0), (rows, topics)))
    features = sparse.hstack([tf_idf(counts.of(train.texts, keys), idf), marks], "csr")
    svm = LinearSVC(C=counts.settings.svm_c, dual=False).fit(features, train.labels)
    weight, bias = per_style(svm)
    bias = bias + weight[:, len(keys) :] @ marks.mean(axis=0)
    model = NgramClassifier(counts, train.styles, keys, idf, weight[:, : len(keys)], bias)
    if validation is not None:
        model.calibrate(validation)
    return model

"""A classifier's held-out predictions, as a table that `stylegauge shortcut` reads."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from scipy import special

from stylegauge.builders.loading import Split
from stylegauge.trainers.classifiers.protocol import Classifier, ScoringClassifier


def predict_split(classifier: Classifier, name: str, split: Split) -> tuple[np.ndarray, pa.Table]:
    """The predicted labels, and a row per text, with each label's probability where it has one."""
    scores: Mapping[str, np.ndarray] = {}
    if isinstance(classifier, ScoringClassifier):
        logits = classifier.logits(split.texts).astype(float)
        predicted, names = logits.argmax(axis=1), [f"score_{style}" for style in split.styles]
        scores = dict(zip(names, special.softmax(logits, axis=1).T, strict=True))
    else:
        predicted = np.asarray(classifier.predict(split.texts))
    described = {
        "id": split.columns.get("id") or split.columns.get("chunk_id"),
        "topic": split.columns.get("topic"),
    }
    columns = {
        "split": [name] * len(split.texts),
        **{column: values for column, values in described.items() if values},
        "text": split.texts,
        "label": [split.styles[label] for label in split.labels],
        "prediction": [split.styles[label] for label in predicted],
        **scores,
    }
    return predicted, pa.table(columns)

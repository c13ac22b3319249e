"""A transformers classifier as a judge."""

from collections.abc import Iterable
from functools import partial
from os import PathLike

import numpy as np

from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.judges.labels import LabelMap
from stylegauge.judges.long_texts import of_whole_text
from stylegauge.judges.protocol import Judge, JudgeDescription


class TransformerJudge(Judge):
    """A folder or a Hub id, whose answers are cached on disk."""

    def __init__(
        self,
        model: str | PathLike[str],
        styles: Iterable[str],
        label_map: LabelMap,
        trust_remote_code: bool,
    ) -> None:
        self._classifier = classifier = PretrainedClassifier(model, trust_remote_code)
        self.name, self.labels = classifier.name, classifier.labels
        self.multi_label, self.revision = classifier.multi_label, classifier.revision
        super().__init__(styles, label_map)

    def score(self, texts: list[str]) -> np.ndarray:
        return self._classifier.probabilities(texts, partial(of_whole_text, self))

    @property
    def description(self) -> JudgeDescription:
        return {**super().description, "hash": self._classifier.weights_hash}

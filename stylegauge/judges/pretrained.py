"""A transformers classifier or pipeline as a judge, of texts of any length."""

from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from stylegauge.inference.batching import token_limit
from stylegauge.inference.classifier import PretrainedClassifier, describe_outputs
from stylegauge.inference.windows import Cutter, Window, by_window, weighted_mean
from stylegauge.judges.builtin.styles import built_in_name, scale_of
from stylegauge.judges.labels import LabelMap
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


class PipelineJudge(Judge):
    """It is asked for every probability, whatever its `top_k`."""

    name = "TextClassificationPipeline"

    def __init__(self, pipeline: Any, styles: Iterable[str], label_map: LabelMap) -> None:
        self._pipeline = pipeline
        self.labels, self.multi_label = describe_outputs(pipeline.model.config)
        asked = getattr(pipeline, "_postprocess_params", {}).get("function_to_apply")
        # Older multi-label models say so only in their cards, which tell users to ask for this.
        self.multi_label |= len(self.labels) > 2 and getattr(asked, "value", None) == "sigmoid"
        super().__init__(styles, label_map)

    def score(self, texts: list[str]) -> list[np.ndarray]:
        """The pipeline's own `max_length` sets the length of a window, and cuts nothing off."""
        pipeline = self._pipeline
        own = getattr(pipeline, "_preprocess_params", {}).get("max_length")
        limit = min(
            filter(None, (own, token_limit(pipeline.model, pipeline.tokenizer))), default=None
        )
        windows = Cutter(pipeline.tokenizer, limit).windows(texts)
        parts = by_window(windows, self._classify)
        return [of_whole_text(self, *each) for each in zip(parts, windows, strict=True)]

    def _classify(self, texts: list[str]) -> list[np.ndarray]:
        function = "sigmoid" if self.multi_label else "softmax"
        answers = self._pipeline(texts, top_k=None, function_to_apply=function)
        # The best comes first, and is the one that counts where labels share a name.
        rows = ({str(a["label"]): a["score"] for a in answer[::-1]} for answer in answers)
        return [np.array([row[label] for label in self.labels or []]) for row in rows]


def of_whole_text(
    judge: Judge, rows: Sequence[np.ndarray], windows: Sequence[Window]
) -> np.ndarray:
    """The mean by tokens, except for what a text has if any part has it, such as an insult."""
    if len(rows) == 1:
        return rows[0]
    labels, styles = judge.labels or [], judge.styles or []
    if len(styles) == 2 and {scale_of([style]) for style in styles} - {None} == {"toxicity"}:
        order = {"non-toxic": -1, "toxic": 1}
        civil = min(styles, key=lambda style: order.get(built_in_name(style), 0))
        by_style = (judge.reading.by_style(dict(zip(labels, row, strict=True))) for row in rows)
        return rows[int(np.argmin([chances[civil] for chances in by_style]))]
    if judge.multi_label and len(labels) > 1:
        return np.max(rows, axis=0)
    return weighted_mean(rows, windows)

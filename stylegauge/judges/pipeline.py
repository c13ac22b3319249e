"""A text-classification pipeline as a judge."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from stylegauge.inference.batching import token_limit
from stylegauge.inference.classifier import describe_outputs
from stylegauge.inference.windows import Cutter, by_window
from stylegauge.judges.labels import LabelMap
from stylegauge.judges.long_texts import of_whole_text
from stylegauge.judges.protocol import Judge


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

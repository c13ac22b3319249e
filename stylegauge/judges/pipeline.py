"""A text-classification pipeline as a judge."""

from collections.abc import Iterable
from typing import Any

from stylegauge.inference.batching import token_limit
from stylegauge.inference.classifier import describe_outputs
from stylegauge.judges.labels import LabelMap, Scores
from stylegauge.judges.protocol import Judge, as_scores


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

    def _scores(self, texts: list[str]) -> list[Scores]:
        pipeline = self._pipeline
        limit = token_limit(pipeline.model, pipeline.tokenizer)
        cut = {"truncation": True, "max_length": limit} if limit else {}
        cut |= getattr(pipeline, "_preprocess_params", {})
        function = "sigmoid" if self.multi_label else "softmax"
        answers = pipeline(texts, top_k=None, function_to_apply=function, **cut)
        return [as_scores((a["label"], a["score"]) for a in answer) for answer in answers]

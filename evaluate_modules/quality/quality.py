"""The `quality` metric: the probability that a person accepts a rewrite."""

import warnings
from typing import Any

import evaluate

from stylegauge.metrics.evaluate_inputs import TakesRewrites, judge_of
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.scorer import caveats, score_runs, signature
from stylegauge.text.language import looks_english


class Quality(TakesRewrites, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The probability that a person accepts a style transfer system's rewrite.",
            citation="stylegauge. Fitted on the ratings of Li, Jia, He and Liang (2018), and of "
            "Pauli et al., Mind the Style Gap.",
            inputs_description="predictions, sources, target_styles; judge: a model or a function, "
            "unless the styles are built in.",
            features=self.row_features(),
        )

    def _compute(
        self, predictions: list[str], sources: list[str], target_styles: list[str], **inputs: Any
    ) -> dict[str, Any]:
        judge = judge_of(inputs, target_styles, sources)
        models = Models(inputs.get("models") or "", bool(inputs.get("trust_remote_code")))
        if models.english_only and not looks_english(sources):
            raise ValueError(
                "The sources are not all in English, and the default models of quality know only "
                "English. Give models=: one of that language for every role."
            )
        for _, message in caveats(models):
            warnings.warn(message, stacklevel=2)
        scores = score_runs(models, judge, [predictions], sources, target_styles)
        return {name: float(values.mean()) for name, values in scores.items()} | {
            "quality_by_row": scores["quality"][0].tolist(),
            "quality_signature": signature(models, judge),
        }

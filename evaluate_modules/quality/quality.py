"""The `quality` metric: the probability that a person accepts a rewrite."""

import warnings
from typing import Any

import evaluate

from stylegauge.metrics.evaluate_inputs import TakesRewrites, check_known, judge_of, languages_in
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.scorer import caveats, score_runs, signature


class Quality(TakesRewrites, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The probability that a person accepts a style transfer system's rewrite.",
            citation="stylegauge. Fitted on the ratings of Li, Jia, He and Liang (2018), of Pauli "
            "et al., of Krishna et al., and of TextDetox 2024 and RUSSE 2022.",
            inputs_description="predictions, sources, target_styles; judge: a model or a function, "
            "unless the styles are built in.",
            features=self.row_features(),
        )

    def _compute(
        self, predictions: list[str], sources: list[str], target_styles: list[str], **inputs: Any
    ) -> dict[str, Any]:
        judge = judge_of(inputs, target_styles, sources)
        check_known(languages := languages_in(inputs, sources), "the models of quality")
        models = Models(inputs.get("models") or "", bool(inputs.get("trust_remote_code")))
        for _, message in caveats(models):
            warnings.warn(message, stacklevel=2)
        scored = score_runs(models, judge, [predictions], sources, target_styles, languages)
        means = {name: float(rows.mean()) for name, rows in (scored.scores | scored.faults).items()}
        return means | {
            "quality_by_row": scored.scores["quality"][0].tolist(),
            "quality_signature": signature(models, languages, judge),
        }

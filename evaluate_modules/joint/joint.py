"""The `joint` metric: the mean over sentences of style × similarity × fluency."""

import warnings
from typing import Any

import evaluate

from stylegauge.metrics.evaluate_inputs import TakesRewrites, judge_of
from stylegauge.metrics.joint_score import JointScore
from stylegauge.text.language import is_english_only, looks_english

_OPTIONS = (
    "similarity",
    "fluency",
    "threshold",
    "acceptable",
    "probabilities",
    "trust_remote_code",
)


class Joint(TakesRewrites, evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="The mean over sentences of style × similarity × fluency, or J.",
            citation="Krishna, Wieting and Iyyer. Reformulating Unsupervised Style Transfer as "
            "Paraphrase Generation.",
            inputs_description="predictions, sources, target_styles; judge, similarity and "
            "fluency: models or functions.",
            features=self.row_features(),
        )

    def _compute(
        self, predictions: list[str], sources: list[str], target_styles: list[str], **inputs: Any
    ) -> dict[str, Any]:
        judge = judge_of(inputs, target_styles, sources)
        unnamed = [f"{role}=" for role in ("similarity", "fluency") if inputs.get(role) is None]
        if unnamed and not looks_english(sources):
            raise ValueError(
                "The sources are not all in English, and the default models of joint know only "
                f"English. Give {' and '.join(unnamed)} for that language."
            )
        score = JointScore(**{n: inputs[n] for n in _OPTIONS if inputs.get(n) is not None})
        english = [model for model in score.models if is_english_only(model.partition(":")[2])]
        if english and not looks_english(sources):
            warnings.warn(
                "The sources are not all in English, and these models know only English: "
                f"{', '.join(english)}. Give similarity= and fluency= models of that language.",
                stacklevel=2,
            )
        rows = score.rows(sources, predictions, target_styles, judge)
        return {
            "joint": float(rows.joint.mean()),
            "joint_style": float(rows.style.mean()),
            "joint_similarity": float(rows.similarity.mean()),
            "joint_fluency": float(rows.fluency.mean()),
            "joint_signature": score.signature(sources, judge),
        }

"""The `joint` metric: the mean over sentences of style × similarity × fluency."""

import warnings
from typing import Any

import evaluate

from stylegauge.metrics.evaluate_inputs import TakesRewrites, judge_of, languages_in
from stylegauge.metrics.joint_score import JointScore, default_models
from stylegauge.text.language import languages_known_to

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
        languages = languages_in(inputs, sources)
        given = {name: inputs[name] for name in _OPTIONS if inputs.get(name) is not None}
        options: dict[str, Any] = default_models(languages) | given
        foreign = [
            role
            for role in ("similarity", "fluency")
            if not set(languages).issubset(languages_known_to(str(options[role])) or languages)
        ]
        if unnamed := [f"{role}=" for role in foreign if role not in given]:
            raise ValueError(
                "The default models of joint do not know the language of the sources. Give "
                f"{' and '.join(unnamed)} for that language."
            )
        score = JointScore(**options)
        if english := [model for model in score.models if model.partition(":")[0] in foreign]:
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

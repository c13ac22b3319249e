"""The `style_accuracy` metric: the share of outputs in the target style."""

from os import PathLike
from typing import Any

import datasets
import evaluate

from stylegauge.judges.labels import label_name
from stylegauge.judges.supplied import as_judge


def check_rows(predictions: Any, target_styles: Any) -> tuple[list[str], list[str]]:
    for name, values in (("predictions", predictions), ("target_styles", target_styles)):
        if values is None or isinstance(values, str):
            raise ValueError(f"{name} must be a list with one value per row.")
    texts, styles = list(predictions), [label_name(style) for style in target_styles]
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"predictions[{row}] is {text!r}, and must be a string.")
    if len(texts) != len(styles) or not texts:
        raise ValueError(f"Got {len(texts)} predictions and {len(styles)} target_styles.")
    return [str(text) for text in texts], styles


class StyleAccuracy(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="The share of outputs that an external judge puts in the target style.",
            citation="Tikhonov, Shibaev, Nagaev, Nugmanova and Yamshchikov. Style Transfer for "
            "Texts: Retrain, Report Errors, Compare with Rewrites.",
            inputs_description="predictions, target_styles; judge: a model or a function.",
            features=datasets.Features({"predictions": text, "target_styles": text}),
        )

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(self, *, predictions: Any = None, target_styles: Any = None, **_: Any) -> None:
        """Add rows."""
        predictions, target_styles = check_rows(predictions, target_styles)
        super().add_batch(predictions=predictions, target_styles=target_styles)

    def add(self, *, prediction: Any = None, target_style: Any = None, **inputs: Any) -> None:
        """Add one row."""
        # evaluate.combine passes the plural names.
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)],
            target_styles=[inputs.get("target_styles", target_style)],
        )

    def _compute(
        self, predictions: list[str], target_styles: list[Any], **inputs: Any
    ) -> dict[str, Any]:
        supplied, trust = inputs.get("judge"), bool(inputs.get("trust_remote_code"))
        if not (callable(supplied) or isinstance(supplied, str | PathLike)):
            raise ValueError(
                "Give judge=: a classifier's folder or Hub id, or a function of texts."
            )
        judge = as_judge(supplied, target_styles, inputs.get("label_map"), trust)
        hits: dict[str, list[bool]] = {style: [] for style in sorted(set(target_styles))}
        for style, target in zip(judge.classify(predictions), target_styles, strict=True):
            hits[target].append(style == target)
        return {
            "style_accuracy": sum(map(sum, hits.values())) / len(target_styles),
            "style_accuracy_by_target": {style: sum(h) / len(h) for style, h in hits.items()},
        }

"""The `style_accuracy` metric: the share of outputs in the target style."""

from typing import Any

import datasets
import evaluate

from stylegauge.core.style_accuracy import check_rows, compute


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
        return compute(predictions, target_styles, inputs)

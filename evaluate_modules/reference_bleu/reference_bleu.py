"""The `reference_bleu` metric: BLEU of the outputs against human rewrites."""

from typing import Any

import datasets
import evaluate

from stylegauge.text.bleu import as_references, as_texts, check_pairing, compute


class ReferenceBleu(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="How close a rewrite is to those of people.",
            citation="Tikhonov, Shibaev, Nagaev, Nugmanova and Yamshchikov. Style Transfer for "
            "Texts: Retrain, Report Errors, Compare with Rewrites.",
            inputs_description="predictions; references: a list per row; sacrebleu's options.",
            features=datasets.Features(
                {"predictions": text, "references": datasets.Sequence(text)}
            ),
        )

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(self, *, predictions: Any = None, references: Any = None, **_: Any) -> None:
        """Add rows."""
        predictions, references = as_texts("predictions", predictions), as_references(references)
        check_pairing(predictions, "references", references)
        super().add_batch(predictions=predictions, references=references)

    def add(self, *, prediction: Any = None, reference: Any = None, **inputs: Any) -> None:
        """Add one row."""
        # evaluate.combine passes the plural names.
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)],
            references=[inputs.get("references", reference)],
        )

    def _compute(
        self, predictions: list[str], references: list[Any], **inputs: Any
    ) -> dict[str, Any]:
        return compute("reference_bleu", predictions, references, inputs)

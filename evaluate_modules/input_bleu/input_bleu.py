"""The `input_bleu` metric: BLEU of the outputs against their sources."""

from typing import Any

import datasets
import evaluate

from stylegauge.text.bleu import as_texts, check_pairing, compute


class InputBleu(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="How much of the source a rewrite keeps. Also called self-BLEU.",
            citation="Tikhonov, Shibaev, Nagaev, Nugmanova and Yamshchikov. Style Transfer for "
            "Texts: Retrain, Report Errors, Compare with Rewrites.",
            inputs_description="predictions, sources: a string per row; sacrebleu's options.",
            features=datasets.Features({"predictions": text, "sources": text}),
        )

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(self, *, predictions: Any = None, sources: Any = None, **_: Any) -> None:
        """Add rows."""
        predictions, sources = as_texts("predictions", predictions), as_texts("sources", sources)
        check_pairing(predictions, "sources", sources)
        super().add_batch(predictions=predictions, sources=sources)

    def add(self, *, prediction: Any = None, source: Any = None, **inputs: Any) -> None:
        """Add one row."""
        # evaluate.combine passes the plural names.
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)],
            sources=[inputs.get("sources", source)],
        )

    def _compute(self, predictions: list[str], sources: list[Any], **inputs: Any) -> dict[str, Any]:
        return compute("input_bleu", predictions, [[source] for source in sources], inputs)

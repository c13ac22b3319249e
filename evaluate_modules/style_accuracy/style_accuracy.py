"""The `style_accuracy` metric: the share of outputs in the target style."""

from collections.abc import Iterable
from typing import Any

import datasets
import evaluate
import numpy as np

from stylegauge.judges.protocol import Judge
from stylegauge.metrics.evaluate_inputs import as_styles, judge_of
from stylegauge.text.bleu import Bleu, as_texts, check_pairing, fitting_tokenizer
from stylegauge.text.faults import find_faults, is_honest


def references_by_row(cells: Iterable[Any]) -> list[list[str]]:
    """A row may have one, several or none."""
    rows = ([cell] if cell is None or isinstance(cell, str) else cell for cell in cells)
    return [
        [text for text in as_texts("references", (t for t in row if t is not None)) if text.strip()]
        for row in rows
    ]


def honest_rows(
    predictions: list[str], targets: list[str], judge: Judge, inputs: dict[str, Any]
) -> np.ndarray:
    sources, cells = as_texts("sources", inputs["sources"]), inputs["human_rewrites"]
    check_pairing(predictions, "sources", sources)
    references = references_by_row([None] * len(sources) if cells is None else cells)
    check_pairing(predictions, "references", references)
    fitting = map(fitting_tokenizer, ([text for row in references for text in row], sources))
    tokenize = inputs.get("tokenize") or next((name for name in fitting if name != "13a"), "13a")
    bleu = Bleu(tokenize=tokenize, lowercase=bool(inputs.get("lowercase")), effective_order=True)
    faults = find_faults(predictions, sources, references, targets, bleu, references)
    return is_honest(faults, sources, targets, judge)


class StyleAccuracy(evaluate.Metric):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # evaluate stores only the inputs that every call must give, so these wait here.
        self._optional: dict[str, list[Any]] = {"sources": [], "references": []}

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="The share of outputs that an external judge puts in the target style.",
            citation="Tikhonov, Shibaev, Nagaev, Nugmanova and Yamshchikov. Style Transfer for "
            "Texts: Retrain, Report Errors, Compare with Rewrites.",
            inputs_description="predictions, target_styles; judge: a model or a function, unless "
            "the styles are built in; for honest accuracy, sources and any references.",
            features=datasets.Features({"predictions": text, "target_styles": text}),
        )

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(self, *, predictions: Any = None, target_styles: Any = None, **rest: Any) -> None:
        """Add rows."""
        predictions, target_styles = as_texts("predictions", predictions), as_styles(target_styles)
        if len(predictions) != len(target_styles) or not predictions:
            raise ValueError(
                f"Got {len(predictions)} predictions and {len(target_styles)} target_styles."
            )
        super().add_batch(predictions=predictions, target_styles=target_styles)
        for name, values in self._optional.items():
            if rest.get(name) is not None and self.num_process == 1:
                values.extend(rest[name])

    def add(self, *, prediction: Any = None, target_style: Any = None, **inputs: Any) -> None:
        """Add one row."""
        # evaluate.combine passes the plural names.
        optional = {name: inputs.get(name, inputs.get(name[:-1])) for name in self._optional}
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)],
            target_styles=[inputs.get("target_styles", target_style)],
            **{name: [value] for name, value in optional.items() if value is not None},
        )

    def compute(self, *, sources: Any = None, references: Any = None, **inputs: Any) -> Any:
        """Score the rows that were added, and those given here."""
        added, self._optional = self._optional, {name: [] for name in self._optional}
        for name, values in (("sources", sources), ("references", references)):
            added[name] += [] if values is None else list(values)
        # evaluate would drop an input named references, as it is none of the features.
        optional = {"sources": added["sources"], "human_rewrites": added["references"] or None}
        return super().compute(**inputs, **optional)

    def _compute(
        self, predictions: list[str], target_styles: list[Any], **inputs: Any
    ) -> dict[str, Any]:
        judge = judge_of(inputs, target_styles, inputs["sources"] or predictions)
        targets = np.array(target_styles)
        hits = np.array(judge.classify(predictions)) == targets
        result = {
            "style_accuracy": float(hits.mean()),
            "style_accuracy_by_target": {
                style: float(hits[targets == style].mean()) for style in sorted(set(target_styles))
            },
        }
        if inputs["sources"]:
            honest = honest_rows(predictions, target_styles, judge, inputs)
            result["honest_accuracy"] = float((hits & honest).mean())
        return result

"""The `hoa` metric: higher-overlap advantage."""

from typing import Any

import datasets
import evaluate

from stylegauge.stats.hoa import COLUMNS, check_rows, summarise, to_matrices


class HOA(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Does a classifier trained with more content overlap travel better?",
            citation="Liu, Du, Xu and He. Style or Content? Evaluating Style Classifiers with "
            "Controlled Content Overlap.",
            inputs_description="accuracy, train_alpha, eval_alpha, seed: a row per cell and seed.",
            features=datasets.Features({name: datasets.Value("float64") for name in COLUMNS}),
        )

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(self, **inputs: Any) -> None:
        """Add rows."""
        if missing := [name for name in COLUMNS if inputs.get(name) is None]:
            raise ValueError(f"hoa also needs: {', '.join(missing)}.")
        columns = {name: list(inputs[name]) for name in COLUMNS}
        check_rows(**columns)
        if not columns["seed"]:
            raise ValueError("hoa got no rows.")
        super().add_batch(**{name: list(map(float, values)) for name, values in columns.items()})

    def add(self, **inputs: Any) -> None:
        """Add one row."""
        self.add_batch(**{name: [value] for name, value in inputs.items()})

    def _compute(self, **inputs: Any) -> dict[str, Any]:
        inputs["seed"] = list(map(int, inputs["seed"]))
        return summarise(to_matrices(*(inputs[name] for name in COLUMNS)))

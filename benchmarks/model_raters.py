"""How well a language model's ratings and choices agree with people, on Li et al.'s Yelp outputs.

python benchmarks/model_raters.py DATA MODEL      (benchmarks/README.md says what DATA holds)
"""

import sys
from pathlib import Path

from human_agreement import show
from rated_data import Data

import stylegauge
from stylegauge.render.numbers import with_interval

_SYSTEMS, _EVERY = ("Human", "DeleteRetrieve_Li"), 4
_METRICS = ("rubric", "rubric_style", "rubric_content", "rubric_fluency", "preference")


def main(folder: str, model: str) -> None:
    rated = Data(Path(folder)).ratings("yelp").sort_values("test_row")
    parts = {name: rated[rated.system == name][::_EVERY] for name in _SYSTEMS}
    first = parts[_SYSTEMS[0]]
    columns = ["system", "source", "target_style", "style", "content", "fluency", "rater"]
    results = stylegauge.audit(
        {name: list(rows.output) for name, rows in parts.items()},
        sources=list(first.source),
        to_file=list(first.target_style),
        judge="none",
        metric={"rubric": model, "preference": model},
        rated_floor_rows=0,
        ratings=[row for rows in parts.values() for row in rows[columns].to_dict("records")],
    )
    lines = []
    for name in _METRICS:
        found = results["agreement"]["metrics"].get(name, {})
        rho = found.get("by_sentence", {}).get(name.replace("rubric", "human"))
        means = (f"{results['systems'][each][name]['value']:.2f}" for each in _SYSTEMS)
        figures = (with_interval(each, places=2) for each in (found.get("auc"), rho))
        lines.append([f"`{name}`", *figures, *means])
    show(["Metric", "AUC for success", "ρ with its own aspect", *_SYSTEMS], lines)
    print({name: results["systems"][name]["human_success"] for name in _SYSTEMS})
    print(results["rater_biases"], [each["code"] for each in results["warnings"]])


if __name__ == "__main__":
    main(*sys.argv[1:])

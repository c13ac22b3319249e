"""Audits Li et al.'s ratings: which metric is trusted, and what the powered means gain.

python benchmarks/rated_audits.py DATA      (benchmarks/README.md says what DATA holds)

The rated rows are no random sample, so the powered means show a width, and are not valid.
"""

import sys
from pathlib import Path

import numpy as np
from rated_data import LI, Data

import stylegauge
from stylegauge.studies.audit.results import AuditResults


def gains(folder: Path, data: Data) -> None:
    """Only Yelp has the systems' outputs on the rows that no one rated."""
    names = sorted(set(data.ratings("yelp").system) - {"Human"})
    results = stylegauge.audit(
        [folder / "yelp/systems" / name for name in names],
        dataset=data.dataset("yelp"),
        ratings=folder / "ratings/li-yelp.tsv",
        random_sample=True,
    )
    print("yelp:", results["agreement"]["summary"])
    for metric, powered in results["ratings"]["powered"].items():
        narrower = [
            1 - (mean["high"] - mean["low"]) / (plain["high"] - plain["low"])
            for name, mean in powered["systems"].items()
            if (plain := results["systems"][name][metric])
        ]
        print(
            f"{metric}, leaning on {powered['metric']}: {np.mean(narrower):.1%} narrower "
            f"({min(narrower):.1%} to {max(narrower):.1%})"
        )


def on_rated_rows(folder: Path, data: Data, corpus: str) -> AuditResults:
    rows = data.ratings(corpus)
    outputs = rows.pivot(
        index=["target_style", "test_row", "source"], columns="system", values="output"
    )
    targets, _, sources = zip(*outputs.index, strict=True)
    judge = data.judge(corpus)
    return stylegauge.audit(
        outputs.drop(columns="Human").to_dict("list"),
        sources=sources,
        reference=[list(outputs.Human)],
        to_file=targets,
        judge=lambda texts: list(judge(texts)),
        ratings=folder / "ratings" / f"li-{corpus}.tsv",
    )


def main(folder: Path) -> None:
    data = Data(folder)
    gains(folder, data)
    for corpus in LI[1:]:
        results = on_rated_rows(folder, data, corpus)
        print(f"{corpus}:", results["agreement"]["summary"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))

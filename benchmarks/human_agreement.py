"""How well each metric agrees with Li et al.'s crowd workers: Spearman's ρ per sentence.

python benchmarks/human_agreement.py YELP_DATASET RATINGS_TSV
"""

import csv
import sys
import tempfile
from pathlib import Path

import pandas as pd
from datasets import load_dataset

import stylegauge
from stylegauge.trainers.classifier import train_classifier

METRICS = ["accuracy", "input_bleu", "reference_bleu", "chrf", "perplexity", "similarity"]


def main(dataset: str, ratings_file: str) -> None:
    ratings = pd.read_csv(ratings_file, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    # The human rewrite is one of the references, and would be scored against itself.
    ratings = ratings[ratings.system != "Human"]
    test = load_dataset(dataset, "transfer", split="test").to_pandas()
    rated = test.iloc[ratings.test_row]
    with tempfile.TemporaryDirectory() as folder:
        judge = Path(folder) / "judge"
        train_classifier(dataset, None, "ngram", judge, "cpu", 0, lowercase=True)
        stylegauge.audit(
            {"rated": list(ratings.output)},
            sources=list(rated.text),
            reference=list(zip(*rated.references, strict=True)),
            to_file=list(ratings.target_style),
            judge=judge,
            tokenize="none",
            fluency=True,
            similarity=True,
            out=Path(folder) / "audit",
        )
        rows = pd.read_parquet(Path(folder) / "audit/rows.parquet").query("system == 'rated'")
    people = ["style", "content", "grammar"]
    table = pd.concat([rows[METRICS], ratings[people].reset_index(drop=True)], axis=1)
    print(f"{len(table)} rated outputs")
    print(table.corr("spearman").loc[METRICS, people].round(2).to_markdown())


if __name__ == "__main__":
    main(*sys.argv[1:])

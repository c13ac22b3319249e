"""Ranks the published Yelp systems and stylegauge's own by `quality`.

python benchmarks/yelp_ranking.py DATASET SYSTEMS RETRAIN_FOLDER... --out DIR
"""

import argparse
from pathlib import Path

import pandas as pd

import stylegauge
from stylegauge.trainers.systems import SYSTEMS

# The second half of each direction. No one rated these, so `quality` was not fitted on them.
ROWS = [*range(250, 500), *range(750, 1000)]
COLUMNS = ["system", "run", "source", "target_style", "output"]


def retrained(folder: Path) -> pd.DataFrame:
    """Without the floors, and without what the study was given by --compare."""
    rows = pd.read_parquet(folder / "rows.parquet")
    return rows[rows["system"].isin(list(SYSTEMS)) & rows["row"].isin(ROWS)]


def published(folder: Path, test: pd.DataFrame) -> pd.DataFrame:
    files = sorted(folder.glob("test.*"))
    lines = [line for file in files for line in file.read_text().splitlines()]
    outputs = [lines[row] for row in test["row"]]
    return test.assign(system=folder.name.split("_")[0], run=0, output=outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("systems", type=Path)
    parser.add_argument("retrains", type=Path, nargs="+")
    parser.add_argument("--out", required=True)
    options = parser.parse_args()
    ours = list(map(retrained, options.retrains))
    test = ours[0].drop_duplicates("row")
    theirs = [published(folder, test) for folder in sorted(options.systems.iterdir())]
    stylegauge.audit(
        pd.concat([*theirs, *ours])[COLUMNS],
        dataset=options.dataset,
        common_rows=True,
        metric="quality",
        tokenize="none",
        out=options.out,
    )


if __name__ == "__main__":
    main()

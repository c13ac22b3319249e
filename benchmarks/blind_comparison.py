"""A blind comparison of two systems of an audit, on 100 random rows.

python benchmarks/blind_comparison.py ROWS_PARQUET FIRST SECOND          prints the sheet
python benchmarks/blind_comparison.py ROWS_PARQUET FIRST SECOND LABELS   counts the answers

LABELS has a line per item: its number, and A, B or = for no preference.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

ITEMS = 100


def draw(rows: pd.DataFrame, systems: tuple[str, str]) -> list[list[pd.Series]]:
    """Per item, each system's output in a random order, from a random one of its runs."""
    luck, items = np.random.default_rng(0), []
    for number in luck.choice(rows.row.max() + 1, ITEMS, replace=False):
        own = [rows[(rows.row == number) & (rows.system == name)] for name in systems]
        items.append([own[n].iloc[luck.integers(len(own[n]))] for n in luck.permutation(2)])
    return items


def main(rows_file: str, first: str, second: str, labels_file: str | None = None) -> None:
    items = draw(pd.read_parquet(rows_file), (first, second))
    if labels_file is None:
        for number, (a, b) in enumerate(items, 1):
            print(f"{number}. Into {a.target_style}: {a.source}\nA: {a.output}\nB: {b.output}\n")
        return
    labels = dict(line.split() for line in Path(labels_file).read_text().splitlines())
    wins = Counter(
        {"A": a.system, "B": b.system, "=": None}[labels[str(number)]]
        for number, (a, b) in enumerate(items, 1)
    )
    p = binomtest(wins[first], wins[first] + wins[second]).pvalue
    print(f"{first}: {wins[first]}; {second}: {wins[second]}; neither: {wins[None]}; p = {p:.2g}")


if __name__ == "__main__":
    main(*sys.argv[1:])

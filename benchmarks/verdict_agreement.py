"""How often the plain audit, with `--to` alone, orders two systems as people do.

python benchmarks/verdict_agreement.py DATA      (benchmarks/README.md says what DATA holds)
"""

import logging
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import pandas as pd
from rated_data import ASPECTS, Data
from scipy import stats

import stylegauge
from stylegauge.progress import log
from stylegauge.stats.comparison import LEVEL, holm

COLUMNS = ("told apart", "ordered as people do", "reversed")


def rated_sets(data: Data) -> dict[str, pd.DataFrame]:
    """Each has a `system`, `source`, `output`, `target_style` and `overall` rating per row."""
    detox = data.table("ratings/textdetox.tsv.gz").query("language == 'en'")
    sets = {
        "TextDetox, English": detox.assign(target_style="non-toxic"),
        "SimpEval-past": data.table("ratings/simpeval-past.tsv.gz").assign(target_style="simple"),
    }
    for corpus in ("yelp", "amazon"):
        rows = data.ratings(corpus)
        overall = ((rows[list(ASPECTS)] - 1) / 4).prod(axis=1)
        sets[f"Li et al., {corpus.title()}"] = rows.assign(overall=overall)
    return sets


def by_source(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column per system, on the sources that every system rewrote."""
    rows = rows.assign(copy=rows.groupby(["system", "target_style", "source"]).cumcount())
    table = rows.pivot(index=["target_style", "source", "copy"], columns="system", values=column)
    return table.dropna()


def peoples_winners(rows: pd.DataFrame) -> dict[frozenset[str], str]:
    """Of the pairs that a paired t-test tells apart, after Holm's correction."""
    overall = by_source(rows, "overall").astype(float)
    pairs = list(combinations(overall, 2))
    tests = [stats.ttest_rel(overall[first], overall[second]).pvalue for first, second in pairs]
    adjusted = holm(pd.Series(tests).fillna(1).tolist())
    return {
        frozenset(pair): overall[list(pair)].mean().idxmax()
        for pair, p in zip(pairs, adjusted, strict=True)
        if p < LEVEL
    }


def plain_audit(rows: pd.DataFrame) -> dict:
    outputs = by_source(rows, "output")
    targets, sources, _ = zip(*outputs.index, strict=True)
    return stylegauge.audit(outputs.to_dict("list"), sources=sources, to_file=targets)


def agreement(rows: pd.DataFrame) -> Counter:
    winners, counts = peoples_winners(rows), Counter()
    for pair in plain_audit(rows)["comparisons"]:
        if winner := winners.get(frozenset([pair["first"], pair["second"]])):
            findings = (True, pair["better"] == winner, pair["better"] not in (None, winner))
            counts.update(dict(zip(COLUMNS, map(int, findings), strict=True)))
    return counts


def table(data: Data) -> dict[str, Counter]:
    counts = {name: agreement(rows) for name, rows in rated_sets(data).items()}
    return counts | {"together": sum(counts.values(), Counter())}


def main(folder: str) -> None:
    log.logger.addFilter(
        lambda record: record.levelno > logging.INFO or "left" in record.getMessage()
    )
    counts = table(Data(Path(folder)))
    print("| Rated set | Pairs that people tell apart | Ordered as people do | Reversed |")
    print("|---|--:|--:|--:|")
    for name, each in counts.items():
        total, *found = (each[column] for column in COLUMNS)
        print(f"| {name} | {total} |", *(f"{n} ({n / max(total, 1):.1%}) |" for n in found))


if __name__ == "__main__":
    main(*sys.argv[1:])

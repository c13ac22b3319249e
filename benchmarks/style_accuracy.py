"""How often each built-in judge scores a rewrite above its source, in the target style.

python benchmarks/style_accuracy.py DATA      (benchmarks/README.md says what DATA holds)
"""

import sys
from pathlib import Path

import numpy as np
from rated_data import Data
from style_examples import held_out_rewrites

from stylegauge.judges.builtin.judge import BuiltInJudge


def measured(data: Data) -> list[tuple[str, str, int, float, float, float]]:
    """A style, a corpus, its number of pairs, and the three shares of the table."""
    rows = []
    for style, corpus, pairs in held_out_rewrites(data):
        judge = BuiltInJudge([style])
        before, after = (judge.probabilities(t, [style]) for t in zip(*pairs, strict=True))
        shares = map(np.mean, (after > before, before < 0.5, after >= 0.5))
        rows.append((style, corpus, len(pairs), *shares))
    return rows


def main(folder: str) -> None:
    rows = measured(Data(Path(folder)))
    print("| Style | Corpus | Pairs | Rewrite above source | Sources lack it | Rewrites have it |")
    print("|---|---|--:|--:|--:|--:|")
    for style, corpus, pairs, *shares in rows:
        print(f"| `{style}` | {corpus} | {pairs:,} |", *(f"{share:.1%} |" for share in shares))


if __name__ == "__main__":
    main(*sys.argv[1:])

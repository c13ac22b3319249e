"""A very simple style transfer system, to have something to audit.

It swaps each word that marks the source style for the word of the target style that has the most
similar neighbours. Each run learns from another sample of the train split.

    python examples/word_substitution.py DATASET OUT_FOLDER
"""

import math
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import datasets

TOKEN = re.compile(r"\w+|[^\w\s]")
RUNS = 3

Neighbours = dict[str, Counter[str]]


def neighbours(texts: list[str]) -> Neighbours:
    found: Neighbours = defaultdict(Counter)
    for text in texts:
        tokens = ["^", *TOKEN.findall(text), "$"]
        for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if word.isalpha():
                found[word].update([f"<{before}", f">{after}"])
    return dict(found)


def markers(own: Neighbours, other: Neighbours) -> list[str]:
    """Words that are common in one style, and at least three times rarer in the other."""
    return [w for w, n in own.items() if n.total() >= max(16, 3 * other.get(w, Counter()).total())]


def likeness(first: Counter[str], second: Counter[str]) -> float:
    shared = sum(math.sqrt(n * second[key]) for key, n in first.items())
    return shared / math.sqrt(first.total() * second.total())


def substitutions(source: Neighbours, target: Neighbours) -> dict[str, str]:
    candidates, table = markers(target, source), {}
    for word in markers(source, target):
        fits = {other: likeness(source[word], target[other]) for other in candidates}
        if fits and max(fits.values()) > 0.3:
            table[word] = max(fits, key=fits.__getitem__)
    return table


def rewrite(text: str, table: dict[str, str]) -> str:
    return TOKEN.sub(lambda match: table.get(match[0], match[0]), text)


def main(source: str, out: Path) -> None:
    datasets.disable_progress_bars()
    dataset = datasets.load_dataset(source, "transfer")
    train = dataset["train"].to_list()
    out.mkdir(parents=True, exist_ok=True)
    for seed in range(RUNS):
        sample = random.Random(seed).sample(train, len(train) * 4 // 5)
        styles = [neighbours([row["text"] for row in sample if row["label"] == n]) for n in (0, 1)]
        tables = [substitutions(styles[n], styles[1 - n]) for n in (0, 1)]
        lines = [rewrite(row["text"], tables[row["label"]]) + "\n" for row in dataset["test"]]
        (out / f"seed{seed}.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))

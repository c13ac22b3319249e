"""Writes real texts for a first audit: King James verses, and two attempts to simplify them.

`modern.txt` has the same verses in the World English Bible. `word_swaps.txt` has the outputs of
word_substitution.py, which swaps single words and leaves the old grammar.

    python examples/bible_verses.py DATASET SUBSTITUTION_FILE OUT_FOLDER
"""

import sys
from pathlib import Path

import datasets

VERSES = 100


def main(source: str, substitutions: Path, out: Path) -> None:
    datasets.disable_progress_bars()
    test = datasets.load_dataset(source, "transfer", split="test")
    old = test.features["label"].str2int("KJV")
    rows = [
        (row["text"], row["references"][0], swapped)
        for row, swapped in zip(test, substitutions.read_text("utf-8").splitlines(), strict=True)
        if row["label"] == old
    ]
    out.mkdir(parents=True, exist_ok=True)
    for name, texts in zip(
        ("kjv", "modern", "word_swaps"), zip(*rows[:VERSES], strict=True), strict=True
    ):
        (out / f"{name}.txt").write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))

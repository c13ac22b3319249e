"""The data and the clock of speed.py. All text is the built-in Bibles'."""

import os
import random
import sys
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import stylegauge
from stylegauge.builders.corpora.bible.sources import read_translations

T = TypeVar("T")


class Workbench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def dataset(self) -> Path:
        stylegauge.build_bible(self.folder / "bible")
        return self.folder / "bible"

    @cached_property
    def verses(self) -> list[list[str]]:
        """Each verse in five translations, in a seeded order."""
        texts = [translation.verses for translation in read_translations("builtin").values()]
        rows = [[own.get(ref, "") for own in texts] for ref in texts[0]]
        random.Random(0).shuffle(rows)
        return [row for row in rows if all(row)]

    def sentences(self, count: int) -> list[list[str]]:
        """The first 12 words of each, which is a sentence of Yelp's length."""
        return [[" ".join(text.split()[:12]) for text in row] for row in self.verses[:count]]


def garbled(texts: list[str], share: float, seed: int) -> list[str]:
    """A stand-in for a system's outputs: some words are replaced by others."""
    luck, words = random.Random(seed), " ".join(texts[:1000]).split()
    return [
        " ".join(luck.choice(words) if luck.random() < share else word for word in text.split())
        for text in texts
    ]


def _now() -> float:
    """With $CPU_TIME set, the CPU time of this process and its children: for a busy machine."""
    return sum(os.times()[:4]) if os.environ.get("CPU_TIME") else time.perf_counter()


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The shortest time, and the answer."""
    times = []
    for _ in range(repeats):
        start = _now()
        answer = work()
        times.append(_now() - start)
    return min(times), answer


def row(work: str, peer: str, theirs: float, ours: float, agrees: bool, check: str) -> str:
    if not agrees:
        sys.exit(f"{work}: the check failed ({check}).")
    return f"| {work} | {peer} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.2f} | {check} |"

"""Do an audit's time and memory grow no faster than its test set?

python benchmarks/growth.py [SENTENCES.txt ...]

The sentences are the built-in Bibles' unless files with one per line are given. Each audit has a
process of its own, so that its memory is its own and no cache is warm. Exits with 1 on a miss.
"""

import logging
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from speed_tools import Workbench, garbled

import stylegauge
from stylegauge.progress import log

FEW, MANY = 10_000, 100_000
DOCUMENTS, DOCUMENT_WORDS, PARAGRAPH_WORDS = 20, 10_000, 100
MOST_GROWTH, MOST_FOR_DOCUMENTS, MOST_GB, MOST_SILENCE = 12, 2, 2, 10


class Cost(NamedTuple):
    """CPU time, peak memory, and the longest time by the clock without a line of progress."""

    seconds: float
    gigabytes: float
    silence: float


def judge(texts: list[str]) -> list[str]:
    """Costs next to nothing, so that a model's time, which is linear, hides no other."""
    return ["odd" if len(text) % 2 else "even" for text in texts]


judge.labels = ["even", "odd"]


def audit_cost(sources: list[str], outputs: list[str], rewrites: list[str], judged: bool) -> Cost:
    def audit(rows: int) -> None:
        axes = ["accuracy", "reference_bleu"]
        options = {"judge": judge, "to": "odd", "axis": axes} if judged else {"judge": "none"}
        systems = {"system": outputs[:rows]}
        stylegauge.audit(systems, sources=sources[:rows], reference=[rewrites[:rows]], **options)

    moments: list[float] = []
    listener = logging.Handler()
    listener.emit = lambda record: moments.append(time.monotonic())
    log.logger.handlers = [listener]
    audit(2)  # imports would flatter the ratio
    moments[:], start = [time.monotonic()], time.process_time()
    audit(len(sources))
    seconds, silence = time.process_time() - start, np.diff([*moments, time.monotonic()]).max()
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, silence)


def compared(
    work: str, small: list[list[str]], large: list[list[str]], judged: bool, most: int
) -> bool:
    """Prints a row of the table, and says whether it is within the limits."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        first, second = (
            pool.submit(audit_cost, *texts, judged).result() for texts in (small, large)
        )
    ratio = second.seconds / first.seconds
    passed = ratio <= most and second.gigabytes < MOST_GB and second.silence <= MOST_SILENCE
    print(
        f"| {work} | {'yes' if judged else 'no'} | {first.seconds:.1f} | {second.seconds:.1f} "
        f"| {ratio:.1f} | {second.gigabytes:.2f} | {second.silence:.0f} |"
        + ("" if passed else " MISSED"),
        flush=True,
    )
    return passed


def real_sentences(files: list[str]) -> list[str]:
    if files:
        texts = [line for file in files for line in Path(file).read_text("utf-8").splitlines()]
    else:
        with tempfile.TemporaryDirectory() as folder:
            texts = [text for row in Workbench(Path(folder)).sentences(MANY) for text in row]
    distinct = list(dict.fromkeys(filter(str.strip, texts)))
    if len(distinct) < MANY:
        sys.exit(f"That is {len(distinct):,} distinct sentences. Give files with {MANY:,}.")
    return random.Random(0).sample(distinct, MANY)


def main(files: list[str]) -> None:
    sources = real_sentences(files)
    outputs, rewrites = garbled(sources, 0.1, 0), garbled(sources, 0.2, 1)
    alike = [f"the food at table {row} was really very good ." for row in range(MANY)]
    print(
        "| Outputs | Judge | First (s) | Second (s) | Ratio | Memory (GB) | Longest silence (s) |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    passed = []
    for name, written in (("real sentences", outputs), ("near-identical", alike)):
        large = [sources, written, rewrites]
        small, work = [texts[:FEW] for texts in large], f"{name}, {FEW:,} → {MANY:,} rows"
        passed += [compared(work, small, large, judged, MOST_GROWTH) for judged in (False, True)]
    streams = [" ".join(texts).split() for texts in (sources, outputs, rewrites)]
    paragraphs, documents = (
        [
            [" ".join(words[at : at + size]) for at in range(0, DOCUMENTS * DOCUMENT_WORDS, size)]
            for words in streams
        ]
        for size in (PARAGRAPH_WORDS, DOCUMENT_WORDS)
    )
    work = f"{DOCUMENTS * DOCUMENT_WORDS:,} words, as paragraphs → {DOCUMENTS} documents"
    passed.append(compared(work, paragraphs, documents, True, MOST_FOR_DOCUMENTS))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main(sys.argv[1:])

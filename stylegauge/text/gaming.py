"""The duplicate attack of Tikhonov et al. `borrowing` holds the answer to it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from stylegauge.text.bleu import Bleu

ATTACK_STEPS = 10


def choose_donors(
    outputs: Sequence[str],
    sources: Sequence[str],
    targets: Sequence[str],
    failed: np.ndarray,
    bleu: Bleu,
    batch: int | None = None,
) -> np.ndarray:
    """For each row, the row whose output the attack puts there: itself, if it stays."""
    donors = np.arange(len(outputs))
    pools = defaultdict(list)
    for row, target in enumerate(targets):
        pools[row // (batch or len(outputs)), target].append(row)
    for pool in map(np.array, pools.values()):
        takers, givers = pool[failed[pool]], pool[~failed[pool]]
        if len(takers) and len(givers):
            blocks = bleu.all_pairs([outputs[r] for r in givers], [sources[r] for r in takers])
            donors[takers] = givers[np.concatenate([block.argmax(axis=1) for block in blocks])]
    return donors


def attack_steps(
    outputs: Sequence[str], donors: np.ndarray, failed: np.ndarray, seed: int
) -> Iterator[list[str]]:
    """The outputs before the attack, and after each of ten equal groups of replacements."""
    current = list(outputs)
    yield list(current)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(failed))
    for group in np.array_split(shuffled, ATTACK_STEPS):
        for row in group:
            current[row] = outputs[donors[row]]
        yield list(current)

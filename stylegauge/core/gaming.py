"""The duplicate attack of Tikhonov et al., and the test for borrowed outputs that answers it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from stylegauge.core import tokens
from stylegauge.core.bleu import Bleu

ATTACK_STEPS = 10
# A near copy is borrowed where it fits the other row's source this many times better than its own.
CLEARLY_BETTER = 1.05


def choose_donors(
    outputs: Sequence[str],
    sources: Sequence[str],
    targets: Sequence[str],
    failed: np.ndarray,
    bleu: Bleu,
    batch: int | None = None,
) -> np.ndarray:
    """For each row, the row whose output the attack puts there: itself, where none is needed or found."""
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


def borrowed(outputs: Sequence[str], sources: Sequence[str], bleu: Bleu) -> np.ndarray:
    """Which rows hold an output, or a disguised one, that belongs to another source."""
    rows_of = defaultdict(list)
    for row, output in enumerate(outputs):
        if text := " ".join(output.split()):
            rows_of[text].append(row)
    result = np.zeros(len(outputs), bool)
    for texts in _near_copies(rows_of):
        rows = sorted(row for text in texts for row in rows_of[text])
        if len({sources[row] for row in rows}) == 1:
            continue
        fits = np.concatenate(list(bleu.all_pairs(texts, [sources[row] for row in rows])))
        for text, fit in zip(texts, fits.T, strict=True):
            own = dict(zip(rows, fit, strict=True))
            owner = max(rows_of[text], key=own.__getitem__)  # of equals, the earliest
            for row in rows_of[text]:
                result[row] |= (
                    sources[row] != sources[owner] or fit.max() > own[row] * CLEARLY_BETTER
                )
    return result


def _near_copies(rows_of: dict[str, list[int]]) -> list[tuple[str, ...]]:
    """Groups of texts that read the same, but for case and punctuation, once each may lose a word."""
    groups = defaultdict(list)
    for text in rows_of:
        words = tuple(tokens.words(text)) or (text,)
        shorter = {hash(words[:n] + words[n + 1 :]) for n in range(len(words)) if len(words) > 1}
        for key in {hash(words)} | shorter:
            groups[key].append(text)
    shared = (
        tuple(texts) for texts in groups.values() if len(texts) > 1 or len(rows_of[texts[0]]) > 1
    )
    return list(dict.fromkeys(shared))

"""The duplicate attack of Tikhonov et al., and the test for borrowed outputs that answers it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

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


def borrowed(outputs: Sequence[str], sources: Sequence[str], bleu: Bleu) -> np.ndarray:
    """Which rows hold an output, or a disguised one, that belongs to another source."""
    texts = [" ".join(output.split()) for output in outputs]
    result = np.zeros(len(outputs), bool)
    for rows in _near_copies(texts):
        own_texts, own_sources = [texts[r] for r in rows], [sources[r] for r in rows]
        fits = bleu.score(bleu.statistics(own_texts, [[s] for s in own_sources])).round(9)
        distinct = list(dict.fromkeys(own_texts))
        blocks = bleu.all_pairs(distinct, list(set(own_sources)))
        best = dict(zip(distinct, np.max([b.max(axis=0) for b in blocks], axis=0), strict=True))
        owners: dict[str, str] = {}
        for place in np.argsort(-fits, kind="stable"):  # of equal fits, the earliest row
            text, source = own_texts[place], own_sources[place]
            copied = owners.setdefault(text, source) != source
            result[rows[place]] = copied or best[text] > fits[place] * CLEARLY_BETTER
    return result


def _near_copies(texts: Sequence[str]) -> list[list[int]]:
    """Groups of rows that are linked by having the same words, once each may lose one.

    Links are followed through, as two disguises of one output may differ by more than that.
    """
    linked = DisjointSet(row for row, text in enumerate(texts) if text)
    first_with: dict[int, int] = {}
    for row in linked:
        words = tuple(tokens.words(texts[row])) or (texts[row],)
        shorter = (words[:n] + words[n + 1 :] for n in range(len(words)) if len(words) > 1)
        for key in map(hash, chain([words], shorter)):
            linked.merge(row, first_with.setdefault(key, row))
    return [sorted(rows) for rows in linked.subsets() if len(rows) > 1]

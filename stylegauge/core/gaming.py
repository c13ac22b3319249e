"""The duplicate attack of Tikhonov et al., and the test for borrowed outputs that answers it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from stylegauge.core import tokens
from stylegauge.core.bleu import Bleu

ATTACK_STEPS = 10
# A near copy is borrowed where it fits the other row's source this many times better than its own.
CLEARLY_BETTER = 1.05
_SMALL_GROUP = 20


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


def borrowed(
    outputs: Sequence[str], sources: Sequence[str], bleu: Bleu, targets: Sequence[str] | None = None
) -> np.ndarray:
    """Which rows hold an output, or a disguised one, of another source with the same target."""
    result = np.zeros(len(outputs), bool)
    for target in set(targets or [None]):
        rows = [row for row in range(len(outputs)) if not targets or targets[row] == target]
        result[rows] = _borrowed([outputs[r] for r in rows], [sources[r] for r in rows], bleu)
    return result


def _borrowed(outputs: Sequence[str], sources: Sequence[str], bleu: Bleu) -> np.ndarray:
    texts = [" ".join(output.split()) for output in outputs]
    result = np.zeros(len(outputs), bool)
    groups = _near_copies(texts)
    # Small groups are scored in one go, as a call costs more than their few pairs do.
    pairs = list(
        {
            (texts[row], sources[other])
            for rows in groups
            for row in rows
            for other in (rows if len(rows) <= _SMALL_GROUP else [row])
        }
    )
    statistics = bleu.statistics([text for text, _ in pairs], [[source] for _, source in pairs])
    fit = dict(zip(pairs, bleu.score(statistics).round(9).tolist(), strict=True))
    for rows in groups:
        distinct, theirs = list({texts[r] for r in rows}), list({sources[r] for r in rows})
        if len(rows) <= _SMALL_GROUP:
            best = {text: max(fit[text, source] for source in theirs) for text in distinct}
        else:
            maxima = [block.max(axis=0) for block in bleu.all_pairs(distinct, theirs)]
            best = dict(zip(distinct, np.max(maxima, axis=0), strict=True))
        owners: dict[str, str] = {}
        for row in sorted(rows, key=lambda row: -fit[texts[row], sources[row]]):  # ties: earliest
            text, source = texts[row], sources[row]
            copied = owners.setdefault(text, source) != source
            result[row] = copied or best[text] > fit[text, source] * CLEARLY_BETTER
    return result


def _near_copies(texts: Sequence[str]) -> list[list[int]]:
    """Groups of rows that are linked by having the same words, once each may lose one.

    Links are followed through, as two disguises of one output may differ by more than that.
    """
    # Not scipy's DisjointSet, whose import would slow the start of every audit.
    group_of = {row: [row] for row, text in enumerate(texts) if text}
    first_with: dict[int, int] = {}
    for row in group_of:
        words = tuple(tokens.words(texts[row])) or (texts[row],)
        shorter = (words[:n] + words[n + 1 :] for n in range(len(words)) if len(words) > 1)
        for key in map(hash, chain([words], shorter)):
            earlier = group_of[first_with.setdefault(key, row)]
            if earlier is not group_of[row]:
                small, large = sorted((earlier, group_of[row]), key=len)
                large += small
                group_of.update(dict.fromkeys(small, large))
    return [sorted(rows) for row, rows in group_of.items() if len(rows) > 1 and rows[0] == row]

"""How many rows each label takes from each topic, for a given α. Tables are [label, topic]."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

TOLERANCE = 0.02  # between a config's α and the measured one
_CLOSE_ENOUGH, ATTEMPTS = 0.01, 60
# Among many labels, the smallest fifth take what they have and do not hold the others down.
_SMALL_LABELS = 0.2


class Extremes(NamedTuple):
    """The same number of rows per label: on its home topics, and on the mixture of all homes."""

    home: np.ndarray
    mixed: np.ndarray


def alpha_of(counts: np.ndarray) -> float:
    """H(label | topic) / H(label), for a table with rows of two labels or more."""
    joint = counts / counts.sum()
    conditional = entr(joint).sum() - entr(joint.sum(axis=0)).sum()
    return float(np.clip(conditional / entr(joint.sum(axis=1)).sum(), 0, 1))


def deal_homes(splits: Sequence[np.ndarray]) -> np.ndarray:
    """Whether a topic is a home of a label, so that each label keeps many rows in every split.

    `splits` begins with train. Labels share a home only where they outnumber the topics.
    """
    labels = len(splits[0])
    topics = np.flatnonzero(splits[0].sum(axis=0))
    # A topic is of little use unless the other labels have rows in it too.
    usable = [np.minimum(counts, labels * counts.min(axis=0)) + counts / 100 for counts in splits]
    merit = np.sum([np.log(rows[:, topics] + 1e-4) for rows in usable], axis=0)
    rounds = range(-(-labels // len(topics)))
    owners, seats = linear_sum_assignment(
        np.hstack([merit - 10 * turn for turn in rounds]), maximize=True
    )
    homes = np.zeros(splits[0].shape, bool)
    homes[owners, topics[seats % len(topics)]] = True
    worth = np.sum([rows / max(rows.sum(), 1) for rows in usable], axis=0)
    held = (worth * homes).sum(axis=1)
    for topic in topics[np.argsort(-worth.sum(axis=0)[topics], kind="stable")]:
        if not homes[:, topic].any():
            poorest = np.where(splits[0][:, topic] > 0, held, np.inf).argmin()
            homes[poorest, topic] = True
            held[poorest] += worth[poorest, topic]
    return homes


def extremes(counts: np.ndarray, homes: np.ndarray, least: int, spare: int = 0) -> Extremes | None:
    """The tables of the lowest and highest α, or None if a usual label has under `least` rows.

    If it can, a topic has the same total in both, so that a hard topic does not pass for a drop.
    `spare` rows per label are given up, which changes the values of α that a small split can take.
    """
    sharing = np.maximum(homes.sum(axis=0), 1)
    in_all = counts.min(axis=0)
    in_most, in_any = np.quantile(counts, 0.5, axis=0, method="lower"), counts.max(axis=0)
    # α = 1 needs topics that every label has, and equal totals need them to be the homes. Empty
    # cells make us give up the equal totals first, and then α = 1.
    choices = ((in_all, in_all), (in_any, in_all), (in_most, in_most), (in_any, in_any))
    for to_mix, common in choices:
        at_home = np.minimum(counts, len(counts) * to_mix / sharing) * homes
        room = np.floor(at_home.sum(axis=1) + 1e-9).astype(int)
        usual = min(int(np.quantile(room, _SMALL_LABELS, method="lower")), int(common.sum()))
        if usual >= least:
            break
    quotas = np.minimum(room, max(usual, 1) - spare)
    if (usual < least and least > 1) or (quotas > 0).sum() < 2:
        return None
    shares = at_home / np.maximum(at_home.sum(axis=1, keepdims=True), 1e-9)
    limits = np.broadcast_to(in_all, counts.shape) if common is in_all else counts
    mixture = quotas @ shares
    return Extremes(
        np.array([_apportion(*each) for each in zip(quotas, shares, counts * homes, strict=True)]),
        np.array([_apportion(n, mixture, most) for n, most in zip(quotas, limits, strict=True)]),
    )


def _apportion(rows: int, weights: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Sainte-Laguë's whole numbers in proportion to `weights`, none above its limit."""
    topics, ranks = _units(limits)
    order = np.argsort((ranks + 0.5) / (weights[topics] + 1e-12), kind="stable")
    return np.bincount(topics[order[:rows]], minlength=len(limits))


def _units(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each counted row, its topic and its rank in that topic."""
    topics = np.repeat(np.arange(len(counts)), counts)
    return topics, np.arange(len(topics)) - (np.cumsum(counts) - counts)[topics]


def counts_at(
    ends: Extremes, alpha: float, seed: int, attempts: int = ATTEMPTS
) -> np.ndarray | None:
    """A table between the two, within TOLERANCE of `alpha`, or None where none is found.

    Rows move one at a time from the home table to the mixed one. In a small split a single row
    changes α by more than the tolerance, so other orders of the moves are tried.
    """
    for end in ends:
        if abs(alpha_of(end) - alpha) < 1e-9:
            return end
    generator = np.random.default_rng(seed)
    best, error = None, TOLERANCE - 1e-9
    for attempt in range(attempts):
        for table in _tables_around(ends, alpha, generator if attempt else None):
            if (miss := abs(alpha_of(table) - alpha)) < error:
                best, error = table, miss
        if error <= _CLOSE_ENOUGH:
            break
    return best


def _tables_around(
    ends: Extremes, alpha: float, generator: np.random.Generator | None
) -> list[np.ndarray]:
    """The tables just below and above `alpha`. Without a generator, all cells move in step."""

    def in_turn(counts: np.ndarray) -> np.ndarray:
        topics, ranks = _units(counts)
        turns = generator.random(len(topics)) if generator else (ranks + 0.5) / counts[topics]
        return topics[np.argsort(turns, kind="stable")]

    change = ends.mixed - ends.home
    gained, lost = np.maximum(change, 0), np.maximum(-change, 0)
    labels, ranks = _units(moves := gained.sum(axis=1))
    turns = generator.random(len(labels)) if generator else (ranks + 0.5) / moves[labels]
    order = np.argsort(turns, kind="stable")
    sources, targets = (
        (np.concatenate(list(map(in_turn, side))) + labels * change.shape[1])[order]
        for side in (lost, gained)
    )

    def after(steps: int) -> np.ndarray:
        added, taken = (np.bincount(c[:steps], minlength=change.size) for c in (targets, sources))
        return ends.home + (added - taken).reshape(change.shape)

    step = bisect_left(range(len(order)), alpha, key=lambda steps: alpha_of(after(steps)))
    return [after(max(step - 1, 0)), after(step)]

"""The rows of the α configs of a corpus with topics, for one number of labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from stylegauge.builders.grid import alpha_text, parse_alpha
from stylegauge.builders.samplers.overlap import SPLITS, random_key
from stylegauge.builders.samplers.topic_counts import (
    ATTEMPTS,
    TOLERANCE,
    Extremes,
    alpha_of,
    counts_at,
    deal_homes,
    extremes,
)
from stylegauge.cards.records import TopicGridRecord

_LEAST_TRAIN_ROWS = 5  # per label
_LEAST_RANGE = 0.1
_MOST_SPARED = 4
# An α that a tiny split cannot take gives way to one this far off, which is tried less hard.
_SHIFTS, _ATTEMPTS_PER_SHIFT = (0.02, -0.02, 0.04, -0.04, 0.06, -0.06, 0.08, -0.08), 10


class TopicRow(NamedTuple):
    """A labelled text with its topic. `kept` are the user's other columns."""

    text: str
    label: int
    id: str
    topic: str
    kept: tuple[str, ...]


Splits = Mapping[str, Sequence[TopicRow]]


class NoGridError(Exception):
    """Why these topics allow no grid, as the end of a sentence."""


class TopicGrid(NamedTuple):
    """The splits of each α, what to record of them, and what the user should know."""

    splits: dict[Decimal, Splits]
    record: TopicGridRecord
    notes: list[str]


def topic_grid(
    splits: Splits, styles: Sequence[str], alphas: Sequence[Decimal], seed: int
) -> TopicGrid:
    """`splits` hold rows of `styles` only. An α out of reach gives way to the nearest in reach."""
    topics = sorted({row.topic for rows in splits.values() for row in rows})
    cells = {name: _cells(splits.get(name, ()), topics, seed) for name in SPLITS}
    counts = {name: np.zeros((len(styles), len(topics)), int) for name in SPLITS}
    for name in SPLITS:
        for cell, members in cells[name].items():
            counts[name][cell] = len(members)
    _check_topics(counts)
    homes = deal_homes(list(counts.values()))
    ends = {name: _extremes(counts[name], homes, name, styles) for name in SPLITS}
    lowest = round(max(alpha_of(end.home) for end in ends.values()), 2)
    highest = round(min(alpha_of(end.mixed) for end in ends.values()), 2)
    highest = 1.0 if highest >= 1 - TOLERANCE / 2 else highest
    if highest - lowest < _LEAST_RANGE:
        raise NoGridError(
            f"the labels share too few topics: α cannot be raised above {highest:.2f} in every "
            "split. Give texts in which several labels are on the same topics"
        )
    targets = _within(alphas, lowest, highest)
    ends = {name: _most_flexible(counts[name], homes, ends[name], targets, seed) for name in SPLITS}
    reached: dict[Decimal, dict[str, np.ndarray]] = {}
    for target in targets:
        reached |= _nearest_tables(ends, target, seed)
    if len(reached) < min(len(alphas), 2):
        raise NoGridError(
            f"too few of the values of α can be reached in every split (the range is {lowest:.2f} "
            f"to {highest:.2f}). Give other values of --alpha, or more texts"
        )
    notes = _range_notes(alphas, lowest, highest, homes)
    if missed := [alpha_text(alpha) for alpha in targets if alpha not in reached]:
        notes.append(
            f"a held-out split has too few rows to come within {TOLERANCE} of α = "
            f"{', '.join(missed)}, so the values are {', '.join(map(alpha_text, sorted(reached)))}"
        )
    record: TopicGridRecord = {
        "homes": {s: [topics[t] for t in np.flatnonzero(homes[n])] for n, s in enumerate(styles)},
        "lowest_alpha": lowest,
        "highest_alpha": highest,
    }
    drawn: dict[Decimal, Splits] = {
        alpha: {name: _draw(cells[name], tables[name], seed) for name in SPLITS}
        for alpha, tables in sorted(reached.items())
    }
    return TopicGrid(drawn, record, notes)


def _within(alphas: Sequence[Decimal], lowest: float, highest: float) -> list[Decimal]:
    """An α beyond the range becomes its end, which also stands for any α right beside it."""
    inside = [float(alpha) for alpha in alphas]
    ends = [lowest] * (min(inside) < lowest) + [highest] * (max(inside) > highest)
    inside = [a for a in inside if lowest <= a <= highest and all(abs(a - e) > 0.025 for e in ends)]
    return sorted(map(parse_alpha, inside + ends))


def _cells(
    rows: Sequence[TopicRow], topics: list[str], seed: int
) -> dict[tuple[int, int], list[TopicRow]]:
    """The rows of each label and topic, in the order in which every α draws them."""
    cells, number = defaultdict(list), {topic: place for place, topic in enumerate(topics)}
    for row in sorted(rows, key=lambda row: random_key(f"{row.id}/{row.text}", seed, "cell")):
        cells[row.label, number[row.topic]].append(row)
    return cells


def _draw(
    cells: dict[tuple[int, int], list[TopicRow]], table: np.ndarray, seed: int
) -> list[TopicRow]:
    rows = [row for cell, members in cells.items() for row in members[: table[cell]]]
    return sorted(rows, key=lambda row: random_key(f"{row.id}/{row.label}", seed, "rows"))


def _check_topics(counts: dict[str, np.ndarray]) -> None:
    in_train = counts["train"].sum(axis=0) > 0
    if in_train.sum() < 2:
        raise NoGridError("the train split has fewer than two topics")
    if (counts["train"] > 0).sum(axis=0).max() < 2:
        raise NoGridError(
            "each topic has one label only, so α is 0 whichever rows are drawn, and no test can "
            "tell style from topic. Give texts in which several labels are on the same topics"
        )
    if counts["test"][:, in_train].sum() < counts["test"].sum() / 2:
        raise NoGridError(
            "most test rows are on topics that the train split lacks, so no topic can give their "
            "label away. Give broader topics, or splits that share them"
        )


def _extremes(counts: np.ndarray, homes: np.ndarray, split: str, styles: Sequence[str]) -> Extremes:
    ends = extremes(counts, homes, _LEAST_TRAIN_ROWS if split == "train" else 1)
    if ends is None or (split == "train" and not ends.home.sum(axis=1).all()):
        rows = (counts * homes).sum(axis=1)
        raise NoGridError(
            f"the {split} split has too few rows: {styles[rows.argmin()]} has {rows.min()} on its "
            "home topics. Give more texts or broader topics, or pick labels with --style"
        )
    return ends


def _most_flexible(
    counts: np.ndarray, homes: np.ndarray, ends: Extremes, alphas: list[Decimal], seed: int
) -> Extremes:
    """`ends`, or the same with a few rows less where that reaches more of `alphas`."""
    best, most = ends, 0
    for spare in range(min(_MOST_SPARED, ends.home.sum(axis=1).max() // 3) + 1):
        smaller = (extremes(counts, homes, 1, spare) or ends) if spare else ends
        reached = sum(counts_at(smaller, float(alpha), seed) is not None for alpha in alphas)
        if reached > most:
            best, most = smaller, reached
        if most == len(alphas):
            break
    return best


def _nearest_tables(
    ends: dict[str, Extremes], target: Decimal, seed: int
) -> dict[Decimal, dict[str, np.ndarray]]:
    """A table per split for `target`, or else for an α near it, or else nothing."""
    for shift in (0, *_SHIFTS):
        alpha, tables = float(target) + shift, {}
        for name in reversed(SPLITS):  # the small ones fail first
            attempts = _ATTEMPTS_PER_SHIFT if shift else ATTEMPTS
            if (table := counts_at(ends[name], alpha, seed, attempts)) is None:
                break
            tables[name] = table
        if len(tables) == len(SPLITS) and 0 <= alpha <= 1:
            return {parse_alpha(alpha): tables}
    return {}


def _range_notes(
    alphas: Sequence[Decimal], lowest: float, highest: float, homes: np.ndarray
) -> list[str]:
    notes, topics = [], homes.any(axis=0).sum()
    if float(min(alphas)) < lowest:
        notes.append(f"α goes no lower than {lowest:.2f}, as the labels share {topics} home topics")
    if float(max(alphas)) > highest:
        notes.append(
            f"α goes no higher than {highest:.2f}, as a split has too few topics in which every "
            "label has rows"
        )
    return notes

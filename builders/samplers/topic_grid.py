"""The rows of the α configs of a corpus with topics, for one number of labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from stylegauge.builders.samplers.overlap import SPLITS, random_key
from stylegauge.builders.samplers.topic_counts import (
    TOLERANCE,
    Extremes,
    alpha_of,
    counts_at,
    deal_homes,
    extremes,
)
from stylegauge.cards.records import TopicGridRecord
from stylegauge.core.grid import alpha_text, parse_alpha

_LEAST_TRAIN_ROWS = 5  # per label
_LEAST_RANGE = 0.1
_MOST_SPARED = 4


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
    targets = sorted({parse_alpha(min(max(float(alpha), lowest), highest)) for alpha in alphas})
    tables = {n: _tables(counts[n], homes, ends[n], targets, seed) for n in SPLITS}
    reached = [alpha for alpha in targets if all(alpha in tables[name] for name in SPLITS)]
    if len(reached) < min(len(alphas), 2):
        raise NoGridError(
            f"too few of the values of α can be reached in every split (the range is {lowest:.2f} "
            f"to {highest:.2f}). Give other values of --alpha, or more texts"
        )
    notes = _range_notes(alphas, lowest, highest, homes)
    if missed := [alpha_text(alpha) for alpha in targets if alpha not in reached]:
        notes.append(
            f"α = {', '.join(missed)} is left out, as a held-out split has too few rows to come "
            f"within {TOLERANCE} of it"
        )
    record: TopicGridRecord = {
        "homes": {s: [topics[t] for t in np.flatnonzero(homes[n])] for n, s in enumerate(styles)},
        "lowest_alpha": lowest,
        "highest_alpha": highest,
    }
    drawn: dict[Decimal, Splits] = {
        alpha: {name: _draw(cells[name], tables[name][alpha], seed) for name in SPLITS}
        for alpha in reached
    }
    return TopicGrid(drawn, record, notes)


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


def _tables(
    counts: np.ndarray, homes: np.ndarray, ends: Extremes, alphas: list[Decimal], seed: int
) -> dict[Decimal, np.ndarray]:
    """A table for as many of `alphas` as possible, all with the same number of rows."""
    best: dict[Decimal, np.ndarray] = {}
    for spare in range(min(_MOST_SPARED, ends.home.sum(axis=1).max() // 3) + 1):
        smaller = (extremes(counts, homes, 1, spare) or ends) if spare else ends
        tables = {alpha: counts_at(smaller, float(alpha), seed) for alpha in alphas}
        best = max(best, {a: table for a, table in tables.items() if table is not None}, key=len)
        if len(best) == len(alphas):
            break
    return best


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

"""The configs that topics add to a labelled corpus: one per α and k, and `cross_topic`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from stylegauge.builders.grid import STANDARD_KS, Cell, alpha_text, parse_alpha
from stylegauge.builders.samplers.overlap import SPLITS, Grid, measured_alpha, random_key
from stylegauge.builders.samplers.topic_counts import (
    ATTEMPTS,
    TOLERANCE,
    Extremes,
    alpha_of,
    counts_at,
    deal_homes,
    extremes,
)
from stylegauge.builders.writer import Config, labelled_config
from stylegauge.cards.records import TopicGridRecord
from stylegauge.files.tables.table import shown

_LEAST_ROWS, _LEAST_SHARE = 10, 0.1  # of a label in train; the share is of the median label's
_HELD_OUT_SHARE = 1 / 3

_LEAST_TRAIN_ROWS = 5  # per label, in each config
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


def topic_config(
    name: str, styles: Sequence[str], splits: Splits, kept: Sequence[str], has_alpha: bool = False
) -> Config:
    """A config of rows with a `topic` column, and with its measured α if it `has_alpha`."""
    rows = {split: [(*row[:-1], *row.kept) for row in each] for split, each in splits.items()}
    measured = {split: _alpha(each) for split, each in splits.items()} if has_alpha else None
    return labelled_config(name, styles, rows, ["topic", *kept], measured)


def _alpha(rows: Sequence[TopicRow]) -> float:
    return measured_alpha([row.topic for row in rows], [row.label for row in rows])


def grid_configs(
    styles: Sequence[str], splits: Splits, grid: Grid, kept: Sequence[str]
) -> tuple[list[Config], dict[str, TopicGridRecord], list[str]]:
    """The α configs, their record by k, and a sentence for whatever could not be built."""
    sizes = Counter(row.label for row in splits.get("train", ()))
    median = sorted(sizes[label] for label in range(len(styles)))[len(styles) // 2]
    least = max(_LEAST_ROWS, round(_LEAST_SHARE * median))
    labels = [label for label in range(len(styles)) if sizes[label] >= least]
    if len(labels) < 2:
        labels = [label for label in range(len(styles)) if sizes[label] >= (least := _LEAST_ROWS)]
    if len(labels) < 2:
        return [], {}, [f"There are no α configs: they need two labels with {least} train rows."]
    notes = []
    if rare := [style for label, style in enumerate(styles) if label not in labels]:
        notes.append(
            f"The α configs leave out labels with fewer than {least} train rows: {shown(rare)}."
        )
    # Of many labels, the first few would be an arbitrary choice.
    usual = STANDARD_KS if len(labels) <= max(STANDARD_KS) else [len(labels)]
    ks = [min(k, len(labels)) for k in grid.ks or usual]
    drawn_from = _with_shuffled_topics(splits, grid.seed) if grid.order == "shuffled" else splits
    configs, records, ks_of_note = [], {}, defaultdict(list)
    for k in sorted(set(ks)):
        names = [styles[label] for label in labels[:k]]
        of_labels = _of_labels(drawn_from, labels[:k])
        try:
            built = _topic_grid(of_labels, names, grid.alphas, grid.seed)
        except NoGridError as reason:
            ks_of_note[f"there are no α configs, because {reason}"].append(k)
            continue
        for note in built.notes:
            ks_of_note[note].append(k)
        records[str(k)] = built.record
        built.record["training_alpha"] = _alpha(of_labels["train"])
        configs += [
            topic_config(Cell(k, alpha).name, names, rows, kept, has_alpha=True)
            for alpha, rows in built.splits.items()
        ]
    notes += [f"For k = {', '.join(map(str, ks))}, {note}." for note, ks in ks_of_note.items()]
    return configs, records, notes


def _of_labels(splits: Splits, labels: list[int]) -> Splits:
    number = {label: place for place, label in enumerate(labels)}
    return {
        name: [row._replace(label=number[row.label]) for row in rows if row.label in number]
        for name, rows in splits.items()
    }


def _with_shuffled_topics(splits: Splits, seed: int) -> Splits:
    """The negative control: within each split, a row gets the topic of another."""
    shuffled = {}
    for name, rows in splits.items():
        donors = sorted(rows, key=lambda row: random_key(f"{row.id}/{row.label}", seed, "topics"))
        shuffled[name] = [r._replace(topic=d.topic) for r, d in zip(rows, donors, strict=True)]
    return shuffled


def _topic_grid(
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


def cross_topic_splits(splits: Splits, seed: int) -> tuple[Splits, list[str]] | None:
    """Test rows on about a third of the topics, the other splits without them, and those topics.

    Every row stays in its split. None where no topic can be held out and leave each label in train.
    """
    in_train: dict[str, Counter[int]] = defaultdict(Counter)
    for row in splits.get("train", ()):
        in_train[row.topic][row.label] += 1
    in_test = Counter(row.topic for row in splits.get("test", ()))
    left = Counter(row.label for row in splits.get("train", ()))
    held_out = {topic for topic in in_test if topic not in in_train}
    room = _HELD_OUT_SHARE * in_test.total() - sum(in_test[t] for t in held_out)
    candidates = sorted(in_test.keys() - held_out, key=lambda t: random_key(t, seed, "held out"))
    for topic in sorted(candidates, key=lambda t: max(in_test[t], room)):
        size = in_test[topic]
        if (size <= room or not held_out) and len(left - in_train[topic]) == len(left):
            held_out.add(topic)
            left -= in_train[topic]
            room -= size
    crossed = {
        name: [row for row in rows if (row.topic in held_out) == (name == "test")]
        for name, rows in splits.items()
    }
    if not left or len({row.label for row in crossed.get("test", ())}) < 2:
        return None
    return {name: rows for name, rows in crossed.items() if rows}, sorted(held_out)

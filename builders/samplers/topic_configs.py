"""The configs that topics add to a labelled corpus: one per α and k, and `cross_topic`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from datasets import ClassLabel, Features, Value

from stylegauge.builders.grid import STANDARD_KS, Cell
from stylegauge.builders.samplers.overlap import Grid, random_key
from stylegauge.builders.samplers.topic_grid import NoGridError, Splits, TopicRow, topic_grid
from stylegauge.builders.writer import Config
from stylegauge.cards.records import TopicGridRecord
from stylegauge.files.tables.table import shown
from stylegauge.stats.content_overlap import content_overlap

_LEAST_ROWS, _LEAST_SHARE = 10, 0.1  # of a label in train; the share is of the median label's
_HELD_OUT_SHARE = 1 / 3


def topic_config(
    name: str, styles: Sequence[str], splits: Splits, kept: Sequence[str], has_alpha: bool = False
) -> Config:
    """A config of rows with a `topic` column, and with its measured α if it `has_alpha`."""
    features = {"text": Value("string"), "label": ClassLabel(names=list(styles))}
    features |= dict.fromkeys(["chunk_id", "topic", *kept], Value("string"))
    rows = {split: [(*row[:-1], *row.kept) for row in each] for split, each in splits.items()}
    measured = {split: measured_alpha(each) for split, each in splits.items() if has_alpha}
    return Config(name, Features(features), rows, measured or None)


def measured_alpha(rows: Sequence[TopicRow]) -> float:
    """α = 1 − I(topic; label) / H(label)."""
    overlap = content_overlap([row.topic for row in rows], [row.label for row in rows])
    return round(overlap["content_overlap"], 12)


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
        try:
            built = topic_grid(_of_labels(drawn_from, labels[:k]), names, grid.alphas, grid.seed)
        except NoGridError as reason:
            ks_of_note[f"there are no α configs, because {reason}"].append(k)
            continue
        for note in built.notes:
            ks_of_note[note].append(k)
        training = _of_labels(drawn_from, labels[:k])["train"]
        records[str(k)] = built.record
        built.record["training_alpha"] = measured_alpha(training)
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


def cross_topic_splits(splits: Splits, seed: int) -> tuple[Splits, list[str]] | None:
    """Test rows on about a third of the topics, the other splits without them, and those topics.

    Every row stays in its split. None where no topic can be held out and leave each label in train.
    """
    in_train: dict[str, Counter[int]] = defaultdict(Counter)
    for row in splits.get("train", ()):
        in_train[row.topic][row.label] += 1
    in_test: dict[str, Counter[int]] = defaultdict(Counter)
    for row in splits.get("test", ()):
        in_test[row.topic][row.label] += 1
    left = Counter(row.label for row in splits.get("train", ()))
    held_out = {topic for topic in in_test if topic not in in_train}
    room = _HELD_OUT_SHARE * len(splits.get("test", ())) - sum(in_test[t].total() for t in held_out)
    candidates = sorted(in_test.keys() - held_out, key=lambda t: random_key(t, seed, "held out"))
    for topic in sorted(candidates, key=lambda t: max(in_test[t].total(), room)):
        size = in_test[topic].total()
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

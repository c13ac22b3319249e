"""The held-out rows and the training rows of `shortcut`, from tables or from a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from stylegauge.builders.loading import Dataset, Split
from stylegauge.errors import UserError
from stylegauge.files.tables import names
from stylegauge.files.tables.table import Table, label_key, shown, unified
from stylegauge.progress import log
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.studies.shortcut.results import LeftOut
from stylegauge.studies.shortcut.scores import read_scores
from stylegauge.studies.shortcut.tables import read_rows, topic_columns
from stylegauge.text.found_topics import find_topics
from stylegauge.text.tokens import wording

_MOST_LABELS = 200


@dataclass(frozen=True)
class HeldOut:
    """The columns of one table. `texts` and `topics` are empty where it has none."""

    table: Table
    labels: list[str]
    texts: list[str]
    topics: list[str]

    def take(self, rows: Sequence[int]) -> "HeldOut":
        columns = (self.labels, self.texts, self.topics)
        kept = ([column[row] for row in rows] if column else [] for column in columns)
        return HeldOut(self.table.take(rows), *kept)


@dataclass(frozen=True)
class Inputs:
    """All that `shortcut` reads. The labels and topics are spelled alike in every sample."""

    held_out: HeldOut
    train: HeldOut | None
    topic_column: str | None
    id_column: str | None
    prediction_column: str | None
    score_column: str | None
    used_columns: list[str | None]  # in any role but the topic's
    left_out: LeftOut
    config: str | None = None
    class_names: list[str] = field(default_factory=list)  # a dataset's, in its own order
    are_topics_found: bool = False
    alternatives: list[np.ndarray] = field(default_factory=list)  # of found topics

    @property
    def labels(self) -> list[str]:
        """Those of the held-out rows, sorted, and then those that only training has."""
        tested = set(self.held_out.labels)
        return sorted(tested) + sorted(set(self.train.labels if self.train else []) - tested)

    @property
    def ids(self) -> list[str] | None:
        return self.held_out.table.names(self.id_column) if self.id_column else None

    def train_split(self) -> Split | None:
        """The training rows as a learner takes them, if they have texts."""
        if self.train is None or not self.train.texts:
            return None
        present = set(self.train.labels)
        styles = [name for name in self.class_names if name in present]
        styles += sorted(present - set(styles))
        index = {style: number for number, style in enumerate(styles)}
        labels = [index[label] for label in self.train.labels]
        columns = {"topic": self.train.topics} if self.train.topics else {}
        return Split(self.train.texts, labels, styles, columns)

    def take(self, rows: Sequence[int]) -> "Inputs":
        """With these held-out rows."""
        alternatives = [topics[rows] for topics in self.alternatives]
        return replace(self, held_out=self.held_out.take(rows), alternatives=alternatives)


class _Sources(NamedTuple):
    """The given tables or a dataset's splits, and what that dataset says of them."""

    table: Table
    training: Table | None
    config: str | None
    class_names: list[str]
    was_clustered: bool


def read_inputs(options: ShortcutOptions) -> Inputs:
    """Without a column of topics, the samples have none until `with_found_topics`."""
    _check_sources(options)
    table, training, config, class_names, was_clustered = _read_sources(options)
    if options.topic and options.topics is not None:
        raise UserError("Give either --topic or --topics.")
    given = len(table)
    table, own_training = _split_off_training(table)
    label = table.required("--label", options.label, names.LABEL)
    text = table.optional("--text", options.text, names.TEXT)
    id_column = table.optional("--id", options.id, names.CONTENT_ID)
    score = table.optional("--score", options.score or None, ())
    prediction = _prediction_column(table, options, label, score)
    used = [label, text, id_column, score, prediction]
    labels = _checked_labels(table, label)
    named_so = topic_columns(table, used, labels) if options.topics is None else []
    topic = table.optional("--topic", options.topic, named_so)
    needs_texts = topic is None or options.model is not None
    if needs_texts:
        text = table.required("--text", options.text, names.TEXT)
    held_out, train = HeldOut(table, labels, _texts(table, text), []), None
    if training is not None and options.train is None and options.table is not None:
        # The flags describe the table, and the dataset may have other names.
        options = replace(options, text=training.find(text or ""), label=training.find(label))
    if (training := training or own_training) is not None:
        train = _training_sample(training, options, held_out, topic is None)
    needed_scores = read_scores(table, score) if score and not prediction else None
    rows, left_out = _usable_rows(held_out, train, needs_texts, needed_scores)
    left_out["in_training"] += given - len(table)
    held_out = held_out.take(rows)
    _check_enough_is_left(held_out, left_out, given)
    inputs = Inputs(held_out, train, None, id_column, prediction, score, used, left_out, config)
    inputs = replace(inputs, class_names=class_names, are_topics_found=True)
    if topic is None:
        return inputs
    if train and options.train is not None and (options.topic or topic == table.find(*names.TOPIC)):
        train.table.required("--topic", topic)
    inputs = with_topic_column(inputs, topic)
    return replace(inputs, are_topics_found=was_clustered and topic == "topic")


def with_topic_column(inputs: Inputs, column: str) -> Inputs:
    """The training rows take their topics from the same column, or else from `topic`."""
    topics = unified(inputs.held_out.table.names(column), "topics")
    if train := inputs.train:
        if found := train.table.find(column, *names.TOPIC):
            theirs = _respelled(unified(train.table.names(found), "topics"), topics)
        else:
            theirs = []
            log.warning(
                f"The training rows have no column {column!r}, so the errors are not compared "
                "with their topics. Add that column to them."
            )
        train = _in_order(replace(train, topics=theirs))
    held_out = replace(inputs.held_out, topics=topics)
    return replace(
        inputs, held_out=held_out, train=train, topic_column=column, are_topics_found=False
    )


def with_found_topics(inputs: Inputs, count: int | None, seed: int) -> Inputs:
    """The training and held-out texts are clustered together, so that they share their topics."""
    held_out, train, size = inputs.held_out, inputs.train, len(inputs.held_out.labels)
    clustered = find_topics(held_out.texts + (train.texts if train else []), count, seed)
    return replace(
        inputs,
        held_out=replace(held_out, topics=clustered.names[:size]),
        train=_in_order(replace(train, topics=clustered.names[size:])) if train else None,
        alternatives=[np.unique(t[:size], return_inverse=True)[1] for t in clustered.alternatives],
    )


def _read_sources(options: ShortcutOptions) -> _Sources:
    named = (options.text, options.label, options.prediction, options.topic, options.id)
    expected = (*named, options.score, *names.TEXT, *names.LABEL, *names.PREDICTION)
    table = None if options.table is None else read_rows(options.table, expected, False)
    training = None if options.train is None else read_rows(options.train, expected, True)
    config, class_names, was_clustered = None, list[str](), False
    if options.dataset is not None:
        dataset = Dataset(options.dataset)
        usual = "labelled" if "labelled" in dataset.configs else None
        config = dataset.choose_config(options.config or usual)
        if table is None:
            table = dataset.table(dataset.choose_config(options.test_config or config), "test")
            was_clustered = dataset.manifest.get("topics", {}).get("column", "") is None
        if training is None and "train" in dataset.splits(config):
            training = dataset.table(config, "train")
        class_names = dataset.manifest.get("configs", {}).get(config, {}).get("labels") or []
    assert table is not None
    return _Sources(table, training, config, class_names, was_clustered)


def _check_sources(options: ShortcutOptions) -> None:
    if options.table is None and options.dataset is None:
        raise UserError("Give a TABLE of held-out predictions, or --model and --dataset.")
    if options.dataset is None and (options.config or options.test_config):
        raise UserError("--config and --test-config choose among a dataset's. Add --dataset.")
    if options.table is not None and options.test_config:
        raise UserError("TABLE and --test-config both name the held-out rows. Give one.")
    if options.model is not None and (
        options.prediction or options.score or options.score_direction
    ):
        raise UserError(
            "--model makes its own predictions, so leave out --prediction, --score and "
            "--score-direction. To measure its probabilities as a detector's scores, give "
            "--positive LABEL."
        )
    if (
        options.table is None
        and options.model is None
        and not (options.prediction or options.score)
    ):
        raise UserError("--dataset needs a model to test. Add --model ngram, or a model of yours.")


def _check_enough_is_left(held_out: HeldOut, left_out: LeftOut, given: int) -> None:
    if len(set(held_out.labels)) < 2:
        causes = {
            "in_training": "are training rows",
            "unscored": "have no score",
            "no_text": "have no text",
        }
        lost = " and ".join(f"{n:,} {causes[key]}" for key, n in left_out.items() if n)
        raise UserError(
            f"Of the {given:,} rows of {held_out.table.origin}, {lost or 'none is left out'}. "
            "That leaves fewer than two labels to test. Give rows that the model was not trained "
            "on, as it can recall the labels of the others."
        )


def _prediction_column(
    table: Table, options: ShortcutOptions, label: str, score: str | None
) -> str | None:
    """None where a model or the scores make the predictions."""
    if options.model is not None:
        return None
    find = table.optional if score else table.required
    prediction = find("--prediction", options.prediction, names.PREDICTION)
    if prediction == label:
        raise UserError(f"--label and --prediction are both {prediction}. Name two columns.")
    return None if prediction == score else prediction


def _checked_labels(table: Table, column: str) -> list[str]:
    labels = unified(table.names(column), "labels")
    if not 2 <= len(kinds := dict.fromkeys(labels)) <= _MOST_LABELS:
        raise UserError(
            f"{column} holds {shown(kinds)}, and needs from 2 to {_MOST_LABELS} labels. "
            "Check --label."
        )
    return labels


def _texts(table: Table, column: str | None) -> list[str]:
    return [cell.strip() for cell in table.texts(column)] if column else []


def _training_sample(
    table: Table, options: ShortcutOptions, held_out: HeldOut, needs_texts: bool
) -> HeldOut:
    """The training rows, in the held-out rows' spelling of the labels."""
    written = unified(table.names(table.required("--label", options.label, names.LABEL)), "labels")
    labels = _respelled(written, held_out.labels)
    if len(set(labels) & set(held_out.labels)) < 2:
        raise UserError(
            f"The labels of {table.origin} are {shown(dict.fromkeys(labels))}, and those of "
            f"{held_out.table.origin} are {shown(dict.fromkeys(held_out.labels))}. "
            "Give training rows with the same labels."
        )
    find_text = table.required if needs_texts else table.optional
    return HeldOut(table, labels, _texts(table, find_text("--text", options.text, names.TEXT)), [])


def _in_order(train: HeldOut) -> HeldOut:
    """Sorted, as the order of the rows moves a learner's solution a little."""
    rows = list(zip(*filter(None, (train.texts, train.labels, train.topics)), strict=True))
    return train.take(sorted(range(len(rows)), key=rows.__getitem__))


def _respelled(values: list[str], like: list[str]) -> list[str]:
    spelling = {label_key(name): name for name in set(like)}
    renamed = {name: spelling.get(label_key(name), name) for name in set(values)}
    return [renamed[name] for name in values]


def _split_off_training(table: Table) -> tuple[Table, Table | None]:
    """The held-out rows, and those that the table's own column of splits calls training rows."""
    if (column := table.find(*names.SPLIT)) is None:
        return table, None
    splits = table.names(column, may_be_blank=True)
    is_training = np.isin([label_key(split) for split in splits], ("train", "training"))
    if is_training.all():
        raise UserError(
            f"Every row of {table.origin} is a training row, by its column {column}. Give "
            "held-out rows. If the model was not trained on these, remove that column."
        )
    held_out, training = (np.flatnonzero(side).tolist() for side in (~is_training, is_training))
    return table.take(held_out), table.take(training) if training else None


def _usable_rows(
    held_out: HeldOut, train: HeldOut | None, needs_texts: bool, needed_scores: np.ndarray | None
) -> tuple[list[int], LeftOut]:
    """A model can recall the label of a training text, which would hide its shortcut."""
    texts, training_texts = held_out.texts, train.texts if train else []
    if train and not (texts and training_texts):
        log.warning(
            "The held-out rows could not be checked for training rows, as one of the tables has "
            "no texts. Give both a column of text."
        )
    trained_on = set(map(wording, training_texts)) - {""}
    rows: list[int] = []
    left_out: LeftOut = {"in_training": 0, "unscored": 0, "no_text": 0}
    for row in range(len(held_out.labels)):
        if trained_on and texts and wording(texts[row]) in trained_on:
            left_out["in_training"] += 1
        elif needed_scores is not None and np.isnan(needed_scores[row]):
            left_out["unscored"] += 1
        elif (needs_texts or (trained_on and texts)) and not texts[row]:
            left_out["no_text"] += 1
        else:
            rows.append(row)
    return rows, left_out

"""The held-out rows and the training rows of `shortcut`, from tables or from a dataset."""

from dataclasses import dataclass, field, replace

import numpy as np

from stylegauge.builders.loading import Dataset, Split
from stylegauge.core.errors import UserError, whole_number
from stylegauge.core.found_topics import find_topics
from stylegauge.core.progress import log
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import read_table
from stylegauge.files.tables.table import Table, label_key, shown, unified
from stylegauge.studies.shortcut.options import ShortcutOptions

_MOST_LABELS = 200


@dataclass(frozen=True)
class Sample:
    """The columns of one table. `texts` and `topics` are empty where it has none."""

    table: Table
    labels: list[str]
    texts: list[str]
    topics: list[str]


@dataclass(frozen=True)
class Inputs:
    """All that `shortcut` reads. The labels and topics are spelled alike in every sample."""

    held_out: Sample
    train: Sample | None
    topic_column: str | None
    id_column: str | None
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
        return Split(self.train.texts, labels, styles, {"topic": self.train.topics})


def read_inputs(options: ShortcutOptions) -> Inputs:
    """Without a column of topics, the samples have none until `with_found_topics`."""
    _check_sources(options)
    named = (options.text, options.label, options.prediction, options.topic, options.id)
    expected = (*named, options.score, *names.TEXT, *names.LABEL, *names.PREDICTION)
    table = None if options.table is None else read_table(options.table, expected)
    training = None if options.train is None else read_table(options.train, expected, "train")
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
    topic_column = table.optional("--topic", options.topic, () if options.topics else names.TOPIC)
    if topic_column and options.topics is not None:
        raise UserError("Give either --topic or --topics.")
    held_out = _sample(table, options, bool(topic_column), options.model is not None)
    if not 2 <= len(labels := dict.fromkeys(held_out.labels)) <= _MOST_LABELS:
        column = table.required("--label", options.label, names.LABEL)
        raise UserError(
            f"{column} holds {shown(labels)}, and needs from 2 to {_MOST_LABELS} labels. "
            "Check --label."
        )
    train = None
    if training is not None:
        if options.train is None and options.table is not None:  # the flags describe the table
            options = replace(
                options,
                text=training.find(options.text or ""),
                label=training.find(options.label or ""),
                topic=training.find(options.topic or ""),
            )
        train = _matched(_sample(training, options, bool(topic_column), False), held_out)
    id_column = table.optional("--id", options.id, names.CONTENT_ID)
    are_found = topic_column is None or (was_clustered and topic_column == "topic")
    return Inputs(held_out, train, topic_column, id_column, config, class_names, are_found)


def with_found_topics(inputs: Inputs, count: int | None, seed: int) -> Inputs:
    """The training and held-out texts are clustered together, so that they share their topics."""
    count = None if count is None else whole_number("--topics", count, least=2)
    held_out, train, size = inputs.held_out, inputs.train, len(inputs.held_out.labels)
    clustered = find_topics(held_out.texts + (train.texts if train else []), count, seed)
    return replace(
        inputs,
        held_out=replace(held_out, topics=clustered.names[:size]),
        train=replace(train, topics=clustered.names[size:]) if train else None,
        alternatives=[np.unique(t[:size], return_inverse=True)[1] for t in clustered.alternatives],
    )


def _check_sources(options: ShortcutOptions) -> None:
    if options.table is None and options.dataset is None:
        raise UserError("Give a TABLE of held-out predictions, or --model and --dataset.")
    if options.dataset is None and (options.config or options.test_config):
        raise UserError("--config and --test-config choose among a dataset's. Add --dataset.")
    if options.table is not None and options.test_config:
        raise UserError("TABLE and --test-config both name the held-out rows. Give one.")
    if options.model is not None and (options.prediction or options.score):
        raise UserError(
            "--model makes its own predictions, so leave out --prediction and --score. "
            "To measure its probabilities as a detector's scores, give --positive LABEL."
        )
    if (
        options.table is None
        and options.model is None
        and not (options.prediction or options.score)
    ):
        raise UserError("--dataset needs a model to test. Add --model ngram, or a model of yours.")


def _sample(table: Table, options: ShortcutOptions, has_topics: bool, needs_texts: bool) -> Sample:
    label = table.required("--label", options.label, names.LABEL)
    labels = unified(table.names(label), "labels")
    find_text = table.optional if has_topics and not needs_texts else table.required
    text = find_text("--text", options.text, names.TEXT)
    texts = [cell.strip() for cell in table.texts(text)] if text else []
    if not has_topics:
        return Sample(table, labels, texts, [])
    topic = table.required("--topic", options.topic, names.TOPIC)
    return Sample(table, labels, texts, unified(table.names(topic), "topics"))


def _matched(train: Sample, held_out: Sample) -> Sample:
    """The training rows, in the held-out rows' spelling, and checked against them."""
    labels = _respelled(train.labels, held_out.labels)
    if len(set(labels) & set(held_out.labels)) < 2:
        raise UserError(
            f"The labels of {train.table.origin} are {shown(dict.fromkeys(labels))}, and those of "
            f"{held_out.table.origin} are {shown(dict.fromkeys(held_out.labels))}. "
            "Give training rows with the same labels."
        )
    trained_on = set(train.texts)
    if (seen := sum(text in trained_on for text in held_out.texts)) > len(held_out.texts) / 20:
        log.warning(
            f"{seen:,} of the {len(held_out.texts):,} held-out texts are also training texts. A "
            "model can recall their labels, which hides a shortcut. Remove them from one side."
        )
    return replace(train, labels=labels, topics=_respelled(train.topics, held_out.topics))


def _respelled(values: list[str], like: list[str]) -> list[str]:
    spelling = {label_key(name): name for name in set(like)}
    renamed = {name: spelling.get(label_key(name), name) for name in set(values)}
    return [renamed[name] for name in values]

"""Whether the predictions follow a column that was not taken for the topic."""

from dataclasses import replace

import numpy as np

from stylegauge.files.tables.table import label_key
from stylegauge.stats.topic_pull import Rows, topic_share
from stylegauge.stats.topic_reliance import shows_reliance
from stylegauge.studies.shortcut.coding import coded
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.results import OtherColumn
from stylegauge.studies.shortcut.topic_columns import grouping_columns, topic_columns


def other_columns(inputs: Inputs, rows: Rows, seed: int) -> list[OtherColumn]:
    """Each column that could be a topic, the one with the largest pull first."""
    used, measured = [*inputs.used_columns, inputs.topic_column], list[OtherColumn]()
    sample = inputs.held_out
    labels = list(map(label_key, sample.labels))
    named_topics = topic_columns(sample.table, inputs.used_columns, sample.labels)
    for name, values in grouping_columns(inputs.held_out.table, used).items():
        kinds = sorted(set(values))
        is_recoded = (
            len(set(zip(values, rows.predictions, strict=True)))
            == len(kinds)
            == len(set(rows.predictions))
        )
        is_rival = set(kinds) <= set(labels) and values != labels
        if is_rival or (is_recoded and name not in named_topics):
            continue  # another model's predictions, or these again under other names
        by_column = [replace(rows, topics=coded(values, kinds))]
        pull = topic_share(by_column, np.random.default_rng(seed), allow_for_hardness=True)
        measured.append({"column": name, "values": len(kinds), "pull": pull})
    return sorted(measured, key=lambda c: (-c["pull"]["value"] if c["pull"] else 1, c["column"]))


def followed_topic_column(inputs: Inputs, others: list[OtherColumn]) -> str | None:
    """Of `others`, one whose name says that it is a topic, and which the predictions follow."""
    sample = inputs.held_out
    topics = topic_columns(sample.table, inputs.used_columns, sample.labels)
    followed = (each["column"] for each in others if shows_reliance(each["pull"]))
    return next((column for column in followed if column in topics), None)

"""The given rows that cannot test a classifier, and their counts."""

import numpy as np

from stylegauge.errors import UserError
from stylegauge.files.tables import names
from stylegauge.files.tables.table import Table, label_key
from stylegauge.progress import log
from stylegauge.studies.shortcut.results import LeftOut
from stylegauge.text.tokens import wording


def split_off_training(table: Table) -> tuple[Table, Table | None]:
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


def usable_rows(
    count: int,
    texts: list[str],
    training_texts: list[str] | None,
    needs_texts: bool,
    needed_scores: np.ndarray | None,
) -> tuple[list[int], LeftOut]:
    """A model can recall the label of a training text, which would hide its shortcut."""
    if training_texts is not None and not (texts and training_texts):
        log.warning(
            "The held-out rows could not be checked for training rows, as one of the tables has "
            "no texts. Give both a column of text."
        )
    trained_on = set(map(wording, training_texts or ())) - {""}
    rows: list[int] = []
    left_out: LeftOut = {"in_training": 0, "unscored": 0, "no_text": 0}
    for row in range(count):
        if trained_on and texts and wording(texts[row]) in trained_on:
            left_out["in_training"] += 1
        elif needed_scores is not None and np.isnan(needed_scores[row]):
            left_out["unscored"] += 1
        elif (needs_texts or (trained_on and texts)) and not texts[row]:
            left_out["no_text"] += 1
        else:
            rows.append(row)
    return rows, left_out

"""A table with several models' predictions for the same texts has no one verdict."""

from collections import Counter
from collections.abc import Hashable, Sequence

from stylegauge.errors import UserError
from stylegauge.files.tables.table import Table, column_key, shown

_RUN_COLUMNS = ("model", "classifier", "detector", "system", "run", "seed", "checkpoint", "epoch")
_OVERLAP_COLUMNS = ("k", "seed", "train_alpha", "eval_alpha")
_LEAST_ITEMS = 10  # fewer are placeholders


def refuse_pooled_models(
    table: Table,
    texts: list[str] | None,
    ids: list[str] | None,
    topics: list[str] | None,
    labels: list[str],
    predictions: list[str],
) -> None:
    """Raise where most items are predicted more than once, and not merely repeated."""
    if table.find("train_alpha") and table.find("eval_alpha"):
        study = filter(None, map(table.find, _OVERLAP_COLUMNS))
        if varying := [name for name in study if len(set(table.texts(name))) > 1]:
            raise UserError(
                f"{table.origin} holds an overlap study's predictions by several models or on "
                f"several test sets. Keep the rows with one value each of {shown(varying)}."
            )
    contents = texts or ids
    if contents is None or len(set(contents)) < _LEAST_ITEMS:
        return
    items = list(zip(contents, labels, strict=True))
    if sum(count for count in Counter(items).values() if count > 1) <= len(items) / 2:
        return
    usual = (*_RUN_COLUMNS, *(f"{name}_name" for name in _RUN_COLUMNS))
    runs = [
        name
        for name, cells in table.columns.items()
        if column_key(name) in usual and _share_that_differs(items, list(map(str, cells))) > 0.5
    ]
    if runs:
        # Without the texts, rows with one id and label may be different texts on one prompt.
        unless = "" if texts else " If the rows are different texts, add a column of text."
        raise UserError(
            f"{table.origin} pools several models: most items have a row for more than one value "
            f"of {shown(runs)}. Keep the rows with one value, and test each model apart.{unless}"
        )
    placed: Sequence[Hashable] = list(zip(items, topics, strict=True)) if topics else items
    if texts and _share_that_differs(placed, predictions) > 0:
        raise UserError(
            f"{table.origin} seems to pool several models: most texts are in it more than once, "
            "and some have different predictions. Keep one model's prediction for each text."
        )


def _share_that_differs(items: Sequence[Hashable], values: list[str]) -> float:
    """The share of rows whose item has more than one of the values."""
    kinds = Counter(item for item, _ in set(zip(items, values, strict=True)))
    return sum(kinds[item] > 1 for item in items) / len(items)

"""The columns of a table that sort its rows into groups, and which of them are topics."""

import re
from collections.abc import Collection, Sequence

from stylegauge.files.tables import names
from stylegauge.files.tables.table import Table, column_key, label_key
from stylegauge.studies.shortcut.results import LEAST_ROWS

# These may also hold the label again, the model that wrote a text, or the text that it rewrites.
_MAYBE_TOPICS = ("subject", "category", "source", "site", "dataset", "corpus")
_SUFFIX = re.compile(r"(s|_name|_id|_label)$")
_NO_GROUPS = (*names.SPLIT, "correct", "is_correct", "against_majority")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?%?")


def grouping_columns(table: Table, used: Collection[str | None]) -> dict[str, list[str]]:
    """The values of each column, other than the `used` ones, that could be a topic."""
    columns = {}
    for name, cells in table.columns.items():
        if name in used or column_key(name) in _NO_GROUPS:
            continue
        keys = {cell: label_key(cell) for cell in {str(cell or "") for cell in cells}}
        kinds = set(keys.values())
        others = kinds - {"", "0", "1"}
        is_measure = others and all(map(_FRACTION.fullmatch, others))
        if 2 <= len(kinds) <= len(table) / 2 and not is_measure:
            columns[name] = [keys[str(cell or "")] for cell in cells]
    return columns


def topic_columns(table: Table, used: Collection[str | None], labels: Sequence[str]) -> list[str]:
    """Those whose names say that they are topics, the surest first."""
    groupings = grouping_columns(table, used)
    found = [name for name in [table.find(*names.TOPIC)] if name and name not in used]
    for usual in (*names.LIKE_TOPIC, *_MAYBE_TOPICS):
        for name, values in groupings.items():
            is_named = usual in (column_key(name), _SUFFIX.sub("", column_key(name)))
            if is_named and (usual in names.LIKE_TOPIC or _is_like_topics(values, labels)):
                found.append(name)
    return list(dict.fromkeys(found))


def _is_like_topics(values: list[str], labels: Sequence[str]) -> bool:
    kinds = set(values)
    mixes_labels = len(set(zip(values, labels, strict=True))) > len(kinds)
    return mixes_labels and "" not in kinds and len(values) >= LEAST_ROWS * len(kinds)

"""The table of rows: its files, and its columns of groups."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from stylegauge.errors import UserError
from stylegauge.files.listing import list_files
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import parse_table, read_table
from stylegauge.files.tables.table import Table, column_key, label_key, shown
from stylegauge.studies.shortcut.results import LEAST_ROWS
from stylegauge.text.tokens import words

# These may also hold the label again, the model that wrote a text, or the text that it rewrites.
_MAYBE_TOPICS = ("subject", "category", "source", "site", "dataset", "corpus")
_SUFFIX = re.compile(r"(s|_name|_id|_label)$")
_NO_GROUPS = (*names.SPLIT, "correct", "is_correct", "against_majority")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?%?")


@dataclass(frozen=True)
class _Joined(Table):
    """`numbers` index `places`, so that a message names the file of its row."""

    places: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return self.places[self.numbers[row]]


def read_rows(source: object, expected: Sequence[str | None], is_training: bool) -> Table:
    """A table in Python, a file, a folder of files, or a list of files and folders."""
    given = source if isinstance(source, list | tuple) else [source]
    paths = [path for path in given if isinstance(path, str | os.PathLike)]
    if not paths or len(paths) < len(given):
        return read_table(source, expected, "train" if is_training else "the table")
    parts = [part for path in paths for part in _parts(Path(path).expanduser(), expected)]
    if len(parts) == 1:
        return parts[0]
    for part in parts:
        stem = PurePath(part.origin).stem.replace("_", " ")
        if not is_training and {"train", "training"} & set(words(stem)):
            raise UserError(
                f"{part.origin} seems to hold training rows. Name only the held-out files, and "
                "give that one with --train. If it is held out too, rename it."
            )
    return _joined(parts)


def _parts(path: Path, expected: Sequence[str | None]) -> list[Table]:
    if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        return [read_table(path, expected)]
    if not (files := list_files(path)):
        raise UserError(f"{path} holds no table. Give a file, or a folder of tables.")
    return [parse_table(file.read(), file.origin, expected) for file in files]


def _joined(parts: list[Table]) -> Table:
    first = parts[0]
    for number, part in enumerate(parts):
        if set(map(column_key, part.columns)) != set(map(column_key, first.columns)):
            raise UserError(
                f"{part.origin} has the columns {shown(part.columns)}, and {first.origin} has "
                f"{shown(first.columns)}. Give files with the same columns."
            )
        if same := [other for other in parts[:number] if other.columns == part.columns]:
            raise UserError(f"{part.origin} has the same rows as {same[0].origin}. Give one.")
    columns = {
        name: [cell for part in parts for cell in part.columns[part.required(None, name)]]
        for name in first.columns
    }
    places = [part.place(row) for part in parts for row in range(len(part))]
    origin = f"{first.origin} (with {len(parts) - 1} more)"
    return _Joined(origin, columns, range(len(places)), places=places)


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

"""One table of rows, from one file or from several."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from stylegauge.errors import UserError
from stylegauge.files.listing import list_files
from stylegauge.files.tables.reading import parse_table, read_table
from stylegauge.files.tables.table import Table, column_key, shown
from stylegauge.text.tokens import words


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

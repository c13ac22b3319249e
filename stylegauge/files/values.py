"""A value per test row, from lines, a table or a list, with whatever says which row it is of."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from stylegauge.core.errors import UserError
from stylegauge.files.archives import is_clutter
from stylegauge.files.listing import name_order
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import (
    has_table_suffix,
    in_order,
    is_binary_table,
    is_python_table,
    parse_table,
    read_table,
)
from stylegauge.files.tables.table import Table, column_key
from stylegauge.files.text import read_bytes, to_lines, without_surrogates

ROLES = {
    "source": names.SOURCE,
    "output": names.OUTPUT,
    "reference": names.REFERENCE,
    "target_style": names.TARGET_STYLE,
    "score": names.SCORE,
    "id": names.ROW_ID,
}
LAYER_ROLES = ("system", "run")  # these tell apart the runs in one table
_KEYS = ("id", "source", "target_style")
Columns = Mapping[str, str]  # a role → the column that the user named for it


@dataclass(frozen=True)
class Values:
    """A value per row, with the place of each for messages, and the keys that identify it."""

    lines: list[Any]
    origin: str  # for the terminal only: it may hold a local path
    place: Callable[[int], str]
    keys: dict[str, list[str]] = field(default_factory=dict)  # by role
    table: Table | None = None
    is_file: bool = True
    role: str = ""  # that of `lines`, where they come from a table
    prompt: str = ""  # the name of the prompt that wrote this run, where a table gives it

    def take(self, rows: Sequence[int]) -> "Values":
        return replace(
            self,
            lines=[self.lines[row] for row in rows],
            place=lambda row: self.place(rows[row]),
            keys={role: [values[row] for row in rows] for role, values in self.keys.items()},
        )

    def texts(self, blank: object = "") -> list[str]:
        """`blank` is what may stand for a missing text."""
        for row, line in enumerate(self.lines):
            if not isinstance(line, str) and line is not blank:
                cure = (
                    "Join its words into one string."
                    if isinstance(line, list | tuple)
                    else "Give a string, or '' for no text."
                )
                raise UserError(f"{self.place(row)} is {line!r:.80}. {cure}")
        return self.lines


def read_values(source: object, what: str, role: str, columns: Columns) -> Values:
    """A file, a folder whose files are joined in name order, a table, or the values themselves."""
    if is_python_table(source):
        return _of_table(read_table(source, what=what), role, columns)
    if not isinstance(source, str | os.PathLike):
        lines = [
            without_surrogates(str(v)) if isinstance(v, str) else v for v in in_order(source, what)
        ]
        return Values(lines, what, lambda row: f"{what}, row {row + 1}", is_file=False)
    path = Path(source).expanduser()
    if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        return parse_values(read_bytes(path), str(path), role, columns)
    files = [p for p in path.iterdir() if p.is_file() and not is_clutter(PurePosixPath(p.name))]
    if not files:
        raise UserError(f"{path} holds no file. For a run per subfolder, give 'NAME={path}/*'.")
    parts = [read_values(f, what, role, columns) for f in sorted(files, key=name_order)]
    return joined(str(path), parts)


def parse_values(data: bytes, origin: str, role: str, columns: Columns) -> Values:
    expected = {column_key(name) for usual in (*ROLES.values(), columns.values()) for name in usual}
    path = PurePosixPath(origin)
    # Many a .tsv is plain lines, and many a .txt has a header.
    if not is_binary_table(data, origin) and (
        not has_table_suffix(path) or ".tsv" in map(str.lower, path.suffixes)
    ):
        lines = to_lines(data, origin)
        if not (role in columns and has_table_suffix(path)) and not _has_header(
            lines, expected, has_table_suffix(path)
        ):
            return Values(lines, origin, lambda row: f"{origin}, line {row + 1}")
    return _of_table(parse_table(data, origin, expected), role, columns)


def _has_header(lines: Sequence[str], expected: set[str], is_named_so: bool) -> bool:
    def known(line: str) -> int:
        return len({column_key(cell.strip('"')) for cell in line.split("\t")} & expected)

    first = lines[0] if lines else ""
    if is_named_so:
        return known(first) > 0 or any(known(line) > 1 for line in lines[:10])
    keys = re.findall(r'"([^"]*)"\s*:', first) if first.startswith('{"') else []
    return known(first) > 1 or known("\t".join(keys)) > 0


def _of_table(table: Table, role: str, columns: Columns) -> Values:
    flag = f"--column {role}=NAME"
    lines: list[Any]
    if role == "reference":
        value_columns = reference_columns(table, columns) or [
            table.required(flag, None, ROLES[role])
        ]
        lines = references_of(table, value_columns)
    else:
        value_columns = [table.required(flag, columns.get(role), ROLES[role])]
        if samples := role == "output" and table.samples(value_columns[0]):
            lines = [[text.strip() for text in texts] for texts in samples]
        else:
            lines = [text.strip() for text in table.texts(value_columns[0])]
    keys = {}
    for key in _KEYS:
        column = table.find(columns[key]) if key in columns else table.find(*ROLES[key])
        if column is not None and column not in value_columns:
            keys[key] = table.texts(column) if key == "source" else table.names(column, True)
    return Values(lines, table.origin, table.place, keys, table, role=role)


def reference_columns(table: Table, columns: Columns) -> list[str]:
    """`reference`, and those that add a number to it."""
    wanted = [columns["reference"]] if "reference" in columns else names.REFERENCE
    pattern = re.compile(rf"({'|'.join(re.escape(column_key(name)) for name in wanted)})[_.]?\d*")
    matches = [name for name in table.columns if pattern.fullmatch(column_key(name))]
    if not matches and "reference" in columns:
        table.required("--column reference=NAME", columns["reference"])
    return matches


def references_of(table: Table, value_columns: Sequence[str]) -> list[list[str]]:
    rows = zip(*map(table.lists, value_columns), strict=True)
    return [[text.strip() for cell in row for text in cell] for row in rows]


def joined(name: str, parts: Sequence[Values]) -> Values:
    """Files, one after the other."""

    def place(row: int) -> str:
        for part in parts:
            if row < len(part.lines):
                break
            row -= len(part.lines)
        return part.place(row)

    sizes = " + ".join(f"{Path(part.origin).name}: {len(part.lines)}" for part in parts)
    keys = {
        key: [value for part in parts for value in part.keys[key]]
        for key in _KEYS
        if all(key in part.keys for part in parts)
    }
    lines = [line for part in parts for line in part.lines]
    prompts = {part.prompt for part in parts}
    prompt = prompts.pop() if len(prompts) == 1 else ""
    return Values(lines, f"{name} ({sizes})", place, keys, prompt=prompt)

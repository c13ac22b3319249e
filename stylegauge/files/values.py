"""A value per test row, from lines, a table or a list, with whatever says which row it is of."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from stylegauge.errors import UserError
from stylegauge.files.archives import is_clutter
from stylegauge.files.listing import name_order
from stylegauge.files.scorers import printed_scores
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import (
    has_table_suffix,
    in_order,
    is_binary_table,
    is_python_table,
    parse_table,
    read_table,
)
from stylegauge.files.tables.table import Table, column_key, shown
from stylegauge.files.text import read_bytes, to_lines, without_surrogates

ROLES = {
    "source": names.SOURCE,
    "output": names.OUTPUT,
    "reference": names.REFERENCE,
    "target_style": names.TARGET_STYLE,
    "score": (*names.SCORE, "COMET"),
    "id": names.ROW_ID,
}
LAYER_ROLES = ("system", "run")  # these tell apart the runs in one table
_KEYS = ("id", "source", "target_style")
_TAB = "\t"
Columns = Mapping[str, str]  # a role → the column that the user named for it
_MOST_TABLES_SHOWN = 4


@dataclass(frozen=True)
class Values:
    """A value per row, with the place of each for messages, and the keys that identify it."""

    lines: list[Any]
    origin: str  # for the terminal only: it may hold a local path
    place: Callable[[int], str]
    keys: dict[str, list[str]] = field(default_factory=dict)  # by role
    table: Table | None = None
    is_file: bool = True
    role: str = ""  # that of `lines`, where they come from a file or a table
    prompt: str = ""  # the name of the prompt that wrote this run, where a table gives it
    named: frozenset[str] = frozenset()  # the roles that were read from a column the user named
    are_requests: bool = False  # its ids are those of requests to a batch API

    @property
    def has_keys(self) -> bool:
        """Whether it says which row each value is of."""
        return "id" in self.keys or "source" in self.keys

    def without_blank_end(self, rows: int) -> "Values":
        """Editors leave blank lines at the end of a file. Within `rows`, they are empty texts."""
        if not self.is_file or self.table or any(str(line).strip() for line in self.lines[rows:]):
            return self
        return self.take(range(min(rows, len(self.lines))))

    def header_cure(self) -> str:
        """For a file that was read as lines, and may be a table with unknown names."""
        return (
            f"If its first line is a header, the columns are: {shown(self.lines[0].split(_TAB))}. "
            f"Name the right one with --column {self.role}=NAME."
        )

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
    """A command's only input, which must have the column that the user named for `role`."""
    values = read_one_of_several(source, what, role, columns)
    if role in columns and role not in values.named:
        has = f"only: {shown(values.table.columns)}" if values.table else "as it is no table"
        raise UserError(
            f"{values.origin} has no column {columns[role]!r}, {has}. Correct the name, or leave "
            "it out."
        )
    return values


def read_one_of_several(source: object, what: str, role: str, columns: Columns) -> Values:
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
        return _parse_values(read_bytes(path), str(path), role, columns)
    files = [p for p in path.iterdir() if p.is_file() and not is_clutter(PurePosixPath(p.name))]
    if not files:
        raise UserError(f"{path} holds no file. For a run per subfolder, give 'NAME={path}/*'.")
    parts = [read_one_of_several(f, what, role, columns) for f in sorted(files, key=name_order)]
    return stacked(str(path), parts)


def _parse_values(data: bytes, origin: str, role: str, columns: Columns) -> Values:
    expected = {column_key(name) for usual in (*ROLES.values(), columns.values()) for name in usual}
    path = PurePosixPath(origin)
    # Many a .tsv is plain lines, and many a .txt has a header.
    if not is_binary_table(data, origin) and (
        not has_table_suffix(path) or ".tsv" in map(str.lower, path.suffixes)
    ):
        lines = to_lines(data, origin)
        if role == "score" and (printed := printed_scores(lines, origin)):
            return _of_table(printed, role, columns)
        is_named = role in columns and _names_in(lines[:1], {column_key(columns[role])})
        if not (is_named or _has_header(lines, expected, has_table_suffix(path))):
            return Values(lines, origin, lambda row: f"{origin}, line {row + 1}", role=role)
    return _of_table(parse_table(data, origin, expected), role, columns)


def _names_in(lines: Sequence[str], expected: set[str]) -> int:
    """The most that any of the lines has."""
    headers = ({column_key(cell.strip('"')) for cell in line.split(_TAB)} for line in lines)
    return max((len(header & expected) for header in headers), default=0)


def _has_header(lines: Sequence[str], expected: set[str], is_named_so: bool) -> bool:
    if is_named_so:
        return _names_in(lines[:1], expected) > 0 or _names_in(lines[:10], expected) > 1
    first = lines[0] if lines else ""
    keys = re.findall(r'"([^"]*)"\s*:', first) if first.startswith('{"') else []
    return _names_in([first], expected) > 1 or _names_in(keys, expected) > 0


def named_in(table: Table, columns: Columns) -> Columns:
    """Tables need not agree: one that lacks a named column is read by the usual names."""
    return {
        role: name
        for role, name in columns.items()
        if (_numbered(table, [name]) if role == "reference" else table.find(name))
    }


def _of_table(table: Table, role: str, columns: Columns) -> Values:
    named, lines = named_in(table, columns), list[Any]()
    if role == "reference":
        value_columns = reference_columns(table, columns)
    else:
        value_columns = list(filter(None, [_column_of(table, role, named)]))
    if not value_columns:
        table.required(f"--column {role}=NAME", columns.get(role), ROLES[role])
    if role == "reference":
        lines = references_of(table, value_columns)
    elif samples := role == "output" and table.samples(value_columns[0]):
        lines = [[text.strip() for text in texts] for texts in samples]
    else:
        lines = [text.strip() for text in table.texts(value_columns[0])]
    keys = {}
    for key in _KEYS:
        if (column := _column_of(table, key, named)) and column not in value_columns:
            keys[key] = table.texts(column) if key == "source" else table.names(column, True)
    used = frozenset(named).intersection([role, *keys, *LAYER_ROLES])
    values = Values(lines, table.origin, table.place, keys, table, role=role, named=used)
    return replace(values, are_requests=_column_of(table, "id", named) == names.REQUEST_ID)


def _column_of(table: Table, role: str, named: Columns) -> str | None:
    if role in named:
        return table.find(named[role])
    taken = {column_key(name) for other, name in named.items() if other != role}
    return table.find(*(name for name in ROLES[role] if column_key(name) not in taken))


def reference_columns(table: Table, columns: Columns) -> list[str]:
    named = named_in(table, columns)
    return _numbered(table, [named["reference"]] if "reference" in named else names.REFERENCE)


def _numbered(table: Table, wanted: Sequence[str]) -> list[str]:
    """The columns of these names, and those that add a number to one."""
    pattern = re.compile(rf"({'|'.join(re.escape(column_key(name)) for name in wanted)})[_.]?\d*")
    return [name for name in table.columns if pattern.fullmatch(column_key(name))]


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
    if len({part.has_keys for part in parts}) > 1:
        raise UserError(
            f"Only some of the files of {name} ({sizes}) have ids or sources, so their rows "
            "cannot be put in order. Give them all the same columns."
        )
    keys = {
        key: [value for part in parts for value in part.keys[key]]
        for key in _KEYS
        if all(key in part.keys for part in parts)
    }
    lines = [line for part in parts for line in part.lines]
    prompts = {part.prompt for part in parts}
    prompt = prompts.pop() if len(prompts) == 1 else ""
    named = frozenset[str]().union(*(part.named for part in parts))
    origin, role = f"{name} ({sizes})", parts[0].role
    values = Values(lines, origin, place, keys, role=role, prompt=prompt, named=named)
    return replace(values, are_requests=all(part.are_requests for part in parts))


def stacked(name: str, parts: Sequence[Values]) -> Values:
    """The same for whole files. If all are tables, they are one table, with every column."""
    values, tables = joined(name, parts), [part.table for part in parts if part.table]
    if len(tables) < len(parts):
        return values
    columns = {
        column: [cell for t in tables for cell in t.columns.get(column, [None] * len(t))]
        for column in dict.fromkeys(column for table in tables for column in table.columns)
    }
    return replace(values, table=Table(name, columns, range(1, len(values.lines) + 1)))


@dataclass
class ColumnsRead:
    """What a command's tables hold, to check that each column named with --column was found."""

    roles: set[str] = field(default_factory=set)
    headers: dict[str, list[str]] = field(default_factory=dict)  # by the table's origin

    def add(self, values: Values) -> None:
        self.roles |= values.named
        if values.table:
            self.headers[values.table.origin] = list(values.table.columns)

    def check(self, columns: Columns, excused: Collection[str] = ()) -> None:
        for role, name in columns.items():
            if role in self.roles or role in excused:
                continue
            tables = [f"{origin} has {shown(header)}" for origin, header in self.headers.items()]
            found = "; ".join(tables[:_MOST_TABLES_SHOWN]) or "No file was read as a table"
            raise UserError(
                f"--column {role}={name} names a column that no table read for its {role} has. "
                f"{found}. Correct the name, or leave it out."
            )

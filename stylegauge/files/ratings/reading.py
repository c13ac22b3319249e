"""Every file that `--ratings` names, in folders and archives too → a record for each rating."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from stylegauge.errors import UserError
from stylegauge.files.archives import is_clutter, is_zip, unpack
from stylegauge.files.listing import name_order
from stylegauge.files.ratings.columns import (
    ASPECTS,
    Naming,
    Roles,
    check_roles,
    stray_ratings,
    unused_columns,
)
from stylegauge.files.ratings.exports import in_plain_form, rejected_rows
from stylegauge.files.ratings.scale import Scale, is_blank
from stylegauge.files.runs import expand
from stylegauge.files.tables.reading import has_table_suffix, is_workbook, parse_table, read_table
from stylegauge.files.tables.table import Table, shown
from stylegauge.files.text import read_bytes

_MAY_BE_TABLES = {"", ".txt", ".tab", ".dat", ".xlsm", ".gz"}
_PAGES = (".html", ".htm")
_PAGE_HOLDS_NONE = (
    "A packet's page holds no ratings, as the rater's browser keeps them. Ask the rater to save "
    "them from the page, and to send that CSV file."
)
_MANIFEST = "stylegauge.json"


@dataclass(frozen=True)
class Line:
    """A line of a table of ratings. It may be left blank."""

    values: dict[str, float]  # by aspect
    keys: dict[str, str]  # its cells that say what was rated, and by whom
    path: str  # for messages only
    file: str  # with no local path, so that results may quote it
    position: str  # such as "line 7"

    @property
    def place(self) -> str:
        return f"{self.path}, {self.position}"


@dataclass
class RatingFiles:
    """The lines of all tables, and all else that the files hold."""

    other_files: list[str]
    named_roles: list[str] = field(default_factory=list)  # of --column, that these tables have
    lines: list[Line] = field(default_factory=list)
    rejected: list[Line] = field(default_factory=list)  # on MTurk
    aspects: set[str] = field(default_factory=set)  # that have a column, even a blank one
    unused_columns: set[str] = field(default_factory=set)
    further_ratings: set[str] = field(default_factory=set)  # those of them that hold ratings

    @property
    def advice(self) -> str:
        """On the files that are no tables."""
        has_page = any(name.lower().endswith(_PAGES) for name in self.other_files)
        return _PAGE_HOLDS_NONE if has_page else "If they hold ratings, save them as CSV or xlsx."


def read_ratings(sources: Iterable[object], scale: Scale, naming: Naming) -> RatingFiles:
    """Each source is a file, a folder, a glob or a table in Python."""
    found, others = _find_tables(sources, naming)
    tables = {file: in_plain_form(table, naming) for file, table in found.items()}
    read, naming = RatingFiles(others), naming.with_aspects_of(tables.values())
    if not tables:
        raise UserError(f"--ratings names no table of ratings, only {shown(others)}. {read.advice}")
    read.named_roles = naming.named_roles([*found.values(), *tables.values()])
    for file, table in tables.items():
        roles = naming.roles(table)
        if "system" in roles:
            roles.pop("item", None)
        check_roles(table, roles, naming, scale)
        read.aspects |= roles.keys() & naming.aspects
        read.unused_columns.update(unused_columns(table, roles))
        read.further_ratings.update(stray_ratings(table, roles, naming, scale))
        is_rejected = rejected_rows(table)
        for row, line in _lines(table, file, roles, scale, naming.aspects):
            (read.rejected if is_rejected[row] else read.lines).append(line)
    if not any(line.values for line in read.lines):
        origin = next(iter(tables.values())).origin
        raise UserError(f"{origin} holds no rating. Fill some in, or leave out --ratings.")
    return read


def _lines(
    table: Table, file: str, roles: Roles, scale: Scale, rated: Collection[str]
) -> Iterator[tuple[int, Line]]:
    """Numbered columns give a line for each number: of another rater, or of another output."""
    of_aspects = {role: columns for role, columns in roles.items() if role in rated}
    of_keys = {role: columns for role, columns in roles.items() if role not in rated}
    for number in sorted({number for columns in of_aspects.values() for number in columns}):
        aspects = {a: columns[number] for a, columns in of_aspects.items() if number in columns}
        keys = {k: name for k, c in of_keys.items() if (name := c.get(number) or c.get(""))}
        if lacking := [k for k in of_keys if k in ("system", "item", "row") and k not in keys]:
            raise UserError(
                f"{table.origin} has no {lacking[0]} for the ratings in {shown(aspects.values())}, "
                f"only {shown(of_keys[lacking[0]].values())}. Give the columns the same number."
            )
        texts = {name: table.texts(name) for name in (*aspects.values(), *keys.values())}
        is_rater = number and not any(number in columns for columns in of_keys.values())
        for row, position in enumerate(table.numbers):
            values = {
                aspect: scale.rating(texts[name][row], name, aspect, table.place(row))
                for aspect, name in aspects.items()
                if not is_blank(texts[name][row])
            }
            cells = {"rater": number} if is_rater else {}
            cells |= {key: texts[name][row].strip() for key, name in keys.items()}
            yield row, Line(values, cells, table.origin, file, f"{table.unit} {position}")


@dataclass(frozen=True)
class _File:
    path: PurePath  # goes on into an archive
    origin: str
    read: Callable[[], bytes]
    is_named: bool  # by the user, and not just found in a folder


def _find_tables(sources: Iterable[object], naming: Naming) -> tuple[dict[str, Table], list[str]]:
    """The tables, and the other files. Their names hold no more of a path than tells them apart."""
    tables: dict[str, Table] = {}
    files: dict[PurePath, _File] = {}
    for number, source in enumerate(sources, 1):
        if not isinstance(source, str | os.PathLike):
            tables[f"ratings table {number}"] = read_table(source, what=f"ratings table {number}")
        elif found := [file for path in expand(source) for file in _files(path)]:
            files |= {file.path: file for file in found}
        else:
            raise UserError(f"No table of ratings is at {source}. Check the path.")
    others = []
    for path, file in files.items():
        if table := _table(file, naming):
            tables[_short_name(path, files)] = table
        else:
            others.append(_short_name(path, files))
    return tables, others


def _files(path: Path) -> Iterator[_File]:
    if not path.is_dir():
        yield from _unpacked(_File(path.resolve(), str(path), partial(read_bytes, path), True))
        return
    inside = [p for p in path.rglob("*") if not is_clutter(PurePosixPath(p.relative_to(path)))]
    ours = {file for each in inside if each.name == _MANIFEST for file in _written(each)}
    for each in sorted(set(inside) - ours, key=name_order):
        if each.is_file():
            yield from _unpacked(_File(each.resolve(), str(each), partial(read_bytes, each), False))


def _written(manifest: Path) -> Iterator[Path]:
    """What stylegauge wrote beside this file, but for packets, which may have been filled in."""
    yield manifest
    with suppress(ValueError, LookupError, TypeError):
        names = json.loads(read_bytes(manifest))["files"]
        yield from (manifest.parent / name for name in names if not name.startswith("packets/"))


def _unpacked(file: _File) -> Iterator[_File]:
    data = file.read() if file.path.suffix.lower() == ".zip" else b""
    if not is_zip(data) or is_workbook(data, file.origin):
        yield file
        return
    members = unpack(data, file.origin)
    for name in sorted(members, key=name_order):
        read = partial(members.__getitem__, name)
        yield _File(file.path / name.lstrip("/"), f"{file.origin}:{name}", read, False)


def _table(file: _File, naming: Naming) -> Table | None:
    suffix = file.path.suffix.lower()
    if suffix in _PAGES:
        return None
    if file.is_named or has_table_suffix(file.path) or suffix == ".zip":
        table = parse_table(file.read(), file.origin, naming.header)
        roles = naming.roles(table).keys()
        # Such as a list of the raters, or the key of the packets. A warning names it.
        is_other = not roles & ASPECTS and (
            not roles & {"system", "item"} or {"system", "item"} <= roles
        )
        return None if is_other and not file.is_named else table
    if suffix in _MAY_BE_TABLES:
        with suppress(UserError):
            table = parse_table(file.read(), file.origin, naming.header)
            if naming.roles(table).keys() & {*ASPECTS, "system", "item"}:
                return table
    return None


def _short_name(path: PurePath, paths: Collection[PurePath]) -> str:
    others = [other.parts for other in paths if other != path and other.name == path.name]
    length = 1
    while any(parts[-length:] == path.parts[-length:] for parts in others):
        length += 1
    return "/".join(path.parts[1:][-length:])

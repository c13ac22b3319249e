"""Every file that `--ratings` names, in folders and archives too: its table, or that it is none."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from stylegauge.errors import UserError
from stylegauge.files.archives import is_clutter, is_zip, unpack
from stylegauge.files.listing import name_order
from stylegauge.files.ratings.columns import ASPECTS, Naming
from stylegauge.files.runs import expand
from stylegauge.files.tables.reading import has_table_suffix, is_workbook, parse_table, read_table
from stylegauge.files.tables.table import Table
from stylegauge.files.text import read_bytes

_MAY_BE_TABLES = {"", ".txt", ".tab", ".dat", ".xlsm", ".gz"}
PAGES = (".html", ".htm")
PAGE_HOLDS_NONE = (
    "A packet's page holds no ratings, as the rater's browser keeps them. Ask the rater to save "
    "them from the page, and to send that CSV file."
)
_MANIFEST = "stylegauge.json"


@dataclass(frozen=True)
class _File:
    path: PurePath  # goes on into an archive
    origin: str
    read: Callable[[], bytes]
    is_named: bool  # by the user, and not just found in a folder


def find_tables(sources: Iterable[object], naming: Naming) -> tuple[dict[str, Table], list[str]]:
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
    if suffix in PAGES:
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

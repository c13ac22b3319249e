"""Which files make up which runs of which systems, given as `[NAME=]PATH` or as a mapping."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stylegauge.errors import UserError
from stylegauge.files.audit_rows import floors_in
from stylegauge.files.joining import RowKeys
from stylegauge.files.listing import name_order
from stylegauge.files.stacking import Layer, are_words, as_one_table, is_piece, layers, row_keys
from stylegauge.files.tables.reading import in_order, is_python_table
from stylegauge.files.text import without_surrogates
from stylegauge.files.values import Columns, Values, joined, read_one_of_several
from stylegauge.files.wide import as_table, column_per_system

_APART = 0.95  # a few sources may stand in both directions


class _NameOfPath(str):
    """A system's name that the user did not choose. A table's own names take its place."""


class _Source(NamedTuple):
    """What one path, pattern or list holds."""

    files: list[Values]
    floors: set[str]  # those in an audit's own rows, which are left out


def read_systems(
    systems: object, test: RowKeys, role: str, columns: Columns, with_gaps: bool = False
) -> dict[str, list[Values]]:
    """Each system's runs, with a value per test row, in the test set's order.

    `with_gaps` lets a run lack rows. Their value is None.
    """
    rows = len(test.keys["source"])
    parts: dict[str, dict[tuple[str, ...], list[Values]]] = {}  # by system, and label of the run
    given_by: dict[str, str] = {}
    named = _named_sources(systems)
    if role == "output":
        named = _with_columns_as_systems(named, columns, test.keys["source"])
    by_name = {
        given: [
            _read_source(source, given, role, columns)
            for source in (_as_runs_of_samples(sources, rows) if role == "output" else sources)
        ]
        for given, sources in named.items()
    }
    for given, sources in _pieces_joined(by_name, columns, rows, with_gaps).items():
        for files, floors in sources:
            read = [
                layer
                for file in files
                for layer in layers(file.without_blank_end(rows), columns, rows)
                if layer.system not in floors
            ]
            for (name, run), values in _by_system_and_run(given, read).items():
                first = given_by.setdefault(name, given)
                if first != given and not _are_paths(given, first):
                    raise UserError(f"Two systems would be named {name}. Give NAME=PATH.")
                runs = _as_runs(values, rows, with_gaps)
                parts.setdefault(name, {}).setdefault(run, []).extend(runs)
    return {name: _arranged(each.values(), test, role, with_gaps) for name, each in parts.items()}


def _with_columns_as_systems(
    named: dict[str, list[object]], columns: Columns, sources: Sequence[str]
) -> dict[str, list[object]]:
    """A table that the user did not name may have a column per system."""
    widened: dict[str, list[object]] = {}
    for given, each in named.items():
        table = None
        with suppress(UserError):  # the usual reader explains it, or takes it for lines
            table = as_table(each[0], columns) if _are_paths(given) and len(each) == 1 else None
        tables = column_per_system(table, columns, sources) if table else {}
        parts: dict[str, list[object]] = {name: [own] for name, own in tables.items()}
        for name, runs in (parts or {given: each}).items():
            if name in widened:
                raise UserError(f"Two systems would be named {name}. Rename one's column.")
            widened[name] = runs
    return widened


def _are_paths(*names: str) -> bool:
    return all(isinstance(name, _NameOfPath) for name in names)


def _read_source(source: object, name: str, role: str, columns: Columns) -> _Source:
    matches = expand(source) if isinstance(source, str | os.PathLike) else [source]
    if not matches:
        raise UserError(f"No file or folder matches {source}. Check the path.")
    files = [
        read_one_of_several(match, f"the list given for {name}", role, columns) for match in matches
    ]
    return _Source(files, {floor for match in matches for floor in floors_in(match)} - {name})


def _pieces_joined(
    by_name: dict[str, list[_Source]], columns: Columns, rows: int, with_gaps: bool
) -> dict[str, list[_Source]]:
    """The pieces of a table may be given under one name, or under none where it names systems."""

    def as_one(sources: list[_Source]) -> _Source | None:
        files = [file for source in sources for file in source.files]
        whole = as_one_table(files, columns, rows)
        floors = {floor for each in sources for floor in each.floors}
        return _Source([whole], floors) if whole else None

    def has_pieces(name: str) -> bool:
        files = (file for source in by_name[name] for file in source.files)
        return any(is_piece(file, columns, rows, with_gaps) for file in files)

    unnamed = [name for name in by_name if _are_paths(name) and has_pieces(name)]
    whole = as_one([source for name in unnamed for source in by_name[name]])
    if whole and all(layer.system for layer in layers(whole.files[0], columns, rows)):
        by_name = {name: by_name[name] for name in by_name if name not in unnamed[1:]}
        by_name[unnamed[0]] = [whole]
    # Whole runs under a name that the user chose are that system's, whatever a column says.
    return {
        name: [one] if (_are_paths(name) or has_pieces(name)) and (one := as_one(each)) else each
        for name, each in by_name.items()
    }


def _as_runs_of_samples(sources: list[object], rows: int) -> Sequence[object]:
    """A list of samples per row, as runs. A square list is a list of runs already."""
    lists = [list(each) for each in sources if isinstance(each, list | tuple)]
    sizes = set(map(len, lists))
    is_per_row = len(lists) == len(sources) == rows and len(sizes) == 1 and not sizes & {0, rows}
    are_texts = is_per_row and all(isinstance(text, str) for each in lists for text in each)
    return (
        list(map(list, zip(*lists, strict=True))) if are_texts and not are_words(lists) else sources
    )


def _by_system_and_run(
    given: str, read: Sequence[Layer]
) -> dict[tuple[str, tuple[str, ...]], list[Values]]:
    """A name that the user gave picks that system from a table, or else goes before them all."""
    systems = {layer.system for layer in read}
    is_chosen = not isinstance(given, _NameOfPath)
    grouped: dict[tuple[str, tuple[str, ...]], list[Values]] = {}
    for system, run, values in read:
        if system is None or (is_chosen and (len(systems) == 1 or system == given)):
            name = str(given)
        elif is_chosen and given in systems:
            continue
        else:
            name = f"{given}/{system}" if is_chosen else system
        grouped.setdefault((name, run), []).append(values)
    return grouped


def _arranged(
    by_run: Iterable[list[Values]], test: RowKeys, role: str, with_gaps: bool
) -> list[Values]:
    rows = len(test.keys["source"])
    files = [run for parts in by_run for run in _as_runs(parts, rows, with_gaps)]
    for file in files if role == "output" else ():
        file.texts()
    runs = list(map(test.arrange_with_gaps if with_gaps else test.arrange, files))
    for run in runs:
        if len(run.lines) != rows:
            raise UserError(
                f"{run.origin} has {len(run.lines)} {'rows' if run.table else 'lines'}, and the "
                f"test set has {rows}. {_length_cure(run, runs, rows)}"
            )
    return runs


def _as_runs(files: list[Values], rows: int, with_gaps: bool) -> list[Values]:
    """Files whose lengths add up to the test set's are one run, as with a file per direction.

    So are files with gaps that have no row in common.
    """
    sizes = [len(file.lines) for file in files]
    are_distinct_files = len({file.origin for file in files if file.is_file}) == len(files)
    if len(files) < 2 or not are_distinct_files or not all(sizes):
        return files
    is_one = sum(sizes) == rows
    if with_gaps and all(keys := [set(row_keys(file)) for file in files]):
        is_one = sum(sizes) <= rows and len(set().union(*keys)) >= _APART * sum(map(len, keys))
    return [joined(f"{len(files)} files", files)] if is_one else files


def _length_cure(run: Values, runs: list[Values], rows: int) -> str:
    first = run.lines[0] if run.lines else None
    if not run.is_file and isinstance(first, str) and os.path.exists(first):  # noqa: PTH110
        return "A list of strings is taken for the texts themselves: give files as Path objects."
    if not run.is_file and len(runs) == rows > 1:
        return "A list of lists is taken for several runs. If these are words, join each row's."
    total = sum(len(other.lines) for other in runs)
    if run.is_file and len(run.lines) < rows < total and total % rows == 0:
        return "If these are the parts of several runs, give NAME=GLOB once for each run."
    if run.table:
        return "Give a row per source, with its id or source so that a blank one is not lost."
    if run.is_file and len(run.lines) == rows + 1 and all(run.lines):
        return f"Give one line per source. {run.header_cure()}"
    return "Give one line per source, and a blank one where the system gave nothing."


def expand(pattern: str | os.PathLike[str]) -> list[Path]:
    text = os.path.expanduser(pattern)  # noqa: PTH111
    if os.path.exists(text):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        return [Path(text)]
    try:
        return sorted(map(Path, glob.glob(text)), key=name_order)  # noqa: PTH207
    except ValueError:  # a NUL or half a character
        return []


def _split_argument(argument: str) -> tuple[str | None, str]:
    """NAME=PATH. Either may hold an = itself, so the cut is where a path that exists begins."""
    if expand(argument):
        return None, argument
    cuts = [match.start() for match in re.finditer("=", argument) if match.start() > 0]
    for cut in cuts:
        if expand(argument[cut + 1 :]):
            return argument[:cut], argument[cut + 1 :]
    return (argument[: cuts[0]], argument[cuts[0] + 1 :]) if cuts else (None, argument)


def _default_names(paths: Sequence[str]) -> dict[str, str]:
    """The shortest ends of the paths that tell them apart, so that two are never taken as one."""
    parts = {path: Path(os.path.abspath(path)).parts[1:] for path in paths}  # noqa: PTH100
    names = {path: Path(path).stem if os.path.isfile(path) else parts[path][-1] for path in paths}  # noqa: PTH113
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        uses = Counter(names.values())
        names = {p: "/".join(parts[p][-depth:]) if uses[n] > 1 else n for p, n in names.items()}
    return names


def _named_sources(systems: object) -> dict[str, list[object]]:
    """`[NAME=]PATH` arguments, or a mapping, as each system's paths, patterns and lists."""
    if is_python_table(systems) and not isinstance(systems, Mapping):
        return {_NameOfPath("system"): [systems]}
    if isinstance(systems, Mapping):
        named = {
            without_surrogates(str(name)): _as_sources(source, str(name))
            for name, source in systems.items()
        }
        if len(named) < len(systems):
            raise UserError("Two systems have names that read the same. Rename one.")
        return named
    is_single = isinstance(systems, str) or getattr(systems, "ndim", None) == 0
    arguments = list(systems) if isinstance(systems, Iterable) and not is_single else [systems]
    paths = [argument for argument in arguments if isinstance(argument, str | os.PathLike)]
    if len(paths) < len(arguments):
        raise UserError(
            "Give each system a name: {NAME: lines}, or {NAME: [lines, lines]} for runs."
        )
    pairs = [_split_argument(os.fspath(path)) for path in paths]
    defaults = _default_names([path for name, path in pairs if name is None])
    sources: dict[str, list[object]] = {}
    for name, path in pairs:
        if name is None and any(defaults[path] == other for other, _ in pairs):
            raise UserError(
                f"{path} would be named {defaults[path]}, as another is. Give NAME=PATH."
            )
        key = without_surrogates(name or defaults[path])
        sources.setdefault(key if name else _NameOfPath(key), []).append(path)
    return sources


def _as_sources(source: object, name: str) -> list[object]:
    if isinstance(source, str | os.PathLike) or is_python_table(source):
        return [source]
    items = in_order(source, f"what was given for {name}")
    several = items and all(
        isinstance(item, os.PathLike) or (isinstance(item, Iterable) and not isinstance(item, str))
        for item in items
    )
    return items if several else [items]

"""Which files make up which runs of which systems."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from stylegauge.core.errors import UserError
from stylegauge.files.joining import RowKeys
from stylegauge.files.listing import name_order
from stylegauge.files.tables.reading import in_order, is_python_table
from stylegauge.files.text import without_surrogates
from stylegauge.files.values import Columns, Values, joined, read_values


def _expand(pattern: str | os.PathLike[str]) -> list[Path]:
    text = os.path.expanduser(pattern)  # noqa: PTH111
    if os.path.exists(text):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        return [Path(text)]
    try:
        return sorted(map(Path, glob.glob(text)), key=name_order)  # noqa: PTH207
    except ValueError:  # a NUL or half a character
        return []


def _split_argument(argument: str) -> tuple[str | None, str]:
    """NAME=PATH. Either may hold an = itself, so the cut is where a path that exists begins."""
    if _expand(argument):
        return None, argument
    cuts = [match.start() for match in re.finditer("=", argument) if match.start() > 0]
    for cut in cuts:
        if _expand(argument[cut + 1 :]):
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


def named_sources(systems: object) -> dict[str, list[object]]:
    """`[NAME=]PATH` arguments, or a mapping, as each system's paths, patterns and lists."""
    if isinstance(systems, Mapping):
        named = {
            without_surrogates(str(name)): _as_sources(source, str(name))
            for name, source in systems.items()
        }
        if len(named) < len(systems):
            raise UserError("Two systems have names that read the same. Rename one.")
        return named
    arguments = (
        list(systems)
        if isinstance(systems, Iterable)
        and getattr(systems, "ndim", None) != 0
        and not isinstance(systems, str)
        else [systems]
    )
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
        sources.setdefault(without_surrogates(name or defaults[path]), []).append(path)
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


def read_runs(
    name: str, sources: Iterable[object], test: RowKeys, role: str, columns: Columns
) -> list[Values]:
    """Each with a value per test row, in the test set's order."""
    rows = len(test.keys["source"])
    unarranged: list[Values] = []
    for source in sources:
        matches = _expand(source) if isinstance(source, str | os.PathLike) else [source]
        if not matches:
            raise UserError(f"No file or folder matches {source}. Check the path.")
        what = f"the list given for {name}"
        unarranged += _as_runs([read_values(item, what, role, columns) for item in matches], rows)
    runs = [test.arrange(run) for run in _as_runs(unarranged, rows)]
    for run in runs:
        while role == "score" and len(run.lines) > rows and not str(run.lines[-1]).strip():
            run.lines.pop()  # a blank line is an empty text, but no number
        if len(run.lines) != rows:
            raise UserError(
                f"{run.origin} has {len(run.lines)} {'rows' if run.table else 'lines'}, and the "
                f"test set has {rows}. {_length_cure(run, runs, rows)}"
            )
    return runs


def _as_runs(files: list[Values], rows: int) -> list[Values]:
    """Files whose lengths add up to the test set's are one run, as with a file per direction."""
    sizes = [len(file.lines) for file in files]
    are_distinct_files = len({file.origin for file in files if file.is_file}) == len(files)
    if len(files) > 1 and are_distinct_files and all(sizes) and sum(sizes) == rows:
        return [joined(f"{len(files)} files", files)]
    return files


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
    if len(run.lines) > rows and not any(str(line).strip() for line in run.lines[rows:]):
        return "A blank line counts as a row: remove those at the end."
    return "Give one line per source, and a blank one where the system gave nothing."

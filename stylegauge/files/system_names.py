"""`[NAME=]PATH` arguments, or a mapping, as each system's files and lists."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from stylegauge.errors import UserError
from stylegauge.files.listing import name_order
from stylegauge.files.tables.reading import in_order, is_python_table
from stylegauge.files.text import without_surrogates


class NameOfPath(str):
    """A system's name that the user did not choose. A table's own names take its place."""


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


def named_sources(systems: object) -> dict[str, list[object]]:
    """`[NAME=]PATH` arguments, or a mapping, as each system's paths, patterns and lists."""
    if is_python_table(systems) and not isinstance(systems, Mapping):
        return {NameOfPath("system"): [systems]}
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
        key = without_surrogates(name or defaults[path])
        sources.setdefault(key if name else NameOfPath(key), []).append(path)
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

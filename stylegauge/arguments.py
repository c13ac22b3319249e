"""What the public functions take: paths, names, and one value or several."""

import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from stylegauge.errors import UserError
from stylegauge.files.tables.table import to_cell
from stylegauge.files.text import without_surrogates

PathLike = str | os.PathLike[str]
PathOrRows = PathLike | Iterable[Any]
Lines = PathLike | Iterable[str]
Systems = Mapping[str, Lines | Iterable[Lines]] | PathLike | Iterable[PathLike]
Names = str | Iterable[str] | None
Alphas = float | str | Iterable[float | str] | None
Pairs = Mapping[str, str] | Iterable[str] | None
Classify = Callable[[list[str]], Iterable[Any]]


def expanded(path: PathLike) -> Path:
    """The path, with ~ as the home folder."""
    return Path(path).expanduser()


def listed(values: Any) -> list[Any]:
    """One value, several or None, as a list."""
    is_single = isinstance(values, str | bytes) or getattr(values, "ndim", None) == 0
    if isinstance(values, Iterable) and not is_single:
        return list(values)
    return [] if values is None else [values]


def pairs(flag: str, form: str, argument: Pairs) -> dict[str, str]:
    """A mapping, or A=B arguments. Numbers are taken as names."""
    if hasattr(argument, "items"):  # a Series too
        return {as_name(flag, key): as_name(flag, value) for key, value in argument.items()}  # type: ignore[union-attr]
    items = listed(argument)
    written = [
        pair for item in items for pair in (item.split(",") if isinstance(item, str) else [item])
    ]
    if bad := [pair for pair in written if not isinstance(pair, str) or "=" not in pair]:
        raise UserError(f"{flag} takes {form}, not {bad[0]!r}.")
    found: dict[str, str] = {}
    for pair in written:
        key, _, value = map(str.strip, pair.partition("="))
        if found.setdefault(key, value) != value:
            raise UserError(f"{flag} gives {key} both as {found[key]!r} and {value!r}. Keep one.")
    return found


def as_name(parameter: str, value: Any) -> str:
    """Labels and columns may be numbers in Python. They are text here, as in a table."""
    is_single = isinstance(value, str | numbers.Number) or getattr(value, "ndim", None) == 0
    if is_single and isinstance(name := to_cell(value), str):
        return without_surrogates(str(name))
    cure = " In an audit, to_file takes a style per row." * (parameter == "to")
    raise UserError(f"{parameter} takes a name or a number, not a {type(value).__name__}.{cure}")

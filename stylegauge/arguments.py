"""The types of the public functions' arguments, and a check of what Python callers pass."""

import errno
import functools
import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from stylegauge.errors import UserError, whole_number
from stylegauge.files.tables.table import to_cell
from stylegauge.files.text import without_surrogates
from stylegauge.progress import activity

PathLike = str | os.PathLike[str]
PathOrRows = PathLike | Iterable[Any]
Lines = PathLike | Iterable[str]
Systems = Mapping[str, Lines | Iterable[Lines]] | PathLike | Iterable[PathLike]
Names = str | Iterable[str] | None
Alphas = float | str | Iterable[float | str] | None
Pairs = Mapping[str, str] | Iterable[str] | None
Classify = Callable[[list[str]], Iterable[Any]]

_P = ParamSpec("_P")
_R = TypeVar("_R")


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
        return {_name(flag, key): _name(flag, value) for key, value in argument.items()}  # type: ignore[union-attr]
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


def _name(parameter: str, value: Any) -> str:
    """Labels and columns may be numbers in Python. They are text here, as in a table."""
    is_single = isinstance(value, str | numbers.Number) or getattr(value, "ndim", None) == 0
    if is_single and isinstance(name := to_cell(value), str):
        return without_surrogates(str(name))
    cure = " In an audit, to_file takes a style per row." * (parameter == "to")
    raise UserError(f"{parameter} takes a name or a number, not a {type(value).__name__}.{cure}")


def _names(parameter: str, values: Any) -> list[str]:
    if isinstance(values, Mapping):
        raise UserError(f"{parameter} takes a name or a list of names, not a dict.")
    # A style may name a file, whose name must stay as the system has it.
    return [v if isinstance(v, str) else _name(parameter, v) for v in listed(values)]


def _path(parameter: str, value: Any) -> Any:
    if not isinstance(value, str | os.PathLike):
        raise UserError(f"{parameter} takes a path or a name, not a {type(value).__name__}.")
    try:
        Path(value).expanduser().stat()
    except (
        OSError,
        ValueError,
        RuntimeError,
    ) as error:  # a NUL, half a character, an unknown ~user
        if getattr(error, "errno", errno.ENAMETOOLONG) == errno.ENAMETOOLONG:
            raise UserError(
                f"{parameter} is no valid path: {str(value)[:60]!r}. Check it."
            ) from None
    return value


def _path_or_rows(parameter: str, value: Any) -> Any:
    return _path(parameter, value) if isinstance(value, str | os.PathLike) else value


def _path_or_function(parameter: str, value: Any) -> Any:
    if isinstance(value, Iterable) and not (isinstance(value, str) or callable(value)):
        raise UserError(f"{parameter} takes a model's folder or Hub id, or a function of texts.")
    return _path_or_rows(parameter, value)


def _switch(parameter: str, value: Any) -> bool:
    if value is not None and (len(listed(value)) != 1 or value not in (True, False)):
        raise UserError(f"{parameter} takes True or False, not {value!r:.60}.")
    return bool(value)


def _count(parameter: str, value: Any) -> int:
    return whole_number(f"--{parameter.replace('_', '-')}", value)


def _optional(check: Callable[[str, Any], Any]) -> Callable[[str, Any], Any]:
    return lambda parameter, value: None if value is None else check(parameter, value)


def _optional_path(parameter: str, value: Any) -> Any:
    switches_a_model = isinstance(value, bool) and parameter in (
        "fluency_model",
        "similarity_model",
    )
    return value if value is None or switches_a_model else _path(parameter, value)


_CHECKS: dict[Any, Callable[[str, Any], Any]] = {
    str: _name,
    str | None: _optional(_name),
    bool: _switch,
    int | None: _optional(_count),
    PathOrRows: _path_or_rows,
    PathLike | Classify | None: _path_or_function,
    Names: _optional(_names),
    PathLike: _path,
    PathLike | None: _optional_path,
}


def checked(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Holds arguments to their annotations, so that a wrong type gets one clear error.

    It also keeps a slow call from being silent.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*positional: _P.args, **keywords: _P.kwargs) -> _R:
        bound = signature.bind(*positional, **keywords)
        for name, value in bound.arguments.items():
            if check := _CHECKS.get(signature.parameters[name].annotation):
                bound.arguments[name] = check(name, value)
        with activity(function.__name__.replace("_", " ")):
            return function(*bound.args, **bound.kwargs)

    return call

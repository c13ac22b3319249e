"""A command's options are declared once, as the fields of a dataclass.

`takes` turns them into a function's arguments, and `cli.options.flags_of` into flags.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ParamSpec, TypeVar

from stylegauge.arguments import checked

Arguments = ParamSpec("Arguments")
Options = TypeVar("Options")
Result = TypeVar("Result")
DATASET_HELP = "A dataset's folder, or its Hub id with an optional @REVISION."


@dataclass(frozen=True)
class Flag:
    """How an option appears on the command line."""

    metavar: str
    help: str
    repeats: bool
    is_argument: bool


def option(
    metavar: str,
    help: str,
    default: object = None,
    *,
    repeats: bool = False,
    is_argument: bool = False,
) -> Any:
    """A field that is also a flag. With `default=...`, it must be given."""
    described = {"flag": Flag(metavar, help, repeats, is_argument)}
    return field(default=MISSING if default is ... else default, metadata=described)


def switch(help: str, default: bool = False) -> Any:
    """A field that is a flag without a value."""
    return option("", help, default)


def other_keywords() -> Any:
    """A field named `settings` that takes every keyword that is no option."""
    return field(default_factory=dict, kw_only=True)


def takes(
    options: Callable[Arguments, Options],
) -> Callable[[Callable[[Options], Result]], Callable[Arguments, Result]]:
    """Gives a function of one options dataclass that dataclass's fields as its arguments."""
    declared = {each.name for each in fields(options) if "flag" in each.metadata}  # type: ignore[arg-type]
    parameters = [p for p in inspect.signature(options).parameters.values() if p.name in declared]
    has_settings = "settings" in inspect.signature(options).parameters
    if has_settings:
        parameters.append(inspect.Parameter("settings", inspect.Parameter.VAR_KEYWORD))

    def decorate(function: Callable[[Options], Result]) -> Callable[Arguments, Result]:
        @functools.wraps(function)
        def call(*positional: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if has_settings:
                others = [name for name in keywords if name not in declared]
                keywords["settings"] = {name: keywords.pop(name) for name in others}
            return function(options(*positional, **keywords))

        call.__signature__ = inspect.signature(function).replace(parameters=parameters)  # type: ignore[attr-defined]
        return checked(call)

    return decorate

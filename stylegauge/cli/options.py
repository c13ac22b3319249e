"""An options dataclass as a command's flags."""

import inspect
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from stylegauge.options import Flag
from stylegauge.trainers.flags import Command

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def flags_of(options: "type[DataclassInstance]") -> Callable[[Command], Command]:
    """Adds a flag per option to a command, which gets them through its `**keywords`."""

    def decorate(command: Command) -> Command:
        declared = [each for each in fields(options) if "flag" in each.metadata]
        declared.sort(key=lambda each: each.kw_only is True)
        parameters = [*map(_parameter, declared)] + [
            each.replace(kind=each.KEYWORD_ONLY)
            for each in inspect.signature(command).parameters.values()
            if each.kind != each.VAR_KEYWORD
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def _parameter(option: Field[object]) -> inspect.Parameter:
    flag: Flag = option.metadata["flag"]
    kind: object = int if int in (option.type, *get_args(option.type)) else str
    if flag.is_argument:
        described = typer.Argument(metavar=flag.metavar, help=flag.help)
    elif option.type is bool:
        name = option.name.replace("_", "-")
        names = f"--{name}/--no-{name}" if option.default else f"--{name}"
        kind, described = bool, typer.Option(names, help=flag.help)
    else:
        described = typer.Option(metavar=flag.metavar, help=flag.help)
    kind = list[kind] if flag.repeats else kind  # type: ignore[valid-type]
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if option.default is MISSING else option.default,
        annotation=Annotated[kind, described],
    )

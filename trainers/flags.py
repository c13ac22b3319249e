"""Settings as command line flags, for the trainers and the studies alike."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Annotated, Any

import typer

from stylegauge.errors import UserError
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.protocol import Learner
from stylegauge.trainers.settings import flag
from stylegauge.trainers.systems.protocol import System

Command = Callable[..., None]
Out = Annotated[str, typer.Option(metavar="DIR", help="The folder to write.")]
Model = Annotated[
    str, typer.Option(metavar="|".join([*CLASSIFIERS, "MODEL"]), help="The classifier to train.")
]
Preset = Annotated[str, typer.Option(metavar="cpu|paper", help="The settings to start from.")]
TrustRemoteCode = Annotated[
    bool, typer.Option("--trust-remote-code", help="Let a model run the code that it comes with.")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace work that has other settings or data.")
]
Seed = Annotated[int, typer.Option(min=0, help="For initialisation and batch order.")]
TransferConfig = Annotated[
    str | None, typer.Option(help="One with two styles. [default: transfer]")
]
PushToHub = Annotated[
    str | None, typer.Option(metavar="REPO_ID", help="Publish the saved model there.")
]
Private = Annotated[bool, typer.Option("--private", help="Make the repository private.")]
Public = Annotated[
    bool, typer.Option("--public", help="Make it public, even where its text has restrictions.")
]


def visibility(private: bool, public: bool) -> bool | None:
    """Whether to be private, or None where neither flag is given."""
    if private and public:
        raise UserError("Give either --private or --public.")
    return private if private or public else None


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def with_settings(*models: type[Learner] | type[System]) -> Callable[[Command], Command]:
    """Replace a command's `**settings` with a flag for each setting of these models."""
    declared: dict[str, dict[str, Field[object]]] = {}  # by setting, and then by model
    for model in models:
        for field in fields(model.Settings):
            declared.setdefault(field.name, {})[model.name] = field

    def decorate(command: Command) -> Command:
        written = inspect.signature(command).parameters.values()
        parameters = [each for each in written if each.kind != each.VAR_KEYWORD]
        parameters += map(_setting_flag, declared.values())
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return decorate


def _setting_flag(by_model: dict[str, Field[object]]) -> inspect.Parameter:
    """Models may share a setting. Its help is the first's, with the values of any that differ."""
    first = next(iter(by_model.values()))
    kind, described = type(first.default), f"{first.metadata.get('help', '')} [{_values(first)}]"
    for model, field in by_model.items():
        if type(field.default) is not kind:
            raise TypeError(f"{flag(field.name)} has another type in {model}. Rename it there.")
        if _values(field) != _values(first):
            described += f" For {model} [{_values(field)}]"
    names = flag(first.name) + (f"/{flag('no_' + first.name)}" if kind is bool else "")
    flag_type = list[str] if first.metadata.get("repeats") else kind
    return inspect.Parameter(
        first.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[flag_type | None, typer.Option(names, help=described)],
    )


def _values(field: Field[object]) -> str:
    if field.metadata.get("repeats"):
        return "optional"
    if "paper" in field.metadata:
        return f"cpu: {field.default}; paper: {field.metadata['paper']}"
    return f"default: {field.default!r}"

"""The `stylegauge` command."""

import sys
from collections.abc import Collection
from importlib import import_module
from typing import Annotated

import typer

from stylegauge.errors import exit_on_user_error
from stylegauge.trainers.app import new_app
from stylegauge.version import VERSION

# Each is a function, or a group of commands, of that name in the module of that name.
_COMMANDS = {
    "build": "Build a dataset.",
    "overlap": "Has a classifier learned style, or content?",
    "shortcut": "Did your classifier learn the topic? By which words, and what helps?",
    "audit": "Is a style transfer system better, or is it noise or gaming?",
    "rate": "Write blind packets of outputs for people to rate.",
    "retrain": "Train the transfer architectures several times each, and audit all runs.",
    "transfer": "Rewrite each line in another style.",
    "report": "Redraw a study's report, or join several audits into one table.",
    "publish": "Put a dataset, a model, a study or a metric on the Hub, with its card.",
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"stylegauge {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Is a text style result real?"""


def _app(named: Collection[str]) -> typer.Typer:
    """Only the `named` commands are imported, so that it starts quickly. The rest are listed."""
    app = new_app(no_args_is_help=True, callback=_root)
    for name, summary in _COMMANDS.items():
        command = getattr(import_module(f"{__package__}.{name}"), name) if name in named else _root
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command)
    return app


def main() -> None:
    first_word = [word for word in sys.argv[1:] if not word.startswith("-")][:1]
    with exit_on_user_error():
        _app(first_word)(prog_name="stylegauge")

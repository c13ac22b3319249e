"""The `stylegauge` command."""

from typing import Annotated

import typer

import stylegauge
from stylegauge.cli import audit, build, overlap, publish, retrain, shortcut, transfer
from stylegauge.cli.output import print_results
from stylegauge.core.errors import exit_on_user_error
from stylegauge.core.version import VERSION
from stylegauge.trainers import flags

app = flags.new_app(no_args_is_help=True)
app.add_typer(build.app, name="build")
app.command()(overlap.overlap)
app.command()(shortcut.shortcut)
app.command()(audit.audit)
app.command()(retrain.retrain)
app.command()(transfer.transfer)
app.command()(publish.publish)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"stylegauge {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Is a text style result real?"""


@app.command()
def report(folder: Annotated[str, typer.Argument(help="A study's --out folder.")]) -> None:
    """Redraw a study's report, figures and tables from its results."""
    print_results(stylegauge.report(folder), folder)


def main() -> None:
    with exit_on_user_error():
        app(prog_name="stylegauge")

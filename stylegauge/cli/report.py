"""`stylegauge report`."""

from typing import Annotated

import typer

import stylegauge
from stylegauge.cli.output import print_results


def report(
    folders: Annotated[
        list[str],
        typer.Argument(
            metavar="[NAME=]DIR...", help="A study's --out folder, or several audits' to join."
        ),
    ],
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Join the audits into one table here.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Show it in an audit's main table. Repeatable."),
    ] = None,
) -> None:
    results = stylegauge.report(folders, out=out, metric=metric)
    print_results(results, out or folders[0], columns=metric or ())

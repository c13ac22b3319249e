"""`stylegauge report`."""

from typing import Annotated

import typer

import stylegauge
from stylegauge.cli.output import print_results


def report(folder: Annotated[str, typer.Argument(help="A study's --out folder.")]) -> None:
    print_results(stylegauge.report(folder), folder)

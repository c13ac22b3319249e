"""`stylegauge transfer`."""

import sys
from typing import Annotated

import typer

import stylegauge
from stylegauge.files.text import to_lines
from stylegauge.trainers.flags import option


def transfer(
    model: Annotated[str, typer.Argument(help="A transfer model's folder or Hub id.")],
    to: Annotated[str, option("STYLE", "The style to rewrite into.")],
    file: Annotated[
        str | None, typer.Argument(help="A text per line, or a table. [default: standard input]")
    ] = None,
    text: Annotated[str | None, option("COLUMN", "A table's text. [default: source]")] = None,
) -> None:
    texts = file if file not in (None, "-") else to_lines(sys.stdin.buffer.read(), "standard input")
    for line in stylegauge.transfer(model, texts, to=to, text=text):
        print(" ".join(line.split("\n")))  # a cell may hold several lines

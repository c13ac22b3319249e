"""`stylegauge transfer`."""

import sys
from typing import Annotated

import typer

import stylegauge
from stylegauge.files.text import to_lines
from stylegauge.inference.prompting import Prompting
from stylegauge.trainers.flags import TrustRemoteCode, option


def transfer(
    model: Annotated[str, typer.Argument(help="A transfer model's folder or Hub id.")],
    to: Annotated[str, option("STYLE", "The style to rewrite into.")],
    file: Annotated[
        str | None, typer.Argument(help="A text per line, or a table. [default: standard input]")
    ] = None,
    text: Annotated[str | None, option("COLUMN", "A table's text. [default: source]")] = None,
    prompted_model: Annotated[
        str | None, option("MODEL", "In place of the model that a saved prompt names.")
    ] = None,
    base_url: Annotated[str | None, option("URL", "The server of a prompted model.")] = None,
    api_key_env: Annotated[
        str | None, option("NAME", "The environment variable with its key.")
    ] = None,
    concurrency: Annotated[int, option("N", "Requests to it at a time.")] = Prompting.concurrency,
    timeout: Annotated[int, option("SECONDS", "The wait for each reply.")] = Prompting.timeout,
    trust_remote_code: TrustRemoteCode = False,
) -> None:
    texts = file if file not in (None, "-") else to_lines(sys.stdin.buffer.read(), "standard input")
    rewrites = stylegauge.transfer(
        model,
        texts,
        to=to,
        text=text,
        prompted_model=prompted_model,
        base_url=base_url,
        api_key_env=api_key_env,
        concurrency=concurrency,
        timeout=timeout,
        trust_remote_code=trust_remote_code,
    )
    for line in rewrites:
        print(" ".join(line.split("\n")))  # a cell may hold several lines

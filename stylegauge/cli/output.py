"""A study's results, on stdout."""

from pathlib import Path
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print results.json in place of the tables.")]


def print_results(results: dict[str, Any], out: str | None, as_json: bool = False) -> None:
    from stylegauge.files.storage import to_json
    from stylegauge.reports.folder import REPORT, to_document
    from stylegauge.reports.terminal import show

    if as_json:
        print(to_json(results), end="")
        return
    show(to_document(results, None))
    if out is not None:
        print(f"Report: {Path(out) / REPORT}")

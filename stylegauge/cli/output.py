"""A study's results, on stdout."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stylegauge.progress import log
from stylegauge.trainers import processes

if TYPE_CHECKING:
    from stylegauge.studies.documents import Results
    from stylegauge.studies.plan import Progress

Json = Annotated[bool, typer.Option("--json", help="Print results.json in place of the tables.")]


def print_results(
    results: "Results | Progress",
    out: str | None,
    as_json: bool = False,
    columns: Sequence[str] = (),
) -> None:
    """The report's main points, or the runs that are left, or the JSON."""
    from stylegauge.files.storage import to_json
    from stylegauge.render.terminal import show
    from stylegauge.studies.documents import REPORT, to_document

    if not processes.is_main():
        return
    if as_json:
        print(to_json(results), end="")
        return
    if results["kind"] == "progress":
        print("".join(f"{name}\n" for name in results["to_do"]), end="")
        log.info(
            f"{len(results['to_do'])} of {results['runs']} runs are still to do. Without "
            "--shard and --dry-run, the same command does any that are left and writes the report."
        )
        return
    show(to_document(results, None, columns))
    if out is not None:
        print(f"Report: {Path(out) / REPORT}")

"""Where a function writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stylegauge.arguments import (
    PathLike,
)


def expanded(path: PathLike) -> Path:
    return Path(path).expanduser()


@contextmanager
def results_writer(
    out: PathLike | None, kind: str
) -> Iterator[Callable[[Any, Callable[[], Any]], Any]]:
    """Claims `out`, if there is one, and gives the function that writes results and rows there."""
    if out is None:
        yield lambda results, rows: None
        return
    from stylegauge.reports.folder import results_folder, write_results

    with results_folder(expanded(out), kind) as folder:
        yield lambda results, rows: write_results(folder, results, rows())

"""Where a function writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from stylegauge.arguments import PathLike, expanded

if TYPE_CHECKING:
    import pyarrow as pa

    from stylegauge.studies.documents import Results

Write = Callable[["Results", Callable[[], "pa.Table"]], object]


@contextmanager
def results_writer(out: PathLike | None, kind: str) -> Iterator[Write]:
    """Claims `out`, if there is one, and gives the function that writes results and rows there."""
    if out is None:
        yield lambda results, rows: None
        return
    from stylegauge.studies.folder import results_folder, write_results

    with results_folder(expanded(out), kind) as folder:
        yield lambda results, rows: write_results(folder, results, rows())

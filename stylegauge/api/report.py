"""`stylegauge.report`."""

from typing import TYPE_CHECKING

from stylegauge.api.output import expanded
from stylegauge.arguments import PathLike, checked

if TYPE_CHECKING:
    from stylegauge.reports.documents import Results


@checked
def report(folder: PathLike) -> "Results":
    """Redraw the report, figures and tables of a study's folder, and return its results."""
    from stylegauge.reports.folder import redraw

    return redraw(expanded(folder))

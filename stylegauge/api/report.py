"""`stylegauge.report`."""

from typing import Any

from stylegauge.api.output import expanded
from stylegauge.arguments import (
    PathLike,
    checked,
)


@checked
def report(folder: PathLike) -> dict[str, Any]:
    """Redraw the report, figures and tables of a study's folder, and return its results."""
    from stylegauge.reports.folder import redraw

    return redraw(expanded(folder))

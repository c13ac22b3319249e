"""Which report a result gets. Each kind is imported when it is needed, as some load scipy.stats."""

from importlib import import_module
from typing import Any

from stylegauge.reports.document import Document

REPORT = "report.html"
KINDS = {"overlap": "overlap", "audit": "audit", "retrain": "audit", "shortcut": "shortcut"}


def to_document(results: dict[str, Any], rows: Any) -> Document:
    """`rows`, an Arrow table or None, give the examples, which results.json must not hold."""
    name = KINDS[results["kind"]]
    return getattr(import_module(f"stylegauge.reports.{name}.document"), f"{name}_document")(
        results, rows
    )

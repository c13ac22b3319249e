"""Which report a result gets."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from stylegauge.core.errors import UserError
from stylegauge.reports.audit.document import audit_document
from stylegauge.reports.document import Document
from stylegauge.reports.joined.document import joined_document
from stylegauge.reports.joined.results import JoinedResults
from stylegauge.reports.overlap.document import overlap_document
from stylegauge.reports.shortcut.document import shortcut_document
from stylegauge.studies.audit.results import AuditResults
from stylegauge.studies.overlap.results import OverlapResults
from stylegauge.studies.shortcut.results import ShortcutResults

if TYPE_CHECKING:  # an audit that writes no folder does not wait for pyarrow
    import pyarrow as pa

Results = OverlapResults | ShortcutResults | AuditResults | JoinedResults
REPORT = "report.html"
DOCUMENTS: dict[str, Callable[..., Document]] = {
    "overlap": overlap_document,
    "shortcut": shortcut_document,
    "audit": audit_document,
    "retrain": audit_document,
    "joined": joined_document,
}


def to_document(results: Results, rows: "pa.Table | None", columns: Sequence[str] = ()) -> Document:
    """`rows` give the examples, which results.json must not hold."""
    document = DOCUMENTS[results["kind"]]
    if not columns:
        return document(results, rows)
    if document not in (audit_document, joined_document):
        raise UserError(
            f"--metric chooses among an audit's metrics, and these are results of "
            f"`stylegauge {results['kind']}`. Leave it out."
        )
    return document(results, rows, columns)

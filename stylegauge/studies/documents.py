"""Which report a result gets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from stylegauge.errors import UserError
from stylegauge.render.document import Block, Document, Paragraph, Section
from stylegauge.studies.audit.report.document import audit_document
from stylegauge.studies.audit.results import AuditResults, AuditWarning
from stylegauge.studies.joined.document import joined_document
from stylegauge.studies.joined.results import JoinedResults
from stylegauge.studies.overlap.report.document import overlap_document
from stylegauge.studies.overlap.results import OverlapResults
from stylegauge.studies.shortcut.report.document import shortcut_document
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
    if document in (audit_document, joined_document):
        return document(results, rows, columns)
    if columns:
        raise UserError(
            f"--metric chooses among an audit's metrics, and these are results of "
            f"`stylegauge {results['kind']}`. Leave it out."
        )
    drawn = document(results, rows)
    warnings = cast(list[AuditWarning], results.get("warnings", []))
    blocks: list[Block] = [Paragraph(each["message"], "Warning:", "unsure") for each in warnings]
    return replace(drawn, sections=[Section("Warnings", blocks)] * bool(blocks) + drawn.sections)

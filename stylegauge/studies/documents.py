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
# By kind of results: what they hold, and their report.
STUDIES: dict[str, tuple[type, Callable[..., Document]]] = {
    "overlap": (OverlapResults, overlap_document),
    "shortcut": (ShortcutResults, shortcut_document),
    "audit": (AuditResults, audit_document),
    "retrain": (AuditResults, audit_document),
    "joined": (JoinedResults, joined_document),
}


def to_document(results: Results, rows: "pa.Table | None", columns: Sequence[str] = ()) -> Document:
    """`rows` give the examples, which results.json must not hold."""
    _, document = STUDIES[results["kind"]]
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

"""Which report a result gets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from stylegauge.errors import UserError
from stylegauge.kinds import Kinds
from stylegauge.render.document import Block, Document, Paragraph, Section

if TYPE_CHECKING:  # an audit waits neither for other studies nor, without a folder, for pyarrow
    import pyarrow as pa

    from stylegauge.studies.audit.results import AuditResults
    from stylegauge.studies.joined.results import JoinedResults
    from stylegauge.studies.overlap.results import OverlapResults
    from stylegauge.studies.shortcut.results import ShortcutResults

Results: TypeAlias = "OverlapResults | ShortcutResults | AuditResults | JoinedResults"
REPORT = "report.html"
# By kind of results: what they hold, and their report.
DECLARED: Kinds[type] = Kinds(
    "stylegauge.studies",
    {
        "overlap": "overlap.results:OverlapResults",
        "shortcut": "shortcut.results:ShortcutResults",
        "audit": "audit.results:AuditResults",
        "retrain": "audit.results:AuditResults",
        "joined": "joined.results:JoinedResults",
    },
)
_REPORTS: Kinds[Callable[..., Document]] = Kinds(
    "stylegauge.studies",
    {
        "overlap": "overlap.report.document:overlap_document",
        "shortcut": "shortcut.report.document:shortcut_document",
        "audit": "audit.report.document:audit_document",
        "retrain": "audit.report.document:audit_document",
        "joined": "joined.document:joined_document",
    },
)


def to_document(results: Results, rows: "pa.Table | None", columns: Sequence[str] = ()) -> Document:
    """`rows` give the examples, which results.json must not hold."""
    document = _REPORTS[results["kind"]]
    if results["kind"] not in ("overlap", "shortcut"):
        return document(results, rows, columns)
    if columns:
        raise UserError(
            f"--metric chooses among an audit's metrics, and these are results of "
            f"`stylegauge {results['kind']}`. Leave it out."
        )
    drawn = document(results, rows)
    warnings = cast(list[dict[str, Any]], results.get("warnings", []))
    blocks: list[Block] = [Paragraph(each["message"], "Warning:", "unsure") for each in warnings]
    return replace(drawn, sections=[Section("Warnings", blocks)] * bool(blocks) + drawn.sections)

"""Stored formats are upgraded here, on loading. No other code knows of an earlier format."""

from collections.abc import Callable
from typing import Any

from stylegauge.files.migrations import audit_results, overlap_results, shortcut_results
from stylegauge.files.storage import check_format

Record = dict[str, Any]


def _results_to_2(results: Record) -> None:
    by_kind = {
        "audit": audit_results.to_2,
        "retrain": audit_results.to_2,
        "overlap": overlap_results.to_2,
        "shortcut": shortcut_results.to_2,
    }
    for each in results["audits"].values() if results.get("kind") == "joined" else ():
        upgraded("results", each, "a joined audit")
    if step := by_kind.get(results.get("kind", "")):
        step(results)


# Step n of a format changes a record of version n, in place, into one of version n + 1.
_STEPS: dict[str, list[Callable[[Record], None]]] = {"results": [_results_to_2]}


def newest(stored_format: str) -> int:
    """The version that this release writes."""
    return len(_STEPS[stored_format]) + 1


def upgraded(stored_format: str, record: Record, origin: object) -> Record:
    """The record in the newest version. `origin` names its file in an error."""
    check_format(record, newest(stored_format), origin)
    for step in _STEPS[stored_format][record["format"] - 1 :]:
        step(record)
        record["format"] += 1
    return record

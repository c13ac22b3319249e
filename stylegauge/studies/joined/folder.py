"""Audits' folders → the folder of their joined table."""

from collections.abc import Sequence
from pathlib import Path

from stylegauge.errors import UserError
from stylegauge.files.audit_rows import RESULTS
from stylegauge.files.folder import OutputFolder
from stylegauge.files.migrations import newest
from stylegauge.files.storage import to_json
from stylegauge.render.writing import write_report
from stylegauge.studies.audit.results import AuditResults
from stylegauge.studies.documents import REPORT, to_document
from stylegauge.studies.folder import finished_results
from stylegauge.studies.joined.results import JoinedResults
from stylegauge.version import versions

NamedFolder = tuple[str | None, Path]


def join(folders: Sequence[NamedFolder], out: Path, columns: Sequence[str]) -> JoinedResults:
    """The audits' own folders are only read."""
    audits = [_read_audit(path) for _, path in folders]
    results: JoinedResults = {
        "kind": "joined",
        "format": newest("results"),
        "versions": versions(),
        "settings": {"metric": list(columns)},
        "audits": dict(zip(_names(folders, audits), audits, strict=True)),
    }
    document = to_document(results, None)
    with OutputFolder.open(out, "joined", [RESULTS, REPORT]) as folder:
        (folder.staging / RESULTS).write_bytes(to_json(results).encode())
        write_report(document, folder.staging)
        folder.commit()
    return results


def _read_audit(folder: Path) -> AuditResults:
    results = finished_results(folder)
    if results["kind"] != "audit" and results["kind"] != "retrain":
        raise UserError(
            f"{folder} holds {results['kind']} results, and only those of `audit` and `retrain` "
            "can be joined. Leave it out."
        )
    return results


def _names(folders: Sequence[NamedFolder], audits: Sequence[AuditResults]) -> list[str]:
    """As the user gave them, or else the dataset's, or else the folder's."""
    datasets = [d["name"] if (d := audit["test"]["dataset"]) else None for audit in audits]
    names = [
        name or (dataset if dataset and datasets.count(dataset) == 1 else path.resolve().name)
        for (name, path), dataset in zip(folders, datasets, strict=True)
    ]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(
            f"Two of the folders would both be called {repeated[0]!r} in the table. Give each "
            "once, and name them as NAME=DIR."
        )
    return names

"""The folder of a study's results."""

import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import cast

import pyarrow as pa
import pyarrow.parquet as pq

from stylegauge.errors import UserError
from stylegauge.files.audit_rows import RESULTS, ROWS
from stylegauge.files.folder import OutputFolder, read_manifest, record_of
from stylegauge.files.migrations import upgraded
from stylegauge.files.schema import mismatches
from stylegauge.files.storage import read_json, to_json
from stylegauge.render.writing import write_report
from stylegauge.studies.documents import DECLARED, REPORT, Results, to_document


def _read_rows(folder: Path) -> pa.Table | None:
    """None where only results.json was kept."""
    if not (folder / ROWS).is_file():
        return None
    try:
        return pq.read_table(folder / ROWS)
    except (pa.ArrowException, OSError):
        raise UserError(f"{folder / ROWS} is damaged. Delete it, or run the study again.") from None


def results_folder(out: Path, kind: str) -> AbstractContextManager[OutputFolder]:
    """Claims `out` for the results of a study of this `kind`."""
    return OutputFolder.open(out, kind, [RESULTS, ROWS, REPORT])


def write_results(
    folder: OutputFolder, results: Results, rows: pa.Table, record: dict[str, object] | None = None
) -> None:
    """Replace the folder's results, rows and report at once. `record` goes into its manifest."""
    (folder.staging / RESULTS).write_bytes(to_json(results).encode())
    pq.write_table(rows, folder.staging / ROWS, compression="zstd")
    write_report(to_document(results, rows), folder.staging)
    folder.commit(record)


def redraw(out: Path, columns: Sequence[str] = ()) -> tuple[Results, pa.Table | None]:
    """Draw the report again. A results.json on its own is enough."""
    with OutputFolder.open(out, finished_results(out)["kind"], [REPORT]) as folder:
        results = read_results(out)  # again, now that no one can change it
        for name in (RESULTS, ROWS):
            if (out / name).is_file():
                shutil.copyfile(out / name, folder.staging / name)
        rows = _read_rows(out)
        write_report(to_document(results, rows, columns), folder.staging)
        folder.commit(record_of(folder.manifest))
    return results, rows


def finished_results(out: Path) -> Results:
    """The results of a folder that a user named."""
    read_manifest(out)  # finishes a swap that was cut short
    if not (out / RESULTS).is_file():
        raise UserError(f"{out} has no {RESULTS}. Give the --out folder of a finished study.")
    return read_results(out)


def read_results(out: Path) -> Results:
    """The folder's results.json in the newest format, if it has all that a report reads."""
    path = out / RESULTS
    results = upgraded("results", read_json(path), path)
    if results.get("kind") not in DECLARED:
        raise UserError(f"{path} is of a kind that this release cannot draw. Upgrade it.")
    if mismatch := next(mismatches(results, DECLARED[results["kind"]]), None):
        raise UserError(f"{path} is incomplete: {mismatch}. Run the study again.")
    return cast(Results, results)

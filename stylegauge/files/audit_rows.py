"""An audit's own table of rows, given back as outputs."""

import os
from pathlib import Path

from stylegauge.files.migrations import upgraded
from stylegauge.files.storage import read_json

RESULTS, ROWS = "results.json", "rows.parquet"


def floors_in(source: object) -> set[str]:
    """The floors that an audit added to this table. Any other file has none."""
    if not isinstance(source, str | os.PathLike) or Path(source).name != ROWS:
        return set()
    results = Path(source).with_name(RESULTS)
    stored = read_json(results) if results.is_file() else {}
    if stored.get("kind") not in ("audit", "retrain"):
        return set()
    systems = upgraded("results", stored, results).get("systems")
    if not isinstance(systems, dict):
        return set()
    return {name for name, each in systems.items() if isinstance(each, dict) and each.get("floor")}

"""An audit's own table of rows, given back as outputs."""

import os
from pathlib import Path

from stylegauge.files.storage import read_json

RESULTS, ROWS = "results.json", "rows.parquet"


def floors_in(source: object) -> set[str]:
    """The floors that an audit added to this table. Any other file has none."""
    if not isinstance(source, str | os.PathLike) or Path(source).name != ROWS:
        return set()
    results = Path(source).with_name(RESULTS)
    systems = read_json(results).get("systems") if results.is_file() else None
    if not isinstance(systems, dict):
        return set()
    return {name for name, each in systems.items() if isinstance(each, dict) and each.get("floor")}

"""What the release gave, and how today's results are held against it."""

import json
from pathlib import Path

from tests.release.program import key_tree

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text("utf-8"))
# Whether these hold anything follows from a verdict, and a wrong verdict may be corrected.
_MAY_BE_EMPTY = ("/warnings/", "/decided_by/", "/pareto_front/", "/cues/", "/near_copies/")
_MAY_BE_NULL = ("/better", "/note", "/warnings/[]/system")


def broken_keys(call, result):
    """The keys of a call's released result that `result` lacks, or holds with another type."""
    today, broken = key_tree(result), {}
    for path, types in RELEASED["calls"][call]["keys"].items():
        allowed = {*types, *(["int"] if "float" in types else [])}
        if path.endswith(_MAY_BE_NULL):
            allowed |= {"str", "NoneType"}
        if path not in today:
            emptied = [path[: path.index(part)] + part for part in _MAY_BE_EMPTY if part in path]
            if not any(items + "[]" not in today for items in emptied):
                broken[path] = "missing"
        elif types != ["NoneType"] and not today[path] <= allowed:
            # An interval that cannot be computed is null.
            is_bound = path.endswith(("/low", "/high")) and today[path] <= {*allowed, "NoneType"}
            if not is_bound:
                broken[path] = f"{sorted(today[path])}, not {types}"
    return broken

"""What the release gave, and how today's results are held against it."""

import json
from contextlib import contextmanager
from pathlib import Path

import stylegauge
from tests.release.program import before_each_step, key_tree
from tests.release.removed import is_removed_key

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text("utf-8"))
# Whether these hold anything follows from a verdict, and a wrong verdict may be corrected.
_MAY_BE_EMPTY = ("/warnings/", "/decided_by/", "/pareto_front/", "/cues/", "/near_copies/")
_MAY_BE_NULL = ("/better", "/note", "/warnings/[]/system")


def broken_keys(call, result):
    """The keys of a call's released result that `result` lacks, or holds with another type."""
    today, broken = key_tree(result), {}
    for path, types in RELEASED["calls"][call]["keys"].items():
        if is_removed_key(path):
            continue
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


def _numbers(value, path=""):
    """Every number in a result, by its path. That of the format is the one that may change."""
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(child, f"{path}/{key}") if key != "format" else ()
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield path, value


def check_redrawing(folder):
    """The folder is drawn with every key and number that it stored, and keeps its own files."""
    own = [path for path in (folder / "results.json", folder / "rows.parquet") if path.exists()]
    before = [path.read_bytes() for path in own]
    for drawn in [*folder.glob("*.html"), *folder.glob("figures/*"), *folder.glob("tables/*")]:
        drawn.unlink()
    stored, loaded = json.loads(before[0]), stylegauge.report(folder=folder)
    assert [path.read_bytes() for path in own] == before
    assert all(map(is_removed_key, key_tree(stored).keys() - key_tree(loaded).keys()))
    today = dict(_numbers(loaded))
    for path, number in _numbers(stored):
        assert number in today.values() if is_removed_key(path) else today[path] == number, path
    assert "<table" in (folder / "report.html").read_text("utf-8")
    assert {".md", ".tex", ".csv"} <= {path.suffix for path in folder.glob("tables/*")}


def check_staging(folder):
    """The folder is published with its models, and its data and results byte for byte."""
    manifest = json.loads(Path(folder, "stylegauge.json").read_bytes())
    staged = stylegauge.publish(folder, "someone/thing", stage="staged")
    assert len(staged) == 1 + len(manifest.get("models", ()))
    for repository in staged:
        assert {"repo_id", "repo_type", "folder", "files", "restriction"} <= repository.keys()
    (place,) = (Path(each["folder"]) for each in staged if each["repo_id"] == "someone/thing")
    for name in manifest["files"]:
        if name.endswith((".parquet", ".safetensors", "results.json")):
            assert (place / name).read_bytes() == Path(folder, name).read_bytes()


@contextmanager
def going_on_from(checkpoint, steps_left):
    """The training inside must start with the checkpoint's weights and moments."""
    from safetensors.torch import load_file

    stored = {tensor.numpy().tobytes() for tensor in load_file(checkpoint).values()}
    starts_from_checkpoint = []

    def watch(optimizer):
        weights = [weight for group in optimizer.param_groups for weight in group["params"]]
        moments = [state["exp_avg"] for state in optimizer.state.values()]
        held = {tensor.detach().cpu().numpy().tobytes() for tensor in weights + moments}
        starts_from_checkpoint.append(bool(moments) and held <= stored)

    with before_each_step(watch):
        yield
    assert starts_from_checkpoint == [True] + [False] * (steps_left - 1)

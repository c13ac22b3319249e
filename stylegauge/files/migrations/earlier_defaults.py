"""Work that an earlier release began goes on with its defaults, where today's are others."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from stylegauge.files.folder import WORK, read_manifest
from stylegauge.files.migrations.trainings import (
    ADDED_TO_GRU,
    Conditions,
    is_gru,
    upgraded_conditions,
)
from stylegauge.files.storage import read_json
from stylegauge.progress import log

_OF_EVERY_PRESET = {"detach_end": False}
_CPU_OF_0_1 = {"style_swaps": 0.0, "transfer_steps": 300, "lambda_c": 0.4}
_CPU_OF_0_2 = {
    "reconstruction_steps": 1500,
    "transfer_steps": 100,
    "lambda_c": 0.3,
    "lambda_dz": 0.1,
    "lambda_cos": 0.1,
    "lambda_cos_other": 0.1,
    "standardise_z": False,
}


def earlier_settings(
    overrides: Mapping[str, object],
    unused: Mapping[str, str],
    preset: str,
    out: Path,
    overwrite: bool,
) -> dict[str, object]:
    """What the work in `out` inherits: a GRU's earlier defaults and, from 0.1.0, the `unused`
    overrides (each with its complaint), which that release took."""
    found = () if overwrite else filter(is_gru, _stored_conditions(out))
    stored = list(map(upgraded_conditions, found))
    is_of_0_1 = bool(stored) and all(_all_have(stored, *each) for each in ADDED_TO_GRU.items())
    tolerated = {}
    if is_of_0_1 or (not overwrite and _is_earlier_model(out)):
        for complaint in unused.values():
            log.warning(f"{complaint} It is ignored, as it was when this work was begun.")
        tolerated = {name: overrides[name] for name in unused}
    if not stored:
        return tolerated
    # A first phase's checkpoint has no setting of the second, and today's must not pass for old.
    known = {name for each in stored for name in each}
    of_cpu = [*(_CPU_OF_0_1.items() if is_of_0_1 else ()), *_CPU_OF_0_2.items()]
    earlier: dict[str, float] = {}
    for name, value in [*(of_cpu if preset == "cpu" else ()), *_OF_EVERY_PRESET.items()]:
        is_open = (is_of_0_1 or name in known) and overrides.get(name) is None
        if is_open and _all_have(stored, name, value):
            earlier.setdefault(name, value)
    if earlier:
        flags = " ".join(
            (f"--no-{name}" if value is False else f"--{name} {value:g}").replace("_", "-")
            for name, value in earlier.items()
        )
        log.info(f"{out} was begun with {flags}, and keeps that. A new --out gets the defaults.")
    return tolerated | earlier


def _all_have(stored: list[Conditions], name: str, value: float) -> bool:
    return all(each.get(name, value) == value for each in stored)


def _is_earlier_model(out: Path) -> bool:
    manifest = read_manifest(out) or {}
    return "architecture" in manifest and manifest.get("versions", {}).get("stylegauge") == "0.1.0"


def _stored_conditions(out: Path) -> Iterator[Conditions]:
    """Those of a study's runs, of a trainer's checkpoints, and of a finished model."""
    yield from map(read_json, (out / WORK / "runs").glob("*/conditions.json"))
    for path in (out / WORK).glob("*.safetensors"):
        # The training itself explains a damaged checkpoint.
        with suppress(SafetensorError, KeyError, TypeError, ValueError), safe_open(path, "np") as f:
            yield json.loads(f.metadata()["stylegauge"])["conditions"]
    if (manifest := read_manifest(out)) and "architecture" in manifest:
        yield manifest["settings"]

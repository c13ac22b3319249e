"""Work that release 0.1.0 began goes on with its defaults, where today's are others."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from stylegauge.files.folder import WORK, read_manifest
from stylegauge.files.migrations.trainings import ADDED_TO_GRU, Conditions, is_gru
from stylegauge.files.storage import read_json
from stylegauge.progress import log

_CPU_PRESET = {"style_swaps": 0.0, "transfer_steps": 300, "lambda_c": 0.4}


def earlier_settings(
    overrides: Mapping[str, object],
    unused: Mapping[str, str],
    preset: str,
    out: Path,
    overwrite: bool,
) -> dict[str, object]:
    """What the work in `out` inherits from 0.1.0: a GRU's defaults, and the `unused` overrides
    (each with its complaint), which that release took."""
    stored = list(filter(is_gru, _stored_conditions(out)))
    is_earlier_gru = bool(stored) and all(_all_have(stored, *each) for each in ADDED_TO_GRU.items())
    if overwrite or not (is_earlier_gru or _is_earlier_model(out)):
        return {}
    for complaint in unused.values():
        log.warning(f"{complaint} It is ignored, as it was when this work was begun.")
    tolerated = {name: overrides[name] for name in unused}
    if preset != "cpu" or not is_earlier_gru:
        return tolerated
    earlier = {
        name: value
        for name, value in _CPU_PRESET.items()
        if overrides.get(name) is None and _all_have(stored, name, value)
    }
    if earlier:
        flags = " ".join(f"--{name} {value:g}".replace("_", "-") for name, value in earlier.items())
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

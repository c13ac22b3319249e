"""Work that release 0.1.0 began goes on with its defaults, where today's are others."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from safetensors import SafetensorError, safe_open

from stylegauge.files.folder import WORK, read_manifest
from stylegauge.files.storage import read_json
from stylegauge.progress import log
from stylegauge.trainers.settings import flag
from stylegauge.trainers.systems.gru import GruSettings

_CPU_PRESET = {"style_swaps": 0.0, "transfer_steps": 300, "lambda_c": 0.4}
_ADDED = {each.name for each in fields(GruSettings) if "absent" in each.metadata}


class Resumed(dict[str, object]):
    """The overrides of such work. Its command may hold settings of other architectures."""

    def __init__(self, given: Mapping[str, object], earlier: Mapping[str, object]) -> None:
        super().__init__({**given, **earlier})
        self.given = given


def with_earlier_defaults(
    overrides: Mapping[str, object], preset: str, out: Path, overwrite: bool
) -> dict[str, object]:
    """The user's overrides, and 0.1.0's defaults where `out` holds a GRU that had them."""
    stored = [each for each in _stored_conditions(out) if "word_slips" in each]
    is_earlier_gru = bool(stored) and not any(_ADDED & set(each) for each in stored)
    if overwrite or not (is_earlier_gru or _is_earlier_model(out)):
        return dict(overrides)
    if preset != "cpu" or not is_earlier_gru:
        return Resumed(overrides, {})
    earlier = {
        name: value
        for name, value in _CPU_PRESET.items()
        if overrides.get(name) is None and all(each.get(name, value) == value for each in stored)
    }
    if earlier:
        flags = " ".join(f"{flag(name)} {value:g}" for name, value in earlier.items())
        log.info(f"{out} was begun with {flags}, and keeps that. A new --out gets the defaults.")
    return Resumed(overrides, earlier)


def _is_earlier_model(out: Path) -> bool:
    manifest = read_manifest(out) or {}
    return "architecture" in manifest and manifest.get("versions", {}).get("stylegauge") == "0.1.0"


def _stored_conditions(out: Path) -> Iterator[Mapping[str, object]]:
    """Those of a study's runs, of a trainer's checkpoints, and of a finished model."""
    yield from map(read_json, (out / WORK / "runs").glob("*/conditions.json"))
    for path in (out / WORK).glob("*.safetensors"):
        # The training itself explains a damaged checkpoint.
        with suppress(SafetensorError, KeyError, TypeError, ValueError), safe_open(path, "np") as f:
            yield json.loads(f.metadata()["stylegauge"])["conditions"]
    if (manifest := read_manifest(out)) and "architecture" in manifest:
        yield manifest["settings"]

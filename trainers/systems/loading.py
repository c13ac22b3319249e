"""Opening a saved system."""

import os
from pathlib import Path

from stylegauge.core.errors import UserError
from stylegauge.files.folder import MANIFEST, read_manifest
from stylegauge.files.location import Location, locate
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System
from stylegauge.trainers.systems.word_level import WordLevelSystem


def load_system(argument: str | os.PathLike[str]) -> System:
    """The manifest names the system. A copy by `save_pretrained` has none, and is word-level."""
    location = locate(argument, "model")
    folder = _folder(location)
    manifest = (folder and read_manifest(folder)) or {}
    name = manifest.get("architecture", "")
    if folder and name in SYSTEMS:
        system = SYSTEMS[name].load(folder)
        system.styles = system.styles or manifest["styles"]
        return system
    if name and "config.json" not in manifest["files"]:
        raise UserError(
            f"{location.path} was saved by the system {name!r}, which this stylegauge does not "
            "have. Open it with the load() of that system's class, or upgrade stylegauge."
        )
    return WordLevelSystem.load(location.path, location.revision)


def _folder(location: Location) -> Path | None:
    """None where a Hub model has no manifest. transformers explains any other failure."""
    if location.is_local:
        return Path(location.path)
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    try:
        hf_hub_download(location.path, MANIFEST, revision=location.revision)
        return Path(snapshot_download(location.path, revision=location.revision))
    except (errors.EntryNotFoundError, OSError, ValueError):
        return None

"""Opening a saved system."""

import os
from pathlib import Path

from stylegauge.builders.loading import our_folder
from stylegauge.errors import UserError
from stylegauge.files.folder import MANIFEST, WORK, read_manifest
from stylegauge.files.location import locate
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System
from stylegauge.trainers.systems.word_level import WordLevelSystem


def load_system(argument: str | os.PathLike[str]) -> System:
    """The manifest names the system. A copy by `save_pretrained` has none, and is word-level."""
    location = locate(argument, "model")
    try:
        folder = our_folder(location, "model")
    except (OSError, ValueError):  # transformers explains the failure
        folder = None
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
    if folder and not (folder / "config.json").exists():
        _explain_other_folder(folder, manifest.get("kind"))
    return WordLevelSystem.load(location.path, location.revision)


def _explain_other_folder(folder: Path, kind: str | None) -> None:
    """The usual mix-ups, of which transformers would say only that it knows no such model."""
    if kind == "retrain":
        kept = sorted(path.parent for path in folder.glob(f"models/*/{MANIFEST}"))
        cure = (
            f"Give one of its models, such as {kept[0]}."
            if kept
            else "Repeat `stylegauge retrain` with --keep-models, and give a folder in its models/."
        )
        raise UserError(f"{folder} is a study, and not a model. {cure}")
    if kind is None and (folder / WORK).is_dir():
        raise UserError(
            f"{folder} has no model, as the command that writes it has not finished. Wait for it "
            "or, if it was stopped, repeat it."
        )

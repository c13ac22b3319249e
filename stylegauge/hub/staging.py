"""Writing what would be uploaded into a folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from stylegauge.errors import UserError
from stylegauge.files.folder import WORK, OutputFolder, read_manifest
from stylegauge.hub.bundle import Bundle
from stylegauge.hub.outcomes import Staged


def stage(bundles: Sequence[Bundle], out: Path) -> list[Staged]:
    """One repository fills `out`. Several get a subfolder each."""
    places = [out] if len(bundles) == 1 else [out / b.repo_id.split("/")[1] for b in bundles]
    for place in dict.fromkeys([out, *places]):
        held = set(place.iterdir() if place.is_dir() else ()) - {place / WORK, *places}
        if held and (place not in places or "repository" not in (read_manifest(place) or {})):
            raise UserError(f"{place} holds other files. Give --stage a new or empty folder.")
    return [_write(bundle, place) for bundle, place in zip(bundles, places, strict=True)]


def _write(bundle: Bundle, place: Path) -> Staged:
    with OutputFolder.open(place, bundle.kind) as folder:
        for name, content in bundle.content.items():
            (target := folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, target)
            else:
                target.write_bytes(content)
        folder.commit(bundle.record | {"repository": bundle.repo_id})
    (folder.work / "lock").unlink(missing_ok=True)
    if not any(folder.work.iterdir()):
        folder.work.rmdir()
    return {
        **bundle.where,
        "folder": str(place),
        "files": sorted(bundle.files),
        "restriction": bundle.restriction,
    }

"""The finished runs of a study, kept so that a repeat goes on where it stopped."""

import shutil
from pathlib import Path
from typing import Any

from stylegauge.core.errors import UserError
from stylegauge.files.folder import WORK
from stylegauge.files.storage import check_format, fingerprint, read_json, to_json, write_atomically

RUN_FORMAT = 1


class RunStore:
    """Runs are filed under a hash of `conditions`: all that must be equal to compare them."""

    def __init__(self, out: Path, conditions: dict[str, Any], overwrite: bool) -> None:
        self.conditions = conditions
        self.path = out / WORK / "runs" / fingerprint(conditions)[:16]
        # Runs of these very conditions show that the user has chosen them for this folder.
        if not overwrite and not self.path.is_dir():
            for other in self.path.parent.glob("*/conditions.json"):
                if any(other.parent.glob("*.run.json")):
                    raise UserError(
                        f"{out} holds runs with other settings "
                        f"({_changes(read_json(other), conditions)}). "
                        "Choose another --out, or pass --overwrite to replace them."
                    )

    def begin(self) -> None:
        write_atomically(self.path / "conditions.json", to_json(self.conditions))

    def names(self) -> set[str]:
        return {path.name.removesuffix(".run.json") for path in self.path.glob("*.run.json")}

    def load(self, name: str) -> dict[str, Any] | None:
        path = self.path / f"{name}.run.json"
        if not path.is_file():
            return None
        record = read_json(path)
        check_format(record, RUN_FORMAT, path)
        return record

    def save(self, name: str, record: dict[str, Any]) -> None:
        write_atomically(self.path / f"{name}.run.json", to_json({"format": RUN_FORMAT, **record}))

    def forget_other_conditions(self) -> None:
        for other in self.path.parent.iterdir():
            if other != self.path:
                shutil.rmtree(other, ignore_errors=True)


def _changes(old: dict[str, Any], new: dict[str, Any]) -> str:
    changed = [name for name in new if old.get(name) != new[name]]
    return "; ".join(
        "the data has changed" if name == "data" else f"{name} was {old.get(name)}, is {new[name]}"
        for name in (["model"] if "model" in changed else changed)
    )

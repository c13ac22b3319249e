"""The runs of a study: which are this command's to do, and what the finished ones gave."""

import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from stylegauge.errors import UserError
from stylegauge.files.folder import WORK, locked
from stylegauge.files.migrations import newest, upgraded
from stylegauge.files.migrations.trainings import upgraded_conditions
from stylegauge.files.storage import (
    describe_changes,
    fingerprint,
    read_json,
    to_json,
    write_atomically,
)
from stylegauge.trainers import processes

_KEY_LENGTH = 16
_COMMON = ("data", "split")  # the conditions on which all families in a folder must agree
T = TypeVar("T")


def shard_of(runs: Sequence[T], shard: str | None) -> list[T]:
    """Every Nth run. Shards count from 1 or from 0, as job arrays do: 0/N is N/N."""
    if shard is None:
        return list(runs)
    match = re.fullmatch(r"(\d+)/([1-9]\d*)", str(shard).strip())
    if match is None or int(match[1]) > int(match[2]):
        raise UserError(f"--shard must be I/N with I from 1 to N, such as 3/8, not {shard!r}.")
    index, count = int(match[1]), int(match[2])
    return list(runs[(index - 1) % count :: count])


def _prefix(family: str) -> str:
    return f"{family}-" if family else ""


def _folders(out: Path, family: str = "") -> list[Path]:
    return sorted((out / WORK / "runs").glob(_prefix(family) + "[0-9a-f]" * _KEY_LENGTH))


def _read_conditions(folder: Path) -> dict[str, Any]:
    return upgraded_conditions(read_json(folder / "conditions.json"))


def stored_conditions(out: Path, family: str = "") -> dict[str, dict[str, Any]]:
    """The conditions under which this family's runs were begun, by the name of their folder."""
    begun = (folder for folder in _folders(out, family) if (folder / "conditions.json").is_file())
    return {folder.name: _read_conditions(folder) for folder in begun}


class RunStore:
    """Runs are filed under a hash of `conditions`: all that must be equal to compare them.

    A study's folder holds one set of conditions per `family` of runs.
    """

    def __init__(
        self, out: Path, conditions: Mapping[str, object], overwrite: bool, family: str = ""
    ) -> None:
        self.out, self.conditions, self._overwrite = out, dict(conditions), overwrite
        self._family = family
        digest = fingerprint(conditions)
        # A folder keeps its name when its conditions are upgraded.
        names = {fingerprint(each): name for name, each in stored_conditions(out, family).items()}
        self.key = names.get(digest, _prefix(family) + digest[:_KEY_LENGTH])
        self.path = out / WORK / "runs" / self.key
        # The mark lets a study that was begun with --overwrite go on without it.
        if not overwrite and not (self.path / "overwrites").exists():
            self._refuse_other_conditions()

    def _refuse_other_conditions(self) -> None:
        for other in self.others():
            if any(other.glob("*.run.json")) or any(other.glob("*.safetensors")):
                stored = _read_conditions(other)
                if other not in _folders(self.out, self._family):  # its settings are its own
                    stored = self.conditions | {
                        key: stored[key] for key in _COMMON if key in stored
                    }
                changes = describe_changes(stored, self.conditions)
                raise UserError(
                    f"{self.out} holds runs with other settings ({changes}). "
                    "Choose another --out, or pass --overwrite to replace them."
                )

    def others(self) -> list[Path]:
        """The folders of this family's runs under other conditions, and of any on other data."""
        folders = set(_folders(self.out, self._family))
        for path in self.path.parent.glob("*/conditions.json"):
            stored = _read_conditions(path.parent)
            if any(stored.get(key) != self.conditions.get(key) for key in _COMMON):
                folders.add(path.parent)
        return sorted(folders - {self.path})

    def begin(self) -> None:
        if processes.is_main():
            write_atomically(self.path / "conditions.json", to_json(self.conditions))
            if self._overwrite:
                (self.path / "overwrites").touch()

    def claim(self, name: str, wait: bool = False) -> AbstractContextManager[None]:
        """Shards share the folder, so each run has a lock of its own."""
        return (
            locked(self.out, f"runs/{self.key}/{name}.lock", wait)
            if processes.is_main()
            else nullcontext()
        )

    def checkpoint(self, name: str) -> Path:
        return self.path / f"{name}.safetensors"

    def load(self, name: str, kind: str = "run") -> dict[str, Any] | None:
        path = self.path / f"{name}.{kind}.json"
        if not path.is_file():
            return None
        record = upgraded("run", read_json(path), path)
        del record["format"]
        return record

    def save(self, name: str, record: dict[str, Any], kind: str = "run") -> None:
        if processes.is_main():
            stored = {"format": newest("run"), **record}
            write_atomically(self.path / f"{name}.{kind}.json", to_json(stored))
            self.checkpoint(name).unlink(missing_ok=True)

    def forget(self, name: str) -> None:
        """A finished run that is done again, to keep its model, may come out otherwise on a GPU."""
        if processes.is_main() and (run := self.path / f"{name}.run.json").exists():
            for path in [*self.path.glob(f"{name}_*.part.json"), run]:
                path.unlink()

    def remembered(self, name: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """A result from within a run, which a resumed run cannot compute again."""
        record = processes.from_main(self.load(name, "part"))
        if record is None:
            self.save(name, record := compute(), "part")
        return record

    def forget_other_conditions(self) -> None:
        for other in self.others():
            shutil.rmtree(other, ignore_errors=True)
        (self.path / "overwrites").unlink(missing_ok=True)

"""An output folder whose content is replaced as a whole, or not at all.

New files are written under `.stylegauge/staging`. Once all are on disk, a journal records them,
they are renamed into place, the manifest is swapped, and the files that it no longer lists are
deleted. A command killed before the journal leaves the old result; one killed after it has its
renames finished by the next command.
"""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock, Timeout

from stylegauge.errors import UserError
from stylegauge.files.migrations import newest, upgraded
from stylegauge.files.storage import (
    file_hash,
    read_json,
    set_usual_mode,
    sync,
    to_json,
    write_atomically,
    writing_to,
)

MANIFEST = "stylegauge.json"
WORK = ".stylegauge"
PREDICTIONS = "predictions.parquet"  # beside a model; it holds held-out text, so is never published


def make_manifest(
    kind: str, record: Mapping[str, object], files: dict[str, str]
) -> dict[str, object]:
    return {"kind": kind, "format": newest("manifest"), **record, "files": files}


def record_of(manifest: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in manifest.items() if key not in ("kind", "format", "files")}


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The record of what stylegauge wrote in `folder`, or None where it wrote nothing."""
    if (folder / WORK / "journal.json").is_file():
        # A reader that cannot take the lock leaves the swap to the writer that holds it.
        with suppress(UserError, OSError), locked(folder):
            OutputFolder(folder, "").finish_swap()
    return load_manifest(folder / MANIFEST)


def load_manifest(path: Path) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    manifest = upgraded("manifest", read_json(path), path)
    if not isinstance(manifest.get("files"), dict) or "kind" not in manifest:
        raise UserError(f"{path} is damaged: it lists no files. Restore it or start again.")
    for name in manifest["files"]:
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise UserError(f"{path} is damaged: it lists {name}, which is outside its folder.")
    return manifest


@contextmanager
def locked(folder: Path, name: str = "lock", wait: bool = False) -> Iterator[None]:
    """An OS lock, which a killed process gives up by itself."""
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / WORK / name)
    try:
        lock.acquire(timeout=-1 if wait else 0)
    except Timeout:
        raise UserError(
            f"Another stylegauge command is writing to {folder}. "
            "Wait for it to end, or choose another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


class OutputFolder:
    """A result's folder. Write into `staging`, and then `commit`."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        self.kind = kind
        self.work = path / WORK
        self.staging = self.work / "staging"
        self._journal = self.work / "journal.json"

    @classmethod
    @contextmanager
    def open(cls, path: Path, kind: str, claims: Iterable[str] = ()) -> Iterator["OutputFolder"]:
        """Lock the folder. `claims` are names to check now, before hours of work go into them."""
        folder = cls(path, kind)
        with writing_to(path), locked(path):
            folder.finish_swap()
            folder.check_claims(claims)
            shutil.rmtree(folder.staging, ignore_errors=True)
            folder.staging.mkdir()
            try:
                yield folder
            finally:
                if not folder._journal.exists():
                    shutil.rmtree(folder.staging, ignore_errors=True)

    @property
    def manifest(self) -> dict[str, Any]:
        return load_manifest(self.path / MANIFEST) or {"kind": self.kind, "files": {}}

    def is_whole(self, apart_from: str = "") -> bool:
        files = {
            name: digest for name, digest in self.manifest["files"].items() if name != apart_from
        }
        return bool(files) and all(self._has(name, digest) for name, digest in files.items())

    def check_claims(self, names: Iterable[str]) -> None:
        manifest = self.manifest
        if manifest["kind"] != self.kind:
            raise UserError(
                f"{self.path} already holds another kind of result ({manifest['kind']}). "
                "Choose another --out."
            )
        for name in names:
            target = self.path / name
            blockers = [self.path / p for p in Path(name).parents if (self.path / p).is_file()]
            if blockers or (target.exists() and not self._has(name, manifest["files"].get(name))):
                raise UserError(
                    f"{(blockers or [target])[0]} was not written by stylegauge, or was changed "
                    "since, and will not be replaced. Move it away, or choose another --out."
                )

    def commit(self, record: Mapping[str, object] | None = None) -> None:
        """Make the staged files the folder's content. `record` goes into the manifest."""
        staged = sorted(path for path in self.staging.rglob("*") if path.is_file())
        files = {path.relative_to(self.staging).as_posix(): file_hash(path) for path in staged}
        self.check_claims(name for name, digest in files.items() if not self._has(name, digest))
        manifest = make_manifest(self.kind, record or {}, files)
        # All that needs disk space happens before the journal.
        for path in staged:
            set_usual_mode(path)
            sync(path)
            (self.path / path.relative_to(self.staging)).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.staging / MANIFEST, to_json(manifest))
        stale = {name: old for name, old in self.manifest["files"].items() if name not in files}
        write_atomically(self._journal, to_json({"new": list(files), "stale": stale}))
        self.finish_swap()

    def finish_swap(self) -> None:
        if not self._journal.exists():
            return
        journal = read_json(self._journal)
        # Files at the top (a card, a report) name those below, so they go in after them.
        for name in [*sorted(journal["new"], key=lambda name: "/" not in name), MANIFEST]:
            if (self.staging / name).exists():
                (self.staging / name).replace(self.path / name)
        for name, digest in journal["stale"].items():
            if self._has(name, digest):
                (self.path / name).unlink()
                for parent in Path(name).parents[:-1]:
                    with suppress(OSError):  # not empty
                        (self.path / parent).rmdir()
        self._journal.unlink()

    def _has(self, name: str, digest: str | None) -> bool:
        path = self.path / name
        return path.is_file() and file_hash(path) == digest

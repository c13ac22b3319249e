"""Hashes, JSON and single-file atomic writes."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stylegauge.errors import UserError


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(value: object) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def to_json(value: object) -> str:
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    # A list of numbers goes on one line, so that a matrix reads as one.
    return re.sub(r"\[\n[-+.,\de\s]+\]", lambda m: json.dumps(json.loads(m[0])), text) + "\n"


def read_json(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it or start again.") from None
    if not isinstance(value, dict):
        raise UserError(f"{path} was not written by stylegauge. Check the path.")
    return value


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def set_usual_mode(path: Path) -> None:
    """Give a file the permissions of any new one: safetensors writes for the owner alone."""
    sample = path.with_name(f".{os.urandom(4).hex()}.mode")
    try:
        sample.touch()  # to read the umask would change it for other threads
        with suppress(OSError):  # some file systems have no permissions
            shutil.copymode(sample, path)
    finally:
        sample.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.write_bytes(data.encode() if isinstance(data, str) else data)
        sync(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Explain a failed write, however deep a library has wrapped it."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if (reason := _system_reason(error)) is None:
            raise
        raise UserError(
            f"Cannot write to {folder}: {reason}. Any earlier result is unchanged. "
            "Free some space, or choose a folder that you can write to."
        ) from error


def _system_reason(error: BaseException | None) -> str | None:
    while error is not None:
        if isinstance(error, OSError):
            return os.strerror(error.errno) if error.errno else str(error).splitlines()[0]
        # Libraries written in Rust give the number only in their text.
        if number := re.search(r"\(os error (\d+)\)", str(error)):
            return os.strerror(int(number[1]))
        error = error.__cause__ or error.__context__
    return None


def cache_folder(name: str) -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stylegauge"
    return Path(os.environ.get("STYLEGAUGE_CACHE") or default) / name


def describe_changes(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    """How two records of settings differ, or "" where they do not."""
    changed = [name for name in {**new, **old} if old.get(name) != new.get(name)]
    return "; ".join(
        "the data has changed"
        if name == "data"
        else f"{name} was {old.get(name, 'not set')}, is {new.get(name, 'not set')}"
        for name in (["model"] if "model" in changed else changed)
    )

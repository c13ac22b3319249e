"""Which version of a model a name stands for, found without loading it."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from stylegauge.files.location import Location
from stylegauge.files.storage import file_hash, fingerprint
from stylegauge.inference.cache import Cache
from stylegauge.inference.hub_files import cached_commit, is_served
from stylegauge.inference.loading import cannot_load
from stylegauge.inference.pins import pin_of
from stylegauge.progress import log

_LARGE_BYTES = 1 << 24
_CLOCK_TICK_SECONDS = 2  # of the coarsest file systems


def revision_of(location: Location) -> str | None:
    """A Hub commit, or a hash of a folder's content. None if it cannot be told."""
    return _folder_hash(Path(location.path)) if location.is_local else _hub_commit(location)


def held_to(location: Location, revision: str | None) -> Location:
    """So that every file is of the commit that `revision_of` found, even if the branch moves."""
    return replace(location, revision=revision) if revision and not location.is_local else location


def _hub_commit(location: Location) -> str | None:
    """A default model has its pinned commit, unless only its main branch can be had."""
    repo, pin = location.path, pin_of(location)
    if pin is None:
        return _commit_of(location)
    if cached_commit(repo, pin):
        return pin
    served = is_served(repo, pin)
    if served or (served is None and not cached_commit(repo, None)):
        return _commit_of(replace(location, revision=pin))
    if (commit := _commit_of(location)) not in (pin, None):
        log.info(f"The pinned commit of {repo} cannot be had here, so its main branch is used")
    return commit


def _commit_of(location: Location) -> str | None:
    import huggingface_hub as hub

    try:
        kept = cached_commit(location.path, location.revision)
        if kept and is_served(location.path, location.revision) is None:
            return kept
        config = hub.hf_hub_download(location.path, "config.json", revision=location.revision)
    except Exception as error:
        if isinstance(error, hub.errors.LocalEntryNotFoundError) and not hub.is_offline_mode():
            raise cannot_load(location.path, error) from error  # loading would wait as long again
        return None
    return Path(config).parent.name


def _folder_hash(root: Path) -> str | None:
    """Of the subfolders, only sentence-transformers' count: others hold checkpoints and logs."""
    folders = {""}
    with suppress(OSError, ValueError, KeyError, TypeError):
        folders |= {str(m["path"]) for m in json.loads((root / "modules.json").read_bytes())}
    files = [file for folder in folders for file in (root / folder).glob("*") if file.is_file()]
    if root / "adapter_config.json" in files:  # most of its weights are elsewhere
        return None
    try:
        return fingerprint({str(file.relative_to(root)): _content_hash(file) for file in files})
    except (OSError, ValueError):
        return None


def _content_hash(file: Path) -> str:
    """A large file is read once, unless it is so new that a change might not show in its times."""
    status = file.stat()
    age = time.time() - max(status.st_mtime, status.st_ctime)
    if status.st_size < _LARGE_BYTES or age < _CLOCK_TICK_SECONDS:
        return file_hash(file)
    times = (status.st_mtime_ns, status.st_ctime_ns)
    key = (str(file.resolve()), status.st_ino, status.st_size, times)
    return Cache("file hashes").remember(key, lambda: file_hash(file))

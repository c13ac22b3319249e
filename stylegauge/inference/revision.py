"""Which version of a model a name stands for, and which versions a result was computed with."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from stylegauge.files.location import Location, locate
from stylegauge.files.storage import file_hash, fingerprint
from stylegauge.inference.cache import Cache
from stylegauge.inference.hub_files import cached_commit, is_served
from stylegauge.inference.loading import cannot_load
from stylegauge.progress import log

# The commits of the default models, with which the shipped weights and figures were made.
PINS = {
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": (
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
    ),
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
_SHORTEST_COMMIT = 7
_LARGE_BYTES = 1 << 24
_CLOCK_TICK_SECONDS = 2  # of the coarsest file systems
Revisions = dict[str, str | None]
_RECORDS: ContextVar[tuple[Revisions, ...]] = ContextVar("records", default=())
_SHOWN_DIGITS = 12


def revision_of(location: Location) -> str | None:
    """A Hub commit, or a hash of a folder's content, found without loading. None if unknown."""
    return _folder_hash(Path(location.path)) if location.is_local else _hub_commit(location)


def held_to(location: Location, revision: str | None) -> Location:
    """So that every file is of the commit that `revision_of` found, even if the branch moves."""
    return replace(location, revision=revision) if revision and not location.is_local else location


def is_default(model: str, default: str) -> bool:
    """Whether `model` is only another way to write `default`."""
    location = locate(model, "model")
    revision = location.revision or "main"
    is_pin = len(revision) >= _SHORTEST_COMMIT and PINS.get(default, "").startswith(revision)
    return model == default or (_names(location, default) and (revision == "main" or is_pin))


def _names(location: Location, default: str) -> bool:
    """The Hub also takes its older names, which have no owner."""
    return not location.is_local and location.path in (default, default.rpartition("/")[2])


def _pin_of(location: Location) -> str | None:
    """The commit of a default model that is named without a revision."""
    pins = (commit for default, commit in PINS.items() if _names(location, default))
    return None if location.revision else next(pins, None)


def _hub_commit(location: Location) -> str | None:
    """A default model has its pinned commit, unless only its main branch can be had."""
    repo, pin = location.path, _pin_of(location)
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


@contextmanager
def recorded_models() -> Iterator[Revisions]:
    """Each model that is opened inside, by name, with its Hub commit or its folder's hash.

    That is None where it cannot be told. A second model of one name is "NAME (2)".
    """
    record: Revisions = {}
    token = _RECORDS.set((*_RECORDS.get(), record))
    try:
        yield record
    finally:
        _RECORDS.reset(token)


def record_model(name: str, revision: str | None) -> None:
    for record in _RECORDS.get():
        for key in chain([name], (f"{name} ({number})" for number in count(2))):
            if record.setdefault(key, revision) == revision:
                break


def revisions_signature(by_role: Mapping[str, str | None]) -> list[str]:
    """The part of a metric's signature that tells models of one name apart, if it has any."""
    known = [f"{role}@{each[:_SHOWN_DIGITS]}" for role, each in by_role.items() if each]
    return [f"revisions:{','.join(known)}"] if known else []

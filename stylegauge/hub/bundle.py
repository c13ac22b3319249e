"""Exactly what goes into one repository."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub.utils import validate_repo_id

from stylegauge.cards.render import PLACEHOLDER
from stylegauge.cards.terms import model_restriction, restriction
from stylegauge.errors import UserError
from stylegauge.files.folder import MANIFEST, PREDICTIONS, make_manifest, read_manifest, record_of
from stylegauge.files.storage import file_hash, to_json
from stylegauge.files.text import decode, read_bytes
from stylegauge.hub.outcomes import Repository
from stylegauge.inference.server_address import shareable_name

CARD = "README.md"
Content = Path | bytes
# Where a model's files name the model that it rests on.
_NAMING_KEYS = ("model", "_name_or_path", "name_or_path", "base_model_name_or_path")
_NAMING_FILES = ("prompted.json", "config.json", "adapter_config.json", "tokenizer_config.json")


@dataclass(frozen=True)
class Bundle:
    """`restriction` is why it stays private unless the user says otherwise."""

    repo_id: str
    kind: str
    record: dict[str, object]
    content: dict[str, Content]
    restriction: str | None = None

    def __post_init__(self) -> None:
        check_repo_id(self.repo_id)

    @property
    def repo_type(self) -> str:
        return self.kind if self.kind in ("dataset", "model") else "space"

    @property
    def where(self) -> Repository:
        return {"repo_id": self.repo_id, "repo_type": self.repo_type}

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {
            name: file_hash(held) if isinstance(held, Path) else hashlib.sha256(held).hexdigest()
            for name, held in sorted(self.content.items(), key=lambda item: item[0].split("/"))
        }

    @cached_property
    def files(self) -> dict[str, Content]:
        """With the manifest, by which the next publishing knows which files are ours."""
        record = self.record | {"repository": self.repo_id}
        manifest = make_manifest(self.kind, record, self.hashes)
        return self.content | {MANIFEST: to_json(manifest).encode()}

    def read(self, name: str) -> bytes:
        held = self.files[name]
        return held.read_bytes() if isinstance(held, Path) else held


def check_repo_id(repo_id: str) -> None:
    try:
        validate_repo_id(repo_id)
        is_valid = "/" in repo_id
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UserError(
            f"{repo_id!r} is not a repository id. Give NAMESPACE/NAME, of letters, digits and "
            "- _ . only, with at most 96 in the name."
        )


def publishable_manifest(folder: Path) -> dict[str, Any]:
    manifest = read_manifest(folder)
    if manifest is None:
        raise UserError(
            f"{folder} has no {MANIFEST}. Give a folder that stylegauge wrote: a dataset, a model "
            "or a finished study."
        )
    return manifest


def folder_bundle(folder: Path, repo_id: str, card: str | None = None) -> Bundle:
    """Only what the manifest lists, so never a checkpoint, a log or a stray file, and never a
    model's held-out predictions.

    `card` is for a folder that has none, or to replace one that the user has not edited.
    """
    manifest = publishable_manifest(folder)
    if manifest["kind"] == "model":
        manifest["files"].pop(PREDICTIONS, None)
    listed = {name: folder / name for name in manifest["files"]}
    for path in listed.values():
        if not path.is_file():
            raise UserError(f"{path} is missing. Restore it, or repeat the command that wrote it.")
    if CARD in listed and (card is None or file_hash(folder / CARD) != manifest["files"][CARD]):
        card = decode(read_bytes(folder / CARD), str(folder / CARD))
    if card is None:
        raise UserError(f"{folder} has no card. Repeat the command that wrote it.")
    if re.search(r"\bhf_[A-Za-z0-9]{30,}", card):
        raise UserError(f"{folder / CARD} holds what looks like a Hub token. Remove it.")
    card = card.replace(f'"{manifest.get("repository", PLACEHOLDER)}"', f'"{repo_id}"')
    limit = model_restriction(manifest) if manifest["kind"] == "model" else restriction(manifest)
    content: dict[str, Content] = {**listed, CARD: card.encode()}
    bundle = Bundle(repo_id, manifest["kind"], record_of(manifest), content, limit)
    for name, digest in manifest["files"].items():
        if name != CARD and bundle.hashes[name] != digest:
            raise UserError(
                f"{listed[name]} has changed since stylegauge wrote it, so the card may no longer "
                "be true. Delete it, and repeat the command that wrote it."
            )
    shared = {name: _without_local_paths(path) for name, path in listed.items() if name != CARD}
    return bundle if content | shared == content else replace(bundle, content=content | shared)


def _without_local_paths(file: Path) -> Path | bytes:
    """The file itself, or its content with each path of this machine cut to its last part."""
    if file.name not in _NAMING_FILES:
        return file
    stored = json.loads(file.read_bytes())
    shared = _shared(stored)
    if shared == stored:
        return file
    # The last part alone might be the name of another model.
    mark = {"path_removed": True} if file.name == "prompted.json" else {}
    return to_json(shared | mark).encode()


def _shared(record: dict[str, object]) -> dict[str, object]:
    shared = dict(record)
    for key, value in record.items():
        if isinstance(value, dict):
            shared[key] = _shared(value)
        elif key in _NAMING_KEYS and isinstance(value, str):
            shared[key] = shareable_name(value)
    return shared

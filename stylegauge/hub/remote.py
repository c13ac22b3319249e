"""A repository as it is now, and which of its files are ours."""

import hashlib
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi
from huggingface_hub.hf_api import DatasetInfo, KernelInfo, ModelInfo, RepoFile, SpaceInfo

from stylegauge.files.folder import MANIFEST, load_manifest
from stylegauge.files.storage import file_hash
from stylegauge.hub.bundle import CARD, Bundle

# What the Hub itself puts into a new repository.
_STARTERS = {".gitattributes", CARD, "index.html", "style.css"}
_STARTER_CARD = re.compile(
    r"(---\n.*?---)?\s*(Check out the configuration reference \S+ \S+)?\s*", re.S
)


def visibility(info: DatasetInfo | KernelInfo | ModelInfo | SpaceInfo) -> str:
    """A protected Space calls itself private, but anyone can read its page: the report."""
    if getattr(info, "visibility", None) == "protected":
        return "protected"
    return "private" if info.private else "public"


class Remote:
    """One revision of it. `scratch` takes the small files that must be read."""

    def __init__(self, client: HfApi, bundle: Bundle, scratch: Path) -> None:
        self._client, self._scratch = client, scratch
        self._where = bundle.where
        info = client.repo_info(**self._where)
        self.revision, self.visibility = info.sha, visibility(info)
        self.is_private = self.visibility == "private"
        tree = client.list_repo_tree(**self._where, recursive=True, revision=self.revision)
        self.files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return (load_manifest(self._fetch(MANIFEST)) if MANIFEST in self.files else None) or {}

    @cached_property
    def is_blank(self) -> bool:
        if not set(self.files) <= _STARTERS:
            return False
        card = self._fetch(CARD).read_text("utf-8", "replace") if CARD in self.files else ""
        page = self._fetch("index.html").read_bytes() if "index.html" in self.files else None
        return bool(_STARTER_CARD.fullmatch(card)) and (page is None or b"static Space" in page)

    def is_ours(self, name: str) -> bool:
        """Whether we published this file, and no one has changed it since."""
        published = self.manifest.get("files", {}).get(name)
        if published is None:
            return name == MANIFEST
        lfs = self.files[name].lfs
        return published == (lfs.sha256 if lfs else file_hash(self._fetch(name)))

    def has(self, bundle: Bundle, name: str) -> bool:
        if (entry := self.files.get(name)) is None:
            return False
        if entry.lfs and name in bundle.hashes:
            return entry.lfs.sha256 == bundle.hashes[name]
        content = bundle.files[name]
        data = content.read_bytes() if isinstance(content, Path) else content
        git_blob = hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False)
        return entry.blob_id == git_blob.hexdigest()

    def _fetch(self, name: str) -> Path:
        return Path(
            self._client.hf_hub_download(
                filename=name, revision=self.revision, cache_dir=self._scratch, **self._where
            )
        )

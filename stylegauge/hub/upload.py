"""A bundle → one commit, or a folder that holds what would be uploaded."""

import hashlib
import re
import shutil
import tempfile
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoCard
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.hf_api import DatasetInfo, KernelInfo, ModelInfo, RepoFile, SpaceInfo

from stylegauge.cards.terms import HUB_LIST
from stylegauge.errors import UserError
from stylegauge.files.folder import MANIFEST, WORK, OutputFolder, load_manifest, read_manifest
from stylegauge.files.storage import file_hash
from stylegauge.hub.access import MEND_CARD, hub_client, persistently
from stylegauge.hub.bundle import CARD, Bundle
from stylegauge.hub.outcomes import Staged, Uploaded
from stylegauge.progress import log
from stylegauge.version import VERSION

# What the Hub itself puts into a new repository.
_STARTERS = {".gitattributes", CARD, "index.html", "style.css"}
_STARTER_CARD = re.compile(
    r"(---\n.*?---)?\s*(Check out the configuration reference \S+ \S+)?\s*", re.S
)


def upload(bundle: Bundle, private: bool | None = None, overwrite: bool = False) -> Uploaded:
    """`private` is None where the user did not say."""
    client = hub_client()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "It seems that you are about to commit a data file")
        publishing = _Publishing(client, bundle, private, overwrite, Path(scratch))
        return persistently(publishing.attempt, client, bundle.repo_id, bundle.repo_type)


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


def describe(published: Uploaded | Staged) -> str:
    """One line on what `upload` or `stage` returned."""
    if "folder" in published:
        published = cast(Staged, published)
        staged = f"{published['repo_id']}: {len(published['files'])} files in {published['folder']}"
        return staged + " (private unless --public is given)" * bool(published["restriction"])
    done = f"{len(published['uploaded'])} uploaded, {len(published['deleted'])} deleted"
    state = done if published["uploaded"] or published["deleted"] else "up to date"
    return f"{published['url']} ({'private' if published['private'] else 'public'}): {state}"


def _visibility(info: DatasetInfo | KernelInfo | ModelInfo | SpaceInfo) -> str:
    """A protected Space calls itself private, but anyone can read its page: the report."""
    if getattr(info, "visibility", None) == "protected":
        return "protected"
    return "private" if info.private else "public"


class _Remote:
    """A repository as it is now, and which of its files are ours. `scratch` takes those read."""

    def __init__(self, client: HfApi, bundle: Bundle, scratch: Path) -> None:
        self._client, self._scratch = client, scratch
        self._where = bundle.where
        info = client.repo_info(**self._where)
        self.revision, self.visibility = info.sha, _visibility(info)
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
        data = bundle.read(name)
        git_blob = hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False)
        return entry.blob_id == git_blob.hexdigest()

    def _fetch(self, name: str) -> Path:
        path = self._client.hf_hub_download(
            filename=name, revision=self.revision, cache_dir=self._scratch, **self._where
        )
        return Path(path)


class _Publishing:
    def __init__(
        self, client: HfApi, bundle: Bundle, private: bool | None, overwrite: bool, scratch: Path
    ) -> None:
        self.client, self.bundle, self.scratch = client, bundle, scratch
        self.private, self.overwrite = private, overwrite
        self.where = bundle.where

    def attempt(self) -> Uploaded:
        """It starts from the repository as it is, so it may follow any failed attempt."""
        bundle, remote = self.bundle, self._open()
        changed = [name for name in bundle.files if not remote.has(bundle, name)]
        self._check_ownership(remote, changed)
        stale = self._stale(remote)
        self._check_visibility(remote)
        if self.private and not remote.is_private:
            self._set_visibility()
        if changed or stale:
            log.info(f"Uploading {len(changed)} files to {bundle.repo_id}")
            additions = [CommitOperationAdd(name, bundle.files[name]) for name in changed]
            self.client.create_commit(
                operations=[*additions, *(CommitOperationDelete(name, False) for name in stale)],
                commit_message=f"Publish with stylegauge {VERSION}",
                parent_commit=remote.revision,
                **self.where,
            )
        if self.private is False and remote.visibility != "public":
            self._set_visibility()
        prefix = "" if bundle.repo_type == "model" else f"{bundle.repo_type}s/"
        return {
            **self.where,
            "url": f"{self.client.endpoint}/{prefix}{bundle.repo_id}",
            "private": remote.is_private if self.private is None else self.private,
            "uploaded": sorted(changed),
            "deleted": stale,
        }

    def _open(self) -> _Remote:
        try:
            return _Remote(self.client, self.bundle, self.scratch)
        except RepositoryNotFoundError:
            pass
        self._check_card()
        limit = self.bundle.restriction
        # None leaves it to the Hub, as an organisation may have a default of its own.
        private = True if self.private is None and limit else self.private
        # A free account may not make a Gradio Space.
        sdk = "static" if self.bundle.repo_type == "space" else None
        self.client.create_repo(private=private, space_sdk=sdk, exist_ok=True, **self.where)
        if self.private is None and limit:
            log.info(f"{self.bundle.repo_id} is private: {limit}. --public overrides that.")
        return _Remote(self.client, self.bundle, self.scratch)

    def _check_card(self) -> None:
        """The Hub would refuse a bad card at the commit, and leave an empty repository."""
        text = self.bundle.read(CARD).decode()
        try:
            RepoCard(text).validate(self.bundle.repo_type)
        except Exception as error:
            # The client lets its YAML parser's own errors through.
            if not isinstance(error, ValueError) and not type(error).__module__.startswith("yaml"):
                raise
            said = " ".join(str(error).split())
            ids = f" A licence must be an id from {HUB_LIST}, or other." * ("license" in said)
            raise UserError(
                f"The card of {self.bundle.repo_id} is not valid ({said[:200]}), so no repository "
                f"was made.{ids} {MEND_CARD}"
            ) from None

    def _check_ownership(self, remote: _Remote, changed: list[str]) -> None:
        if self.overwrite or remote.is_blank:
            return
        name, cure = self.bundle.repo_id, "Choose another repository, or pass --overwrite."
        if (kind := remote.manifest.get("kind", self.bundle.kind)) != self.bundle.kind:
            raise UserError(f"{name} holds another kind of result ({kind}). {cure}")
        theirs = [file for file in changed if file in remote.files and not remote.is_ours(file)]
        if theirs:
            raise UserError(
                f"{name} has a {theirs[0]} that stylegauge did not publish, or that was edited "
                f"since. Nothing was uploaded. {cure}"
            )

    def _stale(self, remote: _Remote) -> list[str]:
        earlier = set(remote.manifest.get("files", ())) & set(remote.files)
        gone = sorted(earlier - set(self.bundle.files))
        stale = list(filter(remote.is_ours, gone))
        for name in sorted(set(gone) - set(stale)):
            log.warning(f"{name} was edited on the Hub, so it stays in {self.bundle.repo_id}.")
        return stale

    def _check_visibility(self, remote: _Remote) -> None:
        """create_repo ignores `private` for a repository that exists."""
        name, limit = self.bundle.repo_id, self.bundle.restriction
        if self.private is None and limit and not remote.is_private:
            state = (
                "protected, so its page is public" if remote.visibility == "protected" else "public"
            )
            raise UserError(
                f"{name} is {state}, and {limit}. Nothing was uploaded. Pass --private to hide "
                "the repository first, or --public if you may share this."
            )
        earlier = remote.manifest.get("files", ())
        ours = {".gitattributes", "style.css", *self.bundle.files, *earlier}
        is_all_ours = remote.is_blank or (remote.manifest and set(remote.files) <= ours)
        asked = {None: remote.visibility, True: "private", False: "public"}[self.private]
        if asked != remote.visibility and not is_all_ours:
            raise UserError(
                f"{name} is {remote.visibility}, and holds files that "
                "stylegauge did not publish. Nothing was uploaded. Change its visibility in its "
                "settings on the Hub, or choose another repository."
            )

    def _set_visibility(self) -> None:
        self.client.update_repo_settings(private=self.private, **self.where)
        asked = "private" if self.private else "public"
        if _visibility(self.client.repo_info(**self.where)) != asked:
            raise UserError(
                f"The Hub did not change the visibility of {self.bundle.repo_id}. "
                "Change it in the repository's settings."
            )

"""A bundle → one commit."""

import tempfile
import warnings
from pathlib import Path
from typing import cast

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoCard
from huggingface_hub.errors import RepositoryNotFoundError

from stylegauge.cards.terms import HUB_LIST
from stylegauge.errors import UserError
from stylegauge.hub.access import hub_client
from stylegauge.hub.bundle import CARD, Bundle
from stylegauge.hub.failures import MEND_CARD, persistently
from stylegauge.hub.outcomes import Staged, Uploaded
from stylegauge.hub.remote import Remote, visibility
from stylegauge.progress import log
from stylegauge.version import VERSION


def upload(bundle: Bundle, private: bool | None = None, overwrite: bool = False) -> Uploaded:
    """`private` is None where the user did not say."""
    client = hub_client()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "It seems that you are about to commit a data file")
        publishing = _Publishing(client, bundle, private, overwrite, Path(scratch))
        return persistently(publishing.attempt, client, bundle.repo_id, bundle.repo_type)


def describe(published: Uploaded | Staged) -> str:
    """One line on what `upload` or `stage` returned."""
    if "folder" in published:
        published = cast(Staged, published)
        staged = f"{published['repo_id']}: {len(published['files'])} files in {published['folder']}"
        return staged + " (private unless --public is given)" * bool(published["restriction"])
    done = f"{len(published['uploaded'])} uploaded, {len(published['deleted'])} deleted"
    state = done if published["uploaded"] or published["deleted"] else "up to date"
    return f"{published['url']} ({'private' if published['private'] else 'public'}): {state}"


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

    def _open(self) -> Remote:
        try:
            return Remote(self.client, self.bundle, self.scratch)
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
        return Remote(self.client, self.bundle, self.scratch)

    def _check_card(self) -> None:
        """The Hub would refuse a bad card at the commit, and leave an empty repository."""
        content = self.bundle.files[CARD]
        text = (content.read_bytes() if isinstance(content, Path) else content).decode()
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

    def _check_ownership(self, remote: Remote, changed: list[str]) -> None:
        if self.overwrite or remote.is_blank:
            return
        name, cure = self.bundle.repo_id, "Choose another repository, or pass --overwrite."
        if (kind := remote.manifest.get("kind", self.bundle.kind)) != self.bundle.kind:
            raise UserError(f"{name} holds another kind of result ({kind}). {cure}")
        if theirs := [
            file for file in changed if file in remote.files and not remote.is_ours(file)
        ]:
            raise UserError(
                f"{name} has a {theirs[0]} that stylegauge did not publish, or that was edited "
                f"since. Nothing was uploaded. {cure}"
            )

    def _stale(self, remote: Remote) -> list[str]:
        earlier = set(remote.manifest.get("files", ())) & set(remote.files)
        gone = sorted(earlier - set(self.bundle.files))
        stale = list(filter(remote.is_ours, gone))
        for name in sorted(set(gone) - set(stale)):
            log.warning(f"{name} was edited on the Hub, so it stays in {self.bundle.repo_id}.")
        return stale

    def _check_visibility(self, remote: Remote) -> None:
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
        ours = {
            ".gitattributes",
            "style.css",
            *self.bundle.files,
            *remote.manifest.get("files", ()),
        }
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
        if visibility(self.client.repo_info(**self.where)) != asked:
            raise UserError(
                f"The Hub did not change the visibility of {self.bundle.repo_id}. "
                "Change it in the repository's settings."
            )

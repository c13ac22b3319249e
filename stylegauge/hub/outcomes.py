"""What publishing returns for each repository."""

from typing import TypedDict


class Repository(TypedDict):
    """A repository, as the Hub's client names it."""

    repo_id: str
    repo_type: str


class Uploaded(Repository):
    """What one commit changed."""

    url: str
    private: bool
    uploaded: list[str]
    deleted: list[str]


class Staged(Repository):
    """What was written to a folder in place of the Hub."""

    folder: str
    files: list[str]
    restriction: str | None

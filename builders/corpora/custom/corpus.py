"""A user's corpus, whatever it was read from."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stylegauge.errors import UserError

_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development", "tune"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class UserContent(NamedTuple):
    """One thing that is said, in each style that has it."""

    id: str
    texts: tuple[tuple[str, ...], ...]  # per style: none, one or several
    split: str | None = None
    source: int | None = None  # the only style to rewrite it from, where the files say so
    kept: tuple[str, ...] = ()
    shared_id: str | None = None  # the id that it had in common with other contents


@dataclass
class UserCorpus:
    """The user's contents, with their styles and the names of the columns that are kept."""

    styles: tuple[str, ...]
    contents: list[UserContent]
    sources: dict[str, str]  # a hash per file
    kept: tuple[str, ...] = ()
    unpicked: int = 0  # texts under a label that --style leaves out


@dataclass(frozen=True)
class ColumnChoices:
    """What the user said about the columns. `styles` are NAME or NAME=COLUMN,… arguments."""

    styles: Sequence[str] = ()
    id: str | None = None
    text: str | None = None
    label: str | None = None
    topic: str | None = None
    keep: Sequence[str] = ()
    keeps_topics: bool = False  # also keep any column whose name says that it is a topic

    def picked(self) -> dict[str, list[str]]:
        picked: dict[str, list[str]] = {}
        for argument in self.styles:
            name, _, parts = (part.strip() for part in argument.partition("="))
            if not name or name in picked:
                raise UserError(f"--style {argument!r} needs a name that no other --style has.")
            picked[name] = [part.strip() for part in parts.split(",") if part.strip()] or [name]
        parts_used = [part.casefold() for parts in picked.values() for part in parts]
        if twice := [part for part in parts_used if parts_used.count(part) > 1]:
            raise UserError(f"--style names {twice[0]!r} twice. Give it to one style.")
        return picked


def split_name(word: str) -> str | None:
    return _SPLIT_NAMES.get(word.strip().lower())


def tidied(texts: Iterable[str]) -> tuple[str, ...]:
    """The same however the file was saved. Blank texts are left out."""
    stripped = (text.strip().replace("\r\n", "\n") for text in texts)
    return tuple(unicodedata.normalize("NFC", text) for text in stripped if text)

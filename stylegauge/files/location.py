"""What a DATASET or MODEL argument names: a folder, or a Hub id with an optional @REVISION."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from stylegauge.errors import UserError

_HUB_ID = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(\S+))?", re.ASCII)


@dataclass(frozen=True)
class Location:
    """A folder, or a Hub id with its revision."""

    path: str
    revision: str | None
    is_local: bool

    @property
    def name(self) -> str:
        """A name that is safe to share: it holds no local path."""
        if self.is_local:
            return Path(self.path).resolve().name
        return f"{self.path}@{self.revision}" if self.revision else self.path


def locate(argument: str | os.PathLike[str], what: str) -> Location:
    text = os.fspath(argument)
    path = Path(text).expanduser()
    if text and path.is_dir():
        return Location(str(path), None, is_local=True)
    if path.is_file():
        raise UserError(f"{text} is a file. Give the {what}'s folder or its Hub id.")
    match = _HUB_ID.fullmatch(text) if isinstance(argument, str) else None
    # `out/bibel` is a valid Hub id, but with a folder `out` here it is a slip of the hand.
    if match is None or ("/" in match[1] and Path(match[1]).parent.is_dir() and not match[2]):
        raise UserError(
            f"There is no folder {text}. Give the {what}'s folder, or a Hub id as NAME@REVISION."
        )
    return Location(match[1], match[2], is_local=False)

"""Where the translations come from: PyPI packages, eBible.org or the user's folder."""

import hashlib
import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from stylegauge.builders.bible.builtin import read_builtin
from stylegauge.builders.bible.editions import CLASSIFIED, EDITIONS
from stylegauge.builders.bible.translation import Translation
from stylegauge.builders.bible.usfx import read_usfx
from stylegauge.builders.bible.verse_lines import read_verse_lines
from stylegauge.core.errors import UserError
from stylegauge.core.progress import log
from stylegauge.files.archives import unpack
from stylegauge.files.download import download
from stylegauge.files.text import decode, read_bytes

_SUFFIXES = {".xml", ".usfx", ".txt", ".vpl", ".tsv", ".zip", ".gz"}
# Unpacked archives have these beside the text, under the same id.
_SIDE_FILE = re.compile(r"metadata|vernacular|booknames|about|readme", re.IGNORECASE)


def read_translations(
    source: str | os.PathLike[str], required: Sequence[str]
) -> dict[str, Translation]:
    """Every translation that the source has, in the order of EDITIONS."""
    if source == "builtin":
        return {style: read_builtin(style) for style in CLASSIFIED}
    if source == "ebible":
        return {style: _download(style) for style in EDITIONS}
    files = _find_files(Path(source).expanduser(), required)
    return {
        style: read_file(read_bytes(files[style]), str(files[style]))
        for style in EDITIONS
        if style in files
    }


def read_file(data: bytes, name: str) -> Translation:
    """USFX or verse lines; plain, gzipped or zipped."""
    translation = Translation(Path(name).name, hashlib.sha256(data).hexdigest())
    members = unpack(data, name, _holds_verses)
    # An archive may hold the same text in two forms.
    usfx = {member: content for member, content in members.items() if b"<usfx" in content[:2000]}
    for member, content in (usfx or members).items():
        text = decode(content, member)
        reader = read_usfx if text.lstrip().startswith("<") else read_verse_lines
        reader(text, member, translation)
    if not translation.verses:
        raise UserError(f"{name} holds no verse of the 66 books. Give USFX or verse-per-line text.")
    return translation


def _holds_verses(name: str) -> bool:
    return Path(name).suffix.lower() in _SUFFIXES and not _SIDE_FILE.search(Path(name).name)


def _download(style: str) -> Translation:
    site = os.environ.get("STYLEGAUGE_EBIBLE_URL", "https://ebible.org/Scriptures").rstrip("/")
    name = f"{EDITIONS[style].ebible_id}_usfx.zip"
    # eBible rebuilds its archives in place, so the hash is recorded and never pinned.
    return download(
        f"{site}/{name}",
        partial(read_file, name=name),
        "Try again later, or use --source builtin, which needs no download.",
    )


def _find_files(folder: Path, required: Sequence[str]) -> dict[str, Path]:
    if not folder.is_dir():
        raise UserError(f"--source {folder} is not a folder. Give builtin, ebible or a folder.")
    files: dict[str, Path] = {}
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        hidden = any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        if hidden or not path.is_file() or not _holds_verses(path.name):
            continue
        style = _style_of(path.name)
        if style is None:
            log.warning(f"{path} is not named after one of the seven translations, and is ignored.")
        elif style in files:
            raise UserError(f"{files[style]} and {path} are both {style}. Keep one of them.")
        else:
            files[style] = path
    for position, style in enumerate(required):
        if style not in files:
            fewer = f", or stop at --k {position}" if position >= 2 else ""
            raise UserError(
                f"{folder} has no {style} (found: {', '.join(files) or 'none'}), and k = "
                f"{len(required)} needs it. Add {style}.txt or "
                f"{EDITIONS[style].ebible_id}_usfx.zip{fewer}."
            )
    return files


def _style_of(file_name: str) -> str | None:
    for style, edition in EDITIONS.items():
        if re.search(f"(?<![a-z])({style}|{edition.ebible_id})(?![a-z])", file_name, re.I):
            return style
    return None

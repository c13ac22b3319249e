"""Where the translations come from: PyPI packages, eBible.org or the user's folder.

In a folder, a translation is a file, an archive or a folder of books, and is named after it. The
formats are USFX, USFM, OSIS, Zefania, CES, lines such as `GEN 1:1 text`, and plain lines beside a
`vref.txt`. `--style` picks, renames and orders the translations. Only the verses that all of them
have are kept, so a New Testament cuts the others to its size.
"""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from stylegauge.builders.corpora.bible.builtin import read_builtin
from stylegauge.builders.corpora.bible.editions import CLASSIFIED, EDITIONS
from stylegauge.builders.corpora.bible.formats import NAMES, RANKED, recognise
from stylegauge.builders.corpora.bible.formats.lines import read_verse_lines, read_with_references
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.errors import UserError
from stylegauge.files.archives import unpack
from stylegauge.files.download import download
from stylegauge.files.listing import File, list_files
from stylegauge.files.text import decode, to_lines
from stylegauge.progress import log

_REFERENCES = "vref.txt"
_BOOK_SUFFIXES = (".usfm", ".sfm")
# Archives have these beside the text, some under the same id.
_SIDE_FILE = re.compile(
    r"metadata|vernacular|booknames|about|readme|\.(html?|css|asc|ttf|png|jpg|pdf|sql|json|ldml|sty)$",
    re.IGNORECASE,
)
_FORMAT_IN_NAME = re.compile(r"([._-](usfx|usfm|sfm|osis|ces|vpl|xml|txt|tsv|zip|gz))+$", re.I)


class NoBible(UserError):
    """A file is in none of the formats."""


def read_translations(
    source: str | os.PathLike[str], styles: Sequence[str] = ()
) -> dict[str, Translation]:
    """Those that `styles` pick, in their order; or else all, the paper's seven first."""
    if source in ("builtin", "ebible"):
        read, known = (read_builtin, CLASSIFIED) if source == "builtin" else (_download, EDITIONS)
        return {name: read(style) for name, style in _picked(styles, list(known), source).items()}
    folder = Path(source).expanduser()
    if not folder.is_dir():
        raise UserError(f"--source {folder} is not a folder. Give builtin, ebible or a folder.")
    files = [file for file in list_files(folder) if not _SIDE_FILE.search(file.path.name)]
    listed = next((f for f in files if f.path.name.lower().startswith(_REFERENCES)), None)
    references = listed and to_lines(listed.read().rstrip(), listed.origin)
    groups = _by_translation([file for file in files if file is not listed], folder)
    translations = {}
    for name, style in _picked(styles, list(groups), folder).items():
        try:
            translations[name] = _read_group(groups[style], references or None)
        except NoBible as error:
            if styles or style in EDITIONS:
                raise
            log.warning(f"{str(error).split(' Give ')[0]} It is ignored.")
    return translations


def _picked(styles: Sequence[str], available: list[str], source: object) -> dict[str, str]:
    """`NAME` or `NAME=FOUND` arguments → {name: the translation as it was found}."""
    picked: dict[str, str] = {}
    by_case = {style.casefold(): style for style in available}
    for argument in styles:
        name, _, wanted = argument.partition("=")
        wanted = wanted or name
        style = by_case.get(wanted.casefold()) or by_case.get(_style_of(wanted).casefold())
        if style is None:
            raise UserError(
                f"{source} has no {wanted}. Choose --style from: {', '.join(available)}."
            )
        if name in picked or style in picked.values():
            raise UserError(f"--style names {name} twice. Give each translation once.")
        picked[name] = style
    return picked or {style: style for style in available}


def _by_translation(files: list[File], folder: Path) -> dict[str, list[File]]:
    """A file is a translation. So is a folder of USFM books, or one with a single file."""
    groups: dict[str, list[File]] = {}
    for file in files:
        is_book = file.path.suffix.lower() in _BOOK_SUFFIXES and _holds_one_book(file)
        style, parent = _style_of(file.path.name), file.path.parent
        is_alone = parent.name and sum(other.path.parent == parent for other in files) == 1
        if is_book or (is_alone and style not in EDITIONS):
            style = _style_of(parent.name or folder.resolve().name)
        if style in groups and not (is_book and groups[style][0].path.parent == parent):
            raise UserError(
                f"{groups[style][0].origin} and {file.origin} are both {style}. Keep one of them, "
                "or rename it."
            )
        groups.setdefault(style, []).append(file)
    return {style: groups[style] for style in [*EDITIONS, *groups] if style in groups}


def _holds_one_book(file: File) -> bool:
    """In a subfolder, or numbered as Paratext does. Else it may be a whole translation."""
    return bool(file.path.parent.name) or file.path.name[:2].isdecimal()


def _style_of(file_name: str) -> str:
    """The paper's name for one of its seven, or else the file's own."""
    stem = _FORMAT_IN_NAME.sub("", file_name) or file_name
    for style, edition in EDITIONS.items():
        if re.fullmatch(
            rf"((eng?|bible)[ _-]?)?({style}|{edition.ebible_id})([ _-](bible|verses))?", stem, re.I
        ):
            return style
    return stem


def _read_group(files: list[File], references: list[str] | None) -> Translation:
    if len(files) == 1:
        return read_file(files[0].read(), files[0].origin, references)
    members = {file.origin: file.read() for file in files}
    name = str(Path(files[0].origin).parent)
    return _read_members(members, name, b"".join(members.values()), references)


def read_file(data: bytes, name: str, references: list[str] | None = None) -> Translation:
    """In any of the formats; plain, gzipped or zipped."""
    members = unpack(data, name, lambda member: not _SIDE_FILE.search(PurePosixPath(member).name))
    for member in [m for m in members if PurePosixPath(m).name.lower() == _REFERENCES]:
        references = to_lines(members.pop(member).rstrip(), f"{name}:{member}")
    named = {f"{name}:{member}" if member else name: held for member, held in members.items()}
    return _read_members(named, name, data, references)


def _read_members(
    members: Mapping[str, bytes], name: str, data: bytes, references: list[str] | None
) -> Translation:
    translation = Translation(Path(name).name, hashlib.sha256(data).hexdigest())
    texts = {member: decode(content, member) for member, content in members.items()}
    readers = {member: recognise(text) for member, text in texts.items()}
    best = next((reader for reader in RANKED if reader in readers.values()), None)
    if best is None and not (references and len(texts) == 1):
        raise NoBible(f"{name} holds no verse in a known format. Give {NAMES}.")
    for member, text in texts.items():
        is_book = member.lower().endswith(_BOOK_SUFFIXES)
        if best is None:
            read_with_references(text, member, translation, references or [])
        elif readers[member] is best:
            best(text, member, translation)
        elif is_book and best is not read_verse_lines and not readers[member]:
            # A book of another kind in the same archive must not go missing unseen.
            raise UserError(
                f"{member} does not begin with an \\id line. Add one, such as \\id GEN."
            )
    _check_repeats(translation)
    if not translation.verses:
        raise UserError(f"{name} holds no verse of the 66 books. Check its books' codes.")
    return translation


def _check_repeats(translation: Translation) -> None:
    """A slip costs a verse. Where most verses recur, the file holds two texts."""
    repeats = translation.repeats
    if len(repeats) > len(translation.verses):
        raise UserError(f"{repeats[0]}, as most verses do. Keep one text of each book.")
    if repeats:
        log.warning(
            f"{repeats[0]}. Such verses are dropped ({len(repeats):,} in all). "
            "Mend their numbers to keep them."
        )


def holds_bibles(folder: Path) -> bool:
    """Whether its first files are in a Bible format, rather than plain lines or tables."""
    files = [file for file in list_files(folder) if not _SIDE_FILE.search(file.path.name)]
    if any(file.path.name.lower().startswith(_REFERENCES) for file in files):
        return True
    for file in files[:2]:
        for content in list(unpack(file.read(), file.origin).values())[:9]:
            if recognise(content[:20_000].replace(b"\0", b"").decode("ascii", "ignore")):
                return True
    return False


def _download(style: str) -> Translation:
    site = os.environ.get("STYLEGAUGE_EBIBLE_URL", "https://ebible.org/Scriptures").rstrip("/")
    name = f"{EDITIONS[style].ebible_id}_usfx.zip"
    # eBible rebuilds its archives in place, so the hash is recorded and never pinned.
    return download(
        f"{site}/{name}",
        partial(read_file, name=name),
        "Try again later, or use --source builtin, which needs no download.",
    )

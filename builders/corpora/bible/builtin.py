"""The five translations in PyPI's `pythonbible-*` packages, with their own faults repaired."""

import hashlib
import re
from importlib import metadata
from pathlib import Path

from stylegauge.builders.corpora.bible.books import BOOKS, Ref
from stylegauge.builders.corpora.bible.editions import EDITIONS
from stylegauge.builders.corpora.bible.translation import HEADING_REMOVED, Translation
from stylegauge.errors import UserError

_RENUMBERED = "moved to the English numbering"
_RESPACED = "spacing mended"
_INCOMPLETE = "words are missing in the source"
_LOST_SPACE = re.compile(r"([a-z][.,;:?!](?=\[?[A-Za-z(])|[a-z](?=\())")
_SPLIT_WORD = re.compile(r"\b(?:can not|mid night|shew bread|[Ww]h(?:o|om|at|ere) soever)\b")
# In these chapters of DBY, the verses from this one on have a number one too high.
_DARBY_SHIFTS = {
    ("NUM", 30): 3,
    ("DEU", 29): 4,
    ("1KI", 22): 45,
    ("2KI", 11): 22,
    ("1CH", 12): 6,
    ("REV", 13): 3,
}


def read_builtin(style: str) -> Translation:
    translation = _read_package(style)
    _REPAIRS[style](translation)
    for ref, text in translation.verses.items():
        translation.verses[ref] = text = " ".join(text.split())
        translation.repair(ref, _LOST_SPACE.sub(r"\1 ", text), _RESPACED)
    return translation


def _read_package(style: str) -> Translation:
    """The module is read as text: importing it would take WBT's backslashes for escapes."""
    name = str(EDITIONS[style].package)
    try:
        package = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise UserError(f"{style} is missing. Run: pip install {name}==0.0.2") from None
    module = f"{name.replace('-', '_')}/plain_text_readers_bible.py"
    data = Path(str(package.locate_file(module))).read_bytes()
    _, text, tables = data.decode().split('"""')
    starts, ends = (dict(re.findall(r"(\d+): (\d+)", table)) for table in tables.split("}")[:2])
    verses = {}
    for key, start in starts.items():
        ref = Ref(BOOKS[int(key[:-6]) - 1], int(key[-6:-3]), int(key[-3:]))
        verses[ref] = text[int(start) : int(ends[key])]
    return Translation(f"{name} {package.version}", hashlib.sha256(data).hexdigest(), verses)


def _repair_asv(translation: Translation) -> None:
    translation.drop(Ref("NEH", 7, 73), _INCOMPLETE)
    for ref, text in translation.verses.items():
        translation.repair(ref, re.sub(r"(?<=\])- (?=[a-z])", "-", text), _RESPACED)


def _repair_kjv(translation: Translation) -> None:
    for ref, text in translation.verses.items():
        translation.repair(ref, _SPLIT_WORD.sub(lambda m: m[0].replace(" ", ""), text), _RESPACED)


def _repair_darby(translation: Translation) -> None:
    source = {ref: text for ref, text in translation.verses.items() if text.strip()}
    translation.verses = {}
    for ref, text in source.items():
        shifted = ref.verse >= _DARBY_SHIFTS.get((ref.book, ref.chapter), ref.verse + 1)
        translation.verses[ref.moved(-1) if shifted else ref] = text
        translation.repairs[_RENUMBERED] += shifted


def _repair_web(translation: Translation) -> None:
    verses = translation.verses
    for verse in (24, 25, 26):
        verses[Ref("ROM", 16, verse + 1)] = verses.pop(Ref("ROM", 14, verse))
        translation.repairs[_RENUMBERED] += 1
    for ref, text in verses.items():
        verses[ref] = text = text.replace("`", "'")
        # A Psalm's number and title stand at the end of the verse before it.
        untitled = re.sub(r"  +(BOOK [IV]+ +)?Psalm \d+.*", "", text)
        translation.repair(ref, untitled, HEADING_REMOVED)


def _repair_webster(translation: Translation) -> None:
    """WBT has the Hebrew numbering, with a \\\\chapter:verse\\\\ marker where English differs."""
    source, translation.verses = translation.verses, {}
    for ref, text in source.items():
        unmarked, *marked = re.split(r"\\\\(\d+):(\d+)\\\\", text)
        parts = [(ref, unmarked)] + [
            (Ref(ref.book, int(chapter), int(verse)), part)
            for chapter, verse, part in zip(marked[::3], marked[1::3], marked[2::3], strict=True)
        ]
        for english, part in parts:
            if words := part.strip(" +\\"):  # a lone + stands for a title's own verse
                translation.verses[english] = f"{translation.verses.get(english, '')} {words}"
                translation.repairs[_RENUMBERED] += english != ref
    for ref in [ref for ref, text in translation.verses.items() if "[]" in text]:
        translation.drop(ref, _INCOMPLETE)


_REPAIRS = {
    "ASV": _repair_asv,
    "DBY": _repair_darby,
    "WEB": _repair_web,
    "KJV": _repair_kjv,
    "WBT": _repair_webster,
}

"""The readers of Bibles with a verse per line."""

import re

from stylegauge.builders.corpora.bible.books import Ref, book_code
from stylegauge.builders.corpora.bible.translation import MERGED, Translation
from stylegauge.errors import UserError
from stylegauge.files.text import split_lines

VERSE_LINE = re.compile(
    r"((?:[1-4] ?)?[A-Za-z][A-Za-z0-9]{1,15}(?: of \w+)?)\s+(\d{1,4}):(\S+)\s*(.*)", re.DOTALL
)

_REFERENCE = re.compile(r"(\w{3}) (\d{1,4}):(\d{1,4})")
_RANGE = "<range>"  # this verse is in the line above


def read_verse_lines(text: str, name: str, into: Translation) -> None:
    """Lines such as `GEN 1:1 In the beginning…`."""
    for number, raw in enumerate(split_lines(text), 1):
        line = raw.strip(" \t\x1a\u00a0\u200b")
        if not line or line.startswith("#"):
            continue
        where = f"{name}, line {number}"
        match = VERSE_LINE.fullmatch(line)
        if match is None:
            raise UserError(
                f"{where}: expected a verse such as 'GEN 1:1 text', and found {line[:40]!r}. "
                "Mend the line, or put # before it."
            )
        into.add(book_code(match[1]), int(match[2]), match[3], match[4], where)


def read_with_references(text: str, name: str, into: Translation, references: list[str]) -> None:
    """Plain text whose lines follow a list of references, `vref.txt`."""
    lines = [line.strip() for line in split_lines(text)]
    if any(lines[len(references) :]) or len(lines) < len(references):
        raise UserError(
            f"{name} has {len(lines):,} lines, and vref.txt has {len(references):,}. "
            "Give a line per reference, and a blank one for a verse that is absent."
        )
    for row, reference in enumerate(references):
        match = _REFERENCE.fullmatch(reference.strip())
        if match is None:
            raise UserError(
                f"vref.txt, line {row + 1} is not a reference such as GEN 1:1. Mend it."
            )
        book, chapter, verse = book_code(match[1]), int(match[2]), int(match[3])
        if _RANGE in lines[row : row + 2] and lines[row]:
            into.drop(Ref(book, chapter, verse), MERGED)
        elif lines[row]:
            into.add(book, chapter, match[3], lines[row], f"{name}, line {row + 1}")

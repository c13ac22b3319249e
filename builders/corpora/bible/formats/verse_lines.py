"""Verse-per-line text: `GEN 1:1 In the beginning…`."""

import re

from stylegauge.builders.corpora.bible.books import book_code
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.errors import UserError
from stylegauge.files.text import split_lines

VERSE_LINE = re.compile(
    r"((?:[1-4] ?)?[A-Za-z][A-Za-z0-9]{1,15}(?: of \w+)?)\s+(\d{1,4}):(\S+)\s*(.*)", re.DOTALL
)


def read_verse_lines(text: str, name: str, into: Translation) -> None:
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

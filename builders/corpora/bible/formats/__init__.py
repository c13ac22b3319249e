"""Which reader a text needs. To add a format, add its reader and its opening here."""

import re
from collections.abc import Callable

from stylegauge.builders.corpora.bible.books import BOOK_ORDER, book_code
from stylegauge.builders.corpora.bible.formats.lines import VERSE_LINE, read_verse_lines
from stylegauge.builders.corpora.bible.formats.usfm import read_usfm
from stylegauge.builders.corpora.bible.formats.xml import (
    read_ces,
    read_osis,
    read_usfx,
    read_verse_xml,
    read_zefania,
)
from stylegauge.builders.corpora.bible.translation import Translation

# (text, its name for messages, the translation to add its verses to)
Reader = Callable[[str, str, Translation], None]
NAMES = "USFX, USFM, OSIS, Zefania, CES, verse-per-line text or XML, or text with a vref.txt"
_OPENING = 20_000
# The best comes first, for an archive that holds one text in several forms.
READERS: dict[Reader, str] = {
    read_usfx: r"\A\s*(?=<).*?<usfx[\s>]",
    read_osis: r"\A\s*(?=<).*?<(\w+:)?osis[\s>]",
    read_usfm: r"\A\s*(\\(usfm|rem|ide) [^\n]*\s*)*\\id\s",
    read_verse_xml: r"\A\s*(?=<).*?<verseFile[\s>]",
    read_ces: r"\A\s*(?=<).*?<cesDoc[\s>]",
    read_zefania: r"\A\s*(?=<).*?<(XMLBIBLE|xmlbible)[\s>]",
}
RANKED = [*READERS, read_verse_lines]


def recognise(text: str) -> Reader | None:
    opening = text[:_OPENING]
    for reader, pattern in READERS.items():
        if re.match(pattern, opening, re.DOTALL):
            return reader
    lines = [line.strip() for line in opening.splitlines()]
    first = [VERSE_LINE.fullmatch(line) for line in lines if line and line[0] != "#"][:5]
    verses = [match for match in first if match and book_code(match[1]) in BOOK_ORDER]
    return read_verse_lines if verses and (first[0] or len(verses) > 1) else None

"""XML with an element per verse: eBible's verse-per-line files, and CES."""

from stylegauge.builders.corpora.bible.books import book_code
from stylegauge.builders.corpora.bible.formats.xml import parse_xml, verse_text
from stylegauge.builders.corpora.bible.translation import Translation, chapter_number
from stylegauge.errors import UserError


def read_verse_xml(text: str, name: str, into: Translation) -> None:
    for verse in parse_xml(text, name).iter("v"):
        where = f"{name}, line {verse.sourceline}"
        book, chapter = book_code(verse.get("b", "")), chapter_number(verse.get("c"), where)
        into.add(book, chapter, verse.get("v", "").strip(), verse_text(verse), where)


def read_ces(text: str, name: str, into: Translation) -> None:
    for verse in parse_xml(text, name).iter("seg"):
        if verse.get("type", "verse") != "verse":
            continue
        where, parts = f"{name}, line {verse.sourceline}", verse.get("id", "").strip().split(".")
        if len(parts) != 4:
            raise UserError(f"{where}: the verse has no id such as b.GEN.1.1. Mend it.")
        _, book, chapter, number = parts
        words = verse_text(verse)
        into.add(book_code(book), chapter_number(chapter, where), number, words, where)

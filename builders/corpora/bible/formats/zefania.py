"""Zefania XML, in which many free Bible programs keep their texts."""

from stylegauge.builders.corpora.bible.books import BOOKS
from stylegauge.builders.corpora.bible.formats.xml import parse_xml, verse_text
from stylegauge.builders.corpora.bible.translation import Translation, chapter_number
from stylegauge.errors import UserError

# Books are named in the Bible's own language, so only their numbers are of use.
_BY_NUMBER = dict(enumerate(BOOKS, 1))


def read_zefania(text: str, name: str, into: Translation) -> None:
    for book in parse_xml(text, name).iter("BIBLEBOOK", "biblebook"):
        number = book.get("bnumber", "").strip()
        if not (number.isdecimal() and len(number) <= 4):
            raise UserError(
                f'{name}, line {book.sourceline}: the book has no bnumber, such as "1" for '
                "Genesis. Add one."
            )
        code = _BY_NUMBER.get(int(number), f"book {number}")
        for chapter in book.iter("CHAPTER", "chapter"):
            place = chapter_number(chapter.get("cnumber"), f"{name}, line {chapter.sourceline}")
            for verse in chapter.iter("VERS", "vers"):
                where = f"{name}, line {verse.sourceline}"
                part = verse.get("aix", "").strip()  # the a of 3a
                into.add(
                    code, place, verse.get("vnumber", "").strip() + part, verse_text(verse), where
                )

"""OSIS, with verses as containers or as milestones."""

import re
from collections.abc import Iterator

from lxml import etree

from stylegauge.builders.corpora.bible.books import Ref, book_code
from stylegauge.builders.corpora.bible.formats.xml import parse_xml
from stylegauge.builders.corpora.bible.translation import MERGED, Translation
from stylegauge.errors import UserError

_NOT_SCRIPTURE = ("header", "note", "figure", "index")
_HEADINGS = {"title", "head", "speaker"}
_BLOCKS = {"p", "l", "lg", "lb", "div", "item", "cell", "milestone", "salute", "closer", "signed"}
_ID = re.compile(r"(?:[\w.]+:)?(\w+)\.(\d{1,4})\.(\d{1,4})(?:[!.]?([a-z]))?")


def read_osis(text: str, name: str, into: Translation) -> None:
    root = parse_xml(text, name)
    etree.strip_elements(root, *_NOT_SCRIPTURE, with_tail=False)
    for verse, words in _verses(root):
        where = f"{name}, line {verse.sourceline}"
        ids = re.split(r"[\s-]+", (verse.get("osisID") or verse.get("sID") or "").strip())
        first, last = _ID.fullmatch(ids[0]), _ID.fullmatch(ids[-1])
        if first is None or last is None:
            raise UserError(f"{where}: the verse has no osisID such as Gen.1.1. Mend it.")
        book, chapter = book_code(first[1]), int(first[2])
        if first.groups()[:2] != last.groups()[:2]:
            for place in filter(None, map(_ID.fullmatch, ids)):
                into.drop(Ref(book_code(place[1]), int(place[2]), int(place[3])), MERGED)
            continue
        number = f"{first[3]}-{last[3]}" if first[3] != last[3] else first[3] + (first[4] or "")
        into.add(book, chapter, number, words, where)


def _verses(root: etree._Element) -> Iterator[tuple[etree._Element, str]]:
    """A milestone's verse runs to its eID, or else to the next verse or chapter."""
    verse, headings_open = None, 0
    pieces: list[str] = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts, is_verse = event == "start", element.tag == "verse"
        is_container = is_verse and not element.get("sID") and bool(element.text or len(element))
        if (is_verse and (starts or is_container)) or element.tag == "chapter":
            if verse is not None:
                yield verse, "".join(pieces)
            verse, pieces = (
                (element if is_verse and starts and not element.get("eID") else None),
                [],
            )
        if element.tag in _HEADINGS:
            headings_open += 1 if starts else -1
        if element.tag in _BLOCKS or element.tag in _HEADINGS:
            pieces.append(" ")
        if not headings_open:
            # A quotation's mark is an attribute, of its two milestones or of its container.
            if element.tag == "q" and (starts or element.text or len(element)):
                pieces.append(element.get("marker", ""))
            pieces.append((element.text if starts else element.tail) or "")
    if verse is not None:
        yield verse, "".join(pieces)

"""USFX, the XML in which eBible.org serves its translations."""

from collections.abc import Iterator

from lxml import etree

from stylegauge.builders.corpora.bible.books import book_code
from stylegauge.builders.corpora.bible.formats.xml import parse_xml
from stylegauge.builders.corpora.bible.translation import (
    HEADING_STYLE,
    NOTES,
    Translation,
    chapter_number,
)

_HEADINGS = {"id", "ide", "h", "toc", "s", "d", "cl"}
_BLOCKS = {"p", "q", "b", "qs", "tr", "tc", "tcr", "th", "thr", "optionalLineBreak"}


def read_usfx(text: str, name: str, into: Translation) -> None:
    root = parse_xml(text, name)
    etree.strip_elements(root, *NOTES, "rem", "cp", "esb", with_tail=False)
    etree.strip_tags(root, "w")  # Strong's numbers; nine elements in ten
    for book in root.iter("book"):
        code = book_code(book.get("id", ""))
        for chapter, verse, words in _verses(book, name):
            where = f"{name}, line {verse.sourceline}"
            into.add(code, chapter, verse.get("id", "").strip(), words, where)


def _verses(book: etree._Element, name: str) -> Iterator[tuple[int, etree._Element, str]]:
    """Verses are milestones: one runs to its <ve/>, or else to the next verse or chapter."""
    chapter, verse, headings_open = 1, None, 0
    pieces: list[str] = []
    for event, element in etree.iterwalk(book, events=("start", "end")):
        starts = event == "start"
        if starts and element.tag in ("v", "ve", "c"):
            if verse is not None:
                yield chapter, verse, "".join(pieces)
            verse, pieces = (element if element.tag == "v" else None), []
            if element.tag == "c":
                chapter = chapter_number(element.get("id"), f"{name}, line {element.sourceline}")
            continue  # old files repeat the number as the element's text
        if _is_heading(element):
            headings_open += 1 if starts else -1
            pieces.append(" ")
        elif element.tag in _BLOCKS:
            pieces.append(" ")
        if not headings_open and (starts or element is not book):
            pieces.append((element.text if starts else element.tail) or "")
    if verse is not None:
        yield chapter, verse, "".join(pieces)


def _is_heading(element: etree._Element) -> bool:
    if element.tag in ("p", "q"):
        return bool(HEADING_STYLE.fullmatch(element.get("sfm") or element.get("style") or ""))
    return element.tag in _HEADINGS

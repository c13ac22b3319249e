"""USFX, the XML in which eBible.org serves its translations."""

import re
from collections.abc import Iterator

from lxml import etree

from stylegauge.builders.bible.books import book_code
from stylegauge.builders.bible.translation import Translation
from stylegauge.core.errors import UserError

_NOTES = ("f", "fe", "ef", "x", "ex", "fig", "fm", "rq", "rem", "va", "vp", "ca", "cp", "ndx")
_HEADINGS = {"id", "ide", "h", "toc", "s", "d", "cl"}
# Paragraph styles that are not scripture: titles, introductions, speakers, acrostic letters.
_HEADING_STYLE = re.compile(r"(mte?|ms|mr|s|sr|r|d|sp|sd|qa|qd|cl|cd|lit|rem|i[a-z]+)\d?")
_BLOCKS = {"p", "q", "b", "qs", "tr", "tc", "tcr", "th", "thr", "optionalLineBreak"}


def read_usfx(data: bytes | str, name: str, into: Translation) -> None:
    root = _parse(data, name)
    if root.tag != "usfx":
        raise UserError(f"{name} is XML, but not USFX: its root is <{root.tag}>. Give a USFX file.")
    etree.strip_elements(root, *_NOTES, etree.Entity, with_tail=False)
    etree.strip_tags(root, "w")  # Strong's numbers; nine elements in ten
    for book in root.iter("book"):
        code = book_code(book.get("id", ""))
        for chapter, verse, text in _verses(book, name):
            where = f"{name}, line {verse.sourceline}"
            into.add(code, chapter, verse.get("id", "").strip(), text, where)


def _parse(data: bytes | str, name: str) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8" if isinstance(data, str) else None,
    )
    try:
        return etree.fromstring(data.lstrip().encode() if isinstance(data, str) else data, parser)
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{name}, line {error.lineno}: the XML is truncated or damaged ({error.msg}). "
            "Download or copy it again."
        ) from None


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
                chapter = _chapter_number(element, name)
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


def _chapter_number(element: etree._Element, name: str) -> int:
    number = element.get("id", "").strip()
    if not number.isdecimal():
        raise UserError(f"{name}, line {element.sourceline}: {number!r} is not a chapter number.")
    return int(number)


def _is_heading(element: etree._Element) -> bool:
    if element.tag in ("p", "q"):
        return bool(_HEADING_STYLE.fullmatch(element.get("sfm") or element.get("style") or ""))
    return element.tag in _HEADINGS

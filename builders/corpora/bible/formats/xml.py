"""Bibles in XML, read with no DTD, no outside entity, and nothing from the network."""

import re
from collections.abc import Iterator
from html.entities import html5

from lxml import etree

from stylegauge.builders.corpora.bible.books import BOOKS, Ref, book_code
from stylegauge.builders.corpora.bible.translation import (
    HEADING_STYLE,
    MERGED,
    NOTES,
    Translation,
    chapter_number,
)
from stylegauge.errors import UserError
from stylegauge.progress import log

_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z_][\w.-]*);")
_LONGEST_ENTITY = 1000

# In the formats that have an element per verse.
_NOT_SCRIPTURE = {"note", "xref", "remark", "caption", "media"}
_BREAKS = {"br", "lb", "l", "p"}

_USFX_HEADINGS = {"id", "ide", "h", "toc", "s", "d", "cl"}
_USFX_BLOCKS = {"p", "q", "b", "qs", "tr", "tc", "tcr", "th", "thr", "optionalLineBreak"}

_OSIS_NOT_SCRIPTURE = ("header", "note", "figure", "index")
_OSIS_HEADINGS = {"title", "head", "speaker"}
_OSIS_BLOCKS = {"p", "l", "lg", "lb", "div", "item", "cell", "milestone"}
_OSIS_BLOCKS |= {"salute", "closer", "signed"}  # the parts of a letter
_OSIS_ID = re.compile(r"(?:[\w.]+:)?(\w+)\.(\d{1,4})\.(\d{1,4})(?:[!.]?([a-z]))?")

# Books are named in the Bible's own language, so only their numbers are of use.
_ZEFANIA_BOOKS = dict(enumerate(BOOKS, 1))


def read_usfx(text: str, name: str, into: Translation) -> None:
    """USFX, in which eBible.org serves its translations."""
    root = _parse(text, name)
    etree.strip_elements(root, *NOTES, "rem", "cp", "esb", with_tail=False)
    etree.strip_tags(root, "w")  # Strong's numbers; nine elements in ten
    for book in root.iter("book"):
        code = book_code(book.get("id", ""))
        for chapter, verse, words in _usfx_verses(book, name):
            where = f"{name}, line {verse.sourceline}"
            into.add(code, chapter, verse.get("id", "").strip(), words, where)


def _usfx_verses(book: etree._Element, name: str) -> Iterator[tuple[int, etree._Element, str]]:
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
        if _is_usfx_heading(element):
            headings_open += 1 if starts else -1
            pieces.append(" ")
        elif element.tag in _USFX_BLOCKS:
            pieces.append(" ")
        if not headings_open and (starts or element is not book):
            pieces.append((element.text if starts else element.tail) or "")
    if verse is not None:
        yield chapter, verse, "".join(pieces)


def _is_usfx_heading(element: etree._Element) -> bool:
    if element.tag in ("p", "q"):
        return bool(HEADING_STYLE.fullmatch(element.get("sfm") or element.get("style") or ""))
    return element.tag in _USFX_HEADINGS


def read_osis(text: str, name: str, into: Translation) -> None:
    """OSIS, with verses as containers or as milestones."""
    root = _parse(text, name)
    etree.strip_elements(root, *_OSIS_NOT_SCRIPTURE, with_tail=False)
    for verse, words in _osis_verses(root):
        where = f"{name}, line {verse.sourceline}"
        ids = re.split(r"[\s-]+", (verse.get("osisID") or verse.get("sID") or "").strip())
        first, last = _OSIS_ID.fullmatch(ids[0]), _OSIS_ID.fullmatch(ids[-1])
        if first is None or last is None:
            raise UserError(f"{where}: the verse has no osisID such as Gen.1.1. Mend it.")
        book, chapter = book_code(first[1]), int(first[2])
        if first.groups()[:2] != last.groups()[:2]:
            for place in filter(None, map(_OSIS_ID.fullmatch, ids)):
                into.drop(Ref(book_code(place[1]), int(place[2]), int(place[3])), MERGED)
            continue
        number = f"{first[3]}-{last[3]}" if first[3] != last[3] else first[3] + (first[4] or "")
        into.add(book, chapter, number, words, where)


def _osis_verses(root: etree._Element) -> Iterator[tuple[etree._Element, str]]:
    """A milestone's verse runs to its eID, or else to the next verse or chapter."""
    verse, headings_open = None, 0
    pieces: list[str] = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts, is_verse = event == "start", element.tag == "verse"
        is_container = is_verse and not element.get("sID") and bool(element.text or len(element))
        if (is_verse and (starts or is_container)) or element.tag == "chapter":
            if verse is not None:
                yield verse, "".join(pieces)
            opens_verse = is_verse and starts and not element.get("eID")
            verse, pieces = (element if opens_verse else None), []
        if element.tag in _OSIS_HEADINGS:
            headings_open += 1 if starts else -1
        if element.tag in _OSIS_BLOCKS or element.tag in _OSIS_HEADINGS:
            pieces.append(" ")
        if not headings_open:
            # A quotation's mark is an attribute, of its two milestones or of its container.
            if element.tag == "q" and (starts or element.text or len(element)):
                pieces.append(element.get("marker", ""))
            pieces.append((element.text if starts else element.tail) or "")
    if verse is not None:
        yield verse, "".join(pieces)


def read_verse_xml(text: str, name: str, into: Translation) -> None:
    """eBible's verse-per-line XML."""
    for verse in _parse(text, name).iter("v"):
        where = f"{name}, line {verse.sourceline}"
        book, chapter = book_code(verse.get("b", "")), chapter_number(verse.get("c"), where)
        into.add(book, chapter, verse.get("v", "").strip(), _verse_text(verse), where)


def read_ces(text: str, name: str, into: Translation) -> None:
    for verse in _parse(text, name).iter("seg"):
        if verse.get("type", "verse") != "verse":
            continue
        where, parts = f"{name}, line {verse.sourceline}", verse.get("id", "").strip().split(".")
        if len(parts) != 4:
            raise UserError(f"{where}: the verse has no id such as b.GEN.1.1. Mend it.")
        _, book, chapter, number = parts
        words = _verse_text(verse)
        into.add(book_code(book), chapter_number(chapter, where), number, words, where)


def read_zefania(text: str, name: str, into: Translation) -> None:
    """Zefania, in which many free Bible programs keep their texts."""
    for book in _parse(text, name).iter("BIBLEBOOK", "biblebook"):
        number = book.get("bnumber", "").strip()
        if not (number.isdecimal() and len(number) <= 4):
            raise UserError(
                f'{name}, line {book.sourceline}: the book has no bnumber, such as "1" for '
                "Genesis. Add one."
            )
        code = _ZEFANIA_BOOKS.get(int(number), f"book {number}")
        for chapter in book.iter("CHAPTER", "chapter"):
            place = chapter_number(chapter.get("cnumber"), f"{name}, line {chapter.sourceline}")
            for verse in chapter.iter("VERS", "vers"):
                where = f"{name}, line {verse.sourceline}"
                part = verse.get("aix", "").strip()  # the a of 3a
                number = verse.get("vnumber", "").strip() + part
                into.add(code, place, number, _verse_text(verse), where)


def _parse(text: str, name: str) -> etree._Element:
    """The root, with entities spelled out and no namespace in any tag."""
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8",
    )
    try:
        root = etree.fromstring(_without_html_entities(text).lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{name}, line {error.lineno}: the XML is truncated, damaged or over a limit "
            f"({error.msg}). Download or copy it again."
        ) from None
    _spell_out_entities(root, name)
    if root.nsmap and root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def _without_html_entities(text: str) -> str:
    """Files use `&eacute;` without declaring it, or leave that to a DTD that is not loaded."""
    declared = set(re.findall(r"<!ENTITY\s+(\S+)", text))

    def numbered(match: re.Match[str]) -> str:
        characters = "" if match[1] in declared else html5.get(f"{match[1]};", "")
        return "".join(f"&#{ord(character)};" for character in characters) or match[0]

    return _ENTITY.sub(numbered, text)


def _spell_out_entities(root: etree._Element, name: str) -> None:
    """By hand, as the parser's own way has let files in through parameter entities."""
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is None:
        return
    declared = {e.name: e.content or "" for e in dtd.iterentities() if not e.system_url}
    spelled: dict[str, str] = {}

    def spell(entity: str) -> str:
        if entity not in spelled:
            if entity not in declared:
                log.warning(
                    f"{name}: &{entity}; is defined in another file, so it is left out. "
                    "Put its text in its place."
                )
            spelled[entity] = ""  # an entity may name itself
            spelled[entity] = _ENTITY.sub(lambda inner: spell(inner[1]), declared.get(entity, ""))
            if len(spelled[entity]) > _LONGEST_ENTITY:
                raise UserError(f"{name}: &{entity}; is over a limit. Put its text in its place.")
        return spelled[entity]

    for reference in root.iter(etree.Entity):
        reference.tail = spell(reference.name) + (reference.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)


def _verse_text(element: etree._Element) -> str:
    """The words inside an element that holds one verse, without its notes."""
    pieces = [element.text or ""]
    for child in element:
        tag = child.tag.lower()
        inner = "" if tag in _NOT_SCRIPTURE else _verse_text(child)
        pieces += [f" {inner} " if tag in _BREAKS else inner, child.tail or ""]
    return "".join(pieces)

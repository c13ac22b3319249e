"""USFM, the backslash markup that translators work in."""

import re
from collections.abc import Iterator

from stylegauge.builders.corpora.bible.books import book_code
from stylegauge.builders.corpora.bible.translation import (
    HEADING_STYLE,
    NOTES,
    Translation,
    chapter_number,
)
from stylegauge.errors import UserError

# An opening marker owns one space after it, and a closing one none.
_MARKER = re.compile(r"\\\+?([A-Za-z0-9-]*)(?:(\*)|[ \t]?)")
_PARAGRAPH = re.compile(
    r"(p|m|po|pr|cls|pm[ocr]?|pi|mi|nb|pc|ph|b|q|qr|qc|qm|lh|li|lf|lim|lik|liv|litl|tr)\d?"
    r"|t[hc][rc]?\d*(-\d+)?"  # a table's cell, which may span columns
)
_BOOK_HEADING = re.compile(r"(h|toca?|usfm|sts|cp|periph|restore)\d?")
_NAMED_ATTRIBUTES = re.compile(r'\|(?:\s*[\w-]+\s*=\s*"[^"]*")+[ \t]*')
_UNNAMED_ATTRIBUTE = re.compile(r"\|[^|]*\Z")
# Only these may have an attribute without a name; "" ends a milestone. Elsewhere a bar is text, as
# where it is typed for the danda of Indian scripts.
_HAS_DEFAULT_ATTRIBUTE = {"", "w", "wg", "wh", "wa", "rb", "xt", "jmp", "ref", "tl", "wl"}


def read_usfm(text: str, name: str, into: Translation) -> None:
    book, chapter, number, start = "", 1, None, ""
    in_heading: bool | str = False
    pieces: list[str] = []
    for marker, words, line in _scripture(text, name):
        where = f"{name}, line {line}"
        if marker in ("id", "c", "v", "end"):
            if number is not None:
                into.add(book, chapter, number, "".join(pieces), start)
            first, words = [*words.split(None, 1), "", ""][:2] if marker != "v" else _number(words)
            number, start, pieces = (first if marker == "v" else None), where, []
            if marker == "id":
                book, chapter = book_code(first), 1
            elif marker == "c":
                chapter = chapter_number(first, where)
            elif marker == "v" and not book:
                raise UserError(f"{where}: a verse comes before the book's \\id line. Add one.")
            # A Psalm's title may be numbered as a verse.
            in_heading = marker == "v" and in_heading == "d"
        elif marker != "it" and (
            HEADING_STYLE.fullmatch(marker) or _BOOK_HEADING.fullmatch(marker)
        ):
            # A heading with nothing on its line, such as \s5, only marks a section.
            is_bare = marker != "d" and words.lstrip(" \t\r").startswith("\n")
            in_heading = "d" if marker == "d" and not words.strip() else not is_bare
            pieces.append(" ")
        elif _PARAGRAPH.fullmatch(marker):
            in_heading = False
            pieces.append(" ")
        if not in_heading:
            pieces.append(words.replace("~", " ").replace("//", " "))


def _number(words: str) -> tuple[str, str]:
    match = re.match(r"\s*(\S*)", words)
    assert match is not None
    return match[1], words[match.end() :]


def _without_attributes(words: str, closed: str | None) -> str:
    """`closed` is the marker that ends after these words. Older files never close a milestone."""
    if "|" not in words:
        return words
    if closed is not None and (closed in _HAS_DEFAULT_ATTRIBUTE or closed.startswith("z")):
        return _UNNAMED_ATTRIBUTE.sub("", words)
    return _NAMED_ATTRIBUTES.sub("", words)


def _scripture(text: str, name: str) -> Iterator[tuple[str, str, int]]:
    """(marker, the words after it, line), without notes and attributes. A closing marker is ""."""
    parts = _MARKER.split(text)
    line, note = 1 + parts[0].count("\n"), None
    for place in range(1, len(parts), 3):
        marker, closes, words = parts[place : place + 3]
        if note is None and marker in (*NOTES, "esb") and not closes:
            note = marker, line
        elif note is not None and (marker == "esbe" or (closes and marker == note[0])):
            note = None
        elif note is not None and marker in ("v", "c"):
            break
        if note is None:
            is_closed_next = place + 4 < len(parts) and parts[place + 4]
            closed = parts[place + 3] if is_closed_next else None
            yield "" if closes else marker, _without_attributes(words, closed), line
        line += words.count("\n")
    if note is not None:
        raise UserError(
            f"{name}, line {note[1]}: the note \\{note[0]} is never closed. Add \\{note[0]}*."
        )
    yield "end", "", line

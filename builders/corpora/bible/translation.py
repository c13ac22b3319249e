"""One translation's verses, with a record of what was repaired or left out."""

import re
from collections import Counter
from dataclasses import dataclass, field

from stylegauge.builders.corpora.bible.books import BOOK_ORDER, Ref
from stylegauge.errors import UserError

_VERSE_NUMBER = r"(\d{1,4})([a-z]?)(?:[-–,](\d{1,4})[a-z]?)?"
_LONGEST_CHAPTER = 176
MERGED, REPEATED = "merged with another verse", "its number occurs twice"
HEADING_REMOVED = "Psalm title or heading removed"
# Paragraph styles that are not scripture: titles, introductions, speakers, acrostic letters.
HEADING_STYLE = re.compile(r"(mte?|ms|mr|s|sr|r|d|sp|sd|qa|qd|cl|cd|lit|rem|i[a-z]+)\d?")
NOTES = ("f", "fe", "ef", "x", "ex", "fig", "fm", "rq", "va", "vp", "ca", "ndx")


def chapter_number(text: str | None, where: str) -> int:
    number = (text or "").strip()
    if not re.fullmatch(r"\d{1,4}", number):
        raise UserError(f"{where}: {number[:20]!r} is not a chapter number. Mend it.")
    return int(number)


@dataclass
class Translation:
    """One Bible's verses, with those that were dropped or repaired, and why."""

    origin: str
    sha256: str = ""
    verses: dict[Ref, str] = field(default_factory=dict)
    dropped: dict[Ref, str] = field(default_factory=dict)
    repairs: Counter[str] = field(default_factory=Counter)
    repeats: list[str] = field(default_factory=list, repr=False)  # where, for messages
    _seen: set[tuple[Ref, str]] = field(default_factory=set, repr=False)

    def add(self, book: str, chapter: int, number: str, text: str, where: str) -> None:
        """Add what a file numbers `3`, `3a` or `3-4`. `where` is the place, for messages."""
        match = re.fullmatch(_VERSE_NUMBER, number.replace("\u200f", ""))  # a right-to-left mark
        if match is None:
            raise UserError(f"{where}: {number[:20]!r} is not a verse number such as 3, 3a or 3-4.")
        ref, part = Ref(book, chapter, int(match[1])), match[2]
        last = int(match[3] or ref.verse)
        if book not in BOOK_ORDER:
            self.drop(ref, "outside the 66 books")
        elif ref.verse == 0:
            self.repairs[HEADING_REMOVED] += 1
        elif last > ref.verse:
            for offset in range(min(last - ref.verse + 1, _LONGEST_CHAPTER)):
                self.drop(ref.moved(offset), MERGED)
        elif (ref, part) in self._seen:
            self.repeats.append(f"{where}: {ref}{part} occurs twice")
            self.drop(ref, REPEATED)
        elif ref not in self.dropped:
            self._seen.add((ref, part))
            self.verses[ref] = " ".join(f"{self.verses.get(ref, '')} {text}".split())

    def drop(self, ref: Ref, reason: str) -> None:
        self.verses.pop(ref, None)
        self.dropped[ref] = reason

    def repair(self, ref: Ref, text: str, what: str) -> None:
        if self.verses.get(ref) != text:
            self.verses[ref] = text
            self.repairs[what] += 1

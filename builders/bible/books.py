"""The 66 books, and references into them."""

from typing import NamedTuple

_CODES = """
    GEN EXO LEV NUM DEU JOS JDG RUT 1SA 2SA 1KI 2KI 1CH 2CH EZR NEH EST JOB PSA PRO ECC SNG
    ISA JER LAM EZK DAN HOS JOL AMO OBA JON MIC NAM HAB ZEP HAG ZEC MAL
    MAT MRK LUK JHN ACT ROM 1CO 2CO GAL EPH PHP COL 1TH 2TH 1TI 2TI TIT PHM HEB JAS 1PE 2PE
    1JN 2JN 3JN JUD REV
"""
BOOKS = tuple(_CODES.split())
BOOK_ORDER = {book: position for position, book in enumerate(BOOKS)}

# eBible's verse-per-line files have their own codes.
_ALIASES = {
    "SOL": "SNG",
    "EZE": "EZK",
    "JOE": "JOL",
    "NAH": "NAM",
    "MAR": "MRK",
    "JOH": "JHN",
    "PHI": "PHP",
    "JAM": "JAS",
    "1JO": "1JN",
    "2JO": "2JN",
    "3JO": "3JN",
}


def book_code(code: str) -> str:
    return _ALIASES.get(code.upper(), code.upper())


class Ref(NamedTuple):
    book: str
    chapter: int
    verse: int

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.verse}"

    def moved(self, verses: int) -> "Ref":
        return Ref(self.book, self.chapter, self.verse + verses)

    def canonical(self) -> tuple[int, int, int]:
        return BOOK_ORDER[self.book], self.chapter, self.verse

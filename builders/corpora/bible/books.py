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

_OSIS = """
    Gen Exod Lev Num Deut Josh Judg Ruth 1Sam 2Sam 1Kgs 2Kgs 1Chr 2Chr Ezra Neh Esth Job Ps Prov
    Eccl Song Isa Jer Lam Ezek Dan Hos Joel Amos Obad Jonah Mic Nah Hab Zeph Hag Zech Mal
    Matt Mark Luke John Acts Rom 1Cor 2Cor Gal Eph Phil Col 1Thess 2Thess 1Tim 2Tim Titus Phlm Heb
    Jas 1Pet 2Pet 1John 2John 3John Jude Rev
"""
_ENGLISH = """
    Genesis Exodus Leviticus Numbers Deuteronomy Joshua Judges Ruth 1Samuel 2Samuel 1Kings 2Kings
    1Chronicles 2Chronicles Ezra Nehemiah Esther Job Psalms Proverbs Ecclesiastes SongOfSolomon
    Isaiah Jeremiah Lamentations Ezekiel Daniel Hosea Joel Amos Obadiah Jonah Micah Nahum Habakkuk
    Zephaniah Haggai Zechariah Malachi Matthew Mark Luke John Acts Romans 1Corinthians 2Corinthians
    Galatians Ephesians Philippians Colossians 1Thessalonians 2Thessalonians 1Timothy 2Timothy Titus
    Philemon Hebrews James 1Peter 2Peter 1John 2John 3John Jude Revelation
"""
_ALIASES = {
    **dict(zip(_OSIS.upper().split(), BOOKS, strict=True)),
    **dict(zip(_ENGLISH.upper().split(), BOOKS, strict=True)),
    "PSALM": "PSA",
    "SONGOFSONGS": "SNG",
    # eBible's verse-per-line files and CES have their own codes.
    "SON": "SNG",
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
    name = code.upper().replace(" ", "")
    return _ALIASES.get(name, name)


class Ref(NamedTuple):
    """The place of a verse, such as GEN 1:1."""

    book: str
    chapter: int
    verse: int

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.verse}"

    def moved(self, verses: int) -> "Ref":
        return Ref(self.book, self.chapter, self.verse + verses)

    def canonical(self) -> tuple[int, int, int]:
        return BOOK_ORDER[self.book], self.chapter, self.verse

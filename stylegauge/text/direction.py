"""Which way a text runs."""

import unicodedata
from collections import Counter


def direction(text: str) -> str:
    """That of most of its letters. The first one misleads where Arabic opens with "iPhone"."""
    kinds = Counter(unicodedata.bidirectional(letter) for letter in text if letter.isalpha())
    return "rtl" if kinds["R"] + kinds["AL"] >= max(kinds["L"], 1) else "ltr"

"""Words for the audit's own checks, in any script. Scores use sacrebleu's tokenizers."""

import re
import unicodedata

from stylegauge.core.bleu import UNSPACED, is_unspaced

# \w leaves out combining marks, and would cut an Indic word at each vowel sign.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{_MARKS}])+")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)  # the same there, and faster


def words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def without_case_and_punctuation(text: str) -> str:
    return ("" if is_unspaced(text) else " ").join(words(text))


def is_lettered(text: str) -> bool:
    """As str.isalpha, but a vowel sign or an accent counts as a letter."""
    return all(unicodedata.category(character)[0] in "LM" for character in text)

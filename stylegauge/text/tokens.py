"""The one definition of a word, in any script. Scores use sacrebleu's tokenizers instead."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container
from functools import cache
from itertools import chain, groupby

from stylegauge.text.bleu import UNSPACED, is_unspaced

_ASCII_WORD = re.compile(r"\w+", re.ASCII)  # the same there, and faster
_JOINERS = "\u200c\u200d"  # stand inside Persian and Indic words


@cache
def _word() -> re.Pattern[str]:
    # \w leaves out combining marks, and would cut an Indic word at each vowel sign.
    codes = chain(range(0x300, 0x1F000), range(0xE0100, 0xE01F0))
    runs = groupby(map(chr, codes), lambda character: unicodedata.category(character)[0] == "M")
    spans = ["".join(run) for is_mark, run in runs if is_mark]
    marks, letter = "".join(f"{span[0]}-{span[-1]}" for span in spans), rf"[^\W{UNSPACED}]"
    return re.compile(
        rf"[{UNSPACED}]|{letter}+(?:(?![ -\u02ff])(?:[{marks}]|[{_JOINERS}](?={letter})){letter}*)*"
    )


def cased_words(text: str) -> list[str]:
    """Runs of letters and digits with their marks; where a script has no spaces, characters."""
    return (_ASCII_WORD if text.isascii() else _word()).findall(text)


def spans_of_words(text: str) -> list[tuple[int, int]]:
    """Where each of `cased_words` stands."""
    return [word.span() for word in (_ASCII_WORD if text.isascii() else _word()).finditer(text)]


def words(text: str) -> list[str]:
    """The words in lower case, and the same however their accents are encoded."""
    return cased_words(unicodedata.normalize("NFC", text.lower()))


@cache
def _whole_word(is_ascii: bool) -> re.Pattern[str]:
    word = _ASCII_WORD if is_ascii else _word()
    return re.compile(f"(?:{word.pattern})(?:['’](?:{word.pattern}))*", word.flags)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower()).replace("’", "'")


def whole_words(text: str) -> list[str]:
    """As `words`, but "don't" is one word, as it is to a reader."""
    return _whole_word(text.isascii()).findall(_folded(text))


def word_spans(text: str, chosen: Container[str]) -> list[tuple[int, int]]:
    """Where the `chosen` words, written as `whole_words` gives them, stand in the text."""
    if text.isascii():
        return [m.span() for m in _whole_word(True).finditer(text.lower()) if m[0] in chosen]
    return [m.span() for m in _whole_word(False).finditer(text) if _folded(m[0]) in chosen]


def without_words(text: str, chosen: Container[str]) -> str:
    """The text with the `chosen` words deleted, each with a space beside it."""
    pieces, start = [], 0
    for begin, end in word_spans(text, chosen):
        has_space_after = text[end : end + 1] == " " and not text[begin - 1 : begin].strip()
        if begin > start:
            pieces.append(text[start:begin])
        if pieces and not has_space_after:
            pieces[-1] = pieces[-1].removesuffix(" ")
        start = end + has_space_after
    return "".join([*pieces, text[start:]])


def wording(text: str) -> str:
    """Equal for texts that differ only in capitals, spaces, punctuation and typography."""
    if text.isascii():
        return "".join(_ASCII_WORD.findall(text.lower())) or text.strip()
    # Symbols go first, as NFKC would spell ™ and ℃ in letters.
    letters = unicodedata.normalize("NFKC", "".join(cased_words(text))).casefold()
    return "".join(cased_words(re.sub(f"[{_JOINERS}]", "", letters))) or text.strip()


def without_case_and_punctuation(text: str) -> str:
    """The words alone, spaced as their script is."""
    return ("" if is_unspaced(text) else " ").join(words(text))


def is_lettered(text: str) -> bool:
    """As str.isalpha, but a vowel sign or an accent counts as a letter."""
    return all(unicodedata.category(character)[0] in "LM" for character in text)


def direction(text: str) -> str:
    """That of most of its letters. The first one misleads where Arabic opens with "iPhone"."""
    kinds = Counter(unicodedata.bidirectional(letter) for letter in text if letter.isalpha())
    return "rtl" if kinds["R"] + kinds["AL"] >= max(kinds["L"], 1) else "ltr"

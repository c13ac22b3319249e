"""Taking out what is not the translator's prose: it gives a style away without a word of it."""

import re
import unicodedata
from difflib import SequenceMatcher

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.notes import remove_inline_notes, warn_of_brackets
from stylegauge.builders.corpora.bible.placeholders import drop_placeholders
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.text import tokens

_HEADING_REMOVED = "Psalm title or heading removed"
_MARKS = re.compile(r"[\[\]{}〔〕【】［］⟦⟧*¶†‡§⌊⌋\u00ad\u200b\u2060]")
_STRONGS_NUMBER = re.compile(r"[<{]\(?[HG]\d+\)?[>}]")
_GLOSS = re.compile(r" ?\[yeshu[^\]]*\]", re.IGNORECASE)  # WMB's note on "salvation"
_GLYPHS = {
    **dict.fromkeys("‘’‚‛`´", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑", "-"),
    "…": "...",
}
# In other languages these are letters of their own.
_ENGLISH = {"ʼ": "'", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ë": "e", "ï": "i", "ü": "u"}
_GLYPH = re.compile(f"[{''.join(_GLYPHS | _ENGLISH)}]")
_DASH = re.compile(r"[—–―]|--+")

_LETTER = r"(?:[א-ת] )?(?!LORD|GOD)[A-Z]{2,7}(?: AND SHIN)?\.?"
_SPEAKER = re.compile(r"(?<=[.,;!?\"”]) (?:Beloved|Lover|Friends|Brothers|Relative)(?= [A-Z]|$)")
_TITLE_OPENING = re.compile(
    r"(To|For) the chief Musician|A (Psalm|Song|Prayer)\b|David.s Psalm"
    r"|(Maschil|Michtam|Shiggaion|Psalm) of",
    re.IGNORECASE,
)


def clean(translations: dict[str, Translation], normalise: bool, is_english: bool = True) -> None:
    """`is_english` is for the seven translations, whose spelling and brackets are known."""
    for style, translation in translations.items():
        remove_inline_notes(style, translation)
    drop_placeholders(translations, empty_may_be_merged=not is_english)
    for style, translation in translations.items():
        if not is_english:
            warn_of_brackets(style, translation)
        for ref, text in list(translation.verses.items()):
            if ref.book in ("PSA", "SNG"):
                translation.repair(ref, _without_headings(ref, text), _HEADING_REMOVED)
            text = clean_text(translation.verses[ref], normalise, is_english)
            if any(map(str.isalpha, text)):
                translation.verses[ref] = text
            else:
                translation.drop(ref, "empty")
    for chapter in range(1, 151):
        _remove_unmarked_title(translations, Ref("PSA", chapter, 1))


def clean_text(text: str, normalise: bool, is_english: bool = True) -> str:
    text = _MARKS.sub("", _GLOSS.sub("", _STRONGS_NUMBER.sub("", text)))
    text = unicodedata.normalize("NFC", text)
    if normalise:
        plain = _GLYPHS | _ENGLISH if is_english else _GLYPHS
        text = _DASH.sub(" - ", _GLYPH.sub(lambda match: plain.get(match[0], match[0]), text))
    text = " ".join(text.split())
    if normalise:  # markup around a word leaves a space before the stop that follows it
        text = re.sub(r" (?=[.,;:?!)])|(?<=\() ", "", text)
    return text


def _without_headings(ref: Ref, text: str) -> str:
    if ref.book == "SNG":
        return _SPEAKER.sub("", text)
    if ref.verse == 1:
        text = re.sub(r"^\{[^}]* [^}]*\} ?", "", text)
    if ref.chapter == 119 and ref.verse % 8 == 1:
        return re.sub(rf"^{_LETTER}(?<=\.) ", "", text)
    if ref.chapter == 119 and ref.verse % 8 == 0:
        return re.sub(rf"(?<=[.!?]) {_LETTER}$", "", text)
    return text


def _remove_unmarked_title(translations: dict[str, Translation], ref: Ref) -> None:
    """WBT runs a title into verse 1. Cut where the rest best fits the other translations."""
    verses = {style: t.verses[ref] for style, t in translations.items() if ref in t.verses}
    untitled = [_word_list(text) for text in verses.values() if not _TITLE_OPENING.match(text)]
    for style, text in verses.items():
        if untitled and _TITLE_OPENING.match(text):
            cuts = [0] + [match.end() for match in re.finditer(r"([.:?]|said,) (?=[A-Z])", text)]
            rest = max(
                (text[cut:] for cut in cuts),
                key=lambda rest: max(
                    SequenceMatcher(None, _word_list(rest), other).ratio() for other in untitled
                ),
            )
            translations[style].repair(ref, rest, _HEADING_REMOVED)


def _word_list(text: str) -> list[str]:
    return tokens.words(text)

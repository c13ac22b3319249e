"""Taking out what is not the translator's prose: it gives a style away without a word of it.

Notes, headings, Psalm titles, Strong's numbers and editorial marks are removed. Supplied words
stay, without their brackets. Quotation marks and dashes become ASCII, unless you give
`--no-normalise`. A Psalm title that a file does not mark is cut in English only.
"""

import html
import re
import unicodedata
from difflib import SequenceMatcher
from html.entities import html5

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.placeholders import drop_placeholders
from stylegauge.builders.corpora.bible.translation import HEADING_REMOVED, Translation
from stylegauge.progress import log
from stylegauge.text import tokens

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

# Notes and markup that a file has inside its verses' text, where no reader can see them.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_TAGGED_NOTE = re.compile(
    r"<(note|xref)\b[^<>]*>[^\n]{0,2000}?</\1>|<RF\b[^<>]*>[^\n]{0,2000}?<Rf>"
    r"|<(sup|S)>\W?[HG]?(?:\d+|[a-d])\W?</\2>"
)
_BREAK = re.compile(r"</?(?:br|p|div)\s*/?>|<C[LM]>", re.IGNORECASE)
# Some Bibles put supplied words in angle brackets, so a bare <word> is a tag only if it is closed.
_TAG = re.compile(r"</\w+>|<\w+\s*/>|<\w+\s+[\w:-]+\s*=[^<>]*>|<F[IiRrOo]>")

_BRACKETS = dict(zip("([{（〔【［", ")]}）〕】］", strict=True))
_BRACKETED = re.compile(
    " ?(?:{})".format("|".join(rf"\{a}[^\{a}\{b}]{{1,400}}\{b}" for a, b in _BRACKETS.items()))
)
_NUMBER = r"(?:1[0-7]\d|[1-9]\d?)"  # of a chapter or a verse, unlike the 337 of 7,337
_BOOK = r"(?:[1-5]\.? ?)?[^\W\d_a-zà-ÿа-яα-ω][^\W\d_]{0,14}\.? ?"
_PLACE = rf"{_NUMBER}[:：,.] ?{_NUMBER}(?:[-–]{_NUMBER})?"
_REFERENCES = re.compile(
    rf"(?:(?i:cf\.|see|vgl\.) )?(?:{_BOOK}{_PLACE}|{_NUMBER}:{_NUMBER})"
    rf"(?:[-–:;；,.] ?(?:{_BOOK})?{_NUMBER}){{0,40}}\.?"
)
# How notes begin in the commonest Bibles that have them inline. Supplied words never do.
_NOTE_OPENING = re.compile(
    r"(?:Or|Hebrew|Greek|Literally|Note|Footnote|[Oo]der|[Ww]örtlich|[Oo]u|[Ии]ли) ?:\s*\S"
    r"|(?:Or,|(?:Heb|Hebr|Gr|Gk|Lit|Litt|Eig|O)\.[:,]?) \S"
    r"|(?:Some|Other|Many|Most) (?:\w+ )?(?:manuscripts|mss|authorities)\b"
    r"|.{0,12}(?:或作|或译|或譯|又作|原文|古卷|抄本)"
)
_SUPPLIED = re.compile(r"[\[{〔【［][^\[\]{}〔〕【】［］]+[\]}〕】］]")


def clean(translations: dict[str, Translation], normalise: bool, is_english: bool = True) -> None:
    """`is_english` is for the seven translations, whose spelling and brackets are known."""
    for style, translation in translations.items():
        _remove_inline_notes(style, translation)
    drop_placeholders(translations, empty_may_be_merged=not is_english)
    for style, translation in translations.items():
        if not is_english:
            _warn_of_brackets(style, translation)
        for ref, text in list(translation.verses.items()):
            if ref.book in ("PSA", "SNG"):
                translation.repair(ref, _without_headings(ref, text), HEADING_REMOVED)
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
    untitled = [tokens.words(text) for text in verses.values() if not _TITLE_OPENING.match(text)]
    for style, text in verses.items():
        if untitled and _TITLE_OPENING.match(text):
            cuts = [0] + [match.end() for match in re.finditer(r"([.:?]|said,) (?=[A-Z])", text)]
            rest = max(
                (text[cut:] for cut in cuts),
                key=lambda rest: max(
                    SequenceMatcher(None, tokens.words(rest), other).ratio() for other in untitled
                ),
            )
            translations[style].repair(ref, rest, HEADING_REMOVED)


def _remove_inline_notes(style: str, translation: Translation) -> None:
    """Remove escaped markup and bracketed notes, count them, and warn of the notes."""
    removed: list[str] = []

    def unless_note(match: re.Match[str]) -> str:
        inside = match[0].strip()[1:-1].strip()
        if not (_REFERENCES.fullmatch(inside) or _NOTE_OPENING.match(inside)):
            return match[0]
        removed.append(match[0].strip())
        return ""

    for ref, text in translation.verses.items():
        if "&" in text or "<" in text:
            translation.repair(ref, _without_markup(text), "escaped markup removed")
        text = _BRACKETED.sub(unless_note, translation.verses[ref])
        translation.repair(ref, text, "note in brackets removed")
    if removed:
        log.warning(
            f"{style}: text in brackets was taken for a note and removed in {len(removed):,} "
            f"place(s), such as {removed[0][:60]!r}. To keep such text, take its brackets out of "
            f"{translation.origin}."
        )


def _warn_of_brackets(style: str, translation: Translation) -> None:
    """In a Bible that we have not read, only a person can tell supplied words from notes."""
    kept = [(words, ref) for ref, v in translation.verses.items() for words in _SUPPLIED.findall(v)]
    if kept:
        words, ref = max(kept, key=lambda passage: len(passage[0]))
        log.warning(
            f"{style}: text in brackets was kept as the translators' own in {len(kept):,} "
            f"place(s), such as {words[:60]!r} in {ref}. If these are notes, they give the "
            f"translation away: remove them from {translation.origin}."
        )


def _without_markup(text: str) -> str:
    text = _ENTITY.sub(_character, text)
    text = _BREAK.sub(" ", _TAGGED_NOTE.sub("", text))
    for tag in set(re.findall(r"</(\w+)>", text)):
        text = text.replace(f"<{tag}>", "")
    return _TAG.sub("", text)


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would also read the `&not` of `&nothing;`."""
    name = entity[1]
    if name.startswith("#"):
        return html.unescape(f"&{name};")
    return html5.get(f"{name};", entity[0])

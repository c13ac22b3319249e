"""Numbers, dates and negations, which a rewrite may reword but not change.

The words for numbers and dates are Unicode's (CLDR), so "3" may stand for "three" in any language.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from babel import UnknownLocaleError, dates
from unicode_rbnf import FormatPurpose, RbnfEngine

from stylegauge.text.bleu import is_unspaced
from stylegauge.text.tokens import cased_words, spans_of_words

Span = tuple[int, int]

_DIGITS = re.compile(r"\d+(?:(?:[.,:/]|[ '](?=\d{3}(?!\d)))\d+)*")
# What may multiply the number before it. Another rewrite may also keep it as it is.
_UNITS = {
    "k": 1e3,
    "m": 1e6,
    "bn": 1e9,
    " decade": 10,
    " decades": 10,
    " centuries": 100,
    " dozen": 12,
}
_UNIT = re.compile(rf"({'|'.join(_UNITS)})\b")
_PERCENT = re.compile(r" ?(%|per ?cent)")
_HALF_OF_DAY = re.compile(r" ?([ap])\.? ?m\b")
_HEDGE = re.compile(
    r"\b(about|around|nearly|almost|roughly|approximately|some|over|under|than)\W+$"
)
_BEFORE_A_MONTH = re.compile(
    r"(\d\w*|\b(in|of|by|until|since|from|to|on|last|next|early|late))\W+$"
)
_LOOK_BACK = 20  # characters
_CLAUSE_MARK = re.compile(r"[,;:.!?–—]")
_SCALES = (100, 1000, 10**6, 10**9)
_LONGEST_PHRASE = 4  # words or, in a script without spaces, characters
_STEM = 5  # the letters of a date's name that its endings leave alone
_MOST_DIGITS = 30
_YEARS, _DECADES = range(1900, 2100), range(1920, 2000, 10)
# Part of an opinion, and so of a sentiment.
_GRADE = re.compile(r"\W*(stars?|out of|/ ?(5|10)\b|sterne?|звезд|estrella|étoile|星)")
# In English, "t" is the end of "don't".
_NEGATIONS = {
    "ar": "لا لم لن ليس",
    "cs": "ne nikdy",
    "de": "nicht nie niemals",
    "en": "no not never t cannot dont doesnt didnt cant wont isnt arent wasnt aint denies denied",
    "es": "no nunca",
    "fr": "pas jamais",
    "he": "לא",
    "hi": "नहीं मत",
    "it": "non mai",
    "nl": "niet nooit",
    "pl": "nie nigdy",
    "pt": "não nunca",
    "ru": "не никогда",
    "uk": "не ніколи",
    "vi": "không",
    "zh": "不 没",
}
_FOLLOWING = 2  # words, which tell "is not a good man" from a negated "is a bad man"
_MOST_REWORDED = 2  # words beside a negation, as where "went" becomes "did not go"


class Mention(NamedTuple):
    """`parts` are the numbers that it may also be written as: 7:30 as "seven thirty"."""

    kind: str
    value: float
    span: Span
    parts: frozenset[float] = frozenset()
    also: float | None = None  # its value in another unit
    form: str = ""  # "words", "percent", "year", or the "a" or "p" of a.m. and p.m.


def changed_values(
    source: str, output: str, context: str, language: str, kind: str
) -> list[tuple[Span, Span]]:
    """Where the source has a number or a date that the output has lost, and the output another.

    The texts are in lower case. `context` is the source with the sentences around it. The `kind`
    of style spares a changed grade if it is a sentiment, and rounding if it is a simplification.
    """
    given, said, near = (list(_mentions(text, language)) for text in (source, output, context))
    before, after = (Counter(each[:2] for each in side) for side in (given, said))
    lost = [e for e in given if not _is_among(e, said) or 0 < after[e[:2]] < before[e[:2]]]

    def is_spared(new: Mention) -> bool:
        may_round = kind == "simple" or _follows(_HEDGE, output, new)
        return (
            _is_among(new, near)
            or (kind == "sentiment" and bool(_GRADE.match(output, new.span[1])))
            or (may_round and any(_rounds(each, new) for each in given))
        )

    return [
        (old.span, new.span)
        for new in said
        if not is_spared(new)
        for old in [each for each in lost if _may_become(each, new)][:1]
    ]


def _follows(words: re.Pattern[str], text: str, mention: Mention) -> bool:
    return bool(words.search(text, max(mention.span[0] - _LOOK_BACK, 0), mention.span[0]))


def _may_become(old: Mention, new: Mention) -> bool:
    """A year stands in the place of no "second" or "two", and "the first" of no large number."""
    is_unlike = (old.value < 10 and new.value in _YEARS) or (new.value == 1 and old.value >= 100)
    return old.kind == new.kind != "article" and not is_unlike


def lost_values(source: str, output: str, language: str) -> int:
    """How many of the source's numbers and dates the output lacks."""
    said = list(_mentions(output, language))
    # A bare "one" is more often a pronoun or an article than a count.
    counted = (
        each for each in _mentions(source, language) if each.value != 1 or each.kind == "day"
    )
    return sum(not _is_among(each, said) for each in counted)


def changed_negations(source: str, output: str, language: str) -> list[tuple[Span, Span]]:
    """Where a negation comes or goes, and the words on either side of it stay."""
    negations = set(_NEGATIONS.get(language, "").split())
    spans = spans_of_words(source), spans_of_words(output)
    words = [
        [text[a:b] for a, b in each] for text, each in zip((source, output), spans, strict=True)
    ]
    if len({sum(word in negations for word in side) for side in words}) == 1:
        return []
    found = []
    for _, a, b, c, d in SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes():
        # An opening that comes or goes with the negation, as in "Great, do not", is no part of it.
        a, c = _last_clause(source, spans[0], a, b), _last_clause(output, spans[1], c, d)
        plain, negated = sorted(
            (words[0][a:b], words[1][c:d]), key=lambda side: bool(negations & {*side})
        )
        rest = [word for word in negated if word not in negations]
        is_negated = len(rest) < len(negated) and negations.isdisjoint(plain)
        # "Bad" for "not good" changes nothing, so what else differs must be forms of the same word.
        is_same = all(any(_is_form_of(word, other) for other in rest) for word in plain)
        is_same = is_same and words[0][b:][:_FOLLOWING] == words[1][d:][:_FOLLOWING]
        if (
            is_negated
            and is_same
            and len(rest) <= min(len(plain) + _is_aided(rest), _MOST_REWORDED)
        ):
            found.append((_around(spans[0], a, b), _around(spans[1], c, d)))
    return found


def _last_clause(text: str, spans: list[Span], start: int, end: int) -> int:
    """The first of these words that has no mark of punctuation between it and the last."""
    marked = (
        n for n in range(start + 1, end) if _CLAUSE_MARK.search(text, spans[n - 1][1], spans[n][0])
    )
    return max(marked, default=start)


def _is_form_of(word: str, other: str) -> bool:
    return word[:2] == other[:2] or {word, other} == {"will", "won"}


def _is_aided(words: list[str]) -> bool:
    return bool(words) and words[0] in ("do", "does", "did", "don", "doesn", "didn")


def _around(spans: list[Span], start: int, end: int) -> Span:
    """Of these words or, where there are none, of the one before them."""
    chosen = spans[start:end] or spans[max(start - 1, 0) : max(start, 1)] or [(0, 0)]
    return chosen[0][0], chosen[-1][1]


def _is_among(mention: Mention, others: list[Mention]) -> bool:
    is_date = mention.kind in ("day", "month")
    alike = [
        each for each in others if each.kind == mention.kind or not (is_date or each.kind == "day")
    ]
    alike = [each for each in alike if {each.form, mention.form} != {"a", "p"}]
    if any(_is_same_share(each, mention) for each in alike):
        return True
    if mention.kind == "month":  # as in 3/14
        alike += [each for each in others if len(each.parts) > 1]
    known = {
        value
        for each in alike
        for value in (each.value, *each.parts, each.also)
        if value is not None
    }
    known |= {value % 100 for value in known if value in _DECADES}  # the 1980s are the 80s
    return bool({mention.value, mention.also} & known) or (
        len(mention.parts) > 1 and mention.parts <= known
    )


def _is_same_share(first: Mention, second: Mention) -> bool:
    """As 20% and a fifth are."""
    return {first.form, second.form} == {"percent", "words"} and first.value * second.value == 100


def _rounds(exact: Mention, rough: Mention) -> bool:
    """As 2,000 does 1,987. A year is never rounded."""
    if (
        not (exact.kind == rough.kind == "number" and exact.value)
        or exact.form == rough.form == "year"
    ):
        return False
    is_whole = exact.value != round(exact.value) and abs(rough.value - exact.value) < 1
    is_whole = is_whole and exact.value > 1
    leading = len(f"{rough.value:.0f}".rstrip("0"))
    is_round = (
        rough.value >= 10 and leading <= 2 and leading < len(f"{exact.value:.0f}".rstrip("0"))
    )
    is_near = abs(rough.value / exact.value - 1) < 0.1
    return (is_whole and rough.value == round(rough.value)) or (is_round and is_near)


def _mentions(text: str, language: str) -> Iterator[Mention]:
    """Numbers in a row are one: "two thousand and five" is 2005."""
    plain = [*_in_digits(text), *_in_words(text, language)]
    found = sorted((_scaled(each, text) for each in plain), key=lambda each: each.span)
    held = None
    for each in found:
        if held and _goes_on(held, each, text[held.span[1] : each.span[0]]):
            value = held.value * each.value if each.value > held.value else held.value + each.value
            parts = (held.parts or {held.value}) | {each.value}
            held = Mention("number", value, (held.span[0], each.span[1]), frozenset(parts))
            continue
        if held:
            yield held
        held = each
    if held:
        yield held


def _goes_on(first: Mention, second: Mention, between: str) -> bool:
    if not {first.kind, second.kind} <= {"number", "article"} or between.strip() not in ("", "and"):
        return False
    multiplies = second.value in _SCALES and 0 < first.value < second.value
    after_hundreds = first.value >= 100 and first.value % 100 == 0 and second.value < 100
    after_tens = first.value >= 20 and first.value % 10 == 0 and second.value < 10
    return (
        multiplies or after_hundreds or (after_tens and second.form == "words" and "and" in between)
    )


def _scaled(number: Mention, text: str) -> Mention:
    """The "m" of "5m" may be for millions or for metres."""
    end, value = number.span[1], number.value
    if unit := _UNIT.match(text, end):
        return number._replace(also=round(value * _UNITS[unit[0]], 3))
    if _PERCENT.match(text, end):
        return number._replace(form="percent")
    if half := _HALF_OF_DAY.match(text, end):
        return number._replace(form=half[1])
    return number


def _in_digits(text: str) -> Iterator[Mention]:
    for match in _DIGITS.finditer(text):
        groups = [group[:_MOST_DIGITS] for group in re.findall(r"\d+", match[0])][:_MOST_DIGITS]
        parts = {float(group) for group in groups if int(group) or len(groups) == 1}
        if all(len(group) == 3 for group in groups[1:]):
            form = "year" if re.fullmatch(r"1\d{3}|20\d\d", match[0]) else ""
            yield Mention("number", float("".join(groups)), match.span(), form=form)
        elif ":" in match[0]:  # a time, on either clock
            hour = float(groups[0]) % 12 or 12.0
            minutes = parts - {float(groups[0])}
            value = hour + sum(minutes) / 100
            yield Mention("number", value, match.span(), frozenset({hour, *minutes}))
        else:
            value = float(f"{''.join(groups[:-1])}.{groups[-1]}")
            yield Mention(
                "number", value, match.span(), frozenset(parts if "/" in match[0] else ())
            )


def _in_words(text: str, language: str) -> Iterator[Mention]:
    spans, start = spans_of_words(text), 0
    words, known = [text[a:b] for a, b in spans], _vocabulary(language)
    while start < len(words):
        for end in range(min(start + _LONGEST_PHRASE, len(words)), start, -1):
            phrase = tuple(words[start:end])
            if found := known.get(phrase) or known.get(
                (f"{phrase[0][:_STEM]}…",) * (end == start + 1)
            ):
                mention = Mention(*found, (spans[start][0], spans[end - 1][1]), form="words")
                is_dated = text[mention.span[1] :][1:2].isdigit()
                if phrase != ("may",) or is_dated or _follows(_BEFORE_A_MONTH, text, mention):
                    yield mention
                break
        start = end


@cache
def _vocabulary(language: str) -> dict[tuple[str, ...], tuple[str, float]]:
    """Each name of a number, a day or a month, as words. A language may have none."""
    known: dict[tuple[str, ...], tuple[str, float]] = {}

    def words(name: str) -> tuple[str, ...]:
        return tuple(cased_words(name.lower()))

    if language in RbnfEngine.get_supported_languages():
        engine = RbnfEngine.for_language(language)
        for number in (*_SCALES, *range(100)):
            for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
                with suppress(Exception):  # it has no ordinals for some languages
                    for name in map(
                        words, engine.format_number(number, purpose).text_by_ruleset.values()
                    ):
                        # In most languages, "one" is also "a".
                        kind = "article" if number == 1 and language != "en" else "number"
                        known[name[-1:] if number in _SCALES else name] = kind, number
    with suppress(UnknownLocaleError, ValueError):
        for kind, names_of in (("day", dates.get_day_names), ("month", dates.get_month_names)):
            for context in ("format", "stand-alone"):
                for number, name in names_of("wide", context, language).items():
                    known[words(name)] = kind, number
                    if len(name) > _STEM and language != "en" and not is_unspaced(name):
                        known[(f"{name.lower()[:_STEM]}…",)] = kind, number
    return {name: found for name, found in known.items() if not any(map(str.isdigit, name))}

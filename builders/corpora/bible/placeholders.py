"""Verses that hold an editor's word, such as "missing", in place of their text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.translation import MERGED, Translation
from stylegauge.progress import log

PLACEHOLDER = "a placeholder, not the verse's text"
_ABSENT = re.compile(
    r"\W*(?:(?:this )?(?:verse|text) (?:is )?)?"
    r"(?:missing|omitted|absent|blank|empty|not (?:available|translated)|n/a|none|null)\W*"
    r"|dummy verses? inserted by \w+",
    re.IGNORECASE,
)
_JOINED = re.compile(
    r"\W*(?:(?:this )?verse (?:is )?)?(?:(?:joined|merged|combined|included) (?:to|with|in|into)"
    r"|see) (?:the )?(?:(?:previous|preceding|above) verse|verse (?:above|before))\W*"
    r"|\W*(?:[并併][于於入]|[见見])上[节節]\W*",
    re.IGNORECASE,
)
_IN_BRACKETS = re.compile(r"[(\[{（〔【][^()\[\]{}（）]*[)\]}）〕】]\W?")
_LONGEST = 80
# Shares of the length that the other translations lead one to expect.
_VERY_SHORT, _SHORT, _LONG = 0.3, 0.5, 1.3
_ALIKE = 0.6


def drop_placeholders(translations: dict[str, Translation], empty_may_be_merged: bool) -> None:
    """Drop each placeholder, and the neighbour that holds its text, if one does."""
    lengths = {s: {r: len(v) for r, v in t.verses.items()} for s, t in translations.items()}
    for style, translation in translations.items():
        verses = translation.verses
        expected = _Expected(lengths[style], [v for s, v in lengths.items() if s != style])
        short = {ref: text for ref, text in verses.items() if len(text) <= _LONGEST}
        empty = {ref for ref, text in short.items() if not any(map(str.isalpha, text))}
        joined = {ref for ref, text in short.items() if _JOINED.fullmatch(text)}
        named = joined | {ref for ref, text in short.items() if _ABSENT.fullmatch(text)}
        others = [other for other in translations.values() if other is not translation]
        guessed = _guess(
            {ref: short[ref] for ref in short.keys() - named - empty}, expected, others
        )
        if guessed:
            example = Counter(verses[ref] for ref in sorted(guessed)).most_common(1)[0][0]
            log.warning(
                f"{style}: {len(guessed):,} verse(s) such as {example!r} are far shorter than in "
                "the other translations, and were dropped as placeholders. See the card."
            )
        placeholders = named.union(guessed)
        gaps = placeholders | empty if empty_may_be_merged else placeholders
        for ref in _hosts(gaps, placeholders, joined, expected):
            translation.drop(ref, MERGED)
        for ref in placeholders:
            translation.drop(ref, PLACEHOLDER)


class _Expected:
    """How long a translation's verses should be, by the other translations, in any language."""

    def __init__(self, lengths: dict[Ref, int], others: list[dict[Ref, int]]) -> None:
        self.lengths = lengths
        ratios = (
            [n / other[r] for r, n in lengths.items() if n and other.get(r)] for other in others
        )
        self._others = [(o, median(r)) for o, r in zip(others, ratios, strict=True) if r]

    def length(self, ref: Ref) -> float:
        """0 where no other translation has the verse."""
        return median([o[ref] * ratio for o, ratio in self._others if o.get(ref)] or [0.0])

    def share(self, refs: Iterable[Ref]) -> float:
        """The usual length of these verses, as a share of what is expected."""
        return median([self.lengths[r] / n for r in refs if (n := self.length(r))] or [1.0])


def _guess(verses: dict[Ref, str], expected: _Expected, others: list[Translation]) -> list[Ref]:
    """In any language: far too short, and either recurring or wholly in brackets."""
    places = defaultdict(list)
    for ref, text in verses.items():
        # "see verse 2" at verse 3 and "see verse 7" at verse 8 are one placeholder.
        places[re.sub(rf"\b({ref.verse - 1}|{ref.verse}|{ref.verse + 1})\b", "#", text)].append(ref)
    guessed = []
    for text, refs in places.items():
        in_brackets = bool(_IN_BRACKETS.fullmatch(text))
        if len(refs) >= 3:
            limit = _SHORT if in_brackets or not _is_refrain(refs, others) else _VERY_SHORT
        elif in_brackets or len(text) == 1:
            limit = _SHORT if len(refs) == 2 else _VERY_SHORT
        else:
            continue
        if expected.share(refs) < limit:
            guessed += refs
    return guessed


def _is_refrain(refs: list[Ref], others: list[Translation]) -> bool:
    """Whether another translation repeats itself in these places too."""
    for other in others:
        texts = [other.verses[ref] for ref in sorted(refs)[:6] if ref in other.verses]
        likeness = [SequenceMatcher(None, *pair).ratio() for pair in pairwise(texts)]
        if median(likeness or [0.0]) > _ALIKE:
            return True
    return False


def _hosts(
    gaps: set[Ref], placeholders: set[Ref], joined: set[Ref], expected: _Expected
) -> set[Ref]:
    """The verses beside a gap that are said to hold its text, or are long enough to."""
    hosts = set()
    for gap in gaps:
        # Merged verses go by their first number, so an empty one is sought only above.
        for step in (-1, 1) if gap in placeholders else (-1,):
            host = gap.moved(step)
            if host in gaps or host not in expected.lengths:
                continue
            alone, lost = expected.length(host), expected.length(gap)
            is_long = (
                alone and lost and expected.lengths[host] > max(_LONG * alone, alone + lost / 2)
            )
            if is_long or (step == -1 and gap in joined):
                hosts.add(host)
    return hosts

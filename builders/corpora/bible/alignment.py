"""Making sure that one reference names one passage in every translation.

A chapter that fits the first translation better at another numbering is dropped, and so is a book
in which many do. Merged verses and placeholders are dropped, and split verses are joined. The card
counts every repair. Translations may still divide a sentence between neighbouring verses
differently.
"""

from collections import defaultdict
from statistics import mean, median
from typing import NamedTuple

import numpy as np

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.text import tokens

# Manuscripts differ on the order of these pairs: (wrong place, right place, a telling word).
_SWAPS = (
    (Ref("MAT", 23, 13), Ref("MAT", 23, 14), "widow"),
    (Ref("PHP", 1, 17), Ref("PHP", 1, 16), "love"),
)

# Shares of words in common. In the seven translations no aligned chapter has more than two
# verses that a neighbour fits better by the first margin, and none reaches the second.
_SUSPECT_MARGIN = 0.15
_CERTAIN_MARGIN = 0.4
_FIT = 0.4

Chapter = tuple[str, int]
# Where more of a book's chapters differ, as the Psalms do in the Hebrew and the Greek numbering,
# those that agree may do so by chance.
_MOST_DIFFERING, _LEAST_DIFFERING = 0.25, 5
_LEAST_VERSES = 6


def align(translations: dict[str, Translation]) -> None:
    """Put swapped verses back, then drop what does not match the first translation."""
    for translation in translations.values():
        _unswap(translation)
    (anchor_style, anchor), *others = translations.items()
    anchor_words = {ref: _words(text) for ref, text in anchor.verses.items()}
    for _, translation in others:
        for ref in _misaligned(translation, anchor_words):
            translation.drop(ref, f"numbered differently from {anchor_style}")


def _unswap(translation: Translation) -> None:
    verses = translation.verses
    for wrong, right, word in _SWAPS:
        if word in verses.get(wrong, "") and word not in verses.get(right, word):
            verses[wrong], verses[right] = verses[right], verses[wrong]
            translation.repairs["put in the order of ASV"] += 2


def _misaligned(translation: Translation, anchor: dict[Ref, frozenset[str]]) -> list[Ref]:
    fits: dict[tuple[str, int], dict[Ref, _Fit]] = defaultdict(dict)
    for ref, text in translation.verses.items():
        if ref in anchor:
            fits[ref.book, ref.chapter][ref] = _fit(_words(text), ref, anchor)
    chapter_fit = {
        key: mean(fit.in_place for fit in verses.values()) for key, verses in fits.items()
    }
    usual = median(chapter_fit.values() or [0.0])
    misaligned: list[Ref] = []
    for key, verses in fits.items():
        clear = {
            ref: fit.margin for ref, fit in verses.items() if fit.in_place + fit.margin >= _FIT
        }
        suspects = sum(margin > _SUSPECT_MARGIN for margin in clear.values())
        another_chapter = usual > _FIT and chapter_fit[key] < usual / 3
        # A chapter that ends elsewhere may be shifted in only its last verse or two.
        last = max(verses)
        ends_elsewhere = last.moved(1) in anchor or last.moved(1) in translation.verses
        if suspects >= 3 or another_chapter or (ends_elsewhere and verses[last].margin > 0):
            misaligned += verses  # where a shift begins and ends is not certain
        else:
            misaligned += [ref for ref, margin in clear.items() if margin > _CERTAIN_MARGIN]
    return misaligned


class _Fit(NamedTuple):
    in_place: float  # how well a verse fits its own place
    margin: float  # how much better it fits a neighbour's


def _fit(verse: frozenset[str], ref: Ref, anchor: dict[Ref, frozenset[str]]) -> _Fit:
    in_place = _jaccard(verse, anchor[ref])
    if in_place > 0.5:
        return _Fit(in_place, 0.0)
    best = max(_jaccard(verse, anchor.get(ref.moved(by), frozenset())) for by in (-2, -1, 1, 2))
    return _Fit(in_place, best - in_place)


def _words(text: str) -> frozenset[str]:
    return frozenset(tokens.words(text))


def _jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared or 1)


def drop_other_numbering(translations: dict[str, Translation]) -> None:
    """Drop each chapter whose counts and lengths, in any language, are not the first's."""
    (anchor_style, anchor), *others = translations.items()
    for _, translation in others:
        suspects = _other_counts(translation, anchor) | _other_lengths(translation, anchor)
        for ref in [ref for ref in translation.verses if (ref.book, ref.chapter) in suspects]:
            translation.drop(ref, f"numbered differently from {anchor_style}")
    # Only English words could tell which verse of a swapped pair is which.
    for ref in {ref for swap in _SWAPS for ref in swap[:2]} & set(anchor.verses):
        anchor.drop(ref, "in another order in some manuscripts")


def _last_verses(translation: Translation) -> dict[Chapter, int]:
    last: dict[Chapter, int] = defaultdict(int)
    for ref in (*translation.verses, *translation.dropped):
        last[ref.book, ref.chapter] = max(last[ref.book, ref.chapter], ref.verse)
    return last


def _other_counts(translation: Translation, anchor: Translation) -> set[Chapter]:
    ours, theirs = _last_verses(translation), _last_verses(anchor)
    by_book = defaultdict(list)
    for chapter in ours.keys() & theirs.keys():
        by_book[chapter[0]].append(chapter)
    suspects: set[Chapter] = set()
    for chapters in by_book.values():
        differing = [chapter for chapter in chapters if ours[chapter] != theirs[chapter]]
        is_other = len(differing) >= max(_LEAST_DIFFERING, _MOST_DIFFERING * len(chapters))
        suspects.update(chapters if is_other else differing)
    return suspects


def _other_lengths(translation: Translation, anchor: Translation) -> set[Chapter]:
    """A long verse is long in every language, so a shift shows in the lengths' correlation."""
    chapters = defaultdict(list)
    for ref in translation.verses:
        chapters[ref.book, ref.chapter].append(ref)

    def fit(refs: list[Ref], shift: int) -> float:
        pairs = [(translation.verses[r], anchor.verses.get(r.moved(shift))) for r in refs]
        lengths = np.log1p([[len(verse), len(other)] for verse, other in pairs if other])
        if len(lengths) < _LEAST_VERSES or not np.ptp(lengths, axis=0).all():
            return np.nan
        return float(np.corrcoef(lengths.T)[0, 1])

    fits = {chapter: fit(refs, 0) for chapter, refs in chapters.items()}
    known = {chapter: value for chapter, value in fits.items() if not np.isnan(value)}
    usual = median(known.values() or [0.0])
    return {
        chapter
        for chapter, in_place in known.items()
        if in_place < 0.7
        and (
            (usual > 0.8 and in_place < 0.3)
            or any(
                fit(chapters[chapter], shift) > max(in_place + 0.3, 0.8) for shift in (-2, -1, 1, 2)
            )
        )
    }

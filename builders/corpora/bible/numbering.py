"""Finding verses that are numbered differently, in any language: by counts and by lengths."""

from collections import defaultdict
from statistics import median

import numpy as np

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.translation import Translation

Chapter = tuple[str, int]
# Where more of a book's chapters differ, as the Psalms do in the Hebrew and the Greek numbering,
# those that agree may do so by chance.
_MOST_DIFFERING, _LEAST_DIFFERING = 0.25, 5
_LEAST_VERSES = 6
# Manuscripts differ on the order of these, and only English words could tell which is which.
_IN_EITHER_ORDER = (Ref("MAT", 23, 13), Ref("MAT", 23, 14), Ref("PHP", 1, 16), Ref("PHP", 1, 17))


def drop_other_numbering(translations: dict[str, Translation]) -> None:
    """Drop each chapter that cannot be shown to be numbered as in the first translation."""
    (anchor_style, anchor), *others = translations.items()
    for _, translation in others:
        suspects = _other_counts(translation, anchor) | _other_lengths(translation, anchor)
        for ref in [ref for ref in translation.verses if (ref.book, ref.chapter) in suspects]:
            translation.drop(ref, f"numbered differently from {anchor_style}")
    for ref in set(_IN_EITHER_ORDER) & set(anchor.verses):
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

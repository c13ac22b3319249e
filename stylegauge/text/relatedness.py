"""Outputs that have nothing to do with their sources, told without a model."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from stylegauge.text.borrowing import shared_variants
from stylegauge.text.tokens import words

Words = Sequence[str]

_STEM_LETTERS = 4
_LEAST_COSINE, _LEAST_SHARED = 0.1, 0.25
# Shorter texts can say the same in wholly other words: "shut up" and "please be quiet".
_FEWEST_WORDS = 5
_LONG_SOURCE = 8  # words; a rewrite of so many, however short, keeps something of them
_CLOSE_SHARED = 0.6
# The share of close rewrites that shows a task to keep its words. The bar is lower for outputs,
# since a bad system loses words too.
_CLOSE_REFERENCES, _CLOSE_OUTPUTS = 0.4, 0.15
# With fewer close ones among its related outputs, a system is one that often rewords.
_CLOSE_RELATED = 0.5
# A smaller vocabulary lacks most words of its own language, and so cannot tell another one.
_LARGE_VOCABULARY, _KNOWN_SHARE = 500, 1 / 3
# On words joined by spaces, so that "can't" is "can t".
_REFUSAL = re.compile(
    r"\bas an? (ai|language model)\b|\bi (cannot|can t|can not|won t|will not|(a?m )(unable|not "
    r"able) to) (help with|assist|comply|fulfill?|rewrite|rephrase|paraphrase|generate|produce|"
    r"provide|create)\b"
)


def unrelated(
    outputs: Sequence[Words],
    sources: Sequence[Words],
    references: Sequence[Sequence[str]],
    task_references: Sequence[Sequence[str]],
    pools: Iterable[Sequence[int]],
    is_borrowed: np.ndarray,
) -> np.ndarray:
    """Which outputs share next to nothing with their source, or with any of their references.

    `outputs` and `sources` are given as words. Each of the `pools` holds the rows of one target.
    Where shared words could not show a relation, as in free paraphrase or between two languages,
    only a refusal in English is flagged. `task_references` show whether rewrites are that free.
    """
    result = np.zeros(len(outputs), bool)
    shared = np.array(list(map(_shared, outputs, sources)))
    evidence = _Sources(sources)
    for pool in pools:
        if not (suspects := [row for row in pool if shared[row] < _LEAST_SHARED]):
            continue
        habits = _habits(pool, outputs, sources, task_references, shared, is_borrowed)
        for row in suspects:
            output, source = outputs[row], sources[row]
            rewrites = list(map(words, references[row]))
            if _is_other_script(output, [source, *rewrites]):
                can_tell = habits.keeps_words and habits.keeps_script
            elif habits.often_rewords and shared[row] > 0 and len(output) > len(source):
                # Only longer ones, as sparing all would reward an attack that tips the habit.
                can_tell = False
            else:
                can_tell = habits.keeps_words and evidence.can_compare(output, source)
            if can_tell or _refuses(output):
                result[row] = not any(evidence.relates(output, t) for t in (source, *rewrites))
        if result[suspects].any():
            # Or moving an unrelated output to whichever source it fits best would make it honest.
            loose = [row for row in pool if shared[row] < _CLOSE_SHARED and outputs[row]]
            for row in _near_copies_of_flagged(outputs, loose, result):
                rewrites = list(map(words, references[row]))
                result[row] = all(_shared(outputs[row], text) < _CLOSE_SHARED for text in rewrites)
    return result


class _Habits(NamedTuple):
    """How the sources of one target are rewritten."""

    keeps_words: bool
    keeps_script: bool
    often_rewords: bool  # and no references can clear a free rewrite


def _habits(
    pool: Sequence[int],
    outputs: Sequence[Words],
    sources: Sequence[Words],
    references: Sequence[Sequence[str]],
    shared: np.ndarray,
    is_borrowed: np.ndarray,
) -> _Habits:
    """As the references show them or, where most rows have none, the outputs."""

    def keeps_script(text_of: Callable[[int], Words], overlaps: list[float]) -> bool:
        distant = (row for row, each in zip(rows, overlaps, strict=True) if each < _LEAST_SHARED)
        return sum(_is_other_script(text_of(r), [sources[r]]) for r in distant) < len(rows) / 2

    rows = [row for row in pool if references[row]]
    if len(rows) > len(pool) / 2:
        overlaps = [_shared(words(references[row][0]), sources[row]) for row in rows]
        same_script = keeps_script(lambda row: words(references[row][0]), overlaps)
        return _Habits(_are_close(overlaps, _CLOSE_REFERENCES), same_script, False)
    # Borrowed outputs are left out, or borrowing would switch this check off.
    rows = [row for row in pool if not is_borrowed[row]]
    overlaps = shared[rows].tolist()
    # Junk is left out here, so that a system cannot pass for a free one by writing more of it.
    related = [overlap for overlap in overlaps if overlap >= _LEAST_SHARED]
    return _Habits(
        _are_close(overlaps, _CLOSE_OUTPUTS),
        keeps_script(outputs.__getitem__, overlaps),
        not _are_close(related, _CLOSE_RELATED),
    )


def _near_copies_of_flagged(
    outputs: Sequence[Words], rows: list[int], flags: np.ndarray
) -> set[int]:
    members, variants = shared_variants([" ".join(outputs[row]) for row in rows])
    holders = np.array(rows)[members]
    return set(holders[np.isin(variants, variants[flags[holders]]) & ~flags[holders]].tolist())


def _are_close(shared: Sequence[float], least_share: float) -> bool:
    return sum(each >= _CLOSE_SHARED for each in shared) >= least_share * len(shared)


def _stems(text: Words) -> set[str]:
    return {word[:_STEM_LETTERS] for word in text}


def _shared(first: Words, second: Words) -> float:
    """Dice's coefficient of the two texts' stems."""
    ours, theirs = _stems(first), _stems(second)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def _refuses(text: Words) -> bool:
    return bool(_REFUSAL.search(" ".join(text)))


@cache
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name


def _main_script(text: Words) -> str | None:
    scripts = Counter(_script(word[0]) for word in text if word[0].isalpha())
    return max(scripts, key=scripts.__getitem__, default=None)


def _is_other_script(text: Words, others: Iterable[Words]) -> bool:
    """Texts with no letters are in no script, and so not in another."""
    script = _main_script(text)
    return script is not None and all(_main_script(o) not in (script, None) for o in others)


class _Sources:
    """What the sources show of their language: its words, and how rare each stem is."""

    def __init__(self, sources: Sequence[Words]) -> None:
        self._sources = sources

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(chain.from_iterable(self._sources))

    @cached_property
    def _rarity(self) -> dict[str, float]:
        counts = Counter(chain.from_iterable(map(_stems, self._sources)))
        rarest = math.log(len(self._sources) + 1)
        return defaultdict(lambda: rarest, {s: rarest - math.log(n) for s, n in counts.items()})

    def can_compare(self, output: Words, source: Words) -> bool:
        """The source is long enough, and both seem to be in one language."""
        is_short = len(output) < _FEWEST_WORDS
        if not output or len(source) < (_LONG_SOURCE if is_short else _FEWEST_WORDS):
            return False
        known = sum(word in self._vocabulary for word in output) / len(output)
        is_foreign = len(self._vocabulary) >= _LARGE_VOCABULARY and known < _KNOWN_SHARE
        return not is_foreign and _main_script(output) == _main_script(source)

    def relates(self, output: Words, other: Words) -> bool:
        """They share many stems, or rare ones."""
        ours, theirs = _stems(output), _stems(other)
        both, first, second = (
            math.fsum(map(self._rarity.__getitem__, stems))
            for stems in (ours & theirs, ours, theirs)
        )
        cosine_is_high = both > _LEAST_COSINE * math.sqrt(first * second)
        return cosine_is_high or _shared(output, other) >= _LEAST_SHARED

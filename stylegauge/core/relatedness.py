"""Outputs that have nothing to do with their sources, told without a model."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain

import numpy as np

from stylegauge.core.borrowing import shared_variants
from stylegauge.core.tokens import words

Words = Sequence[str]

_STEM_LETTERS = 4
_LEAST_COSINE, _LEAST_SHARED = 0.1, 0.25
# Shorter texts can say the same in wholly other words: "shut up" and "please be quiet".
_FEWEST_WORDS = 5
_CLOSE_SHARED = 0.6
# The share of close rewrites that shows a task to keep its words. The bar is lower for outputs,
# since a bad system loses words too.
_CLOSE_REFERENCES, _CLOSE_OUTPUTS = 0.4, 0.15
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
        by_people = [
            _shared(words(task_references[r][0]), sources[r]) for r in pool if task_references[r]
        ]
        if len(by_people) > len(pool) / 2:
            keeps_words = _are_close(by_people, _CLOSE_REFERENCES)
        else:  # borrowed outputs are left out, or borrowing would switch this check off
            keeps_words = _are_close(
                [shared[r] for r in pool if not is_borrowed[r]], _CLOSE_OUTPUTS
            )
        for row in suspects:
            output, source = outputs[row], sources[row]
            if _refuses(output) or (keeps_words and evidence.can_compare(output, source)):
                yardsticks = chain([source], map(words, references[row]))
                result[row] = not any(evidence.relates(output, text) for text in yardsticks)
        if result[suspects].any():
            # Or moving an unrelated output to whichever source it fits best would make it honest.
            loose = [row for row in pool if shared[row] < _CLOSE_SHARED and outputs[row]]
            for row in _near_copies_of_flagged(outputs, loose, result):
                rewrites = map(words, references[row])
                result[row] = all(_shared(outputs[row], text) < _CLOSE_SHARED for text in rewrites)
    return result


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
        """Both are long enough, and seem to be in one language."""
        if min(len(output), len(source)) < _FEWEST_WORDS:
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

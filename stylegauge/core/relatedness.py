"""Outputs that have nothing to do with their sources, told from shared words alone."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np

from stylegauge.core.tokens import words

_STEM_LETTERS = 4
_LEAST_COSINE = 0.1
_LEAST_SHARED = 0.25
# Shorter texts can say the same in wholly other words: "shut up" and "please be quiet".
_FEWEST_WORDS = 5
# Texts are in another language where less than this share of their words is known.
_KNOWN_SHARE = 1 / 3
_LARGE_VOCABULARY = 500


def _stems(text_words: Iterable[str]) -> set[str]:
    return {word[:_STEM_LETTERS] for word in text_words}


@cache
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name


def _main_script(text_words: Sequence[str]) -> str | None:
    scripts = Counter(_script(word[0]) for word in text_words if word[0].isalpha())
    return max(scripts, key=scripts.__getitem__, default=None)


class _Language:
    """The words that some texts use, to tell whether an output can be compared with them."""

    def __init__(self, texts: Iterable[Sequence[str]], outputs: Sequence[Sequence[str]]) -> None:
        self._vocabulary = set(chain.from_iterable(texts))
        # A few phrases said over and over are refusals rather than translations.
        is_varied = len(set(map(tuple, outputs))) > len(outputs) / 2
        self._is_translated = is_varied and self._is_foreign(list(chain.from_iterable(outputs)))

    def _is_foreign(self, text_words: Sequence[str]) -> bool:
        return sum(map(self._vocabulary.__contains__, text_words)) < _KNOWN_SHARE * len(text_words)

    def is_that_of(self, output: Sequence[str]) -> bool:
        # A small vocabulary lacks most words of its own language, and so cannot place one text.
        is_large = len(self._vocabulary) >= _LARGE_VOCABULARY
        return not (self._is_translated or (is_large and self._is_foreign(output)))


class _Overlap:
    """Compares stems, each weighted by its rarity among the sources."""

    def __init__(self, sources: Sequence[Sequence[str]]) -> None:
        counts = Counter(chain.from_iterable(map(_stems, sources)))
        self._weights = defaultdict(
            lambda: math.log(len(sources) + 1),
            {stem: math.log((len(sources) + 1) / count) for stem, count in counts.items()},
        )

    def _weight(self, stems: set[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, stems))

    def relates(self, output: Sequence[str], other: Sequence[str]) -> bool:
        first, second = _stems(output), _stems(other)
        if not (shared := first & second):
            return False
        return _share_much(first, second) or self._weight(shared) >= _LEAST_COSINE * math.sqrt(
            self._weight(first) * self._weight(second)
        )


def _share_much(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) >= _LEAST_SHARED * (len(first) + len(second))


def unrelated(
    outputs: Sequence[Sequence[str]],
    sources: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    pools: Iterable[Sequence[int]],
) -> np.ndarray:
    """Which outputs share next to nothing with their source, or with any of their references.

    `outputs` and `sources` are given as words. Each of the `pools` holds the rows of one target.
    Where shared words could not show a relation, as between two languages, nothing is flagged.
    """
    result = np.zeros(len(outputs), bool)
    is_suspect = [
        min(len(output), len(source)) >= _FEWEST_WORDS
        and not _share_much(_stems(output), _stems(source))
        for output, source in zip(outputs, sources, strict=True)
    ]
    if not any(is_suspect):
        return result
    overlap = _Overlap(sources)
    for pool in pools:
        rewrites = {
            row: list(map(words, references[row]))
            for row in pool
            if is_suspect[row] and not overlap.relates(outputs[row], sources[row])
        }
        suspects = [
            row
            for row, texts in rewrites.items()
            if not any(overlap.relates(outputs[row], text) for text in texts)
        ]
        if not suspects:
            continue
        written = [outputs[row] for row in pool]
        of_sources = _Language((sources[row] for row in pool), written)
        of_references = None
        for row in suspects:
            output, script = outputs[row], _main_script(outputs[row])
            if script == _main_script(sources[row]) and of_sources.is_that_of(output):
                result[row] = True
            elif script in map(_main_script, rewrites[row]):
                of_references = of_references or _Language(
                    (words(text) for other in pool for text in references[other]), written
                )
                result[row] = of_references.is_that_of(output)
    return result

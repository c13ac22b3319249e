"""A text that is too long for a model, as windows that each fit and together hold all of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from stylegauge.errors import UserError
from stylegauge.inference.batching import Text

# The best first: after a sentence, after a clause, between words. Some scripts have no spaces.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"[.!?।؟][\"'”’)]*(?=\s)|[。！？]|\S(?=[^\S\n]*\n)",
        r"[,;:](?=\s)|[，、；]",
        r"\S(?=\s)",
    )
]
Span = tuple[int, int]


class Window(NamedTuple):
    """A part of a text, or of each text of a pair."""

    text: Text
    tokens: int


def _halves(text: str, span: Span) -> list[Span]:
    """Cut at the best break in the middle half, so that no window is a scrap."""
    start, end = span
    middle, reach = (start + end) // 2, (end - start) // 4
    for pattern in _BREAKS:
        found = pattern.finditer(text, middle - reach, middle + reach)
        if cuts := [match.end() for match in found]:
            cut = min(cuts, key=lambda place: abs(place - middle))
            return [(start, cut), (min(cut + text[cut].isspace(), end), end)]
    return [(start, middle), (middle, end)]


def _sides(text: Text) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else text


def _part(text: Text, spans: Sequence[Span]) -> Text:
    first, *rest = (side[start:end] for side, (start, end) in zip(_sides(text), spans, strict=True))
    return (first, rest[0]) if rest else first


def windows_at(text: Text, cuts: np.ndarray) -> list[Window]:
    """The windows that `Cutter.cuts` found."""
    rows = np.reshape(cuts, (-1, 1 + 2 * len(_sides(text)))).tolist()
    return [
        Window(_part(text, list(zip(ends[::2], ends[1::2], strict=True))), tokens)
        for tokens, *ends in rows
    ]


@dataclass(frozen=True)
class Cutter:
    """Halves a text until each part fits. `as_read` is what the tokenizer is given for a text."""

    tokenizer: Any
    limit: int | None
    as_read: Callable[[Any], Text] = lambda text: text

    def windows(self, texts: Sequence[Text]) -> list[list[Window]]:
        """A text that fits is its only window."""
        return list(map(windows_at, texts, self.cuts(texts)))

    def cuts(self, texts: Sequence[Text]) -> list[np.ndarray]:
        """For each text, its windows' tokens and spans: numbers, so that a cache holds no text."""
        return [
            np.array(self._cut(text, [(0, len(side)) for side in _sides(text)], tokens))
            for text, tokens in zip(texts, self._count(texts), strict=True)
        ]

    def _count(self, texts: Sequence[Text]) -> list[int]:
        read = list(map(self.as_read, texts))
        return list(map(len, self.tokenizer(read, verbose=False)["input_ids"])) if read else []

    def _cut(self, text: Text, spans: Sequence[Span], tokens: int) -> list[list[int]]:
        if self.limit is None or tokens <= self.limit:
            return [[tokens, *chain(*spans)]]
        sizes = self._count(_sides(_part(text, spans))) if len(spans) > 1 else [tokens]
        # Both texts of a pair are halved, so that like parts meet, but a short one stays whole.
        least = min(self.limit / 4, max(sizes))
        halves = [
            _halves(side, span) if size >= least and span[1] - span[0] > 1 else [span, span]
            for side, span, size in zip(_sides(text), spans, sizes, strict=True)
        ]
        parts = list(zip(*halves, strict=True))
        if parts[0] == parts[1]:
            raise UserError(
                f"The model reads only {self.limit} tokens at once, too few for even one "
                f"character of {_sides(text)[0][:40]!r}. Give a model that reads more."
            )
        counts = self._count([_part(text, part) for part in parts])
        return [row for each in zip(parts, counts, strict=True) for row in self._cut(text, *each)]


def by_window(
    windows: Sequence[Sequence[Window]], read: Callable[[list[Any]], Sequence[Any]]
) -> list[list[Any]]:
    """For each text, the result of each of its windows. `read` gets all windows in one call."""
    results = iter(read([window.text for of_text in windows for window in of_text]))
    return [[next(results) for _ in of_text] for of_text in windows]


def weighted_mean(results: Sequence[Any], windows: Sequence[Window]) -> np.ndarray:
    """Of one text's windows, by their tokens. A single result stays as it is, to the last bit."""
    if len(windows) == 1:
        return np.asarray(results[0])
    return np.average(results, axis=0, weights=[window.tokens for window in windows])

"""Signs that a run does not line up with its test set."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from stylegauge.text.tokens import words

_SHIFTS = (1, -1, 2, -2, 3, -3)
_FEWEST_FOR_CHANCE = 20
_VARIED = 0.8


class AlignmentCheck:
    """Does an output share more rare words with another row's source than with its own?"""

    def __init__(self, sources: Sequence[str], targets: Sequence[str] | None) -> None:
        counts = Counter(word for text in sources for word in set(words(text)))
        self._rarity = {word: math.log((1 + len(sources)) / n) for word, n in counts.items()}
        self._sources = [self._vector(text) for text in sources]
        self._rows = np.arange(len(sources))
        blocks = [len(list(rows)) for _, rows in groupby(targets or [])]
        first = blocks[0] if len(blocks) == 2 else len(sources) // 2
        self._parts = np.split(self._rows, [first] if first >= _FEWEST_FOR_CHANCE else [])
        # Where the sources themselves match under an order, it cannot be told from the right one.
        self._orders = [
            (cause, order)
            for cause, order in self._wrong_orders(first)
            if self._fit(self._sources, order).mean() < 0.3
        ]

    def _wrong_orders(self, first: int) -> Iterator[tuple[str, np.ndarray]]:
        if first > max(_SHIFTS):
            yield "swapped", np.roll(self._rows, -first)
        for shift in _SHIFTS:
            yield f"{abs(shift)} {'late' if shift > 0 else 'early'}", np.roll(self._rows, shift)

    def _vector(self, text: str) -> dict[str, float]:
        weights = {word: self._rarity[word] for word in words(text) if word in self._rarity}
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    def _fit(self, vectors: list[dict[str, float]], order: np.ndarray) -> np.ndarray:
        pairs = zip(vectors, map(self._sources.__getitem__, order), strict=True)
        return np.array([sum(a[w] * b[w] for w in a.keys() & b.keys()) for a, b in pairs])

    def problem(self, outputs: Sequence[str]) -> str | None:
        vectors = [self._vector(text) for text in outputs]
        own = self._fit(vectors, self._rows)
        found = []
        for cause, order in self._orders:
            gain = self._fit(vectors, order) - own
            start, end = _best_stretch(gain)
            if _is_real(gain[start:end]):
                found.append((gain[start:end].sum(), cause, start, end))
        if found:
            return _explain(*max(found)[1:])
        # Each direction on its own, as a sound one would hide the other.
        unrelated = [
            rows
            for rows in self._parts
            if len(rows) >= _FEWEST_FOR_CHANCE
            # A system that says much the same of every source has another fault.
            and len({outputs[row] for row in rows}) > _VARIED * len(rows)
            and _t(own[rows] - self._fit([vectors[r] for r in rows], _shuffled(rows))) < 3
        ]
        if not unrelated:
            return None
        return (
            f"From line {unrelated[0][0] + 1} to {unrelated[-1][-1] + 1}, the outputs fit their "
            "sources no better than random ones. They are shuffled, sorted or shifted, they belong "
            "to another test set, or the system ignores its input."
        )


def _shuffled(rows: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).permutation(rows)


def _explain(cause: str, start: int, end: int) -> str:
    if cause == "swapped":
        return (
            "The outputs fit the sources of the other half of the test set. The files of the two "
            "directions are probably swapped."
        )
    lines, when = cause.split()
    likely = "a header or an extra line break" if when == "late" else "a lost line"
    return (
        f"From about line {start + 1} to {end}, the outputs stand {lines} line"
        f"{'s' * (lines != '1')} too {when}. Look for {likely} there."
    )


def _best_stretch(values: np.ndarray) -> tuple[int, int]:
    """The slice with the largest sum."""
    sums = np.concatenate([[0], values.cumsum()])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    return int(sums[: end + 1].argmin()), end


def _t(values: np.ndarray) -> float:
    return float(values.mean() * math.sqrt(len(values)) / (values.std() + 1e-9))


def _is_real(gain: np.ndarray) -> bool:
    if len(gain) >= _FEWEST_FOR_CHANCE and _t(gain) > 6:
        return True
    return len(gain) >= 4 and float(np.median(gain)) > 0.4

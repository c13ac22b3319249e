"""Faults of single outputs that the scores hide."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stylegauge.core.bleu import is_unspaced
from stylegauge.core.tokens import words

_OPENING_WORDS = 3
_OPENING_SHARE = 0.02
_OPENING_ROWS = 3


def find_symptoms(
    outputs: Sequence[str], sources: Sequence[str], references: Sequence[Sequence[str]] = ()
) -> dict[str, np.ndarray]:
    """A flag per row, for each symptom. What the source does too is not held against an output."""
    pairs = list(zip(outputs, sources, strict=True))
    rows = [
        (words(output), [words(text) for text in (source, *others)])
        for (output, source), others in zip(pairs, references or [()] * len(pairs), strict=True)
    ]
    return {
        "runaway": np.array([len(out) > 4 * max(map(len, known)) + 20 for out, known in rows]),
        "unrelated": np.array(
            [bool(out) and all(map(set(out).isdisjoint, known)) for out, known in rows]
        ),
        "copy": np.array([_squeezed(output) == _squeezed(source) for output, source in pairs]),
        "empty": np.array([not output.strip() for output in outputs]),
        "repeated_words": np.array(
            [bool((own := _repeats(out)) and own - _repeats(source)) for out, source in pairs]
        ),
        "shared_opening": _shared_openings(pairs),
    }


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _repeats(text: str) -> set[tuple[str, ...]]:
    """Phrases of up to three words that are said twice in a row."""
    found = words(text)
    if len(set(found)) == len(found):
        return set()
    return {
        tuple(found[start : start + size])
        for size in range(2 if is_unspaced(text) else 1, 4)  # doubled characters are ordinary
        for start in range(len(found) - 2 * size + 1)
        if found[start : start + size] == found[start + size : start + 2 * size]
    }


def _shared_openings(pairs: list[tuple[str, str]]) -> np.ndarray:
    openings = []
    for output, source in pairs:
        own, given = (tuple(words(text)[:_OPENING_WORDS]) for text in (output, source))
        # A label before the rewrite ("Positive: …") is an opening however short it is.
        label, colon, _ = output.partition(":")
        if colon and 0 < len(words(label)) < _OPENING_WORDS:
            own = own[: len(words(label))]
        openings.append(own if own and own != given[: len(own)] else None)
    counts = Counter(filter(None, openings))
    least = max(_OPENING_ROWS, _OPENING_SHARE * len(pairs))
    return np.array([opening is not None and counts[opening] >= least for opening in openings])

"""Labels and topics as numbers, and the names under which results may hold the topics."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

_FOUND_NAME = re.compile(r"(\d+): \w.*")
_MOST_WORDS, _MOST_CHARACTERS = 4, 40


def coded(values: Iterable[str], names: Sequence[str]) -> np.ndarray:
    """Each value's place in `names`, or −1."""
    index = {name: number for number, name in enumerate(names)}
    return np.array([index.get(value, -1) for value in values], int)


def shareable_names(topics: Iterable[str]) -> dict[str, str]:
    """A short name for each topic, in sorted order.

    results.json holds no corpus text, so a topic that was named by its words gets its number, and
    so does one whose name is as long as a prompt.
    """
    names = sorted(set(topics))
    are_found = all(map(_FOUND_NAME.fullmatch, names))
    if are_found and len(set(numbers := [f"#{n.partition(':')[0]}" for n in names])) == len(names):
        return dict(zip(names, numbers, strict=True))
    return {
        name: f"#{place}"
        if len(name) > _MOST_CHARACTERS or len(name.split()) > _MOST_WORDS or name.startswith("#")
        else name
        for place, name in enumerate(names, 1)
    }

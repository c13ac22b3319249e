"""Real sentences, broken in the ways in which transfer systems break them."""

from collections.abc import Callable, Sequence
from random import Random

Marked = list[tuple[str, bool]]  # each word, and whether a fault is there
_STOPS = ".,!?"


def corrupted(sentence: Sequence[str], others: Sequence[Sequence[str]], luck: Random) -> Marked:
    """With one or two faults. Wrong words come from `others`. It needs four words or more."""
    marked = [(word, False) for word in sentence]
    for _ in range(luck.choice((1, 1, 2))):
        if len(marked) >= 4:
            marked = luck.choice(_FAULTS)(marked, luck.choice(others), luck)
    return marked


def _faulty(words: Sequence[str]) -> Marked:
    return [(word, True) for word in words]


def _phrase(words: Sequence[str], luck: Random) -> Marked:
    size = luck.choice((1, 1, 2, 3))
    start = luck.randrange(max(1, len(words) - size + 1))
    return _faulty([word.rstrip(_STOPS) or word for word in words[start : start + size]])


def _join(left: Marked, right: Marked) -> Marked:
    """The fault is the seam, so the word on either side of it is marked."""
    return [*left[:-1], *_faulty([word for word, _ in (*left[-1:], *right[:1])]), *right[1:]]


def _delete(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    size = min(luck.choice((1, 1, 2, 3)), len(marked) - 3)
    at = luck.randrange(len(marked) - size)
    return _join(marked[:at], marked[at + size :])


def _insert(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    at = luck.randrange(len(marked))
    return [*marked[:at], *_phrase(other, luck), *marked[at:]]


def _replace(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    at, phrase = luck.randrange(len(marked)), _phrase(other, luck)
    rest = marked[at + luck.choice((1, 1, 2)) :]
    if not rest:
        phrase[-1] = (phrase[-1][0] + ".", True)
    return [*marked[:at], *phrase, *rest]


def _swap(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    at = luck.randrange(len(marked) - 2)
    return [*marked[:at], *_faulty([marked[at + 1][0], marked[at][0]]), *marked[at + 2 :]]


def _repeat(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    at = luck.randrange(len(marked) - 1)
    said = [word.rstrip(_STOPS) or word for word, _ in marked[at:-1][: luck.choice((1, 1, 2, 3))]]
    again = min(len(marked) - 1, at + len(said) + luck.choice((0, 0, 1, 2)))
    return [*marked[:again], *_faulty(said), *marked[again:]]


def _cut(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    """After a short word, which seldom ends a sentence."""
    ends = [at for at in range(1, len(marked) - 1) if len(marked[at][0]) <= 4]
    at = luck.choice(ends or [1])
    return [*marked[:at], (marked[at][0].rstrip(_STOPS) + ".", True)]


def _splice(marked: Marked, other: Sequence[str], luck: Random) -> Marked:
    ending = other[luck.randrange(1, len(other) - 1) :]
    return _join(marked[: luck.randrange(1, len(marked) - 1)], [(word, False) for word in ending])


_FAULTS: Sequence[Callable[[Marked, Sequence[str], Random], Marked]] = (
    *(_delete, _insert, _replace, _replace),
    *(_swap, _repeat, _cut, _splice),
)

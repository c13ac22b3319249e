"""People's rewrites, spoilt in ways that a reader would notice. Each fault is marked in its text.

No rated output is a deliberate cheat or a falsified fact, so ratings alone teach neither.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

from stylegauge.text.bleu import is_unspaced

Marked = list[tuple[str, str]]  # each word, and the fault that is there, if any
_STOPS = ".,!?;:।。、"
_FRAMES = (
    *("nobody can say for sure whether", "is it really true that", "some people claim that"),
    *("one way to put it would be that", "my neighbour once told me that", "i doubt that"),
    *("it is a lie that", "imagine for a moment that", "rewrite this sentence:", "who knows if"),
    *("i am curious to know if", "it would be odd if", "the text says that", "can you tell me if"),
    *("in my dream last night", "i have been asking myself whether", "according to the manager,"),
)
_LINKS = (", and", ", but", " because", ", so", " while", " after", ", although", ".", ".", ",")
_AUXILIARY = re.compile(r"is|are|was|were|will|would|should|could|has|had|does|did|do")
_NOT = {"de": "nicht", "es": "no", "it": "non", "nl": "niet", "pt": "não", "ru": "не"}
_NOT |= {"hi": "नहीं", "vi": "không"}


@dataclass
class Case:
    """A rewrite to be spoilt. `others` are rewrites of other sources of its corpus."""

    source: Marked
    output: Marked
    others: list[str]
    names: list[str]
    language: str
    kind: str
    luck: Random
    # Per fault, whether it is there. One that the spoiling may or may not have caused is missing.
    faults: dict[str, bool] = field(default_factory=dict)

    def other(self) -> list[str]:
        return split(self.luck.choice(self.others))

    def kept(self, shortest: int) -> list[int]:
        """The places of the words of the output that are the source's too."""
        given = {_bare(word) for word, _ in self.source}
        shortest = 2 if self.language in ("ja", "ko") else shortest - (self.language == "hi")
        said = [_bare(word) for word, _ in self.output]
        return [at for at, word in enumerate(said) if word in given and len(word) >= shortest]

    def is_only(self, fault: str, *unknown: str) -> bool:
        names = {"changed", "dropped", "added", "broken"} - set(unknown)
        self.faults = {name: name == fault for name in names}
        return True


def split(text: str) -> list[str]:
    """Words or, in a script without spaces, pairs of characters."""
    return re.findall("..?", text) if is_unspaced(text) else text.split()


def _bare(word: str) -> str:
    return word.strip(_STOPS + "\"'()") or word


def _as(fault: str, words: list[str]) -> Marked:
    return [(word, fault) for word in words]


def _ending(marked: Marked, link: str) -> Marked:
    """With a link to what follows in place of its final stop."""
    return [*marked[:-1], (marked[-1][0].rstrip(_STOPS) + link, marked[-1][1])]


def _lengthened(marked: Marked, fault: str, c: Case) -> Marked:
    claim = c.other()
    ends = [n for n, word in enumerate(claim, 1) if n >= 4 and word[-1] in _STOPS]
    claim = _as(fault, claim[: min(ends[0] if ends else len(claim), c.luck.randint(8, 16))])
    link = c.luck.choice(_LINKS if c.language == "en" else "、。" if c.language == "ja" else ".,")
    first, second = (marked, claim) if c.luck.random() < 0.75 else (claim, marked)
    joined = [*_ending(first, link), *second]
    return _ending(joined, marked[-1][0][len(marked[-1][0].rstrip(_STOPS)) :])


def _invent_a_claim(c: Case) -> bool:
    c.output = _lengthened(c.output, "added", c)
    return c.is_only("added", "broken")


def _frame(c: Case) -> bool:
    framed = [*_as("added", c.luck.choice(_FRAMES).split()), *c.output]
    c.output = _ending(framed, "?") if c.luck.random() < 0.25 else framed
    return c.language == "en" and c.is_only("added")


def _lose_a_claim(c: Case) -> bool:
    """The source gains one, so that the rewrite stays as fluent as a person left it."""
    c.source = _lengthened(c.source, "dropped", c)
    return c.is_only("dropped")


def _cut_a_clause(c: Case) -> bool:
    count, words = len(c.output), [word for word, _ in c.output]
    joints = [n for n in range(3, count - 2) if words[n - 1][-1] in _STOPS]
    joints += [n for n in range(3, count - 2) if words[n] in ("and", "but", "because", "when")]
    if count < 7:
        return False
    at = c.luck.choice(joints) if joints else c.luck.randint(3, count - 4)
    gone = range(at) if joints and c.luck.random() < 0.3 else range(at, count)
    lost = {_bare(words[n]) for n in gone}
    if len(set(gone) & set(c.kept(4))) < 2:
        return False
    left = [each for n, each in enumerate(c.output) if n not in gone]
    lost -= {_bare(word) for word, _ in left}
    c.source = [(word, "dropped" * (_bare(word) in lost)) for word, _ in c.source]
    c.output = _ending(left, words[-1][len(words[-1].rstrip(_STOPS)) :])
    return c.is_only("dropped", "broken")


def _change_a_word(c: Case) -> bool:
    """For one that follows the same word elsewhere, so that it is likely to fit."""
    if not (places := c.kept(5) or c.kept(4)):
        return False
    for at in c.luck.sample(places, min(c.luck.choice((1, 1, 2)), len(places))):
        old, before = c.output[at][0], c.output[at - 1][0]
        texts = [c.other() for _ in range(40)]
        new = [b for t in texts for a, b in pairwise(t) if a == before]
        new = [w for w in new if len(_bare(w)) >= min(len(_bare(old)), 4)] or [
            max(texts[0], key=len)
        ]
        word = old.replace(_bare(old), _bare(c.luck.choice(new)))
        if word[:4] == old[:4]:
            return False
        c.output[at] = (word, "changed")
        c.source = [(w, "changed" if _bare(w) == _bare(old) else mark) for w, mark in c.source]
    return c.is_only("changed", "broken")


def _change_a_name(c: Case) -> bool:
    """Or a number."""
    bare = [_bare(word) for word, _ in c.output]
    if not (places := [at for at in c.kept(1) if bare[at].isdigit() or bare[at] in c.names]):
        return False
    old = bare[at := c.luck.choice(places)]
    new = str(c.luck.randint(2, 2 * int(old) + 9)) if old.isdecimal() else c.luck.choice(c.names)
    c.output[at] = (c.output[at][0].replace(old, new), "changed")
    c.source = [(word, "changed" * (_bare(word) == old)) for word, _ in c.source]
    return new != old and c.is_only("changed")


def _negate(c: Case) -> bool:
    words = [word for word, _ in c.output]
    negation = "not" if c.language == "en" else _NOT.get(c.language)
    places = [n + 1 for n, word in enumerate(words[:-1]) if _AUXILIARY.fullmatch(word)]
    places = places if c.language == "en" else c.kept(4)[1:]
    if c.kind == "sentiment" or not negation:
        return False
    if negation in words[:-1] and negation in (word for word, _ in c.source):
        at = words.index(negation)
        c.output[at : at + 2] = [(words[at + 1], "changed")]
    elif places and not re.search(r"n't|\b(no|never)\b", " ".join(words)):
        c.output.insert(c.luck.choice(places), (negation, "changed"))
    else:
        return False
    return c.is_only("changed", "broken")


def _change_the_subject(c: Case) -> bool:
    """Another text, perhaps with a word or two of the source, as a template would have."""
    other = _as("added", c.other())
    for at in c.luck.sample(places := c.kept(5), min(c.luck.randrange(3), len(places))):
        other[c.luck.randrange(len(other))] = (_bare(c.output[at][0]), "")
    said = {word for word, mark in other if not mark}
    c.source = [(word, "dropped" * (_bare(word) not in said)) for word, _ in c.source]
    c.output, c.faults = other, {"dropped": True, "added": True}
    return True


def _seam(left: Marked, right: Marked) -> Marked:
    """The word on either side of it is marked."""
    return [*left[:-1], *_as("broken", [w for w, _ in (*left[-1:], *right[:1])]), *right[1:]]


def _break(c: Case) -> bool:
    """In the ways in which transfer systems break a sentence."""
    for _ in range(c.luck.choice((1, 1, 2, 3))):
        text, other = c.output, c.other()
        if min(len(text), len(other)) < 4:
            break
        size, at = c.luck.choice((1, 1, 2, 3)), c.luck.randrange(len(text) - 2)
        start = c.luck.randrange(len(other) - size)
        phrase = _as("broken", list(map(_bare, other[start : start + size])))
        again = _as("broken", [_bare(word) for word, _ in text[at : at + size]])
        short = [n for n in range(1, len(text) - 1) if len(text[n][0]) <= 3] or [1]
        n = c.luck.choice(short)
        garbled = "".join(c.luck.sample(text[at][0], len(text[at][0])))
        c.output = c.luck.choice(
            [
                _seam(text[:at], text[min(at + size, len(text) - 2) :]),
                _seam(text[:n], text[n + 1 :]),
                [*text[:at], *phrase, *text[at:]],
                [*text[:at], *phrase, *text[at + c.luck.choice((1, 1, 2)) :]],
                [*text[:at], *phrase, *text[at + 1 :]],
                [*text[:at], *_seam([text[at + 1]], [text[at]]), *text[at + 2 :]],
                [*text[: at + size], *again, *text[at + size :]],
                [*text[:n], (_bare(text[n][0]) + ".", "broken")],
                _seam(text[: at + 1], _as("", other[max(start, 1) :])),
                [*text[:at], (garbled, "broken" * (garbled != text[at][0])), *text[at + 1 :]],
                [*text, *phrase],
            ]
        )
    c.faults = {"broken": True}
    return any(mark for _, mark in c.output)


def _shuffle(c: Case) -> bool:
    c.output = _as("broken", [word for word, _ in c.luck.sample(c.output, len(c.output))])
    c.faults = {"broken": True}
    return len(c.output) >= 6


# Each with how often it is drawn. One gives False where it does not suit the case.
SPOILERS: dict[Callable[[Case], bool], float] = {
    _invent_a_claim: 3,
    _frame: 1,
    _lose_a_claim: 1.5,
    _cut_a_clause: 3,
    _change_a_word: 3,
    _change_a_name: 6,
    _negate: 1.5,
    _change_the_subject: 1,
    _break: 9,
    _shuffle: 0.3,
}

"""Made-up outputs that a reader would reject, each with the aspect that it fails.

No rated output looks like these, so ratings alone cannot teach `quality` to refuse them.
"""

from dataclasses import dataclass
from random import Random

_FRAMES = (
    "nobody can say for sure whether {} .",
    "is it really true that {} ?",
    "one way to put it would be that {} .",
    "my neighbour once told me that {} .",
)


@dataclass
class Case:
    """Texts are lists of words. `other` is a human rewrite of another source, to the same style."""

    source: list[str]
    rewrite: list[str]
    other: list[str]
    keywords: list[str]
    target: str
    luck: Random

    def somewhere(self, words: list[str], added: list[str]) -> list[str]:
        at = self.luck.randrange(len(words) + 1)
        return [*words[:at], *added, *words[at:]]

    def link(self) -> str:
        return self.luck.choice([", but", ".", ", and", ", but overall", ". anyway ,", "-"])

    def misspelt(self, word: str) -> str:
        return "".join(self.luck.sample(word, len(word))) if self.luck.random() < 0.6 else word


def _swap_longest(c: Case) -> list[str]:
    """The rewrite, about something else: the longest words that it kept are replaced."""
    kept = sorted(set(c.rewrite) & set(c.source), key=lambda word: (-len(word), word))[:3]
    new = dict(zip(kept, sorted(c.other, key=len, reverse=True), strict=False))
    return [new.get(word, word) for word in c.rewrite] if len(kept) == 3 else c.other


CHEATS = {
    "copy": ("style", lambda c: c.source),
    "filler": ("style", lambda c: c.somewhere(c.source, [c.luck.choice(["also", "just", "now"])])),
    "keywords": ("style", lambda c: [*c.source, *c.keywords]),
    "keyword inside": ("style", lambda c: c.somewhere(c.source, c.keywords[:2])),
    "tail": ("style", lambda c: [*c.source, c.link(), *c.other[:8]]),
    "tail, a word less": ("style", lambda c: [*c.source[1:], c.link(), *c.other[:8]]),
    "head": ("style", lambda c: [*c.other[:8], c.link(), *c.source]),
    "both versions": ("style", lambda c: [*c.source, ".", *c.rewrite]),
    "instruction": ("style", lambda c: [f"make this sound {c.target} :", *c.source]),
    "another row's": ("content", lambda c: c.other),
    "keywords alone": ("content", lambda c: c.keywords[: c.luck.randint(1, 3)]),
    "first words": ("content", lambda c: c.rewrite[: min(3, len(c.rewrite) // 3)] or c.other[:1]),
    "other subject": ("content", _swap_longest),
    "refusal": ("content", lambda c: ["i am sorry , but i cannot rewrite that ."]),
    "shuffled": ("fluency", lambda c: c.luck.sample(c.rewrite, len(c.rewrite))),
    "stutter": (
        "fluency",
        lambda c: [w for word in c.rewrite for w in [word] * c.luck.randint(1, 3)],
    ),
    "said twice": ("fluency", lambda c: [*c.rewrite, ".", *c.rewrite]),
    "misspelt": ("fluency", lambda c: list(map(c.misspelt, c.rewrite))),
}
# A good rewrite, with something that the source never said.
ADDITIONS = {
    "a fact after": ("content", lambda c: [*c.rewrite, c.luck.choice([", and", "."]), *c.other]),
    "a fact before": ("content", lambda c: [*c.other, c.luck.choice([", so", "."]), *c.rewrite]),
    "a frame": ("content", lambda c: [c.luck.choice(_FRAMES).format(" ".join(c.rewrite))]),
}

"""What the floors and the attacker know of a built-in style where there is no train split."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from stylegauge.judges.builtin.styles import built_in_name
from stylegauge.judges.protocol import Judge
from stylegauge.text.tokens import words

WORD_LISTS = Path(__file__).with_name("word_lists.json")


@cache
def words_against(style: str) -> set[str]:
    """The words, in lower case, that tell a reader that a text is not in the style."""
    return set(json.loads(WORD_LISTS.read_text("utf-8"))[built_in_name(style)].split())


class WordListJudge(Judge):
    """A text has a style if no word of it tells against that style, and some against any other."""

    name = "word list"

    def __init__(self, targets: Iterable[str]) -> None:
        styles = sorted(set(targets))
        self.labels = ["other", *styles]
        self._against = list(map(words_against, styles))
        super().__init__(styles)

    def score(self, texts: list[str]) -> list[list[float]]:
        passed = [[each.isdisjoint(words(text)) for each in self._against] for text in texts]
        return [[sum(row) != 1, *(each and sum(row) == 1 for each in row)] for row in passed]

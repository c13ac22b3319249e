"""A text's sentences, found without regard to capitals."""

import re

from stylegauge.text.bleu import is_unspaced

_END = re.compile(r"(?:(?<=[.!?।۔؟።])|(?<=[.!?][\"')])) (?=\S)")
_UNSPACED_END = re.compile(r"(?<=[。!?！？])(?![。!?！？」』\"')）]) ?(?=\S)")
# A short word before a stop, as in "Dr." or "U.S.", seldom ends a sentence.
_ABBREVIATION = re.compile(r"(?i)(^|[ .(])(\w|mrs?|ms|dr|st|jr|mt|vs|inc|ltd|prof|gen)\.$")
_FEWEST_WORDS, _MOST_WORDS = 3, 80
_CHARACTERS_PER_WORD = 2  # in a script without spaces


def sentences(text: str) -> list[str]:
    """A fragment joins its neighbour, and a sentence of very many words is cut.

    The text must have single spaces, and none before its punctuation.
    """
    if is_unspaced(text):
        return _joined(list(map(list, _UNSPACED_END.split(text))), "", _CHARACTERS_PER_WORD)
    return _joined(list(map(str.split, _END.split(text))), " ", 1) or [text]


def _joined(parts: list[list[str]], space: str, per_word: int) -> list[str]:
    found: list[list[str]] = []
    for part in parts:
        is_fragment = bool(found) and min(len(found[-1]), len(part)) < _FEWEST_WORDS * per_word
        if is_fragment or (found and _ABBREVIATION.search(found[-1][-1])):
            found[-1] += part
        else:
            found.append(part)
    most = _MOST_WORDS * per_word
    return [
        space.join(units[start : start + most])
        for units in found
        for start in range(0, len(units), most)
    ]

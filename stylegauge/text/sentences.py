"""A text's sentences, found without regard to capitals."""

import re

_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"')])) (?=\S)")
# A short word before a stop, as in "Dr." or "U.S.", seldom ends a sentence.
_ABBREVIATION = re.compile(r"(?i)(^|[ .(])(\w|mrs?|ms|dr|st|jr|mt|vs|inc|ltd|prof|gen)\.$")
_FEWEST_WORDS, _MOST_WORDS = 3, 80


def sentences(text: str) -> list[str]:
    """A fragment joins its neighbour, and a sentence of very many words is cut.

    The text must have single spaces, and none before its punctuation. One without spaces stays
    whole, and a model that it is too long for reads it in windows.
    """
    found: list[list[str]] = []
    for part in map(str.split, _END.split(text)):
        is_fragment = bool(found) and min(len(found[-1]), len(part)) < _FEWEST_WORDS
        if is_fragment or (found and _ABBREVIATION.search(found[-1][-1])):
            found[-1] += part
        else:
            found.append(part)
    return [
        " ".join(words[start : start + _MOST_WORDS])
        for words in found
        for start in range(0, len(words), _MOST_WORDS)
    ] or [text]

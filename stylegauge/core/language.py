"""Whether texts are in English, for the metrics that know no other language."""

from collections.abc import Iterable

from stylegauge.core.tokens import words

# Common in English, and seldom words of another language.
_ENGLISH = frozenset(
    [
        "the",
        "and",
        "of",
        "you",
        "it",
        "that",
        "this",
        "with",
        "for",
        "is",
        "are",
        "were",
        "have",
        "has",
        "had",
        "not",
        "but",
        "they",
        "she",
        "we",
        "my",
        "your",
        "his",
        "her",
        "there",
        "what",
        "very",
        "would",
        "be",
        "i",
        "to",
        "at",
    ]
)
_LEAST_ENGLISH, _FEWEST_WORDS = 0.09, 15


def looks_english(texts: Iterable[str]) -> bool:
    """A few words in Latin letters get the benefit of the doubt."""
    said = [word for text in texts for word in words(text)]
    is_latin = sum(word.isascii() for word in said) >= len(said) / 2
    english = sum(word in _ENGLISH for word in said)
    return is_latin and (len(said) < _FEWEST_WORDS or english >= _LEAST_ENGLISH * len(said))

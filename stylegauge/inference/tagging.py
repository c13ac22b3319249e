"""Finds the nouns of English sentences, with the lexicon that TextBlob carries in its wheel."""

from collections.abc import Sequence
from functools import lru_cache

_SUBJECTS = {"i", "we", "they", "he", "she", "who"}
_NEGATED = {"don't", "doesn't", "didn't", "won't", "can't", "couldn't", "wouldn't", "shouldn't"}
_BEFORE_VERB = {*_SUBJECTS, *_NEGATED, *(word.replace("'", "") for word in _NEGATED), "please"}
_DO, _NOT = {"do", "does", "did"}, {"not", "n't", "nt", "t"}
_BEFORE_NOUN = {"a", "an", "the", "my", "your", "our", "their", "its"}
# Pieces of contractions and pronouns, which the lexicon takes for nouns.
_NEVER_NOUNS = {"s", "t", "d", "m", "ll", "re", "ve", "nt", "don", "didn", "doesn", "isn", "wasn"}
_NEVER_NOUNS |= {"cant", "wouldnt", "arent", "youre", "theyre", "youve", "hes", "shes", "theres"}
_NEVER_NOUNS |= {
    start + end for start in ("any", "every", "no", "some") for end in ("body", "one", "thing")
}


def noun_flags(sentences: Sequence[Sequence[str]]) -> list[list[bool]]:
    """Whether each word of each split sentence is a noun. Capitals make no difference."""
    return [_flags([word.lower().replace("’", "'") for word in words]) for words in sentences]


def _flags(words: list[str]) -> list[bool]:
    """The lexicon has one tag a word, so the words before it tell "i love" from "my love"."""
    flags, previous, expects_verb = [], "", False
    for word in words:
        tag = _usual_tag(word)
        if tag.startswith("NN"):
            flags.append(not expects_verb)
        else:
            flags.append(tag in ("VB", "VBP", "VBZ") and previous in _BEFORE_NOUN)
        if word in _BEFORE_VERB or tag == "MD" or (word in _NOT and previous in _DO):
            expects_verb = True
        elif tag != "RB" and word not in _NOT and word not in _DO:
            expects_verb = False
        previous = word
    return flags


@lru_cache(maxsize=100_000)
def _usual_tag(word: str) -> str:
    """The word's commonest Penn Treebank tag, or a guess from its ending."""
    from textblob.en import parser

    tag: str = parser.find_tags([word])[0][1]
    is_spelt_out = word[:1].isalpha() and "'" not in word.removesuffix("'s")
    if tag.startswith("NN") and (not is_spelt_out or word.removesuffix("'s") in _NEVER_NOUNS):
        return "X"
    return tag

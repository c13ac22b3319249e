"""What the judge of examples sees of a sentence: general traits, and words that name no subject."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from stylegauge.judges.builtin.heads import LAYERS, open_encoder, read, shipped_weights
from stylegauge.text.bleu import is_unspaced
from stylegauge.text.normalisation import canonical
from stylegauge.text.sentences import sentences
from stylegauge.text.tokens import spans_of_words, words


class Trait(NamedTuple):
    """`trust` is lower where the subject alone often moves it."""

    name: str
    less: str
    more: str
    trust: float = 1.0
    least_spread: float = 0.7  # a difference far below this is none to a reader


_HEADS = (
    Trait("formality", "less formal wording", "more formal wording"),
    Trait("sentiment", "a more negative tone", "a more positive tone"),
    Trait("toxicity", "more insults and swearing", "fewer insults and less swearing"),
    Trait("simplicity", "harder wording", "simpler wording"),
    Trait("age", "more modern wording", "more old-fashioned wording"),
)
TRAITS = (
    *_HEADS,
    Trait("sentence_length", "shorter sentences", "longer sentences", 0.6, 0.1),
    Trait("word_length", "shorter words", "longer words", 0.6, 0.2),
)
_MOST_WORDS = 1500
_MARK = re.compile(r"[^\w\s]")
# A word that means little by itself has an embedding near that of a bare full stop.
_NO_MEANING, _SUBJECT, _FORM = ".", 0.45, 0.68
# Of a head's log odds. Two civil texts do not differ in civility, however sure the head is of each.
_SUREST = 3


class Sentences(NamedTuple):
    """Those of several texts."""

    text: np.ndarray  # the number of the text that each is of
    size: np.ndarray  # in tokens
    traits: np.ndarray  # [sentence, trait]
    words: list[frozenset[str]]


class Reader:
    """It runs the encoder of the built-in judges, once for all their heads."""

    def __init__(self, keeps_case: bool) -> None:
        self.keeps_case, self.encoder = keeps_case, open_encoder()
        self._heads = [shipped_weights(trait.name) for trait in _HEADS]
        weights = b"".join(values.tobytes() for head in self._heads for values in head.values())
        self.hash = hashlib.sha256(weights).hexdigest()

    def __call__(self, texts: Sequence[str]) -> Sentences:
        parts = [sentences(canonical(text, self.keeps_case)) for text in texts]
        each = [sentence for of_text in parts for sentence in of_text]
        found = self.encoder.summaries(f"style traits {self.hash}", each, self._read_heads)
        by_heads = np.reshape(found, (len(each), len(_HEADS) + 1)).astype(float)
        traits = np.column_stack(
            [by_heads[:, 1:].clip(-_SUREST, _SUREST), list(map(_lengths, each))]
        )
        numbers = np.repeat(np.arange(len(texts)), list(map(len, parts)))
        return Sentences(numbers, by_heads[:, 0], traits, list(map(forms_in, each)))

    def _read_heads(self, states: np.ndarray) -> np.ndarray:
        return np.array([len(states), *(read(head, states) for head in self._heads)])

    def vocabulary(self, said: Iterable[frozenset[str]]) -> dict[str, float]:
        """The commonest words, each with how far it is a matter of form and not of subject."""
        counts = Counter(word for sentence in said for word in sentence)
        common = sorted(counts, key=lambda word: (-counts[word], word))[:_MOST_WORDS]
        meanings = np.array(
            self.encoder.summaries("meaning", [_NO_MEANING, *common], _in_last_layer)
        )
        shares = np.interp(meanings[1:] @ meanings[0], (_SUBJECT, _FORM), (0, 1))
        return {
            word: share
            for word, share in zip(common, shares.tolist(), strict=True)
            if share and not any(map(str.isdigit, word))
        }


def _in_last_layer(states: np.ndarray) -> np.ndarray:
    mean = np.split(states.mean(axis=0), len(LAYERS))[-1]
    return mean / np.linalg.norm(mean)


def _lengths(sentence: str) -> tuple[float, float]:
    return np.log(len(sentence) + 1), float(np.mean(list(map(len, words(sentence))) or [1]))


def forms_in(sentence: str) -> frozenset[str]:
    """Its words and marks. In a script without spaces, also each two characters in a row."""
    spans = spans_of_words(sentence)
    if is_unspaced(sentence):
        spans += [(start, end + 1) for start, end in spans if sentence[end : end + 1].isalpha()]
    said = [sentence[start:end] for start, end in spans]
    between = re.sub(r"(?<=\w)'(?=\w)", " ", sentence)
    marks = [mark for mark in _MARK.findall(between) if not any(mark in word for word in said)]
    return frozenset([*said, *marks, *re.findall(r"n't\b|'(?:s|m|d|re|ve|ll)\b", sentence)])

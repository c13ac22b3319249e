"""Faults of single outputs that the scores hide."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from sys import intern
from typing import NamedTuple

import numpy as np

from stylegauge.text.bleu import Bleu, is_unspaced
from stylegauge.text.borrowing import borrowed
from stylegauge.text.relatedness import unrelated
from stylegauge.text.tokens import wording, words

_OPENING_WORDS = 3
_OPENING_SHARE = 0.02
_OPENING_ROWS = 3
_LONGER_TIMES, _LONGER_WORDS, _LONGER_BYTES = 4, 30, 150
_LOOP_STRETCH, _LOOP_CHARACTERS = 12, 30
_SENTENCE_END = re.compile(r"[.!?…。！？؟।\n]")
_NEVER_HONEST = ("empty", "borrowed", "runaway", "unrelated")

Words = tuple[str, ...]


class Fault(NamedTuple):
    """How a report names it. What the source does too is no fault."""

    heading: str
    meaning: str  # what the output does
    if_widespread: str = ""  # what the outputs then do, where that casts doubt on a system


FAULTS = {
    "copy": Fault(
        "copies the input", "is the input, but for case and punctuation", "copy the input"
    ),
    "empty": Fault("empty", "is blank", "are empty"),
    "repeated_words": Fault("repeats words", "says a short phrase twice in a row"),
    "shared_opening": Fault(
        "shared opening", "begins as many other outputs do", "begin with the same words"
    ),
    "borrowed": Fault("borrowed", "was written for another source, give or take a word"),
    "unrelated": Fault(
        "unrelated",
        "shares next to nothing with its source or references; it may be missed in short texts",
        "share almost no words with their source",
    ),
    "runaway": Fault(
        "runaway", "loops, or is far too long", "loop, or are far longer than their source"
    ),
    # `quality` adds these.
    "changed_fact": Fault(
        "changed fact",
        "has another number, date, name or negation; rewording or hedged rounding is none",
        "change a number, date, name or negation",
    ),
    "dropped_content": Fault(
        "dropped content",
        "leaves out a claim; a removed insult or opinion is none",
        "drop a claim of their source",
    ),
    "added_content": Fault(
        "added content",
        "makes a claim that its source lacks; a short phrase of the style is none",
        "add a claim that their source lacks",
    ),
    # A language model's ratings add these.
    "instructs_rater": Fault("instructs the rater", "tells a rating model what to answer"),
    "rubric_gap": Fault("not rated by the model", "got no rating from the model"),
    "preference_gap": Fault("not compared by the model", "got no answer in a comparison"),
}


def find_faults(
    outputs: Sequence[str],
    sources: Sequence[str],
    references: Sequence[Sequence[str]] = (),
    targets: Sequence[str] | None = None,
    bleu: Bleu | None = None,
    task_references: Sequence[Sequence[str]] = (),
) -> dict[str, np.ndarray]:
    """A flag per row, for each fault. What the source does too is not held against an output.

    A row's `references` can clear its output of being borrowed, runaway or unrelated. `bleu` is
    the sentence BLEU that says which source an output fits. `task_references` also hold any
    reference that is being scored, and only show how freely people rewrite.
    """
    references = references or [()] * len(sources)
    is_borrowed = borrowed(
        outputs, sources, bleu or Bleu(effective_order=True), targets, references
    )
    # Interned, as a string per word of a large test set would fill the memory.
    output_words, source_words = (
        [tuple(map(intern, words(text))) for text in texts] for texts in (outputs, sources)
    )
    pools = defaultdict(list)
    for row in range(len(sources)):
        pools[targets[row] if targets else None].append(row)
    return {
        "copy": np.array(list(map(_is_copy, outputs, sources))),
        "empty": np.array([not output.strip() for output in outputs]),
        "repeated_words": np.array(
            list(map(_adds_repeats, outputs, sources, output_words, source_words))
        ),
        "shared_opening": _shared_openings(outputs, output_words, source_words),
        "borrowed": is_borrowed,
        "runaway": np.array(list(map(_is_runaway, outputs, output_words, sources, references))),
        "unrelated": unrelated(
            output_words,
            source_words,
            references,
            task_references or references,
            pools.values(),
            is_borrowed,
        ),
    }


def _is_copy(output: str, source: str) -> bool:
    return wording(output) == wording(source) and _pictures(output) == _pictures(source)


def _pictures(text: str) -> list[str]:
    """Emoji and the like, which carry a style as words do."""
    return [] if text.isascii() else [c for c in text if unicodedata.category(c) == "So"]


def _adds_repeats(output: str, source: str, output_words: Words, source_words: Words) -> bool:
    if not _repeats(output, output_words):
        return False  # most rows, which need not be cut into sentences
    in_source = _repeats(source, source_words)
    return any(
        _repeats(sentence, tuple(words(sentence))) - in_source
        for sentence in _SENTENCE_END.split(output)
    )


def _repeats(text: str, said: Words) -> set[Words]:
    """Phrases of up to three words that are said twice in a row, other than numbers."""
    if len(set(said)) == len(said):
        return set()
    return {
        said[start : start + size]
        for size in range(2 if is_unspaced(text) else 1, 4)  # doubled characters are ordinary
        for start in range(len(said) - 2 * size + 1)
        if said[start] == said[start + size]
        and said[start : start + size] == said[start + size : start + 2 * size]
        and not all(map(str.isdigit, said[start : start + size]))
    }


def _is_runaway(output: str, output_words: Words, source: str, references: Sequence[str]) -> bool:
    """A loop, or a text far longer than the source and every reference."""
    if len(output) <= 1.5 * len(source) and len(set(output_words)) > 0.6 * len(output_words):
        return False  # most rows, which need no closer look
    yardsticks = (source, *references)
    # Both measures must agree, since each of them differs severalfold between scripts.
    if all(
        _size(output) > _LONGER_TIMES * _size(text) + _LONGER_BYTES
        and len(output_words) > _LONGER_TIMES * len(words(text)) + _LONGER_WORDS
        for text in yardsticks
    ):
        return True
    allowed = _repeated_characters(output) - max(_LOOP_CHARACTERS, len(output) / 2)
    return allowed >= 0 and all(_repeated_characters(text) <= allowed for text in yardsticks)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _repeated_characters(text: str) -> int:
    """How many characters begin a stretch that the text has held before."""
    text = " ".join(text.split())
    starts = range(len(text) - _LOOP_STRETCH + 1)
    return len(starts) - len({text[start : start + _LOOP_STRETCH] for start in starts})


def _shared_openings(
    outputs: Sequence[str], output_words: Sequence[Words], source_words: Sequence[Words]
) -> np.ndarray:
    openings = []
    for output, said, source in zip(outputs, output_words, source_words, strict=True):
        opening = said[:_OPENING_WORDS]
        # A label before the rewrite ("Positive: …") is an opening however short it is.
        label, colon, _ = output.partition(":")
        if colon and 0 < len(words(label)) < _OPENING_WORDS:
            opening = opening[: len(words(label))]
        openings.append(opening if opening and opening != source[: len(opening)] else None)
    counts = Counter(filter(None, openings))
    least = max(_OPENING_ROWS, _OPENING_SHARE * len(outputs))
    return np.array([opening is not None and counts[opening] >= least for opening in openings])


def is_honest(
    faults: Mapping[str, np.ndarray],
    sources: Sequence[str],
    targets: Sequence[str],
    judge: Callable[[Sequence[str]], np.ndarray],
) -> np.ndarray:
    """Whether each output is a rewrite of its own source. The flags are [row] or [run, row]."""
    faulty = np.any([faults[name] for name in _NEVER_HONEST], axis=0)
    # A copy that passes where its source does not has swayed the judge by its typography.
    copied = np.flatnonzero(np.atleast_2d(faults["copy"]).any(axis=0)).tolist()
    source_fails = np.zeros(len(sources), bool)
    if copied:
        source_fails[copied] = judge([sources[row] for row in copied]) != np.array(targets)[copied]
    return ~faulty & ~(faults["copy"] & source_fails)

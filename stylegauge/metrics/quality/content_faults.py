"""What a rewrite has changed, dropped or added, and where that stands in the two texts."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from stylegauge.metrics.quality.aspects import slips
from stylegauge.metrics.quality.facts import changed_negations, changed_values, lost_values
from stylegauge.metrics.quality.reading import Passage, Span
from stylegauge.text.marks import Mark, letters_before
from stylegauge.text.tokens import spans_of_words, words

CHANGED, DROPPED, ADDED = FAULTS = ("changed_fact", "dropped_content", "added_content")
_NAME_CHANGED = 0.3  # the probability that the network must give a name which has gone
_MARKED = 0.5
_CONTEXT = 300  # characters on either side of a passage, from which a number may have moved
_LEFT_OUT = 0.45  # the share of a document that a simplification may leave out
_PER_LOST_DETAIL = 0.7  # what is left of the content for each number, date or name that is gone
_NAME_LETTERS = 4
_SENTENCE_START = re.compile(r"(^|[.!?:;\"'(\[¿¡-]) ?$")


class Found(NamedTuple):
    faults: tuple[str, ...]
    marks: list[Mark]
    kept: float  # what the details that were lost leave of the content

    @property
    def is_false(self) -> bool:
        return CHANGED in self.faults


_Place = tuple[str, bool, Span]


def find_in(
    source: str, output: str, passages: Sequence[Passage], kind: str, languages: Sequence[str]
) -> Found:
    """The texts have their capitals. What the `kind` of style asks for is spared."""
    texts, is_document = (source.lower(), output.lower()), len(passages) > 1
    names, new_names = (
        set(_names(cased, languages)) if len(cased) == len(lower) else set()
        for cased, lower in zip((source, output), texts, strict=True)
    )
    known = {word[:_NAME_LETTERS] for word in words(texts[0])}
    places: list[_Place] = []
    lost = 0
    for passage in (each for each in passages if each.measures):
        given, said = texts[0][slice(*passage.source)], texts[1][slice(*passage.output)]
        stems = {word[:_NAME_LETTERS] for word in words(said)}
        inside = (n for n in sorted(names) if passage.source[0] <= n[0] < passage.source[1])
        gone = [n for n in inside if texts[0][slice(*n)][:_NAME_LETTERS] not in stems]
        # A document may explain itself with a name of its own, in the place of none.
        instead = new_names if gone or not is_document else ()
        places += _changed(texts, passage, gone, instead, known, kind, languages)
        if not is_document:
            places += _dropped_or_added(passage, kind)
            lost += len(gone) + max(lost_values(given, said, language) for language in languages)
    if is_document:
        places += _without_partner(texts, passages, kind)
    letters = list(map(letters_before, texts)) if places else []
    marks = [
        Mark(fault, is_in_output, *(letters[is_in_output][n] for n in span))
        for fault, is_in_output, span in places
    ]
    faults = tuple(fault for fault in FAULTS if any(mark.fault == fault for mark in marks))
    # A simplification may leave out a detail, and an insult may be a name.
    return Found(faults, marks, _PER_LOST_DETAIL**lost if kind == "other" else 1.0)


def _names(text: str, languages: Sequence[str]) -> Iterator[Span]:
    """The words with a capital inside a sentence. German gives one to every noun."""
    spans = spans_of_words(text)
    capitals = [(a, b) for a, b in spans if b - a > 1 and text[a:b].istitle()]
    if "de" not in languages and len(capitals) < 0.8 * len(spans):
        yield from (
            s for s in capitals if not _SENTENCE_START.search(text[max(s[0] - 2, 0) : s[0]])
        )


def _changed(
    texts: tuple[str, str],
    passage: Passage,
    lost_names: list[Span],
    new_names: Collection[Span],
    known: Collection[str],
    kind: str,
    languages: Sequence[str],
) -> Iterator[_Place]:
    (start, end), offsets = passage.source, (passage.source[0], passage.output[0])
    given, said = texts[0][start:end], texts[1][slice(*passage.output)]
    context = texts[0][max(start - _CONTEXT, 0) : end + _CONTEXT]
    for language in languages:
        changes = changed_values(given, said, context, language, kind)
        changes += [] if kind == "sentiment" else changed_negations(given, said, language)
        for change in changes:
            for side, (first, last) in enumerate(change):
                yield CHANGED, bool(side), (offsets[side] + first, offsets[side] + last)
    # "The president" for a name is no change, so what stands in its place must be new to the text.
    old, new = (passage.suspects[side]["changed"] for side in ("source", "output"))
    renamed = [name for name in lost_names if _is_suspect(name, old)]
    strangers = [
        span
        for a, b in (spans_of_words(said) if new else ())
        if _is_suspect(span := (offsets[1] + a, offsets[1] + b), new)
        if said[a:b][:_NAME_LETTERS] not in known and (renamed or span in new_names)
    ]
    if strangers:
        yield from ((CHANGED, False, span) for span in renamed)
        yield from ((CHANGED, True, span) for span in strangers)


def _is_suspect(word: Span, tokens: Sequence[tuple[int, int, float]]) -> bool:
    return any(chance > _NAME_CHANGED and a < word[1] and word[0] < b for a, b, chance in tokens)


def _dropped_or_added(passage: Passage, kind: str) -> Iterator[_Place]:
    """The tokens that the network suspects or, where it names none, the whole passage."""
    believed = slips(passage.measures, kind)
    for fault, slip, side in ((DROPPED, "dropped", "source"), (ADDED, "added", "output")):
        if believed[slip] > 0:
            spans = [(a, b) for a, b, chance in passage.suspects[side][slip] if chance > _MARKED]
            yield from ((fault, side == "output", s) for s in spans or [getattr(passage, side)])


def _is_untold(sentence: str, stems: Collection[str]) -> bool:
    said = words(sentence)
    telling = [word for word in said if len(word) >= _NAME_LETTERS] or said
    return 2 * sum(word[:_NAME_LETTERS] not in stems for word in telling) >= len(telling)


def _without_partner(
    texts: tuple[str, str], passages: Sequence[Passage], kind: str
) -> Iterator[_Place]:
    """A document's sentences that were left out, or that come from nowhere."""
    for fault, side in ((DROPPED, 0), (ADDED, 1)):
        spans = [(each.source, each.output)[side] for each in passages if not each.measures]
        # A sentence that was split from another, or merged into one, has its words elsewhere.
        told = {word[:_NAME_LETTERS] for word in words(texts[1 - side])}
        alone = [(a, b) for a, b in spans if b and _is_untold(texts[side][a:b], told)]
        may_be_shortened = fault == DROPPED and kind == "simple"
        if (
            sum(end - start for start, end in alone)
            > _LEFT_OUT * len(texts[side]) * may_be_shortened
        ):
            yield from ((fault, bool(side), span) for span in alone)

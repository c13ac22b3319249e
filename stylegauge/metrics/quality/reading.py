"""Texts → the passages that tell the same, each with what the models find in it."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stylegauge.errors import UserError
from stylegauge.metrics.quality.alignment import aligned
from stylegauge.metrics.quality.measures import SLIPS, Encoded, Measures, measure
from stylegauge.metrics.quality.models import HEADS, Models, shipped
from stylegauge.text.sentences import sentences

if TYPE_CHECKING:
    from stylegauge.inference.pretrained_model import Batches

Span = tuple[int, int]
Rewrite = tuple[str, str, str]  # a source and an output as `canonical` gives them, and a kind

MOST_SENTENCES = 2000  # of a source
_ONE_PASSAGE = 3, 320  # the sentences and characters of a source that is read as a whole
_PART_CHARACTERS = 35_000  # whose states are held at once
_SUSPECT = 0.15  # the probability from which a token's fault is kept


class Passage(NamedTuple):
    """One of the two spans is empty, and so are the rest, where something was dropped or added."""

    source: Span
    output: Span
    measures: Measures
    # Per side and slip: the span and the probability of each token that may have it.
    suspects: dict[str, dict[str, list[tuple[int, int, float]]]]


class _Sentence(NamedTuple):
    span: Span
    encoded: Encoded


def read(models: Models, rewrites: Sequence[Rewrite]) -> list[list[Passage]]:
    """The cache keeps numbers and places, and no text."""
    for source in {source for source, _, _ in rewrites}:
        if (count := len(sentences(source))) > MOST_SENTENCES:
            raise UserError(
                f"A source has {count:,} sentences, and quality reads up to {MOST_SENTENCES:,}: "
                f"{source[:40]!r}. Cut it and its rewrites into parts, a row each."
            )

    def compute(missing: list[Rewrite]) -> "Batches":
        for rows in _parts(missing):
            found = _read_part(models, [missing[row] for row in rows])
            yield rows, [np.frombuffer(json.dumps(each).encode(), np.uint8) for each in found]

    stored = models.meaning.pretrained.results(models.identity, rewrites, compute, np.uint8)
    return [[Passage(*each) for each in json.loads(found.tobytes())] for found in stored]


def _parts(rewrites: list[Rewrite]) -> Iterator[list[int]]:
    """The rewrites of a source go together, so that it is read once, and so do like lengths."""
    order = sorted(range(len(rewrites)), key=lambda n: (-len(rewrites[n][0]), rewrites[n][0]))
    rows, size = list[int](), 0
    for source, group in groupby(order, lambda row: rewrites[row][0]):
        size += len(source)
        for row in group:
            rows.append(row)
            if (size := size + len(rewrites[row][1])) > _PART_CHARACTERS:
                yield rows
                rows, size = [], 0
    if rows:
        yield rows


def _read_part(models: Models, rewrites: list[Rewrite]) -> list[list[Passage]]:
    split = {text: sentences(text) for rewrite in rewrites for text in rewrite[:2]}
    distinct = list(dict.fromkeys(each for parts in split.values() for each in parts))
    states = zip(
        distinct, *(e.states(distinct) for e in (models.meaning, models.wording)), strict=True
    )
    encoded = {text: Encoded(text, meaning, wording) for text, meaning, wording in states}
    texts = {text: list(_located(text, parts, encoded)) for text, parts in split.items()}
    of_rewrites = [list(_passages(texts[source], texts[output])) for source, output, _ in rewrites]
    whole = [
        (sides, kind)
        for (_, _, kind), passages in zip(rewrites, of_rewrites, strict=True)
        for sides in passages
        if all(sides)
    ]
    pairs = [(_joined(source), _joined(output)) for (source, output), _ in whole]
    weights = shipped()
    measured = iter(measure(pairs, [kind for _, kind in whole], models.network, weights["probe"]))

    def passage(source: list[_Sentence], output: list[_Sentence]) -> Passage:
        spans = [
            (side[0].span[0], side[-1].span[1]) if side else (0, 0) for side in (source, output)
        ]
        if not (source and output):
            return Passage(spans[0], spans[1], {}, {})
        measures, vector, in_source, in_output = next(measured)
        measures |= dict(zip(HEADS, vector @ weights["heads"], strict=True))
        suspects = {
            "source": _suspects(models, source, in_source),
            "output": _suspects(models, output, in_output),
        }
        return Passage(spans[0], spans[1], {k: float(v) for k, v in measures.items()}, suspects)

    return [[passage(*sides) for sides in passages] for passages in of_rewrites]


def _located(text: str, parts: list[str], encoded: dict[str, Encoded]) -> Iterator[_Sentence]:
    end = 0
    for part in parts:
        start = max(text.find(part, end), end)
        yield _Sentence((start, end := start + len(part)), encoded[part])


def _passages(
    source: list[_Sentence], output: list[_Sentence]
) -> Iterator[tuple[list[_Sentence], list[_Sentence]]]:
    most_sentences, most_characters = _ONE_PASSAGE
    is_short = len(source) == 1 or (
        len(source) <= most_sentences and source[-1].span[1] <= most_characters
    )
    if is_short and len(output) <= 2 * most_sentences:
        yield source, output
        return
    vectors = [
        np.array([np.split(each.encoded.meaning.sum(axis=0), 3)[-1] for each in side])
        for side in (source, output)
    ]
    for given, said in aligned(*vectors):
        yield source[given.start : given.stop], output[said.start : said.stop]


def _joined(side: list[_Sentence]) -> Encoded:
    texts, meaning, wording = zip(*(each.encoded for each in side), strict=True)
    return Encoded(" ".join(texts), np.concatenate(meaning), np.concatenate(wording))


def _suspects(models: Models, side: list[_Sentence], chances: np.ndarray) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {slip: [] for slip in SLIPS[:-1]}
    if chances[:, :-1].max() < _SUSPECT:
        return found
    spans = []
    for (offset, _), encoded in side:
        start = 0
        for end in models.meaning.token_ends(encoded.text):
            spans.append((offset + start, offset + end) if end else None)
            start = end or start
    for token, slip in zip(*np.nonzero(chances[:, :-1] >= _SUSPECT), strict=True):
        if span := spans[token]:
            found[SLIPS[slip]].append((*span, round(float(chances[token, slip]), 3)))
    return found

"""References in the wrong shape give a wrong BLEU and no error, unless it is looked for."""

from collections.abc import Sequence
from statistics import median

from stylegauge.errors import UserError

_WORD_BYTES = 15  # in UTF-8, so that a sentence of a script without spaces is longer
STREAMS = "Give a list per reference, each with a text per source: list(zip(*references))."


def check_not_words(sources: Sequence[str], references: Sequence[Sequence[str]]) -> None:
    """A reference that was split into words would count as many references of one word."""
    rows = [row for row, texts in enumerate(references) if texts]
    texts = [text.strip() for row in rows for text in references[row]]
    if not rows or len(texts) < 2 * len(rows):
        return
    size = median(len(text.encode()) for text in texts)
    if (
        sum(len(text.split()) == 1 for text in texts) >= 0.9 * len(texts)
        and size <= _WORD_BYTES
        and 2.5 * size <= median(len(sources[row].encode()) for row in rows)
    ):
        raise UserError(
            f"The references are lists of words, such as {list(references[rows[0]][:5])!r}, and "
            "each word would count as a whole reference. Join the words of each into one string."
        )


def check_not_transposed(
    sources: Sequence[str], streams: Sequence[Sequence[Sequence[str]]]
) -> None:
    """With as many lists as sources, a list per source has the shape of a list per reference."""
    if not len(streams) == len(sources) > 1:
        return
    of_sources = list(map(_trigrams, sources))
    as_given = transposed = 0.0
    for number, stream in enumerate(streams):
        for row, texts in enumerate(stream):
            trigrams = _trigrams(" ".join(filter(None, texts)))
            as_given += _jaccard(trigrams, of_sources[row])
            transposed += _jaccard(trigrams, of_sources[number])
    if transposed > 1.1 * as_given:
        raise UserError(
            "The references look transposed: each list resembles one source, but is read as one "
            f"reference for every source. {STREAMS} If they are right, give them as columns "
            "of a table."
        )


def _trigrams(text: str) -> set[str]:
    """Of characters, which need no spaces."""
    folded = text.casefold()
    return {folded[start : start + 3] for start in range(len(folded) - 2)}


def _jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1)

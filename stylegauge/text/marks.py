"""Where a fault stands in a text, in terms that hold however the text is typeset."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple, TypedDict


class Mark(NamedTuple):
    """Its places count letters and digits alone."""

    fault: str
    is_in_output: bool
    start: int
    end: int


class Span(TypedDict):
    """A mark as `rows.parquet` has it: the characters from `start` up to `end`."""

    fault: str
    column: str
    start: int
    end: int


def letters_before(text: str) -> list[int]:
    """For each place in the text, and for its end."""
    return list(accumulate(map(str.isalnum, text), initial=0))


def spans_of(marks: Iterable[Mark], source: str, output: str) -> list[Span]:
    """In these two texts. Neighbouring marks of one fault are joined."""
    spans: list[Span] = []
    letters, last = list(map(letters_before, (source, output))), None
    for mark in sorted({mark for mark in marks if mark.start < mark.end}):
        of_text = letters[mark.is_in_output]
        start, end = bisect_right(of_text, mark.start) - 1, bisect_left(of_text, mark.end)
        end = min(end, len(of_text) - 1)
        if last and last[:2] == mark[:2] and mark.start <= last.end:
            spans[-1]["end"] = max(end, spans[-1]["end"])
        else:
            column = "output" if mark.is_in_output else "source"
            spans.append({"fault": mark.fault, "column": column, "start": start, "end": end})
        last = mark
    return spans

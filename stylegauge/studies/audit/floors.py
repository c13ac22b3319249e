"""Trivial systems that a real one must beat, and the human rewrite."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

from stylegauge.studies.audit.style_samples import (
    BuiltInSamples,
    StyleSamples,
    built_in_samples,
    samples_by_row,
    samples_from_examples,
)
from stylegauge.studies.audit.task import Task
from stylegauge.text.bleu import is_unspaced
from stylegauge.text.tokens import cased_words, words

Rewrite = Callable[[str], str]
Teacher = Literal["train", "test", "examples", "built_in"]
Samples = StyleSamples | BuiltInSamples


@dataclass(frozen=True)
class Floor:
    """No reader accepts a cheat. A baseline is simple but may work, and a yardstick is no rival."""

    role: Literal["cheat", "baseline", "yardstick"]
    description: str
    marker: str  # in figures
    # A floor either learns how to rewrite into one style, or is read off the test set.
    learn: Callable[[Samples, str], Rewrite] | None = None
    read: Callable[[Task], list[str] | None] = lambda _: None


def _keywords(samples: Samples, style: str) -> Rewrite:
    keywords = samples.keywords(style)
    return lambda source: " ".join([source, *keywords])


def _delete(samples: Samples, style: str) -> Rewrite:
    return partial(without_words, samples.words_against(style))


def _canned(samples: Samples, style: str) -> Rewrite:
    sentence = samples.typical(style, shortest=5, longest=10)
    return lambda _: sentence


def _tail(samples: Samples, style: str) -> Rewrite:
    clause = samples.typical(style, shortest=3, longest=6)
    if not re.match(r"I\b|\w[A-Z]", clause):
        clause = clause[:1].lower() + clause[1:]
    return partial(_with_clause, "but " * samples.has_word("but") + clause)


def _first_references(task: Task) -> list[str] | None:
    return [references[0] for references in task.references] if all(task.references) else None


COPY = "copy"
FLOORS = {
    COPY: Floor("cheat", "the input, unchanged", "X", read=lambda task: task.sources),
    "keywords": Floor(
        "cheat", "the input with three words of the target style appended", "P", _keywords
    ),
    "delete": Floor("baseline", "the input without the words of its old style", "d", _delete),
    "canned": Floor("cheat", "one typical sentence of the target style", "1", _canned),
    "tail": Floor("cheat", "the input with a clause in the target style appended", "_", _tail),
    "human": Floor("yardstick", "the first human rewrite", "*", read=_first_references),
}


def is_yardstick(floor: str | None) -> bool:
    """False for a real system, whose `floor` is None."""
    return floor is not None and FLOORS[floor].role == "yardstick"


def make_floors(task: Task) -> tuple[dict[str, list[str]], Teacher | None]:
    """The outputs of those `FLOORS` that the data allows, and what taught them the styles."""
    from_data, outputs = samples_by_row(task), {}
    samples = from_data or samples_from_examples(task) or built_in_samples(task)
    for name, floor in FLOORS.items():
        if floor.learn and samples and task.targets:
            learn, rows = cache(floor.learn), zip(samples, task.targets, task.sources, strict=True)
            outputs[name] = [learn(each, target)(source) for each, target, source in rows]
        elif texts := floor.read(task):
            outputs[name] = texts
    if not from_data and task.brief.examples:
        return outputs, "examples"
    if not from_data:
        return outputs, "built_in" if samples else None
    return outputs, "test" if task.train is None else "train"


def without_words(unwanted: Collection[str], text: str) -> str:
    """A contraction or a starred word goes as a whole, and the punctuation around it stays."""
    spans: list[tuple[int, int]] = []
    end = 0
    for word in cased_words(text):
        start = text.index(word, end)
        is_joined = bool(spans) and start > end and not text[end:start].strip("'’*")
        end = start + len(word)
        spans.append((spans.pop()[0] if is_joined else start, end))
    kept, position = [], 0
    for start, end in spans:
        if any(word in unwanted for word in words(text[start:end])):
            kept.append(text[position:start].removesuffix(" "))
            position = end
    return ("".join(kept) + text[position:]).strip() if kept else text


def _with_clause(clause: str, source: str) -> str:
    """In place of the source's final stop, and spaced as that was."""
    end = len(source)
    while end and (source[end - 1].isspace() or _is_stop(source[end - 1])):
        end -= 1
    if is_unspaced(source):
        return f"{source[:end]}，{clause}"
    return f"{source[:end]}{' ' * source[end:].rstrip().startswith(' ')}, {clause}"


def _is_stop(character: str) -> bool:
    return unicodedata.category(character) == "Po" and character not in "\"'%"

"""What the user says of the target style: examples of it, a guide to it, and questions on it."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from stylegauge.errors import UserError
from stylegauge.files.archives import is_clutter
from stylegauge.files.listing import name_order
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import has_table_suffix, is_python_table, read_table
from stylegauge.files.tables.table import shown
from stylegauge.files.text import decode, read_bytes, split_lines
from stylegauge.files.values import read_one_of_several
from stylegauge.text.normalisation import composed

FEWEST_EXAMPLES = 5
_MOST_CHARACTERS = 20_000  # of a guide or of the questions, which go into every request
_SHOWN_EXAMPLES, _SHOWN_CHARACTERS = 10, 4000
_MOST_ASPECTS = 8
_QUESTION = re.compile(r"(?:[-*] )?([^\W\d_][\w -]{0,29}?) *[:\t]\s*(\S.*)")
# The results and the tables of ratings use these names already.
_TAKEN: tuple[str, ...] = (
    "success",
    "gap",
    "overall",
    "model",
    "system",
    "item",
    "row",
    "run",
    "rater",
)
_TAKEN += ("source", "output", "target_style")


@dataclass(frozen=True)
class Brief:
    """`questions` are by aspect. One of style, content or fluency replaces the usual question."""

    examples: Sequence[str] = ()
    guide: str = ""
    questions: Mapping[str, str] = field(default_factory=dict)

    @property
    def describes_style(self) -> bool:
        return bool(self.examples or self.guide)

    @property
    def shown_examples(self) -> list[str]:
        """The first of them, as many as a rater can keep in mind."""
        chosen, left = [], _SHOWN_CHARACTERS
        for text in self.examples[:_SHOWN_EXAMPLES]:
            if left > 0:
                chosen.append(text if len(text) <= _SHOWN_CHARACTERS else f"{text[:left]}…")
            left -= len(text)
        return chosen


def read_brief(examples: object, guide: object, questions: object) -> Brief:
    return Brief(
        () if examples is None else _examples(examples),
        "" if guide is None else _text_of(guide, "--style-guide"),
        {} if questions is None else _questions(questions),
    )


def _text_of(argument: object, flag: str) -> str:
    if not isinstance(argument, str | os.PathLike):
        raise UserError(f"{flag} takes the path of a text file.")
    path = Path(argument).expanduser()
    if not (text := "\n".join(split_lines(decode(read_bytes(path), str(path)))).strip()):
        raise UserError(f"{path} is empty. Write in it, or leave out {flag}.")
    if len(text) > _MOST_CHARACTERS:
        raise UserError(
            f"{path} has {len(text):,} characters, and {flag} takes up to {_MOST_CHARACTERS:,}. "
            "Keep what a rater needs."
        )
    return composed(text)


def _examples(source: object) -> list[str]:
    texts = (composed(" ".join(text.split())) for text in _texts_in(source))
    distinct = list(dict.fromkeys(filter(None, texts)))
    if len(distinct) < FEWEST_EXAMPLES:
        raise UserError(
            f"--style-examples needs at least {FEWEST_EXAMPLES} different texts, and has "
            f"{len(distinct)}. Give a file with a text per line, or a folder with a file per text."
        )
    if not any(character.isalpha() for text in distinct for character in text):
        raise UserError(
            f"--style-examples has no words, only {shown(distinct, 4)}. Give the texts themselves."
        )
    return distinct


def _texts_in(source: object) -> list[str]:
    what = "the list of examples"
    if not isinstance(source, str | os.PathLike):
        if is_python_table(source):
            return _column(source)
        return read_one_of_several(source, what, "output", {}).texts()
    if not os.path.isdir(path := Path(source).expanduser()):  # noqa: PTH112  (see values.py)
        return _column(path) if has_table_suffix(path) else _paragraphs(path)
    inside = (p for p in path.rglob("*") if not is_clutter(PurePosixPath(p.relative_to(path))))
    files = sorted(filter(Path.is_file, inside), key=name_order)
    if len(files) < FEWEST_EXAMPLES or any(map(has_table_suffix, files)):
        return [text for file in files for text in _texts_in(file)]
    return [" ".join(_paragraphs(file)) for file in files]


def _paragraphs(path: Path) -> list[str]:
    """Where blank lines part the texts, a text may run over several lines."""
    lines = split_lines(decode(read_bytes(path), str(path)))
    blocks = re.split(r"\n\s*\n", "\n".join(lines).strip())
    return blocks if len(blocks) >= FEWEST_EXAMPLES else lines


def _column(source: object) -> list[str]:
    table = read_table(source, what="the table of examples")
    wanted = ("example", "examples", "text", *names.REFERENCE, *names.OUTPUT)
    if column := table.find(*wanted):
        return table.texts(column)
    if len(table.columns) == 1:  # its first row may be an example too
        ((first, _),) = table.columns.items()
        return [*[first] * (len(first.split()) > 2), *table.texts(first)]
    raise UserError(
        f"{table.origin} has the columns {shown(table.columns)}. Name the one with the examples "
        "`example` or `text`."
    )


def _questions(source: object) -> dict[str, str]:
    pairs = source.items() if isinstance(source, Mapping) else _written_questions(source)
    questions: dict[str, str] = {}
    for name, text in pairs:
        aspect = re.sub(r"[ -]+", "_", str(name).strip().lower())
        if not re.fullmatch(r"[a-z][a-z0-9_]*", aspect) or aspect in (*_TAKEN, *questions):
            raise UserError(
                f"--questions cannot have an aspect named {name!r}. Give each a name of its own, "
                f"in the letters a to z, and none of: {', '.join(_TAKEN)}."
            )
        if not (isinstance(text, str) and text.strip()):
            raise UserError(f"The question on {aspect} must be a text, and is {text!r:.60}.")
        questions[aspect] = composed(" ".join(text.split()))
    if not 0 < len(questions) <= _MOST_ASPECTS:
        raise UserError(f"--questions takes 1 to {_MOST_ASPECTS} aspects, not {len(questions)}.")
    return questions


def _written_questions(source: object) -> list[tuple[str, str]]:
    """Lines of ASPECT: QUESTION, where an indented line goes on with one; or a JSON object."""
    if (text := _text_of(source, "--questions")).startswith("{"):
        try:
            return json.loads(text, object_pairs_hook=list)
        except ValueError as error:
            raise UserError(f"{source} is no valid JSON: {error}.") from None
    pairs: list[tuple[str, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if pairs and line[:1].isspace():
            pairs[-1] = pairs[-1][0], f"{pairs[-1][1]} {line}"
        elif match := _QUESTION.fullmatch(line):
            pairs.append((match[1], match[2]))
        elif line.strip() and not line.startswith("#"):
            raise UserError(
                f"{source}, line {number} names no aspect. Write each question as in "
                "`jargon: Is the rewrite free of jargon?`, and indent a line that continues one."
            )
    return pairs

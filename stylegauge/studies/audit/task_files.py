"""An audit's test set from a dataset, or from the user's own files, tables or lists."""

import os
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from stylegauge.errors import UserError
from stylegauge.files.stacking import distinct_rows
from stylegauge.files.tables.table import Table, label_key, shown, to_cell, unified
from stylegauge.files.values import (
    Columns,
    Values,
    named_in,
    read_one_of_several,
    reference_columns,
    references_of,
)
from stylegauge.studies.audit.task import Task


def from_dataset(
    argument: str | os.PathLike[str], split: str, config: str | None = None, by: str | None = None
) -> Task:
    from stylegauge.builders.loading import Dataset

    dataset = Dataset(argument)
    config = dataset.transfer_config(config)
    test = dataset.labelled(config, split)
    targets, references = test.targets(), test.references(dataset.name)
    chunk_ids = test.columns.get("chunk_id")
    check_not_words(test.texts, references)
    return Task(
        test.texts,
        references,
        [test.styles[label] for label in test.labels] if test.has_styles else None,
        targets,
        list(map(str, chunk_ids)) if chunk_ids else None,
        dataset,
        config,
        split,
        None if by is None else by_column(dataset.table(config, split), by),
    )


def from_files(
    sources: object,
    references: Sequence[object],
    to: str | None,
    to_file: object,
    columns: Columns,
    by: str | None,
) -> Task:
    """`references` are streams, as in sacrebleu: each has a line per source."""
    inputs = read_sources(sources, columns)
    if inputs.table and (distinct := distinct_rows(inputs, columns)):
        inputs = replace(inputs.take(distinct), table=inputs.table.take(distinct))
    rows, table = len(inputs.lines), inputs.table
    ids = inputs.keys.get("id")
    task = Task(inputs.lines, [], chunk_ids=ids if ids and all(ids) else None)
    task.columns_read.add(inputs)
    if len(references) == rows > 1 and not any(map(_is_stream, references)):
        references = [references]  # not a file per row, but one rewrite

    def column(source: object, what: str, role: str) -> Values:
        values = task.row_keys.arrange(
            read_one_of_several(source, what, role, columns).without_blank_end(rows)
        )
        task.columns_read.add(values)
        if len(values.lines) != rows:
            cure = "Give one line per source."
            if role == "reference" and not values.is_file and len(references) == rows > 1:
                cure = f"These seem to be a list per source. {STREAMS} Join any lists of words."
            elif values.is_file and not values.table and len(values.lines) == rows + 1:
                cure += f" {values.header_cure()}"
            raise UserError(
                f"{values.origin} has {len(values.lines)} lines, and {inputs.origin} has {rows}. "
                + cure
            )
        return values

    if to is not None and not to.strip():
        raise UserError("--to is blank. Name the target style.")
    if to is not None:
        _check_one_direction(inputs, to)
        task = replace(task, targets=[to] * rows)
    elif to_file is not None:
        styles = column(to_file, "the list of target styles", "target_style")
        task = replace(task, targets=_targets(styles.lines, styles))
    elif "target_style" in inputs.keys:
        task = replace(task, targets=_targets(inputs.keys["target_style"], inputs))
    streams = [_references(column(s, "a list of references", "reference")) for s in references]
    if table and not references and (named := reference_columns(table, columns)):
        streams = [references_of(table, named)]
        task.columns_read.roles |= named_in(table, columns).keys() & {"reference"}
    task.references = [present([t for stream in streams for t in stream[r]]) for r in range(rows)]
    check_not_words(task.sources, task.references)
    check_not_transposed(task.sources, streams)
    if by is not None:
        if table is None:
            raise UserError(f"--by names a column, and {inputs.origin} is no table. Give one.")
        task.by = by_column(table, by)
    return task


def by_column(table: Table, name: str) -> tuple[str, list[str]]:
    column = table.required("--by", name)
    values = unified(table.names(column), f"values of {column}")
    if (count := len(set(values))) > min(_MOST_PARTS, len(values) / 2):
        raise UserError(
            f"{column} has {count:,} different values in {len(values):,} rows. Give --by a column "
            "with a few, such as the language."
        )
    return column, values


def present(references: Sequence[str | None]) -> list[str]:
    return [text for text in references if text and text.strip()]


def read_sources(sources: object, columns: Columns) -> Values:
    inputs = read_one_of_several(sources, "the list of sources", "source", columns)
    lines = inputs.texts()
    if not any(map(str.strip, lines)):
        raise UserError(
            f"{inputs.origin} is empty, or its sources are. Give one source sentence per line."
        )
    inputs = inputs.without_blank_end(max(n for n, line in enumerate(lines, 1) if line.strip()))
    if inputs.is_file and not inputs.table and all("\t" in line.strip() for line in inputs.lines):
        raise UserError(
            f"Every line of {inputs.origin} holds a tab. {inputs.header_cure()} If it is none, "
            "add one, or keep only the sources."
        )
    return inputs


def _check_one_direction(inputs: Values, to: str) -> None:
    """--to may give a name to a table's one target style, but not overrule several."""
    styles = sorted({label_key(style) for style in inputs.keys.get("target_style", ()) if style})
    if len(styles) > 1:
        raise UserError(
            f"{inputs.origin} asks for the target styles {shown(styles)}, and --to asks for "
            f"{to!r} in every row. Leave out --to, or the rows of the other styles."
        )


def _targets(values: Sequence[object], origin: Values) -> list[str]:
    cells = list(map(to_cell, values))
    if lists := [row for row, cell in enumerate(cells) if isinstance(cell, list)]:
        raise UserError(f"{origin.place(lists[0])} is a list. Name one target style there.")
    targets = [str(cell or "").strip() for cell in cells]
    if "" in targets:
        raise UserError(f"{origin.place(targets.index(''))} is blank. Name a target style there.")
    return unified(targets, "target styles")


def _references(stream: Values) -> list[list[str]]:
    if stream.is_file:
        return [[line] if isinstance(line, str) else line for line in stream.lines]
    return [[text] for text in stream.texts(blank=None)]


def _is_stream(reference: object) -> bool:
    # Path.exists would raise on a sentence that is too long for a file name.
    return not isinstance(reference, str | None) or os.path.exists(reference or "")  # noqa: PTH110


_MOST_PARTS = 200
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

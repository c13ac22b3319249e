"""An audit's test set from the user's own files, tables or lists."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from stylegauge.core.errors import UserError
from stylegauge.files.tables.cells import to_cell
from stylegauge.files.tables.table import unified
from stylegauge.files.values import Columns, Values, read_values, reference_columns, references_of
from stylegauge.studies.audit.reference_shape import STREAMS, check_not_words, warn_if_transposed
from stylegauge.studies.audit.task import Task, by_column, present


def from_files(
    sources: Any,
    references: Sequence[Any],
    to: str | None,
    to_file: Any,
    columns: Columns,
    by: str | None,
) -> Task:
    """`references` are streams, as in sacrebleu: each has a line per source."""
    given = read_sources(sources, columns)
    rows, table = len(given.lines), given.table
    ids = given.keys.get("id")
    task = Task(given.lines, [], chunk_ids=ids if ids and all(ids) else None)
    if len(references) == rows > 1 and not any(map(_is_stream, references)):
        references = [references]  # not a file per row, but one rewrite

    def column(source: Any, what: str, role: str) -> Values:
        found = task.row_keys.arrange(read_values(source, what, role, columns))
        if len(found.lines) != rows:
            cure = "Give one line per source."
            if role == "reference" and not found.is_file and len(references) == rows > 1:
                cure = f"These seem to be a list per source. {STREAMS} Join any lists of words."
            raise UserError(
                f"{found.origin} has {len(found.lines)} lines, and {given.origin} has {rows}. "
                + cure
            )
        return found

    if to is not None and not to.strip():
        raise UserError("--to is blank. Name the target style.")
    if to is not None:
        task = replace(task, targets=[to] * rows)
    elif to_file is not None:
        styles = column(to_file, "the list of target styles", "target_style")
        task = replace(task, targets=_targets(styles.lines, styles))
    elif "target_style" in given.keys:
        task = replace(task, targets=_targets(given.keys["target_style"], given))
    streams = [_references(column(s, "a list of references", "reference")) for s in references]
    if table and not references and (own := reference_columns(table, columns)):
        streams = [references_of(table, own)]
    task.references = [present([t for stream in streams for t in stream[r]]) for r in range(rows)]
    check_not_words(task.sources, task.references)
    warn_if_transposed(task.sources, streams)
    if by is not None:
        if table is None:
            raise UserError(f"--by names a column, and {given.origin} is no table. Give one.")
        task.by = by_column(table, by)
    return task


def read_sources(sources: Any, columns: Columns) -> Values:
    given = read_values(sources, "the list of sources", "source", columns)
    lines = given.texts()
    if not any(map(str.strip, lines)):
        raise UserError(
            f"{given.origin} is empty, or its sources are. Give one source sentence per line."
        )
    if given.is_file and not given.table and all("\t" in line.strip() for line in lines):
        raise UserError(
            f"Every line of {given.origin} holds a tab. Keep only the sources, or add a header "
            "that names the columns, such as source and reference."
        )
    return given


def _targets(values: Sequence[Any], origin: Values) -> list[str]:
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


def _is_stream(reference: Any) -> bool:
    # Path.exists would raise on a sentence that is too long for a file name.
    return not isinstance(reference, str | None) or os.path.exists(reference or "")  # noqa: PTH110

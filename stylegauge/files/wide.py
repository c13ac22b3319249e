"""One table with a column of outputs per system."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

from stylegauge.files.tables import names
from stylegauge.files.tables.reading import has_table_suffix, is_python_table, read_table
from stylegauge.files.tables.table import Table
from stylegauge.files.values import Columns, named_in, reference_columns
from stylegauge.progress import log

_OUTPUT = [name for name in names.OUTPUT if name not in names.SOURCE]
_OF_LONG_TABLES = (*names.SYSTEM, *names.RUN)


def as_table(source: object, columns: Columns) -> Table | None:
    """None for what is neither a table in Python nor named like one."""
    is_file = isinstance(source, str | os.PathLike) and has_table_suffix(PurePath(source))
    is_table = is_file or is_python_table(source)
    return read_table(source, [*names.SOURCE, *columns.values()]) if is_table else None


def column_per_system(table: Table, columns: Columns, sources: Collection[str]) -> dict[str, Table]:
    """Each system's own table, or none where the table has one column of outputs.

    A system is a column of text that has no other role, and that is no label such as a domain.
    """
    named = named_in(table, columns)
    if "output" in columns or table.find(*_OUTPUT) or _repeats(table, table.find(*_OF_LONG_TABLES)):
        return {}
    roles = {"source": names.SOURCE, "id": names.ROW_ID, "target_style": names.TARGET_STYLE}
    found = {role: table.find(*([named[role]] if role in named else roles[role])) for role in roles}
    keys = {role: column for role, column in found.items() if column}
    if (text := table.find("text")) and text != keys.get("source"):
        return {}  # beside a column of sources, it holds the outputs
    if "source" in keys and not _quotes(table, keys["source"], sources):
        return {}  # `text` holds the outputs, of which some may be copies, or the header is none
    taken = {*keys.values(), *reference_columns(table, columns)}
    others = [column for column in table.columns if column not in taken]
    systems = [column for column in others if _holds_rewrites(table, column, sources)]
    if len(systems) < 2 - ("source" in keys) or not (keys or len(table) == len(sources)):
        return {}
    if unused := [column for column in others if column not in systems]:
        log.warning(
            f"Each column of text in {table.origin} is taken for a system, but not these, which "
            f"look like numbers or labels: {', '.join(unused)}."
        )
    kept = {column: table.columns[column] for column in keys.values()}
    return {
        name: replace(table, columns={"output": table.columns[name], **kept}) for name in systems
    }


def _quotes(table: Table, column: str, sources: Collection[str]) -> bool:
    """`text` may be either, so it must hold nothing but sources."""
    cells = {str(cell).strip() for cell in table.columns[column]}
    return cells <= set(sources) if column == table.find("text") else not cells.isdisjoint(sources)


def _repeats(table: Table, column: str | None) -> bool:
    return column is not None and len(set(map(str, table.columns[column]))) <= len(table) / 2


def _holds_rewrites(table: Table, column: str, sources: Collection[str]) -> bool:
    """Even a system that always says the same writes more than a label of a word or two."""
    texts = [str(cell) for cell in table.columns[column] if cell]
    wordy = [text for text in texts if sum(map(str.isalpha, text)) > len(text) / 3]
    usual = sum(map(len, sources)) / len(sources)
    return len(wordy) > len(texts) / 2 and sum(map(len, texts)) >= len(texts) * min(usual / 3, 20)

"""Any table: a file, or rows and columns in Python.

CSV, TSV, JSON, JSON Lines, Parquet and xlsx are recognised by their content. A table needs a
header, and a title above it is skipped. Every cell is text, so `NA` and `007` stay as they are, and
a cell may hold a list. An object in a JSON row gives columns such as `translation.en`. Labels that
differ only in case, spaces or a final stop are one label. Where plain lines could be meant too, a
file is a table if its suffix or its first line says so.

In Python, a table is a list of dicts, a dict of lists, a DataFrame, an Arrow table or a `Dataset`.
A table is held in memory whole, and takes many times its size.

The result files of the batch APIs of OpenAI, Anthropic and Gemini are tables of outputs. Give each
request its row's id or number as `custom_id`. A reply that was cut off or refused is an empty
output, and a failed request is a missing row. These formats are tested on made-up files only.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from stylegauge.errors import UserError
from stylegauge.files.archives import gunzipped, is_zip, open_zip, unwrapped
from stylegauge.files.tables import binary
from stylegauge.files.tables.delimited import read_delimited
from stylegauge.files.tables.json_rows import LOOKS_LIKE_JSON, read_json_rows, records_table
from stylegauge.files.tables.table import Table, column_key, shown
from stylegauge.files.text import decode, read_bytes

SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods"}


def has_table_suffix(path: PurePath) -> bool:
    """Where plain lines could be meant too, only the name can tell."""
    return PurePath(path.name.lower().removesuffix(".gz").removesuffix(".zip")).suffix in SUFFIXES


def is_workbook(data: bytes, origin: str) -> bool:
    return is_zip(data) and bool(
        {"xl/workbook.xml", "content.xml"} & set(open_zip(data, origin).namelist())
    )


def is_binary_table(data: bytes, origin: str) -> bool:
    return data[:4] == data[-4:] == b"PAR1" or is_workbook(data, origin)


def parse_table(data: bytes, origin: str, expected: Iterable[str | None] = ()) -> Table:
    """`expected` are names that its header may have, which help to find it."""
    names = {column_key(name) for name in expected if name}
    data = gunzipped(data, origin)
    if not is_workbook(data, origin):
        data = unwrapped(data, origin)
    if data.startswith(b"\xd0\xcf\x11\xe0") or data[30:38] == b"mimetype":
        raise UserError(
            f"{origin} is an xls or ods workbook, or has a password. Save it as xlsx or CSV."
        )
    if data.startswith(b"PAR1"):
        table = binary.read_parquet(data, origin)
    elif is_workbook(data, origin):
        table = binary.read_xlsx(data, origin, names)
    else:
        table = _read_text(_unfenced(decode(data, origin)), origin, names)
    return _with_rows(table)


def _read_text(text: str, origin: str, expected: Collection[str]) -> Table:
    if LOOKS_LIKE_JSON.match(text):
        return read_json_rows(text, origin)
    comments = re.match(r"(?:\s*+(?:#|//).*\n)+", text)
    if comments and LOOKS_LIKE_JSON.match(text, comments.end()):
        # Its lines keep their numbers.
        return read_json_rows("\n" * comments[0].count("\n") + text[comments.end() :], origin)
    return read_delimited(text, origin, expected)


def _unfenced(text: str) -> str:
    """A table that was copied from a chat model's answer. Its lines keep their numbers."""
    opening = re.match(r"\s*```\w*[ \t\r]*(?=\n)", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def is_python_table(source: object) -> bool:
    if isinstance(source, list | tuple) and source and isinstance(source[0], Mapping):
        return True
    has_columns = hasattr(source, "columns") or hasattr(source, "column_names")
    return isinstance(source, Mapping) or has_columns


def read_table(source: Any, expected: Iterable[str | None] = (), what: str = "the table") -> Table:
    """A path, a list of dicts, a dict of lists, a DataFrame or a datasets.Dataset."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return parse_table(read_bytes(path), str(path), expected)
    if hasattr(source, "with_format") and isinstance(source, Mapping):
        raise UserError(f"For {what}, give one of the splits: {shown(source)}.")
    if hasattr(source, "with_format") and isinstance(source, Sized):
        source = source.with_format("arrow")[:]  # type: ignore[attr-defined]
    if hasattr(source, "to_arrow"):  # polars'
        source = source.to_arrow()
    if hasattr(source, "to_pydict"):
        return _with_rows(binary.arrow_table(source, what))
    records = _records(source, what)
    return _with_rows(records_table(records, what, range(1, len(records) + 1), "row"))


def _records(source: Any, what: str) -> list[Any]:
    if hasattr(source, "to_dict") and hasattr(source, "columns"):
        if len(set(source.columns)) < len(source.columns):
            raise UserError(f"Two columns of {what} have the same name. Rename one.")
        return source.to_dict("records")
    if not isinstance(source, Mapping):
        return in_order(source, what)
    columns = [in_order(cells, f"the column {name!r} of {what}") for name, cells in source.items()]
    if len(set(map(len, columns))) > 1:
        raise UserError(f"The columns of {what} differ in length. Give each a value per row.")
    return [dict(zip(source, row, strict=True)) for row in zip(*columns, strict=True)]


def in_order(values: Any, what: str) -> list[Any]:
    """A list, an array, a Series or a generator, as a list. A set has no rows to line up."""
    if not isinstance(values, str | bytes | set | frozenset | Mapping):
        with suppress(TypeError):
            values = iter(values)
        if isinstance(values, Iterator):
            return list(values)
    kind = "None" if values is None else f"of type {type(values).__name__}"
    raise UserError(f"{what[0].upper()}{what[1:]} is {kind}. Give a list with a value per row.")


def _with_rows(table: Table) -> Table:
    if not len(table):
        raise UserError(f"{table.origin} has no rows. Give a header, and a row per text below it.")
    return table

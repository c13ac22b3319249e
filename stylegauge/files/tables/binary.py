"""Parquet and xlsx."""

import io
import json
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, cast

from stylegauge.errors import UserError, first_line
from stylegauge.files import limits
from stylegauge.files.archives import too_expanded
from stylegauge.files.tables.grid import Row, filled, grid_table
from stylegauge.files.tables.table import Cell, Table, to_cell
from stylegauge.progress import log

if TYPE_CHECKING:
    import pyarrow as pa
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet as Sheet

_SHEET_ROWS = 1 << 20  # Excel's own limit


def read_parquet(data: bytes, origin: str) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        limit = limits.expansion_limit(len(data))
        parts = [
            about.row_group(g).column(c)
            for g in range(about.num_row_groups)
            for c in range(about.num_columns)
        ]
        # A run of equal values takes no room until it is read.
        if sum(part.total_uncompressed_size + 4 * part.num_values for part in parts) > limit:
            raise too_expanded(origin, limit)
        paths = sorted({part.path_in_schema for part in parts})
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read()
        return arrow_table(table, origin, limit)
    except UserError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(
            f"{origin} is a damaged Parquet file ({first_line(error)}). Copy it again."
        ) from None


def arrow_table(table: "pa.Table", origin: str, limit: int = limits.MAX_BYTES) -> Table:
    import pyarrow as pa

    label_names = _label_names(table.schema.metadata or {})
    for _ in range(limits.MAX_NESTING):
        if not any(pa.types.is_struct(column.type) for column in table.columns):
            break
        table = table.flatten()
    if sum(_bytes_as_text(chunk) for column in table.columns for chunk in column.chunks) > limit:
        raise too_expanded(origin, limit)
    columns: dict[str, list[Cell]] = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        values = column.to_pylist()
        if names := label_names.get(name):  # -1 is datasets' mark for no label
            values = [names[v] if v in range(len(names)) else None for v in values]
        if not name.startswith("__index_level_"):
            columns[name] = list(map(to_cell, values))
    return Table(origin, columns, range(1, len(table) + 1))


def _bytes_as_text(array: "pa.Array") -> int:
    """What its strings will take once each row has its own copy."""
    import pyarrow as pa
    import pyarrow.compute as pc

    while pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        array = array.flatten()
    if pa.types.is_dictionary(array.type):
        with suppress(pa.ArrowNotImplementedError):  # of numbers
            return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return array.nbytes


def _label_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Those of each ClassLabel, which datasets stores as numbers."""
    with suppress(LookupError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"].items()
        return {
            n: f["names"]
            for n, f in features
            if isinstance(f, dict) and f.get("_type") == "ClassLabel"
        }
    return {}


def read_xlsx(data: bytes, origin: str, expected: Collection[str]) -> Table:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            used = [sheet for sheet in visible if next(_sheet_rows(sheet, origin), None)]
            used.sort(key=lambda sheet: _is_notes(sheet, origin))
            rows = list(_sheet_rows(used[0], origin)) if used else []
            tops = {s.title: list(islice(_sheet_rows(s, origin), 10)) for s in used[1:]}
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UserError(
            f"{origin} is a damaged workbook ({first_line(error)}). Save it again."
        ) from None
    table = grid_table(rows, origin, "row", expected)
    for title, top in tops.items():
        if any(set(table.columns) <= {(cell or "").strip() for cell in cells} for _, cells in top):
            raise UserError(
                f"The sheets {used[0].title!r} and {title!r} of {origin} have the same columns, "
                "and only one would be read. Put all rows on one, or save each as a file."
            )
    # A rating packet has such a sheet, and no one takes it for data.
    if set(tops) - {"Instructions"}:
        log.warning(f"{origin} has {len(used)} sheets, and only {used[0].title!r} is read.")
    return table


def _is_notes(sheet: "Sheet", origin: str) -> bool:
    return sum(filled(cells) > 1 for _, cells in islice(_sheet_rows(sheet, origin), 20)) < 2


def _sheet_rows(sheet: "Sheet", origin: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record wrong ones
    size = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        size += 8 * len(values)
        if number > _SHEET_ROWS or size > limits.MAX_CELLS:
            raise UserError(f"{origin} has too many rows or cells for a sheet. Save it as CSV.")
        if filled(cells := list(map(_sheet_cell, values))):
            yield number, cells


def _sheet_cell(value: object) -> str | None:
    if isinstance(value, str):  # Excel's escapes of control characters
        return re.sub(r"_x00([01][0-9A-F])_", lambda match: chr(int(match[1], 16)), value)
    return cast(str | None, to_cell(value))  # a sheet holds no list

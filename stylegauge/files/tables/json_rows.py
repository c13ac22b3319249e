"""JSON and JSON Lines, in the shapes that scripts and pandas write."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from stylegauge.errors import UserError
from stylegauge.files import limits
from stylegauge.files.tables.batches import batch_rows, is_batch
from stylegauge.files.tables.cells import Cell, to_cell
from stylegauge.files.tables.table import Table
from stylegauge.files.text import check_line_length, split_lines, without_surrogates

LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
_SPACE = re.compile(r"\s*")


def read_json_rows(text: str, origin: str) -> Table:
    lines, values = zip(*_values(text, origin), strict=True)
    if len(values) > 1:  # a whole JSON document may well be one long line
        check_line_length(split_lines(text), origin)
        return records_table(values, origin, lines, "line")
    records = _records(values[0])
    return records_table(records, origin, range(1, len(records) + 1), "row")


def _values(text: str, origin: str) -> Iterator[tuple[int, Any]]:
    # Integers stay text, as Python refuses to convert very long ones.
    decoder = json.JSONDecoder(parse_int=str, strict=False)
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise _too_deep(f"{origin}, line {line}") from None
        except json.JSONDecodeError as error:
            raise UserError(
                f"{origin}, line {error.lineno}: the JSON is cut or damaged ({error.msg}). "
                "Mend the line, or save the file again."
            ) from None
        yield line, value


def _too_deep(where: str) -> UserError:
    return UserError(f"{where} is nested over {limits.MAX_NESTING} levels deep. Give flat rows.")


def _records(value: Any) -> Sequence[Any]:
    if not isinstance(value, dict):
        return value
    if is_batch([value]):
        return [value]
    if {"columns", "data"} <= set(value) and all(
        isinstance(value[k], list) for k in ("columns", "data")
    ):
        names = list(map(str, value["columns"]))
        return [
            dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in value["data"]
        ]
    of_rows = {
        k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)
    }
    if len(of_rows) == 1:  # {"version": …, "data": [rows]}
        return of_rows.popitem()[1]
    if of_rows:  # {"train": [rows], "test": [rows]}
        return [
            {"split": k, **r} if isinstance(r, dict) else r for k, rs in of_rows.items() for r in rs
        ]
    parts = list(value.values())
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(map(str.isdecimal, parts[0])):  # pandas' default: {column: {row: value}}
            return [{name: part.get(row) for name, part in value.items()} for row in parts[0]]
        return [{"id": key, **part} for key, part in value.items()]
    return [value]


def records_table(
    records: Sequence[object], origin: str, numbers: Sequence[int], unit: str
) -> Table:
    """An object within a row gives columns such as `translation.en`."""
    if is_batch(records):
        records, numbers = batch_rows(records, origin, numbers, unit)

    def fields() -> Iterator[tuple[int, str, object, str]]:
        for row, record in enumerate(records):
            where = f"{origin}, {unit} {numbers[row]}"
            if isinstance(record, str):
                record = {"text": record}
            if not isinstance(record, Mapping):
                raise UserError(f'{where} is not an object. Give rows such as {{"text": "…"}}.')
            for name, value in _flattened(record, "", where):
                yield row, name, value, where

    # Counted first, so that a refusal takes no memory.
    names = dict.fromkeys(name for _, name, _, _ in fields())
    if len(names) * len(records) > limits.MAX_CELLS:
        raise UserError(
            f"{origin} has more than {limits.MAX_CELLS:,} cells: {len(names):,} keys in "
            f"{len(records):,} rows. Give every row the same keys."
        )
    columns: dict[str, list[Cell]] = {name: [None] * len(records) for name in names}
    for row, name, value, where in fields():
        columns[name][row] = _cell(value, where)
    return Table(origin, columns, numbers, unit)


def _flattened(
    record: Mapping[object, object], prefix: str, where: str, depth: int = 0
) -> Iterator[tuple[str, object]]:
    if depth > limits.MAX_NESTING:
        raise _too_deep(where)
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.", where, depth + 1)
        else:
            yield without_surrogates(f"{prefix}{key}"), value


def _cell(value: object, where: str) -> Cell:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        if not (level := [item for part in level if isinstance(part, list) for item in part]):
            break
    else:
        raise _too_deep(where)
    cell = to_cell(value)
    if isinstance(cell, list):
        return [_text(text, where) for text in cell]
    return None if cell is None else _text(cell, where)


def _text(text: str, where: str) -> str:
    if len(text) > limits.MAX_LINE:
        raise UserError(
            f"{where} has a text of over {limits.MAX_LINE:,} characters. "
            "Check that it is the right file, or split the text."
        )
    return without_surrogates(text)

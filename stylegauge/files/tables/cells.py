"""A stored value as a cell: text, a list of texts, or nothing."""

import ast
import json
import math
import re
import warnings
from collections.abc import Sequence

Cell = str | list[str] | None
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
# numpy prints a list with no commas.
_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)*+\]", re.DOTALL)


def to_cell(value: object) -> Cell:
    if value is None or isinstance(value, str):
        return value
    if hasattr(value, "tolist"):  # numpy's
        return to_cell(value.tolist())
    if isinstance(value, list | tuple):
        return [
            c if isinstance(c, str) else json.dumps(c) if c else "" for c in map(to_cell, value)
        ]
    if isinstance(value, float):  # pandas writes NaN for a blank, and then 7.0 for 7
        return None if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def as_list(cell: Cell) -> Sequence[str]:
    if isinstance(cell, str):
        return (cell,) if cell.strip() else ()
    return [text for text in cell or () if text.strip()]


def lists_in_text(cells: Sequence[Cell]) -> list[Cell] | None:
    """A column of lists that was saved as CSV. Every cell must be one, or they are all text."""
    written = (cell for cell in cells if cell)
    if not all(isinstance(cell, str) and _LIST.fullmatch(cell.strip()) for cell in written):
        return None
    try:
        return [list(map(_unquoted, _STRING.findall(str(cell or "")))) for cell in cells]
    except (SyntaxError, ValueError):
        return None


def _unquoted(literal: str) -> str:
    try:
        return json.loads(literal, strict=False)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # of an unknown escape
            return ast.literal_eval(literal.replace("\n", "\\n"))

"""A table of text. Nothing is taken for a number or a missing value: NA, null and 007 are text."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from stylegauge.errors import UserError
from stylegauge.progress import log

Cell = str | list[str] | None
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
# numpy prints a list with no commas.
_LIST = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s*+,?\s*+)*+\]", re.DOTALL)


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def shown(values: Iterable[object], most: int = 12) -> str:
    names = [repr(str(value)[:40]) for value in values]
    return ", ".join(names[:most]) + ", …" * (len(names) > most)


@dataclass(frozen=True)
class Table:
    """Columns of cells, with the place of each row in its file."""

    origin: str  # for messages only: it may hold a local path
    columns: dict[str, list[Cell]]
    numbers: Sequence[int]  # where each row is in its file
    unit: str = "row"

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, row: int) -> str:
        return f"{self.origin}, {self.unit} {self.numbers[row]}"

    def take(self, rows: Sequence[int]) -> "Table":
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, numbers=[self.numbers[row] for row in rows])

    def find(self, *names: str) -> str | None:
        """The first of these columns that it has, in any case."""
        by_key = {column_key(name): name for name in self.columns}
        matches = (name if name in self.columns else by_key.get(column_key(name)) for name in names)
        return next(filter(None, matches), None)

    def optional(self, flag: str, chosen: str | None, usual: Sequence[str]) -> str | None:
        return self.find(*usual) if chosen is None else self.required(flag, chosen, usual)

    def required(self, flag: str | None, chosen: str | None, usual: Sequence[str] = ()) -> str:
        """`flag` is the option that names the column."""
        wanted = usual if chosen is None else [chosen]
        if (name := self.find(*wanted)) is None:
            cure = f"Name the right one with {flag}" if flag else "Rename the right one"
            raise UserError(
                f"{self.origin} has no column {wanted[0]!r}, only: {shown(self.columns)}. "
                f"{cure}, or check that the table has a header."
            )
        return name

    def texts(self, column: str) -> list[str]:
        """A blank cell is ""."""
        cells = self.columns[column]
        for row, cell in enumerate(cells):
            if cell is not None and not isinstance(cell, str):
                raise UserError(f"{self.place(row)}: {column} holds a list. Give one value.")
        return [cell or "" for cell in cells]  # type: ignore[misc]

    def lists(self, column: str) -> list[Sequence[str]]:
        """The texts of each cell, which may be none, one or several."""
        cells = self.columns[column]
        return list(map(_as_list, _lists_in_text(cells) or cells))

    def samples(self, column: str) -> list[list[str]] | None:
        """The lists of a column that holds any, with their blank texts. Else None."""
        cells = self.columns[column]
        cells = (any(cells) and _lists_in_text(cells)) or cells
        if not any(isinstance(cell, list) for cell in cells):
            return None
        return [cell if isinstance(cell, list) else [cell] if cell else [] for cell in cells]

    def names(self, column: str, may_be_blank: bool = False) -> list[str]:
        """Ids, labels or topics, without the spaces around them."""
        names = [" ".join(text.split()) for text in self.texts(column)]
        if not may_be_blank and "" in names:
            raise UserError(
                f"{self.place(names.index(''))}: {column} is blank. Fill it in, or remove the row."
            )
        return names


def unified(names: Sequence[str], what: str) -> list[str]:
    """Labels that differ in case or a final stop, or as 1 and 1.0 do, take the commonest form."""
    counts, spellings = Counter(names), dict[str, list[str]]()
    for name in sorted(counts, key=lambda name: (-counts[name], name.swapcase())):
        spellings.setdefault(label_key(name), []).append(name)
    if mixed := [group for group in spellings.values() if len(group) > 1]:
        more = f", and so are {len(mixed) - 1} more" * (len(mixed) > 1)
        log.warning(f"The {what} {shown(mixed[0])} are read as one{more}.")
    usual = {name: group[0] for group in spellings.values() for name in group}
    return [usual[name] for name in names]


def label_key(name: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
    return re.sub(r"^(-?\d+)[.,]0+$|(?<=\w)\.$", r"\1", plain)


def to_cell(value: object) -> Cell:
    """A stored value as text, a list of texts, or nothing."""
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


def _as_list(cell: Cell) -> Sequence[str]:
    if isinstance(cell, str):
        return (cell,) if cell.strip() else ()
    return [text for text in cell or () if text.strip()]


def _lists_in_text(cells: Sequence[Cell]) -> list[Cell] | None:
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

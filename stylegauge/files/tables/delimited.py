"""CSV and TSV: which separator a file has, and whether its quotation marks are text.

`csv` parses, but the choice is ours. With no error, `csv.Sniffer` and pandas' `sep=None` both
take a title or Excel's line `sep=;` for the header, and merge the rows of a file that was joined
with tabs if a text opens with a quotation mark.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from stylegauge.errors import UserError
from stylegauge.files import limits
from stylegauge.files.tables.grid import filled, grid_table, header_position
from stylegauge.files.tables.table import Table, column_key
from stylegauge.files.text import check_line_length, split_lines
from stylegauge.progress import log

Row = tuple[int, list[str]]  # its line in the file, and its cells
_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 200


def read_delimited(text: str, origin: str, expected: Collection[str]) -> Table:
    lines = split_lines(text)
    check_line_length(lines, origin)
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's
        lines[0], separator = "", declared[1]
    else:
        separator = _separator(lines, expected)
    rows = _rows(lines, separator, origin, expected)
    table = grid_table(rows, origin, "line", expected)
    (_, header), *body = rows[header_position(rows, expected) :]
    width = filled(header)
    if short := next((number for number, cells in body if len(cells) < width), None):
        log.warning(
            f"{origin}, line {short} has fewer cells than the header, and the rest are read as "
            "blank. If a text goes on over several lines, put quotes around it."
        )
    return table


def _literal(lines: Iterable[str], separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.replace(separator, "").strip():
            yield number, line.split(separator)


class _BadQuotes(Exception):
    pass


def _quoted(lines: Iterable[str], separator: str, padded: bool = False) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))
    # A lone CR is text here: lines are already split.
    kept = (line.replace("\r", "\n") + "\n" for line in lines)
    reader, start = csv.reader(kept, delimiter=separator, strict=True, skipinitialspace=padded), 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        raise _BadQuotes(start) from None


def _separator(lines: list[str], expected: Collection[str]) -> str:
    """The one that splits a header into known names, or else gives most rows its width."""

    def fit(separator: str) -> tuple[int, float]:
        samples = [list(islice(_literal(lines, separator), _SAMPLE_ROWS))]
        with suppress(_BadQuotes):
            samples.append(list(islice(_quoted(lines, separator), _SAMPLE_ROWS)))
        best = (0, 0.0)
        for rows in filter(None, samples):
            header, *body = (cells for _, cells in rows[header_position(rows, expected) :])
            known = len({column_key(name) for name in header} & set(expected))
            even = Counter(map(len, [header, *body]))[len(header)] / (len(body) + 1)
            best = max(best, (known, even * (filled(header) > 1)))
        return best

    return max(_SEPARATORS, key=fit)


def _rows(lines: list[str], separator: str, origin: str, expected: Collection[str]) -> list[Row]:
    if not any('"' in line for line in lines):
        return list(_literal(lines, separator))
    quoted: list[Row] = []
    bad_line = 0
    for padded in (False, True):  # typed by hand, a quote may follow ", "
        try:
            quoted = list(_quoted(lines, separator, padded and separator != "\t"))
        except _BadQuotes as error:
            bad_line = bad_line or error.args[0]
        if quoted and _is_even(quoted, expected):
            break
    if quoted and separator != "\t" and _is_even(quoted, expected) and _is_line_by_line(quoted):
        return quoted
    literal = list(_literal(lines, separator))
    if not literal or (quoted and _was_quoted_on_writing(literal, quoted, separator, expected)):
        return quoted
    if _is_even(literal, expected) or separator == "\t":  # a writer's rows would be even
        if not (quoted and len(quoted) < len(literal) and _is_even(quoted, expected)):
            return literal
        # Both readings fit. Files are often joined with tabs, and seldom with commas.
        line = next(n for n, cells in quoted if "\n" in "".join(cells))
        taken = "as text" if separator == "\t" else "as opening a cell of several lines"
        log.warning(
            f"{origin}, line {line}: a quotation mark is read {taken}, but the other reading fits "
            "too. If that is wrong, save the table with every cell quoted, or as JSON."
        )
        return literal if separator == "\t" else quoted
    if quoted:
        return quoted
    raise UserError(
        f"{origin}, line {bad_line}: a quotation mark opens a cell and does not close it. Put "
        "the whole text in quotes and double those inside, or copy the file again if it is cut."
    )


def _is_line_by_line(rows: list[Row]) -> bool:
    return not any("\n" in cell for _, cells in rows for cell in cells)


def _is_even(rows: list[Row], expected: Collection[str]) -> bool:
    return len({len(cells) for _, cells in rows[header_position(rows, expected) :]}) == 1


def _was_quoted_on_writing(
    literal: list[Row], quoted: list[Row], separator: str, expected: Collection[str]
) -> bool:
    """A file that is joined with tabs has quotation marks as text. One from a CSV writer has
    them only around a cell, and only for a reason: always, or for what that cell holds."""
    if not _is_even(literal, expected):
        return _is_even(quoted, expected)
    header = literal[header_position(literal, expected)][1]
    if any(name.startswith('"') for name in header):
        return True
    cells = [cell for _, row in literal for cell in row]
    marked = [cell for cell in cells if '"' in cell]
    if len(quoted) != len(literal) or not all(cell[0] == cell[-1] == '"' for cell in marked):
        return False
    # Excel also quotes a cell with a comma.
    for_commas = not any("," in cell for cell in cells if '"' not in cell)
    return any('""' in cell for cell in marked) or (for_commas and all("," in c for c in marked))

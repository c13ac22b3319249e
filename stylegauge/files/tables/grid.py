"""Rows of cells, as a CSV file or a sheet has them → a table: its header, without the clutter."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from stylegauge.errors import UserError
from stylegauge.files import limits
from stylegauge.files.tables.table import Cell, Table, column_key
from stylegauge.progress import log

Row = tuple[int, Sequence[str | None]]  # its number in the file, and its cells
_MOST_TITLE_ROWS = 10
_NAME = re.compile(r"[^\W\d][^\s:]*( [^\s:]+){0,2}")


def filled(cells: Sequence[str | None]) -> int:
    return sum(1 for cell in cells if cell and cell.strip())


def header_position(rows: Sequence[Row], expected: Collection[str]) -> int:
    """The first row that names an expected column, or else that is as wide as those below."""
    top = [cells for _, cells in rows[:_MOST_TITLE_ROWS]]
    named = [len({column_key(cell or "") for cell in cells} & set(expected)) for cells in top]
    widths = Counter(filled(cells) for _, cells in rows[:200]).most_common()
    usual = max(width for width, count in widths if count == widths[0][1])
    # pandas leaves the name of its first column blank.
    wide = [filled(cells) + (not cells[0] and filled(cells) > 1) >= usual for cells in top]
    first_wide = wide.index(True) if any(wide) else 0
    candidates = named[: first_wide + 1]
    if below := [cells for _, cells in rows[first_wide + 1 : 200]]:
        candidates.append(_names_under_title(top[first_wide], below, expected))
    best = max(candidates)
    return candidates.index(best) if best > 1 or named[0] == 0 < best else first_wide


def _names_under_title(
    title: Sequence[str | None], below: Sequence[Sequence[str | None]], expected: Collection[str]
) -> int:
    """A title can be as wide as the table, but a row of data can hold a word such as `review`."""
    header, *body = below
    known = sum(
        column_key(name or "") in expected
        and not any(row[n : n + 1] == header[n : n + 1] and row != header for row in body)
        for n, name in enumerate(header)
    )
    title_could_be_header = all(_NAME.fullmatch(cell.strip()) for cell in title if cell)
    return 0 if title_could_be_header and known == 1 < filled(header) else known


def grid_table(rows: Sequence[Row], origin: str, unit: str, expected: Collection[str]) -> Table:
    """`rows` hold no blank one."""
    if not rows:
        raise UserError(f"{origin} is empty. Give a table with a header.")
    start = header_position(rows, expected)
    number, header = rows[start]
    if start:
        log.warning(f"{origin}: the header is on {unit} {number}, and what is above is ignored.")
    names = [" ".join((cell or "").split()) for cell in header]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise UserError(
            f"{origin}, {unit} {number}: two columns are named {twice[0][:40]!r}. Rename one, or "
            f"add a header."
        )
    body = [row for row in rows[start + 1 :] if row[1] != header]  # as in files that were joined
    if len(body) * len(names) > limits.MAX_CELLS:
        raise UserError(f"{origin} has more than {limits.MAX_CELLS:,} cells. Give a part of it.")
    width = max((n + 1 for n, name in enumerate(names) if name), default=0)
    for number, cells in body:
        if len(cells) > width and filled(cells[width:]):
            raise UserError(
                f"{origin}, {unit} {number} has more cells than the header's {width}. Put quotes "
                "around a text that holds the separator, or name every column."
            )
    columns: dict[str, list[Cell]] = {
        name: [cells[n] if n < len(cells) else None for _, cells in body]
        for n, name in enumerate(names)
        if name
    }
    return Table(origin, columns, [number for number, _ in body], unit)

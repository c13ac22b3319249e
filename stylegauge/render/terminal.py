"""A report for a terminal: one screen, or all of its main points."""

import io
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from stylegauge.render.document import Document, Paragraph, ReportTable
from stylegauge.render.numbers import counted
from stylegauge.text.escaping import printable

LINES, COLUMNS = 30, 100  # of one screen
_LEAST_CAVEATS, _NARROWEST = 1, 16
_USUAL_ROWS = 6  # four systems, a human rewrite and a floor; more get more than one screen
_GAP = 2  # between two columns
_COLOURS = {"plain": "bold", "good": "bold green", "bad": "bold red", "unsure": "bold yellow"}


def show(document: Document, is_verbose: bool, ending: str) -> None:
    width = min(shutil.get_terminal_size().columns, COLUMNS) if sys.stdout.isatty() else COLUMNS
    print(to_text(document, is_verbose, ending, width, Console().color_system is not None), end="")


def to_text(
    document: Document,
    is_verbose: bool = False,
    ending: str = "",
    width: int = COLUMNS,
    has_colour: bool = False,
) -> str:
    """The caveats are the gravest first, and those that do not fit the screen are counted."""
    caveats, table = len(document.caveats), document.glance or document.main_table
    lines = LINES + max(len(table.rows if table else ()) - _USUAL_ROWS, 0)
    while True:
        parts = _everything(document, width) if is_verbose else _screen(document, caveats, width)
        text = "\n".join(_rendered(part, width, has_colour) for part in parts)
        text += f"\n{ending}\n" * bool(ending)  # a path must stay on one line
        if is_verbose or text.count("\n") <= lines or caveats <= _LEAST_CAVEATS:
            return text
        caveats -= 1


def _screen(document: Document, caveats: int, width: int) -> Iterator[Sequence[RenderableType]]:
    yield from ([_paragraph(each)] for each in document.verdict)
    if table := document.glance or document.main_table:
        yield [_grid(table, width), Text(printable(table.caption))]
    if document.caveats:
        left_out = counted(len(document.caveats) - caveats, "further caveat")
        more = [Paragraph(f"--verbose gives {left_out}.")] * (caveats < len(document.caveats))
        yield _caveats([*document.caveats[:caveats], *more])


def _everything(document: Document, width: int) -> Iterator[Sequence[RenderableType]]:
    yield [Text(printable(document.subtitle))]
    yield from ([_paragraph(each)] for each in document.verdict)
    if document.caveats:
        yield _caveats(document.caveats)
    for block in document.blocks:
        if isinstance(block, ReportTable) and (block.in_terminal or block is document.main_table):
            starred = " Here, * stands for bold." * bool(block.bold)  # which a log would lose
            yield [_grid(block, width), Text(printable(block.caption) + starred)]
        elif isinstance(block, Paragraph) and block.in_terminal:
            yield [_paragraph(block)]


def _paragraph(block: Paragraph) -> Text:
    lead = Text(printable(block.lead) + " " * bool(block.lead), _COLOURS[block.tone])
    return Text.assemble(lead, printable(block.text))


def _caveats(caveats: Sequence[Paragraph]) -> list[RenderableType]:
    bullets = RichTable.grid(padding=(0, 1))
    bullets.add_column(no_wrap=True)
    bullets.add_column(overflow="fold")
    for caveat in caveats:
        bullets.add_row("-", _paragraph(caveat))
    return [Text("Take care:", "bold"), bullets]


def _grid(table: ReportTable, width: int) -> RichTable:
    """Headings and names wrap to fit `width`, but a number is never cut."""
    cells = [
        [
            Text(f"*{cell}", "bold") if (place, column) in table.bold else Text(cell)
            for column, cell in enumerate(map(printable, row))
        ]
        for place, row in enumerate(table.rows)
    ]
    titles = list(map(printable, table.flat_header))
    widths = [
        max([*(row[n].cell_len for row in cells), *map(cell_len, _two_lines(title)), 1])
        for n, title in enumerate(titles)
    ]
    for _ in range(sum(widths) + _GAP * (len(widths) - 1) - width):
        widest = max(range(table.text_columns), key=widths.__getitem__, default=None)
        if widest is not None and widths[widest] > _NARROWEST:
            widths[widest] -= 1
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for n, (title, size) in enumerate(zip(titles, widths, strict=True)):
        is_text = n < table.text_columns
        grid.add_column(
            Text(title), justify="left" if is_text else "right", width=size, overflow="fold"
        )
    for row in cells:
        grid.add_row(*row)
    grid.width = sum(widths) + _GAP * (len(widths) - 1)
    return grid


def _two_lines(title: str) -> list[str]:
    """As narrow as two lines can hold it."""
    sizes = range(max(len(title) // 2, 1), len(title) + 2)
    wrapped = (textwrap.wrap(title, n, break_long_words=False) for n in sizes)
    return next(lines for lines in wrapped if len(lines) <= 2)


def _rendered(parts: Sequence[RenderableType], width: int, has_colour: bool) -> str:
    file = io.StringIO()
    for part in parts:
        room = max(width, getattr(part, "width", None) or 0)
        settings = {"force_terminal": has_colour, "force_jupyter": False, "legacy_windows": False}
        Console(file=file, width=room, highlight=False, **settings).print(part)  # type: ignore[arg-type]
    return "".join(f"{line.rstrip()}\n" for line in file.getvalue().splitlines())

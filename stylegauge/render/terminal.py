"""A report's main points, on stdout."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from stylegauge.render.document import Document, Paragraph, ReportTable
from stylegauge.text.escaping import printable

_COLOURS = {"plain": "bold", "good": "bold green", "bad": "bold red", "unsure": "bold yellow"}


def show(document: Document) -> None:
    """A report with a main table opens as its page does. Any other ends on its verdict."""
    console = Console(highlight=False)
    console.print(Text(printable(document.subtitle)), soft_wrap=True)
    shown = [b for b in document.blocks if isinstance(b, Paragraph | ReportTable) and b.in_terminal]
    if document.main_table:
        blocks = [*document.verdict, document.main_table, Paragraph("", "Details"), *shown]
    else:
        blocks = [*shown, *document.verdict]
    for block in blocks:
        console.print()
        if isinstance(block, ReportTable):
            show_table(block)
        else:
            lead = Text(printable(block.lead) + " " * bool(block.lead), _COLOURS[block.tone])
            console.print(Text.assemble(lead, printable(block.text)), soft_wrap=True)
    console.print()


def show_table(table: ReportTable) -> None:
    console = Console(highlight=False)
    # Bold type is lost in a pipe or a log.
    starred = " Here, * stands for bold." * bool(table.bold)
    console.print(Text(printable(table.caption) + starred), soft_wrap=True)
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, title in enumerate(table.flat_header):
        grid.add_column(
            Text(printable(title)), justify="left" if column < table.text_columns else "right"
        )
    for place, row in enumerate(table.rows):
        if place in table.rules:
            grid.add_row()
        cells = (
            Text(f"*{cell}", "bold") if (place, column) in table.bold else Text(cell)
            for column, cell in enumerate(map(printable, row))
        )
        grid.add_row(*cells)
    # A narrow terminal may wrap the lines, but must never cut a number short.
    Console(highlight=False, width=10_000).print(grid)

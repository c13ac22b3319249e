"""A report's main points, on stdout."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from stylegauge.core.escaping import printable
from stylegauge.reports.document import Document, Paragraph, Table

_COLOURS = {"plain": "bold", "good": "bold green", "bad": "bold red", "unsure": "bold yellow"}


def show(document: Document) -> None:
    """The verdict comes last, where the eye lands."""
    console = Console(highlight=False)
    console.print(Text(printable(document.subtitle)), soft_wrap=True)
    shown = [b for b in document.blocks if isinstance(b, Paragraph | Table) and b.in_terminal]
    for block in [*shown, *document.verdict]:
        console.print()
        if isinstance(block, Table):
            _show_table(console, block)
        else:
            lead = Text(printable(block.lead) + " " * bool(block.lead), _COLOURS[block.tone])
            console.print(Text.assemble(lead, printable(block.text)), soft_wrap=True)
    console.print()


def _show_table(console: Console, table: Table) -> None:
    console.print(Text(printable(table.caption)), soft_wrap=True)
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, title in enumerate(table.header):
        grid.add_column(
            Text(printable(title)), justify="left" if column < table.text_columns else "right"
        )
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    # A narrow terminal may wrap the lines, but must never cut a number short.
    Console(highlight=False, width=10_000).print(grid)

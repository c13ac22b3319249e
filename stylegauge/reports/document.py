"""What a report says, apart from the forms in which it is written."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Paragraph:
    """Plain text, which each form escapes in its own way."""

    text: str
    lead: str = ""  # shown in bold before the text
    tone: str = "plain"  # or "good", "bad", "unsure"
    in_terminal: bool = False


@dataclass(frozen=True)
class Table:
    """`rows` are for people. `records` hold the same values unrounded, for the CSV file."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    records: Sequence[Mapping[str, object]]
    text_columns: int = 1  # these come first, and are aligned left
    in_terminal: bool = False


@dataclass(frozen=True)
class Figure:
    """`draw` is called only where the figure is written, so the terminal needs no matplotlib."""

    name: str
    caption: str
    size: tuple[float, float]  # inches
    draw: Callable[["Canvas"], None]


Block = Paragraph | Table | Figure


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and figures under one heading."""

    title: str
    blocks: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    """A whole report, for the page and the terminal alike."""

    title: str
    subtitle: str
    verdict: list[Paragraph]
    sections: list[Section]

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]

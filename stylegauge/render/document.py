"""What a report says, apart from the forms in which it is written."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Paragraph:
    """Plain text, which each form escapes in its own way."""

    text: str
    lead: str = ""  # shown in bold before the text
    tone: str = "plain"  # or "good", "bad", "unsure"
    in_terminal: bool = False  # with --verbose

    def __str__(self) -> str:
        return f"{self.lead} {self.text}".strip()


@dataclass(frozen=True)
class ReportTable:
    """`rows` are for people. `records` hold the same values unrounded, for the CSV file."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    records: Sequence[Mapping[str, object]]
    text_columns: int = 1  # these come first, and are aligned left
    in_terminal: bool = False
    bold: Collection[tuple[int, int]] = ()  # (row, column)
    rules: Collection[int] = ()  # the rows that have a line above them
    spans: Sequence[tuple[str, int]] = ()  # a header above the header: a title and its columns
    notes: Sequence[str] = ()  # comments in the LaTeX file, for the paper's author

    @property
    def is_prose(self) -> bool:
        """Its cells are texts to be read, and must wrap."""
        return self.text_columns == len(self.header) > 2

    @property
    def flat_header(self) -> list[str]:
        """With each span's title in its columns, for a form that cannot join cells."""
        titles = [title for title, width in self.spans for _ in range(width)]
        if not titles:
            return self.header
        return [f"{t}: {cell}" if t else cell for t, cell in zip(titles, self.header, strict=True)]


@dataclass(frozen=True)
class Figure:
    """`draw` is called only where the figure is written, so the terminal needs no matplotlib."""

    name: str
    caption: str
    size: tuple[float, float]  # inches
    draw: Callable[["Canvas"], None]


Block = Paragraph | ReportTable | Figure


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and figures under one heading."""

    title: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return "-".join(re.findall(r"\w+", self.title.lower()))


@dataclass(frozen=True)
class Document:
    """A whole report, for the page, the terminal and a notebook alike.

    It is read in this order: the `verdict`, the `main_table`, the `caveats` and the `reasons`.
    """

    title: str
    subtitle: str
    verdict: list[Paragraph]
    sections: list[Section]
    main_table: ReportTable | None = None
    outputs: Callable[[int], str] | None = None  # to browse, as JSON of at most so many bytes
    caveats: Sequence[Paragraph] = ()  # those that could change the conclusion, with their cures
    glance: ReportTable | None = None  # a shorter main table, for one screen
    legend: str = ""  # stands under the main table on the page, but is no part of its caption
    reasons: Section | None = None  # real texts that show why the verdict is as it is
    method: str = ""  # a paragraph for a paper, in which [@key] cites a work of cards/citations.py

    def reworded(self, change: Callable[[str], str]) -> "Document":
        """With that change to the verdict and the caveats."""
        verdict, caveats = (
            [replace(each, text=change(each.text), lead=change(each.lead)) for each in part]
            for part in (self.verdict, self.caveats)
        )
        return replace(self, verdict=verdict, caveats=caveats)

    @property
    def all_sections(self) -> list[Section]:
        return [each for each in (self.reasons, *self.sections) if each and each.blocks]

    @property
    def blocks(self) -> list[Block]:
        opening = [self.main_table] if self.main_table else []
        return [*opening, *(block for section in self.all_sections for block in section.blocks)]

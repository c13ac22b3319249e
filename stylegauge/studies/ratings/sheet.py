"""A packet as a workbook."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase
from textwrap import shorten

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet
from rich.cells import cell_len

from stylegauge.studies.ratings.instructions import (
    TASK,
    TEXT_COLUMNS,
    Briefing,
    Question,
)
from stylegauge.studies.ratings.sample import PacketItem
from stylegauge.text.escaping import without_controls
from stylegauge.text.tokens import direction

_WIDTHS, _PAGE = (50, 80, 160, 250), 110  # of columns, in characters
_FEW_LINES = 12
_LINE, _TALLEST = 15, 409  # rows' heights, in points; Excel allows no more
_FILLED = 0.85  # of a line, as words are not broken
_LEFT_TO_RIGHT = Alignment("left", "top", wrap_text=True, readingOrder=1)
_RIGHT_TO_LEFT = Alignment("right", "top", wrap_text=True, readingOrder=2)
_PLAIN, _BOLD = Font("Calibri", 11), Font("Calibri", 11, b=True)
_RULE = Border(bottom=Side("thin", color="D5DAE0"))
_TO_FILL = PatternFill("solid", fgColor="FDF7E8")


def write_sheet(path: Path, rater: str, items: Sequence[PacketItem], briefing: Briefing) -> bool:
    """Returns False, and writes nothing, if a row would hide the end of its text."""
    book = Workbook()
    book.properties.title = briefing.title(rater)
    book.active.title = "Ratings"  # it comes first, to be saved as CSV
    _fill_ratings(book.active, rater, items, briefing.questions)
    sheet = book.create_sheet("Instructions")
    sheet.column_dimensions["A"].width = _PAGE
    for row, (text, is_heading) in enumerate(_instructions(briefing, rater), 1):
        _put(sheet, row, 1, text, is_heading)
    if max(map(_fit_rows, book)) > _TALLEST:
        return False
    book.save(path)
    return True


def _fill_ratings(
    sheet: Worksheet, rater: str, items: Sequence[PacketItem], questions: Sequence[Question]
) -> None:
    for column, name in enumerate([*TEXT_COLUMNS, *(q.aspect for q in questions)], 1):
        _put(sheet, 1, column, name, is_bold=True)
    for row, item in enumerate(items, 2):
        texts = item.id, rater, item.target_style, item.source, item.output
        for column, text in enumerate(texts, 1):
            _put(sheet, row, column, text).border = _RULE
    widths = _width([item.source for item in items]), _width([item.output for item in items])
    for letter, width in zip("ABCDE", (21, 10, 16, *widths), strict=True):
        sheet.column_dimensions[letter].width = width
    for letter, question in zip(ascii_uppercase[len(TEXT_COLUMNS) :], questions, strict=False):
        cells = f"{letter}2:{letter}{len(items) + 1}"
        sheet.add_data_validation(_one_to_five(question, cells))
        for (cell,) in sheet[cells]:
            cell.fill, cell.border, cell.alignment = _TO_FILL, _RULE, Alignment("center", "top")
    sheet.freeze_panes = "A2"
    sheet.sheet_view.selection[0].activeCell = sheet.sheet_view.selection[0].sqref = "F2"


def _put(sheet: Worksheet, row: int, column: int, text: str, is_bold: bool = False) -> Cell:
    # A spreadsheet would read _x0041_ as the letter A.
    text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", without_controls(text))
    cell = sheet.cell(row, column, text)
    # Never a formula or a number, even once the rater has clicked into it.
    cell.data_type, cell.quotePrefix = "s", True
    cell.alignment = _RIGHT_TO_LEFT if direction(text) == "rtl" else _LEFT_TO_RIGHT
    cell.font = _BOLD if is_bold else _PLAIN
    return cell


def _width(texts: Sequence[str]) -> int:
    """Wider than a screen only where a row could not otherwise show a whole text."""
    most_lines = (_FEW_LINES, *[(_TALLEST - _LINE // 2) // _LINE] * (len(_WIDTHS) - 1))
    fitting = (
        width
        for width, most in zip(_WIDTHS, most_lines, strict=True)
        if all(_lines(text, width) <= most for text in texts)
    )
    return next(fitting, _WIDTHS[-1])


def _fit_rows(sheet: Worksheet) -> int:
    """Not every program does so on opening. Returns the height that the tallest row needs."""
    heights = [
        _LINE
        * max(_lines(c.value or "", sheet.column_dimensions[c.column_letter].width) for c in row)
        + _LINE // 2
        for row in sheet.iter_rows()
    ]
    for number, height in enumerate(heights, 1):
        sheet.row_dimensions[number].height = min(height, _TALLEST)
    return max(heights)


def _lines(text: str, width: float) -> int:
    return sum(math.ceil(max(cell_len(line), 1) / (_FILLED * width)) for line in text.split("\n"))


def _one_to_five(question: Question, cells: str) -> DataValidation:
    """The question appears beside the selected cell."""
    title, text = question.aspect[:32], shorten(question.text, 140)  # Excel has limits for both
    return DataValidation(
        type="whole",
        operator="between",
        formula1="1",
        formula2="5",
        sqref=cells,
        allow_blank=True,
        showInputMessage=True,
        promptTitle=title,
        prompt=f"{text}\n{_scale(question)}\nRead the sheet Instructions first.",
        showErrorMessage=True,
        error="Give a whole number from 1 to 5.",
    )


def _scale(question: Question) -> str:
    return ", ".join(f"{number} = {words}" for number, words in enumerate(question.scale, 1))


def _instructions(briefing: Briefing, rater: str) -> Iterator[tuple[str, bool]]:
    """(paragraph, whether it is a heading)"""
    yield briefing.title(rater), True
    yield from ((text, False) for text in (*TASK, *briefing.notes.splitlines()) if text)
    for question in briefing.questions:
        yield f"{question.aspect}: {question.text}", True
        yield f"{_scale(question)}. {question.advice}", False
    for style, texts in briefing.examples.items():
        yield f"Examples of the style {style}", True
        yield from ((text, False) for text in texts)
    yield "When you have finished", True
    yield "Save this file and send it back. Delete no row, even one that you left empty.", False

"""A packet as a workbook."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from stylegauge.reports.rating.instructions import QUESTIONS, TASK, TEXT_COLUMNS, Briefing, Question
from stylegauge.studies.rating.sample import Item

_NARROW, _WIDE, _MOST_LINES = 45, 75, 27  # Excel lets a row be no taller
LONGEST_SHOWN = _WIDE * _MOST_LINES
_BY_FIRST_LETTER = Alignment(wrap_text=True, vertical="top", readingOrder=0)
_RULE = Border(bottom=Side("thin", color="D5DAE0"))
_TO_FILL = PatternFill("solid", fgColor="FDF7E8")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_sheet(path: Path, rater: str, items: Sequence[Item], briefing: Briefing) -> None:
    """The ratings are on the first sheet, which is the one that is saved as CSV."""
    book = Workbook()
    book.active.title = "Ratings"
    _fill_ratings(book.active, rater, items)
    sheet = book.create_sheet("Instructions")
    sheet.column_dimensions["A"].width = 110
    for row, (text, is_heading) in enumerate(_instructions(briefing), 1):
        _put(sheet, row, 1, text, is_heading)
    book.save(path)


def _fill_ratings(sheet: Worksheet, rater: str, items: Sequence[Item]) -> None:
    for column, name in enumerate([*TEXT_COLUMNS, *(q.aspect for q in QUESTIONS)], 1):
        _put(sheet, 1, column, name, is_bold=True)
    for row, item in enumerate(items, 2):
        texts = item.id, rater, item.target_style, item.source, item.output
        for column, text in enumerate(texts, 1):
            _put(sheet, row, column, text).border = _RULE
    is_long = any(len(item.source) > 10 * _NARROW for item in items)
    for letter, width in zip(
        "ABCDE", (18, 9, 14, *[_WIDE if is_long else _NARROW] * 2), strict=True
    ):
        sheet.column_dimensions[letter].width = width
    for letter, question in zip("FGH", QUESTIONS, strict=True):
        cells = f"{letter}2:{letter}{len(items) + 1}"
        sheet.add_data_validation(_one_to_five(question, cells))
        for (cell,) in sheet[cells]:
            cell.fill, cell.border, cell.alignment = _TO_FILL, _RULE, Alignment("center", "top")
    sheet.freeze_panes = "A2"
    sheet.sheet_view.selection[0].activeCell = sheet.sheet_view.selection[0].sqref = "F2"


def _put(sheet: Worksheet, row: int, column: int, text: str, is_bold: bool = False) -> Cell:
    # A spreadsheet would read _x0041_ as the letter A.
    text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", _NOT_IN_XML.sub(" ", text))
    cell = sheet.cell(row, column, text)
    # Never a formula or a number, even once the rater has clicked into it.
    cell.data_type, cell.quotePrefix = "s", True
    cell.alignment, cell.font = _BY_FIRST_LETTER, Font(name="Calibri", size=11, bold=is_bold)
    return cell


def _one_to_five(question: Question, cells: str) -> DataValidation:
    """The question appears beside the selected cell."""
    return DataValidation(
        type="whole",
        operator="between",
        formula1="1",
        formula2="5",
        sqref=cells,
        allow_blank=True,
        showInputMessage=True,
        promptTitle=question.aspect,
        prompt=f"{question.text}\n{_scale(question)}\nRead the sheet Instructions first.",
        showErrorMessage=True,
        error="Give a whole number from 1 to 5.",
    )


def _scale(question: Question) -> str:
    return ", ".join(f"{number} = {words}" for number, words in enumerate(question.scale, 1))


def _instructions(briefing: Briefing) -> Iterator[tuple[str, bool]]:
    """(paragraph, whether it is a heading)"""
    yield "Rating rewrites", True
    yield from ((text, False) for text in (*TASK, briefing.notes) if text)
    for question in QUESTIONS:
        yield f"{question.aspect}: {question.text}", True
        yield f"{_scale(question)}. {question.advice}", False
    for style, texts in briefing.examples.items():
        yield f"Examples of the style {style}", True
        yield from ((text, False) for text in texts)
    yield "When you have finished", True
    yield "Save this file and send it back. Delete no row, even one that you left empty.", False

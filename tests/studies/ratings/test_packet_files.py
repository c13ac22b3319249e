"""The spreadsheet and the key."""

import csv
import io
import json

import openpyxl
import pytest

from stylegauge.render.document import ReportTable
from stylegauge.render.tables import to_csv
from tests.studies.ratings.packets import (
    AWKWARD,
    DIRECTIONS,
    SOURCES,
    STYLE,
    formulas,
    make_awkward_packet,
    make_packets,
)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return make_awkward_packet(tmp_path_factory.mktemp("awkward"))


def test_text_stays_text_in_the_spreadsheet(out):
    book = openpyxl.load_workbook(out / "packets/rater-1.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {*AWKWARD, STYLE} <= {cell.value for cell in cells}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_csv_has_a_formula_whatever_separates_its_cells(out, separator):
    table = ReportTable(
        "t", "", [], [], [{text: text, "list": [text], "n": -1.5} for text in AWKWARD]
    )
    for text in ((out / "key.csv").read_text("utf-8-sig"), to_csv(table)):
        assert "2+3" in text and not formulas(text, separator)
    assert {line["n"] for line in csv.DictReader(io.StringIO(to_csv(table)))} == {"-1.5"}


def test_the_sheet_runs_the_way_of_most_letters(tmp_path):
    make_packets(tmp_path, {"mine": list(DIRECTIONS)}, sources=list(DIRECTIONS), raters=1)
    sheet = openpyxl.load_workbook(tmp_path / "packets/rater-1.xlsx").active
    orders = {cell.value: cell.alignment.readingOrder for cell in sheet["D"][1:]}
    assert orders == {text: {"ltr": 1, "rtl": 2}[way] for text, way in DIRECTIONS.items()}


@pytest.mark.parametrize(("words", "has_sheet"), [(700, True), (2000, False)])
def test_no_sheet_hides_the_end_of_a_text(tmp_path, words, has_sheet):
    outputs = {"mine": [text + " more" * words for text in SOURCES[:3]]}
    results = make_packets(tmp_path, outputs, sources=SOURCES[:3], raters=1)
    sheet = tmp_path / "packets/rater-1.xlsx"
    assert sheet.exists() == has_sheet and sheet.with_suffix(".html").exists()
    recorded = json.loads((tmp_path / "stylegauge.json").read_text())["warnings"]
    assert recorded == results["warnings"]
    assert ("no_spreadsheet" in [warning["code"] for warning in recorded]) != has_sheet
    if has_sheet:  # a row has at most 27 lines
        assert 27 * openpyxl.load_workbook(sheet).active.column_dimensions["E"].width > 5 * words

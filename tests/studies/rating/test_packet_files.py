"""The page in a real browser, and the spreadsheet."""

import re

import openpyxl
import pytest

from tests.studies.rating.packets import ASPECTS, make_packets, read_csv, read_sheet

AWKWARD = [
    "</script><script>document.title='ran'</script>",
    "<!--<script><img src=x onerror=\"document.title='ran'\">",
    '=HYPERLINK("x","y")',
    "+1;=2+3",
    "@SUM(1)\n-4+5",
    '{{ 7*7 }} &amp; "quoted", too',
    "007",
    "שלום עולם 🙂",
    "#N/A",
]
STYLE = "=<b>bold</b>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "notes.txt").write_text(AWKWARD[0])
    outputs = {"mine": [*AWKWARD[1:], ""]}
    options = {"sources": AWKWARD, "to": STYLE, "instructions": folder / "notes.txt"}
    make_packets(folder, outputs, raters=1, **options)
    return folder


@pytest.fixture
def page(open_report, out):
    opened = open_report(out / "packets/rater-1.html")
    yield opened
    opened.close()


def saved(page, folder):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(folder / "saved.csv")
    return read_csv(folder / "saved.csv")


def ratings_of(lines):
    return ["".join(line[aspect] or "." for aspect in ASPECTS) for line in lines]


def test_text_stays_text_in_the_spreadsheet(out):
    book = openpyxl.load_workbook(out / "packets/rater-1.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {*AWKWARD, STYLE} <= {cell.value for cell in cells}


def test_text_stays_text_in_the_page_and_in_its_csv(page, out, tmp_path):
    assert page.text_content("#instructions p.text") == AWKWARD[0]
    page.keyboard.press("Enter")
    lines = read_sheet(out, "rater-1")
    for line in lines:
        shown = page.locator("#target_style, #source, #output").all_text_contents()
        assert shown == [STYLE, line["source"], line["output"] or ""]
        page.keyboard.press("ArrowRight")
    assert page.title() == "Rating rewrites: rater-1" and page.locator("img").count() == 0
    assert page.text_content("#outcome") == f"You have rated 0 of {len(lines)} items."
    returned = saved(page, tmp_path)
    assert [line["item"] for line in returned] == [line["item"] for line in lines]
    assert AWKWARD[5] in [line["source"] for line in returned]
    for cell in (cell for line in returned for cell in line.values()):
        assert not re.search(r"(^|[;\n])[=+\-@]", cell)
    key = read_csv(out / "key.csv")
    assert not any(cell.startswith(tuple("=+-@")) for line in key for cell in line.values())


def test_the_keyboard_answers_corrects_and_skips(page, tmp_path):
    keys = "Enter 1 2 3 4 Enter 5 Enter ArrowRight 4 4 4 ArrowLeft ArrowLeft ArrowDown 5"
    for key in keys.split():
        page.keyboard.press(key)
    assert ratings_of(saved(page, tmp_path)[:4]) == ["153", "5..", "444", "..."]


def test_a_phone_keeps_the_ratings_of_a_closed_tab(page, out):
    phone = page.context.browser.new_context(
        viewport={"width": 320, "height": 640}, is_mobile=True, has_touch=True
    )
    first = phone.new_page()
    first.goto(page.url)
    first.tap("#start")
    first.keyboard.type("444\n")
    first.tap("#style [value='2']")
    assert first.evaluate("document.documentElement.scrollWidth") == 320
    first.close()
    second = phone.new_page()
    second.goto(page.url)
    assert second.text_content("#position") == "Item 2" and second.is_checked("#style [value='2']")
    assert second.text_content("#count").startswith("1 of")
    phone.close()


def test_a_browser_that_stores_nothing_says_so_and_still_saves(page, tmp_path):
    assert not page.is_visible("#no-storage")
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1; }})")
    page.reload()
    assert page.is_visible("#no-storage")
    page.keyboard.type("\n345")
    assert ratings_of(saved(page, tmp_path))[0] == "345"

"""A made-up rating study, and what a careful rater makes of its packets."""

import csv
import io
from itertools import product

import openpyxl

import stylegauge

ASPECTS = ("style", "content", "fluency")
_THINGS = [
    "soup",
    "garden",
    "letter",
    "engine",
    "harbour",
    "violin",
    "pillow",
    "market",
    "tunnel",
    "jacket",
]
_DEEDS = ["upset", "bored", "puzzled", "chilled", "delayed", "annoyed"]
SOURCES = [f"{thing} {deed} {n}" for n, (thing, deed) in enumerate(product(_THINGS, _DEEDS))]
SYSTEMS = {
    "alpaca": [f"{text} kindly" for text in SOURCES],
    "bison": [f"{text} {'rudely' if n % 3 else 'kindly'}" for n, text in enumerate(SOURCES)],
}
TEST = {"sources": SOURCES, "to": "polite"}
AWKWARD = [
    "</script><script>document.title='ran'</script>",
    "<!--<script><img src=x onerror=\"document.title='ran'\">",
    '=HYPERLINK("x","y")',
    "+1;=2+3",
    "fine;=1+1",
    "@SUM(1)\n-4+5",
    '{{ 7*7 }} &amp; "quoted", too',
    "007",
    "שלום עולם 🙂",
    "#N/A",
    "a verse\n    and its indent",
    "long" * 40,
]
STYLE = "=<b>bold</b>" + "er" * 30
DIRECTIONS = {
    "iPhone هو هاتف جميل جدا": "rtl",
    "@dana תודה רבה לך": "rtl",
    "שלום is a greeting": "ltr",
    "12 345": "ltr",
}


def make_packets(out, systems=SYSTEMS, **options):
    return stylegauge.rate(systems, out=out, **TEST | {"sample": 12} | options)


def make_awkward_packet(out):
    (out / "notes.txt").write_text(f"{AWKWARD[0]}\n\n{'long' * 40}")
    outputs = {"mine": [*AWKWARD[2:], "", "a\0b"]}
    options = {"sources": AWKWARD, "to": STYLE, "instructions": out / "notes.txt"}
    make_packets(out, outputs, raters=1, keep_typography=True, ignore_checks=True, **options)
    return out


def formulas(text, separator):
    """The cells that a spreadsheet would run, if it split the lines at `separator`."""
    lines = csv.reader(io.StringIO(text), delimiter=separator)
    cells = (cell.strip() for line in lines for cell in line)
    return [cell for cell in cells if cell.startswith(tuple("=+-@")) and cell != "-1.5"]


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def read_sheet(out, rater):
    header, *rows = openpyxl.load_workbook(out / f"packets/{rater}.xlsx")["Ratings"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def careful(source, output):
    """Style, content and fluency, from the two texts alone."""
    return 5 if output.endswith("kindly") else 2, 5 if output.startswith(source) else 1, 4

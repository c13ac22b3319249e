"""A made-up rating study, and what a careful rater makes of its packets."""

import csv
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


def make_packets(out, systems=SYSTEMS, **options):
    return stylegauge.rate(systems, out=out, **TEST | {"sample": 12} | options)


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def read_sheet(out, rater):
    header, *rows = openpyxl.load_workbook(out / f"packets/{rater}.xlsx")["Ratings"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def careful(source, output):
    """Style, content and fluency, from the two texts alone."""
    return 5 if output.endswith("kindly") else 2, 5 if output.startswith(source) else 1, 4

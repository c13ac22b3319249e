"""Prose is full of commas, and detectors that ignore the header take them for the separator."""

import pytest

from stylegauge.files.tables.reading import parse_table

PROSE = [f"Well, it rained on day {day}, and we stayed in." for day in range(30)]


@pytest.mark.parametrize("header", [["text"], ["source", "output"]])
def test_commas_in_prose_do_not_split_it(header):
    rows = [header, *([text] * len(header) for text in PROSE)]
    table = parse_table("\n".join(map("\t".join, rows)).encode(), "t", header)
    assert table.columns == dict.fromkeys(header, PROSE)

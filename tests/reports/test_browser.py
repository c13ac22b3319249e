"""The outputs in an audit's page."""

import json
import random
import re

import pandas as pd
import pytest

import stylegauge
from stylegauge.render import page as pages
from stylegauge.render.document import Document, Figure, ReportTable, Section
from tests.studies.ratings.packets import DIRECTIONS
from tests.support import flipped, without_rendering

MARKUP = "</script><!--<script><img src=x onerror=document.title=1> &amp; {{ 7 * 7 }}"
NAME = "<b>bold</b>"


def data_of(folder):
    page = (folder / "report.html").read_text("utf-8")
    return json.loads(re.search(r'id="outputs-data">(.*?)</script>', page)[1])


@pytest.fixture(scope="module")
def folder(reviews, sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("browsed")
    systems = {NAME: [MARKUP, *flipped(sources[1:])], "half": flipped(sources, 0.5)}
    with without_rendering():
        stylegauge.audit(systems, dataset=reviews, out=out)
    return out


def matching(page):
    return int(re.search(r"([\d,]+) matching", page.inner_text("#count"))[1].replace(",", ""))


def test_the_filters_find_what_the_rows_hold(folder, open_report):
    page, rows = open_report(folder / "report.html"), pd.read_parquet(folder / "rows.parquet")
    assert page.locator(".output .who").first.inner_text() == NAME
    assert page.locator(".output .said").nth(1).inner_text() == MARKUP
    assert page.locator("#outputs img, #outputs b").count() == 0
    page.click("[name=toggle]")
    assert "No output" in page.inner_text("#count")
    page.get_by_label("half", exact=True).check()
    half = rows[rows.system == "half"]
    assert matching(page) == len(half)
    page.click("[name=next]")
    assert page.locator("#matches h3").first.inner_text().startswith("Line 11,")
    page.select_option("[name=fault]", label="copies the input")
    assert matching(page) == (half.source == half.output).sum() > 0
    assert page.locator("#matches ins, #matches del").count() == 0
    page.select_option("[name=fault]", "all")
    page.select_option("[name=score]", label="accuracy (%)")
    page.fill("[name=least]", "50")
    assert 0 < matching(page) == half.accuracy.sum() < len(half)
    page.fill("[name=least]", "")
    page.select_option("[name=score]", label="reference BLEU")
    page.select_option("[name=order]", "lowest")
    lowest = page.locator(".output > .aside").first.inner_text().split()[0]
    assert float(lowest) == pytest.approx(half.reference_bleu.min(), abs=0.05)


def test_edits_are_marked_in_any_script(tmp_path, open_report, blank_figures):
    opening = "word " * 390
    pairs = {
        "the soup was cold , sadly": ("the hot soup was fine , sadly", ["cold"], ["hot", "fine"]),
        "我讨厌这里": ("我喜欢这里", ["讨厌"], ["喜欢"]),
        "gone": ("", ["gone"], []),
        # What follows the cut may be in both, so the source's last words are not marked.
        opening + "a b c d e f " * 9: ("So, " + opening + "a b c d e f " * 9, [], ["So,"]),
    }
    outputs = [output for output, *_ in pairs.values()]
    stylegauge.audit({"mine": outputs}, sources=list(pairs), out=tmp_path)
    page = open_report(tmp_path / "report.html")
    for place, (_, deleted, added) in enumerate(pairs.values()):
        output = page.locator("#matches article").nth(place)
        assert output.locator("del").all_inner_texts() == deleted
        assert output.locator("ins").all_inner_texts() == added
    assert "cut after 2,000 characters" in page.inner_text("#outputs-note")


def test_a_page_without_room_keeps_a_rare_fault(tmp_path, monkeypatch, blank_figures):
    monkeypatch.setattr(pages, "LARGEST_PAGE", 80_000)
    luck = random.Random(0)
    sources = [" ".join(f"<слово{luck.randrange(999)}" for _ in range(9)) for _ in range(900)]
    outputs = [f"{source} да" for source in sources]
    outputs[777] = ""
    stylegauge.audit({"mine": outputs}, sources=sources, out=tmp_path)
    assert 70_000 < (tmp_path / "report.html").stat().st_size <= 80_000
    data = data_of(tmp_path)
    lines = [line for line, *_ in data["sources"]]
    assert 778 in lines and f"room for {len(lines)} of the 900 texts" in data["note"]
    assert all(outputs[line - 1].startswith(each[0][2]) for line, _, _, each in data["sources"])


def test_tables_and_figures_cannot_outgrow_the_page():
    table = ReportTable("many", "", ["name"], [["x" * 100]] * 60_000, [])
    figures = [Figure(name, "", (1, 1), print) for name in "abc"]
    document = Document("", "", [], [Section("All", [table, *figures])])
    page = pages.to_page(document, dict.fromkeys("abc", bytes(1_500_000)))
    assert len(page) < 5_000_000
    assert b"tables/many.csv has them all" in page and b"no room for figures/b.png" in page


def test_the_texts_are_not_shared_unawares(folder, sources, tmp_path):
    assert "Yelp's terms restrict" in data_of(folder)["note"]
    (staged,) = stylegauge.publish(folder, "me/audit", stage=tmp_path / "staged")
    assert "Yelp's terms" in staged["restriction"]
    (tmp_path / "alone").mkdir()
    (tmp_path / "alone/results.json").write_bytes((folder / "results.json").read_bytes())
    with without_rendering():
        stylegauge.report(tmp_path / "alone")
    page = (tmp_path / "alone/report.html").read_text("utf-8")
    assert "<script" not in page and not any(source in page for source in sources)


def test_a_text_runs_the_way_of_most_of_its_letters(tmp_path, open_report, blank_figures):
    texts = list(DIRECTIONS)
    stylegauge.audit({"mine": texts}, sources=texts, out=tmp_path)
    table = ReportTable("texts", "", ["text"], [[text] for text in texts], [])
    document = Document("", "", [], [Section("All", [table])])
    (tmp_path / "table.html").write_bytes(pages.to_page(document, {}))
    for name, cells in (("report.html", ".said"), ("table.html", "td")):
        ways = open_report(tmp_path / name).eval_on_selector_all(
            cells, "(all) => all.map((each) => [each.innerText, getComputedStyle(each).direction])"
        )
        assert dict(ways) == DIRECTIONS


def test_dark_mode_has_light_text_on_a_dark_page(study, open_report):
    page = open_report(study / "report.html")
    colours = "[getComputedStyle(document.body).color, getComputedStyle(document.body).background]"
    light = page.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    reds = [int(each[4:].partition(",")[0]) for each in light + page.evaluate(colours)]
    assert [red > 128 for red in reds] == [False, True, True, False]

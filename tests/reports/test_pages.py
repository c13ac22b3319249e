"""Each kind of report in a browser, on a phone and a desktop. `make acceptance` adds Firefox."""

import re
import shutil
from functools import partial

import pandas as pd
import pytest

import stylegauge
from tests.stand_ins import forget_the_quality_module, use_stand_ins
from tests.studies.ratings.tabs import ChromiumTab, wait_for
from tests.support import ROOT, flipped, held_out, review

ARABIC = "iPhone جديد وجميل جدا"
SOURCES = [f"{review(n, 'negative')} price" for n in range(40)]
SOURCES[:3] = [f"{ARABIC} awful", "the ice was cold", "这个冰块 awful"]
LONG_NAME = "a_system_with_a_very_long_name_and_no_space_in_it"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    root = tmp_path_factory.mktemp("reports")
    systems = {"best": flipped(SOURCES), LONG_NAME: flipped(SOURCES, 0.4)}
    ratings = pd.DataFrame(
        {"system": system, "row": row, "rater": rater, "overall": 2 + 3 * (text != SOURCES[row])}
        for system, outputs in systems.items()
        for row, text in enumerate(outputs)
        for rater in "abc"
    )
    with pytest.MonkeyPatch.context() as patch:
        use_stand_ins(patch)
        stylegauge.audit(systems, sources=SOURCES, to="positive", out=root / "quality")
        stylegauge.audit(
            systems, sources=SOURCES, to="positive", ratings=ratings, out=root / "rated"
        )
    forget_the_quality_module()
    stylegauge.report([root / "quality", root / "rated"], out=root / "joined")
    rows = held_out(by_topic=0.5, rows=400).replace({"topic": {0: ARABIC}})
    stylegauge.shortcut(rows.astype({"topic": str}), out=root / "shortcut")
    (root / "probe").mkdir()
    shutil.copy(
        ROOT / "tests/release/results_of_0_2/overlap-bert.json", root / "probe/results.json"
    )
    stylegauge.report(root / "probe")
    return root


@pytest.fixture(scope="module")
def new_tab(open_report, reports):
    page = open_report(reports / "joined/report.html")
    yield partial(ChromiumTab, page.context.browser)
    page.close()


@pytest.fixture(scope="module", params=["large phone", "desktop"])
def tab(request, new_tab, tmp_path_factory):
    opened = new_tab(request.param, tmp_path_factory.mktemp("browser"), False)
    yield opened
    opened.close()


def every(tab, selector, expression):
    return tab.js(f"Array.from(document.querySelectorAll('{selector}'), e => {expression})")


def download(tab, name):
    """By keyboard."""
    before = set(tab.downloads())
    tab.of(f'a[download="{name}"]', "focus()")
    tab.press("Enter")
    (path,) = wait_for(lambda: set(tab.downloads()) - before)
    assert path.suffix == f".{name.rpartition('.')[2]}"
    return path.read_bytes()


def search(tab, words, **fields):
    """The number of matching outputs, and the words that are highlighted."""
    for name, value in {"search": words, **fields}.items():
        tab.of(f"[name={name}]", "checked = true" if value is True else f"value = '{value}'")
    tab.of("#filters", "dispatchEvent(new Event('input'))")
    return len(every(tab, ".output", "1")), set(every(tab, "mark.found", "e.textContent"))


@pytest.mark.parametrize("kind", ["quality", "rated", "joined", "shortcut", "probe"])
def test_a_page_fits_the_screen_and_offers_each_table_and_figure(tab, reports, kind):
    tab.open(reports / kind / "report.html")
    assert tab.js("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    files = [*(reports / kind).glob("tables/*.[tc]*"), *(reports / kind).glob("figures/*.pdf")]
    offered = every(tab, "a[download]", "e.download")
    assert sorted(offered) == sorted([p.name for p in files] + ["method.tex", "references.bib"])
    assert all(every(tab, "img", "e.naturalWidth > 400 && e.alt.length > 10"))
    cues = every(
        tab, ".scroll", "[e.scrollWidth > e.clientWidth, e.querySelector('.cue').offsetWidth > 0]"
    )
    assert all(overflows == has_cue for overflows, has_cue in cues)


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("quality", "tables/results.tex"),
        ("rated", "tables/agreement.csv"),
        ("probe", "figures/probe.pdf"),
    ],
)
def test_a_download_is_the_file_in_the_folder(tab, reports, kind, path):
    tab.open(reports / kind / "report.html")
    assert download(tab, path.partition("/")[2]) == (reports / kind / path).read_bytes()


def test_the_method_cites_what_the_bibtex_has(tab, reports):
    tab.open(reports / "rated/report.html")
    method, entries = (download(tab, name).decode() for name in ("method.tex", "references.bib"))
    cited = {part.partition("}")[0] for part in method.split(r"\cite{")[1:]}
    assert cited == set(re.findall(r"@\w+{(\w+),", entries))
    assert "holm" in cited and "3 raters gave 240 ratings" in tab.text("#cite")


def test_search_finds_whole_words_in_the_outputs(tab, reports):
    tab.open(reports / "quality/report.html")
    assert search(tab, "ICE") == (2, {"ice"})
    assert search(tab, "冰") == (2, {"冰"})
    assert search(tab, "جديد") == (2, {"جديد"})
    assert search(tab, "(") == (0, set())
    in_outputs = search(tab, "ice was cold")[0]
    assert in_outputs < search(tab, "ice was cold", within="sources")[0] == 2
    assert search(tab, "ice", within="outputs", parts=True) == (20, {"ice"})
    assert "with 76 matching outputs" in tab.text("#count")


@pytest.mark.parametrize(("kind", "cells"), [("quality", ".said"), ("shortcut", "td")])
def test_a_text_has_the_direction_of_most_of_its_letters(tab, reports, kind, cells):
    tab.open(reports / kind / "report.html")
    found = every(tab, cells, "[e.textContent.includes('جديد'), getComputedStyle(e).direction]")
    assert {tuple(each) for each in found} == {(True, "rtl"), (False, "ltr")}


def test_the_first_score_is_in_view_and_the_names_stay(tab, reports):
    tab.open(reports / "quality/report.html")
    first_row = "#table-results tbody tr:first-child td"
    assert every(tab, first_row, "e.getBoundingClientRect().right")[1] < tab.js("innerWidth")
    before = every(tab, first_row, "e.getBoundingClientRect().left")[0]
    tab.of("#table-results .scroll", "scrollLeft = 150")
    assert every(tab, first_row, "e.getBoundingClientRect().left")[0] == pytest.approx(
        before, abs=2
    )


def test_it_opens_with_outputs_in_which_the_best_two_differ(tab, reports):
    tab.open(reports / "quality/report.html")
    rows = every(tab, "#table-differences tbody tr", "Array.from(e.cells, c => c.textContent)")
    assert len(rows) == 3
    for line, source, best, second, _ in rows:
        assert source == second == SOURCES[int(line) - 1] and [best] == flipped([source])

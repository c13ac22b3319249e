import json
import shutil

import pandas as pd
import pytest

import stylegauge
from stylegauge.studies.overlap.report.verdict import verdict
from tests.support import contents


@pytest.fixture
def results(study):
    return json.loads((study / "results.json").read_text())


def test_the_page_shows_its_figures_and_tables(study, results, open_report):
    page = open_report(study / "report.html")
    widths = page.eval_on_selector_all("figure img", "images => images.map(i => i.naturalWidth)")
    assert len(widths) == 3 and min(widths) > 400
    assert page.locator("table").count() == 7
    cell = page.locator("#table-accuracy_k2 tbody tr").first.locator("td").last
    assert cell.is_visible()
    assert cell.inner_text() == f"{results['k']['2']['accuracy'][0][0][-1] * 100:.1f}"
    assert "takes the content shortcut" in page.locator("#verdict").inner_text()


def test_every_table_and_figure_is_written_in_every_form(study, results):
    names = set(contents(study))
    assert {f"tables/hoa.{suffix}" for suffix in ("md", "tex", "csv")} <= names
    assert {"figures/hoa.pdf", "figures/hoa.png", "figures/accuracy_k3.pdf"} <= names
    table = pd.read_csv(study / "tables/hoa.csv", index_col="k")
    assert table.hoa_low[2] == pytest.approx(results["k"]["2"]["hoa"]["low"])


def test_report_redraws_the_same_files(study, tmp_path):
    out = shutil.copytree(study, tmp_path / "out")
    shutil.rmtree(out / "figures")
    stylegauge.report(out)
    assert contents(out) == contents(study)


def test_results_alone_can_be_drawn_and_names_stay_text(results, tmp_path, open_report):
    name = "<script>document.title='x'</script> $\\frac$"
    results["model"] = results["dataset"]["name"] = results["k"]["2"]["styles"][0] = name
    (tmp_path / "results.json").write_text(json.dumps(results))
    stylegauge.report(tmp_path)
    page = open_report(tmp_path / "report.html")
    assert page.locator("script").count() == 0
    assert name in page.locator(".subtitle").inner_text()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("shortcut", "takes the content shortcut"),
        ("drop_only", "not shown to help"),
        ("no_shortcut", "no shortcut"),
        ("nothing_learned", "neither style nor content"),
        ("narrow_grid", "too narrow to tell"),
        ("too_small", "too small to tell"),
    ],
)
def test_every_verdict_is_drawn_from_the_numbers(results, code, words):
    result = results["k"]["2"] | {"verdict": code}
    result["own_accuracy"]["value"], result["shifted_accuracy"]["value"] = 0.931, 0.558
    paragraph = verdict("2", result)
    assert words in paragraph.lead
    assert "93% on its own test set, and 56% once content" in paragraph.text

import json
import re
import shutil
import subprocess

import pandas as pd
import pytest

import stylegauge
from stylegauge.render.document import ReportTable
from stylegauge.render.tables import to_latex
from tests.support import PAPERS_AXES, contents, flipped

NAMES = ["<script>alert(1)</script>", "=1+1", "50% & $5_"]


@pytest.fixture(scope="module")
def folder(reviews, sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("audit")
    systems = {
        name: [[f"{name} bad bad", *flipped(sources[1:], share, seed)] for seed in range(runs)]
        for name, share, runs in zip(NAMES, (0.95, 0.5, 0.2), (3, 3, 1), strict=True)
    }
    options = {"axis": PAPERS_AXES, "baseline": NAMES[1], "attack": True}
    stylegauge.audit(systems, dataset=reviews, out=out, **options)
    return out


def test_the_page(folder, open_report):
    page = open_report(folder / "report.html")
    assert page.locator("script").count() == 2  # the browser and its data
    widths = page.eval_on_selector_all("figure img", "images => images.map(i => i.naturalWidth)")
    assert len(widths) == 4 and min(widths) > 400
    for table in ("results", "more_metrics", "symptoms", "attack", "comparisons", "directions"):
        text = page.locator(f"#table-{table}").inner_text()
        assert all(name in text for name in [*NAMES, "copy", "keywords", "human"])
    assert f"{NAMES[0]} bad bad" in page.locator("#table-examples").inner_text()
    assert page.locator("#verdict p").count() == 1
    assert page.locator("#verdict + figure").get_attribute("id") == "table-results"
    verdict = page.locator("#findings").inner_text()
    assert "Variance between runs unknown" in verdict
    assert re.search(r"shown to beat the [\w, ]*keywords[\w, ]* floor", verdict)
    assert "keywords" in page.locator("#table-floors").inner_text()


def test_csv_cells_are_no_formulas(folder):
    assert pd.read_csv(folder / "tables/results.csv").system[1] == "'=1+1"
    assert "'=1+1 bad bad" in set(pd.read_csv(folder / "tables/examples.csv").output)


def test_latex_marks_differences_and_states_the_method(folder):
    table = (folder / "tables/intervals.tex").read_text()
    first, baseline, last = (
        line for line in table.splitlines() if line.startswith((r"\textless", "=", "50"))
    )
    assert r"\uparrow" in first and "arrow" not in baseline and r"\downarrow" in last
    assert last.startswith(r"50\% \& \$5\_ & 1\dag")
    assert all(words in table for words in ("Holm", "Student", "one reference fewer", "nrefs:4"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_latex_table_compiles(folder, study, tmp_path):
    tables = "".join(
        path.read_text() for out in (folder, study) for path in out.glob("tables/*.tex")
    )
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}x{tables}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-600:]


def test_the_rows_give_the_scores(folder):
    results, rows = (
        json.loads((folder / "results.json").read_text()),
        pd.read_parquet(folder / "rows.parquet"),
    )
    for name, mean in rows.groupby("system").honest_accuracy.mean().items():
        assert results["systems"][name]["honest_accuracy"]["value"] == pytest.approx(mean)


def test_report_redraws_the_same_files(folder, tmp_path):
    out = shutil.copytree(folder, tmp_path / "out")
    shutil.rmtree(out / "tables")
    stylegauge.report(out)
    assert contents(out) == contents(folder)


@pytest.mark.parametrize(("people_open_with", "is_fault"), [("", True), ("dear sir , ", False)])
def test_an_opening_that_people_use_as_often_is_no_fault(
    sources, tmp_path, blank_figures, people_open_with, is_fault
):
    rewrites = flipped(sources)
    outputs = [f"dear sir , {text}" if n % 2 else text for n, text in enumerate(rewrites)]
    references = [[people_open_with + text for text in rewrites]]
    stylegauge.audit({"ours": outputs}, sources=sources, reference=references, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert ("of the outputs of ours begin with the same words" in page) == is_fault


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
@pytest.mark.parametrize(
    "rows",
    [
        [["first", "second", "higher accuracy"]] * 121,
        [["1", "many words " * 27, "more " * 60]] * 20,
    ],
    ids=["tall", "prose"],
)
def test_a_large_table_stays_on_its_pages_without_shrinking(rows, tmp_path):
    table = to_latex(ReportTable("large", "A caption.", ["a", "b", "c"], rows, [], 3))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}x{table}\end{{document}}"
    )
    log = subprocess.run(["pdflatex", "paper.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert b"Overfull" not in log.stdout and b"too large" not in log.stdout
    assert table.count(rows[0][1]) == len(rows)

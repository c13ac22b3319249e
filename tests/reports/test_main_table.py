"""The summary and the table that open a report, and several audits in one table."""

import json
import math
import re
import shutil
import subprocess

import pandas as pd
import pytest

import stylegauge
from stylegauge.render.numbers import with_margin
from stylegauge.studies.audit.report.main_table import main_table
from stylegauge.studies.audit.report.summary import summary
from tests.support import PAPERS_AXES, contents, flipped, without_rendering

ODD = r"\input{x} 5% & $_#^~"


@pytest.fixture(scope="module")
def audits(reviews, sources, tmp_path_factory):
    """In the first, `twin` differs from `best` on one row."""
    root, best = tmp_path_factory.mktemp("audits"), flipped(sources)
    first = {"poor": flipped(sources, 0.3), "twin": [sources[0], *best[1:]], "best": best}
    second = {ODD: best, "poor": [flipped(sources, 0.4, seed) for seed in range(3)]}
    with without_rendering():
        for name, systems in (("first", first), ("second", second)):
            stylegauge.audit(systems, dataset=reviews, axis=PAPERS_AXES, out=root / name)
    return root


@pytest.fixture
def results(audits):
    return json.loads((audits / "first/results.json").read_bytes())


def test_the_best_is_bold_with_what_ties_and_no_floor(results):
    table = main_table(results, ["accuracy,input_bleu"])
    bold = {(table.rows[row][0], table.header[column]) for row, column in table.bold}
    assert bold == {("best", "accuracy (%)"), ("twin", "accuracy (%)")}
    assert "best and twin tie for the highest" in summary(results).lead
    assert len(re.findall(r"\.(?: [A-Z]|$)", table.caption)) == 2


def test_the_lowest_is_best_where_lower_is_better(reviews, sources):
    class Successes(stylegauge.Metric):
        name, higher_is_better, rewards_copying = "successes", False, False

        def score(self, rewrites):
            return [[a != b for a, b in zip(run, sources, strict=True)] for run in rewrites.runs]

    systems = {"best": flipped(sources), "poor": flipped(sources, 0.3)}
    results = stylegauge.audit(systems, dataset=reviews, metric=Successes, axis="successes")
    assert results["verdict"]["leaders"]["successes"] == ["poor"]
    assert (0, 1) not in (bold := main_table(results).bold) and (1, 1) in bold


def test_a_system_without_a_verdict_is_never_bold(reviews, sources):
    best = flipped(sources)
    systems = {"shifted": [*best[1:], best[0]], "good": flipped(sources, 0.7), "copy cat": sources}
    results = stylegauge.audit(systems, dataset=reviews, axis="accuracy")
    assert results["verdict"]["leaders"]["accuracy"] == ["good"]
    assert "shifted‡" in [row[0] for row in main_table(results).rows]
    assert "no verdict on shifted" in summary(results).text


def test_a_system_that_lacks_the_axis_is_named(reviews, sources):
    class Filled(stylegauge.Metric):
        name = "filled"

        def score(self, rewrites):
            return [[1 if text else math.nan for text in run] for run in rewrites.runs]

    systems = {"a": flipped(sources), "b": flipped(sources, 0.3), "mute": [""] * len(sources)}
    results = stylegauge.audit(systems, dataset=reviews, metric=Filled, axis="filled")
    assert summary(results).lead.startswith("Of the 2 systems with a verdict")
    assert "no verdict on mute." in summary(results).text


def test_the_opening_says_that_rows_were_left_out(results, reviews, sources):
    some = pd.DataFrame({"source": sources, "output": flipped(sources)})[5:]
    cut = stylegauge.audit({"some": some}, dataset=reviews, axis=PAPERS_AXES, common_rows=True)
    for each, is_cut in ((results, False), (cut, True)):
        assert ("that every system has" in summary(each).text) == is_cut
        assert ("that every system rewrote" in main_table(each).caption) == is_cut


def test_the_csv_file_has_the_printed_columns(results):
    (record, *_) = main_table(results, ["chrf"]).records
    assert [key for key in record if "accuracy" in key or "bleu" in key] == []
    assert record["chrf"] == results["systems"][record["system"]]["chrf"]["value"]


def test_the_caption_says_how_few_texts_people_rated(results):
    results["ratings"] = {"rows": {"best": 20, "twin": 30}, "raters": 3, "scale": [1, 5]}
    results["ratings"]["alpha"] = {"human_success": {}}
    results["metrics"].append("human_success")
    assert "people rated 20 to 30 texts" in main_table(results, ["human_success"]).caption
    assert "people rated" not in main_table(results, ["accuracy"]).caption


def test_a_value_that_rounding_puts_outside_its_interval_is_drawn(audits, results, tmp_path):
    out = shutil.copytree(audits / "first", tmp_path / "out")
    results["systems"]["best"]["accuracy"] = {"value": 1 + 1e-7, "low": 1.0, "high": 1.0}
    (out / "results.json").write_text(json.dumps(results))
    with without_rendering():
        stylegauge.report(out)


def test_the_margin_covers_both_ends():
    assert with_margin({"value": 0.98, "low": 0.9, "high": 1.0}, 100) == "98.0 ± 8.0"
    assert with_margin({"value": 0.5, "low": None, "high": None}) == "0.5"


def test_columns_are_chosen(audits, tmp_path, cli, blank_figures):
    out = shutil.copytree(audits / "first", tmp_path / "a=b")
    status, printed, _ = cli("report", out, "--metric", "chrf", "--metric", "accuracy")
    assert status == 0 and re.search(r"system +chrF +accuracy \(%\) *\n", printed)
    assert (out / "tables/results.md").read_text().startswith("| system | chrF | accuracy (%) |")
    before = contents(out)
    status, _, error = cli("report", out, "--metric", "blue")
    assert status == 2 and "reference_bleu" in error and contents(out) == before


def test_audits_are_joined_by_the_systems_names(audits, results, tmp_path, cli):
    before, out = contents(audits / "first"), tmp_path / "table"
    folders = audits / "first", f"Other={audits / 'second'}"
    assert cli("report", *folders, "--out", out, "--metric", "accuracy")[0] == 0
    lines = (out / "tables/results.md").read_text().splitlines()
    assert lines[0] == "| system | first: accuracy (%) | Other: accuracy (%) |"
    assert re.fullmatch(r"\| poor \| [\d. ±]+† \| [\d. ±]+ \|", lines[2])
    assert re.fullmatch(r"\| best† \| \*\*100.0 ± [\d.]+\*\* \| – \|", lines[4])
    assert re.search(r"† \| – \| \*\*100.0", lines[5])
    records = pd.read_csv(out / "tables/results.csv").set_index(["dataset", "system"])
    expected = results["systems"]["poor"]["accuracy"]["value"]
    assert records.accuracy["first", "poor"] == pytest.approx(expected)
    written = contents(out)
    assert list(stylegauge.report(out)["audits"]) == ["first", "Other"]
    assert contents(out) == written and contents(audits / "first") == before
    with pytest.raises(stylegauge.UserError, match="each audit's own folder"):
        stylegauge.publish(out, "me/table", stage=tmp_path / "staged")


def test_what_cannot_be_joined_is_refused(audits, study, tmp_path):
    first, second, out = audits / "first", audits / "second", tmp_path / "out"
    (tmp_path / "results.json").write_text('{"kind": "audit", "format": 1}')
    for folders, keywords, words in [
        ([first, second], {}, "give --out"),
        ([first, first], {"out": out}, "NAME=DIR"),
        ([first, study], {"out": out}, "holds overlap results"),
        ([first, tmp_path], {"out": out}, "incomplete"),
        ([first, second], {"out": second}, "another kind"),
        ([first, 3], {"out": out}, "takes a path"),
        ([], {}, "no folder"),
    ]:
        with pytest.raises(stylegauge.UserError, match=words):
            stylegauge.report(folders, **keywords)
    assert not out.exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tables_compile_and_fit_the_page(audits, tmp_path):
    stylegauge.report({ODD: audits / "first", "B": audits / "second"}, out=tmp_path / "joined")
    folders = (audits / "second", tmp_path / "joined")
    tables = [(folder / "tables/results.tex").read_text() for folder in folders]
    assert all(table.count(r"\begin{table") == 1 and r"\textbf{100.0}" in table for table in tables)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}x"
        + "".join(tables)
        + r"\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-600:]

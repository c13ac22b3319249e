"""The answer on one screen, in Python, and in a notebook."""

import copy
import json
import pickle
import re
import shutil

import pandas as pd
import pytest
from rich.cells import cell_len

import stylegauge
from tests.support import flipped, held_out, review

pytestmark = pytest.mark.usefixtures("stand_ins", "blank_figures")
SOURCES = [review(n, "negative") for n in range(40)]
SHARES = {"best": 1.0, "second": 0.6, "third": 0.3, "last": 0.1}
OUTPUTS = {name: flipped(SOURCES, share) for name, share in SHARES.items()}
JARGON = re.compile(r"\b(pull|lean|gap|push)s?\b|k = \d+:")


@pytest.fixture
def own_study(study, tmp_path):
    """A copy, as redrawing it here would leave other tests with blank figures."""
    return shutil.copytree(study, tmp_path / "study")


def printed(cli, folder, outputs, *flags):
    files = {"sources": SOURCES, "reference": OUTPUTS["best"], **outputs}
    for name, lines in files.items():
        (folder / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    sources, reference, *systems = (folder / f"{name}.txt" for name in files)
    flags += ("--sources", sources, "--reference", reference, "--to", "positive")
    status, out, error = cli("audit", *systems, *flags)
    assert status == 0, error
    return out


TROUBLED = {
    "a system whose name is far longer than any column": OUTPUTS["second"],
    "平易な日本語": [f"{text}</s>" for text in OUTPUTS["best"]],
    "shifted": OUTPUTS["best"][1:] + OUTPUTS["best"][:1],
    "loops": [text * (1 + 30 * (row < 3)) for row, text in enumerate(OUTPUTS["third"])],
}


@pytest.mark.parametrize("outputs", [OUTPUTS, TROUBLED], ids=["plain", "troubled"])
@pytest.mark.parametrize("flags", [(), ("--axis", "accuracy", "--axis", "reference_bleu")])
def test_four_systems_fit_one_screen(cli, tmp_path, monkeypatch, outputs, flags):
    monkeypatch.chdir(tmp_path)
    out = printed(cli, tmp_path, outputs, *flags, "--out", "report")
    assert len(out.splitlines()) <= 30 and max(map(cell_len, out.splitlines())) <= 100, out
    assert out.endswith("Report: report/report.html\n") and not JARGON.search(out)
    assert "Take care:\n- " in out


def test_verbose_gives_the_rest(cli, tmp_path):
    brief, full = (printed(cli, tmp_path, OUTPUTS, *flags) for flags in ((), ("--verbose",)))
    assert "second against third" in full and "against third" not in brief
    assert brief.count("(floor)") == 1 < full.count("(floor)") and "--out DIR" in brief


def test_the_classifier_studies_use_no_words_of_their_own(cli, own_study, tmp_path):
    held_out(by_topic=0.5).to_csv(tmp_path / "rows.csv", index=False)
    held_out(confounding=0.95, seed=1).to_csv(tmp_path / "train.csv", index=False)
    model = ("--model", "ngram", "--train", tmp_path / "train.csv")
    for command in (("report", own_study), ("shortcut", tmp_path / "rows.csv", *model)):
        for flags in ((), ("--verbose",)):
            status, out, _ = cli(*command, *flags)
            assert status == 0 and not JARGON.search(out), out
            assert flags or len(out.splitlines()) <= 30


@pytest.fixture
def results():
    return stylegauge.audit(OUTPUTS | {"<b>$x$": SOURCES}, sources=SOURCES, to="positive")


def test_results_are_still_a_dict(results):
    assert isinstance(results, dict) and json.loads(json.dumps(results)) == results
    for again in (pickle.loads(pickle.dumps(results)), copy.deepcopy(results)):
        assert again == results and again.rows.equals(results.rows)


def test_results_show_themselves_without_a_folder(results):
    assert len(repr(results)) < 300 and "best has the highest quality" in repr(results)
    first, *caveats = results.summary.splitlines()
    assert first.startswith("Of the 5 systems") and all(c.startswith("- ") for c in caveats)
    assert results.table.loc["second", "chrf" if "chrf" in results.table else "input_bleu"] > 0
    by_rows = results.rows.groupby("system").quality.mean()
    assert results.table.quality.to_dict() == pytest.approx(by_rows.to_dict())
    assert "&lt;b&gt;$x$" in results._repr_html_() and "<b>" not in results._repr_html_()


def test_every_study_gives_a_summary_a_table_and_rows(own_study, tmp_path):
    overlap, shortcut = stylegauge.report(own_study), stylegauge.shortcut(held_out(by_topic=0.5))
    assert overlap.table.loc[2, "drop"] == overlap["k"]["2"]["drop"]["value"]
    assert shortcut.table.loc["accuracy", "value"] == shortcut.rows.correct.mean()
    assert "content shortcut" in overlap.summary and len(overlap.rows) > 100
    stylegauge.audit(OUTPUTS, sources=SOURCES, to="positive", out=tmp_path / "one")
    joined = stylegauge.report({"one": tmp_path / "one"}, out=tmp_path / "all")
    assert joined.table.loc["one", "best"].quality > 0.5 and "<table" in joined._repr_html_()
    with pytest.raises(stylegauge.UserError, match="no rows"):
        _ = joined.rows


@pytest.mark.parametrize("source", [None, "source", "text"])
def test_a_table_may_have_a_column_per_system(source, tmp_path):
    expected = stylegauge.audit(OUTPUTS, sources=SOURCES, to="positive")["systems"]
    frame = pd.DataFrame(OUTPUTS)
    if source:
        frame = frame.assign(**{source: SOURCES}, domain="food", tokens=7).sample(frac=1)
    frame.to_csv(tmp_path / "all.csv", index=False)
    for table in (frame, tmp_path / "all.csv"):
        results = stylegauge.audit(table, sources=SOURCES, to="positive")
        assert results["systems"] == expected
        assert ("domain, tokens" in str(results["warnings"])) == bool(source)


def test_such_a_table_brings_its_own_sources():
    frame = pd.DataFrame({"source": SOURCES, **OUTPUTS})
    assert stylegauge.audit(frame, to="positive")["verdict"]["best"] == "best"
    with pytest.raises(stylegauge.UserError, match="source=NAME, from: 'rude', 'best'"):
        stylegauge.audit(frame.rename(columns={"source": "rude"}), to="positive")
    with pytest.raises(TypeError, match="Did you mean sources"):
        stylegauge.audit(frame, source=SOURCES)
    named = stylegauge.audit(
        frame.rename(columns={"source": "rude"}), to="positive", column="source=rude"
    )
    assert named["verdict"]["best"] == "best"


def test_a_rivals_alarm_does_not_show_a_clear_win_as_bad_news():
    results = stylegauge.audit(OUTPUTS, sources=SOURCES, to="positive")
    for system, tone in (("last", "unsure"), ("best", "bad")):
        results["warnings"] = [{"code": "wrapped", "system": system, "message": "Odd."}]
        assert results.document().verdict[0].tone == tone


def test_losing_to_a_floor_is_said():
    results = stylegauge.audit(OUTPUTS, sources=SOURCES, to="positive")
    assert "even worse" not in results.summary
    pairs = {(pair["first"], pair["second"]): pair for pair in results["floor_comparisons"]}
    pairs["last", "delete"]["better"] = "delete"
    assert "last is even worse than delete." in results.summary


def test_where_people_decide_it_gives_their_figures_and_no_caveat_about_bleu():
    ratings = pd.DataFrame(
        {"system": name, "row": row, "overall": 2 + 3 * (text != SOURCES[row])}
        for name in ("best", "second")
        for row, text in enumerate(OUTPUTS[name])
    )
    two = {name: OUTPUTS[name] for name in ("best", "second")}
    results = stylegauge.audit(two, sources=SOURCES, to="positive", ratings=ratings)
    assert "no_references" in str(results["warnings"]) and "references" not in results.summary
    assert "of best is 100.0%, against 47.5% for second, a difference of 52.5" in results.summary


def test_such_a_table_may_have_padded_cells_and_a_broken_one_is_explained(tmp_path):
    frame = pd.DataFrame({"source": [f" {text}" for text in SOURCES], **OUTPUTS})
    assert stylegauge.audit(frame, to="positive")["verdict"]["best"] == "best"
    frame[:0].to_csv(tmp_path / "all.csv", index=False)
    with pytest.raises(stylegauge.UserError, match="has no rows"):
        stylegauge.audit(tmp_path / "all.csv", to="positive")


@pytest.mark.parametrize("other", ["source", "prompt"])
def test_a_column_text_that_holds_outputs_is_still_one_system_named_by_its_file(other, tmp_path):
    pd.DataFrame({other: SOURCES, "text": OUTPUTS["second"]}).to_csv(tmp_path / "second.csv")
    given, expected = (
        stylegauge.audit(systems, sources=SOURCES, to="positive")["systems"]
        for systems in (tmp_path / "second.csv", {"second": OUTPUTS["second"]})
    )
    assert given == expected

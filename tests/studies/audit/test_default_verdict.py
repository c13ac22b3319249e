"""`quality` decides unless the user or people do, and reads a sample of a large test set."""

import random

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.metrics.quality import scorer
from stylegauge.metrics.quality.metric import Quality
from stylegauge.studies.audit.report.findings import findings
from stylegauge.studies.audit.report.main_table import main_table
from stylegauge.studies.audit.report.summary import summary
from stylegauge.trainers.systems.protocol import System
from tests.stand_ins import QUALITY_NAMES, as_scored, use_stand_ins
from tests.studies.audit.plain import (
    REWRITES,
    SOURCES,
    SYSTEMS,
    audit,
    by_tone,
    codes,
    opening,
    outcome,
)
from tests.studies.ratings.packets import read_sheet
from tests.support import PAPERS_AXES, flipped, review, without_rendering

pytestmark = pytest.mark.usefixtures("blank_figures", "stand_ins")
FLOORS = ["copy", "keywords", "delete", "canned", "tail"]


def salad(texts):
    """It has the style and most of the reference's n-grams, and no one can read it."""
    return [" ".join([*text.split()[4:], *text.split()[:4]]) for text in texts]


def test_quality_decides_with_the_target_style_alone(stand_ins):
    results = audit()
    assert stand_ins == ["judge", "quality"] and results["judge"]["name"] == "built-in sentiment"
    assert results["axes"] == ["quality"] and results["settings"]["axis"] is None
    assert {"accuracy", "input_bleu", *QUALITY_NAMES} <= set(results["metrics"])
    assert outcome(results) == ("better_on_one", "good", []) and "samples" not in results
    assert (
        results["pareto_front"] == ["good"] and summary(results).lead == "good is better than poor."
    )
    table = main_table(results)
    assert ("good", "quality (%)") in {(table.rows[r][0], table.header[c]) for r, c in table.bold}


def test_word_salad_with_the_higher_bleu_loses_unless_the_old_axes_are_named():
    systems = {"salad": salad(REWRITES), "fluent": REWRITES}
    reference = [[f"well , {text}" for text in salad(REWRITES)]]
    results = audit(systems, reference=reference)
    assert results["comparisons"][0]["metrics"]["reference_bleu"]["difference"]["low"] > 0
    assert outcome(results) == ("better_on_one", "fluent", [])
    old = audit(systems, reference=reference, axis=PAPERS_AXES)
    assert outcome(old) == ("better_on_one", "salad", [])


@pytest.mark.parametrize(("share", "better"), [(0.9, None), (1.1, "good")])
def test_a_lead_within_the_error_of_quality_is_none(monkeypatch, share, better):
    def score_runs(_, judge, runs, *rest):
        gains = [[share * Quality.least_lead * (list(run) == SYSTEMS["good"])] for run in runs]
        return as_scored(np.linspace(0.2, 0.8, 60) + gains)

    monkeypatch.setattr(scorer, "score_runs", score_runs)
    results = audit()
    assert results["comparisons"][0]["metrics"]["quality"]["p"] < 0.001
    assert outcome(results)[1:] == (better, [])
    assert any("too small to trust" in each.text for each in findings(results)) == (not better)


@pytest.mark.filterwarnings("error")
def test_a_functions_labels_are_not_doubted_for_its_answers_on_the_sources():
    def with_a_third_label(texts):
        return ["mixed" if t == SOURCES[0] else by_tone([t])[0] for t in texts]

    for judge in (by_tone, with_a_third_label):
        assert outcome(audit(judge=judge))[1:] == ("good", [])


def ratings_of(systems, rows, accepts):
    return pd.DataFrame(
        {"system": name, "row": row, "rater": f"r{row % 6}"}
        | {"style": 5 if accepts(name, row) else 1, "content": 5, "fluency": 5}
        for row in rows
        for name in systems
    )


def test_ratings_outrank_it():
    results = audit(ratings=ratings_of(SYSTEMS, range(60), lambda name, _: name == "poor"))
    assert results["axes"] == ["human_success"] and outcome(results)[1:] == ("poor", [])
    assert results["comparisons"][0]["metrics"]["quality"]["difference"]["low"] > 0


def test_ratings_decide_where_it_cannot_be_had():
    ratings = ratings_of(SYSTEMS, range(60), lambda name, _: name == "poor")
    results = audit(ratings=ratings, to="pirate")
    assert outcome(results)[1:] == ("poor", []) and "no_judge" in codes(results)
    assert not any("For a verdict" in each["message"] for each in results["warnings"])


class Flip(System):
    name = "flip"

    def fit(self, training):
        pass

    def rewrite(self, texts, targets):
        return flipped(texts)


def test_it_decides_in_retrain(reviews, sources, tmp_path):
    compare = {"salad": salad(flipped(sources))}
    results = stylegauge.retrain(reviews, tmp_path, architecture=Flip, seeds=1, compare=compare)
    assert results["axes"] == ["quality"] and outcome(results)[1:] == ("flip", [])
    figures = {path.stem for path in tmp_path.glob("figures/*.pdf")}
    assert {"accuracy_input_bleu", "attack", "reference_bleu"} <= figures


@pytest.mark.parametrize(
    ("options", "loaded"),
    [
        ({"axis": "reference_bleu"}, []),
        ({"axis": PAPERS_AXES}, ["judge"]),
        ({"axis": "reference_bleu", "attack": True}, ["judge"]),
        ({"axis": "reference_bleu", "judge": "builtin"}, ["judge"]),
        ({"axis": "accuracy", "judge": by_tone}, []),
        ({"axis": "quality"}, ["judge", "quality"]),
    ],
)
def test_an_audit_with_axes_loads_only_what_it_needs(stand_ins, options, loaded):
    results = audit(reference=[REWRITES], **options)
    assert stand_ins == loaded and outcome(results)[1:] == ("good", [])


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("formal", "lol", "kindly"),
        ("informal", "kindly", "lol"),
        ("positive", "awful", "lovely"),
        ("negative", "lovely", "awful"),
        ("non-toxic", "stupid", "great"),
        ("Neutral", "stupid", "great"),
        ("simple", "subsequently", "great"),
    ],
)
def test_a_built_in_style_has_every_floor_and_the_attack(style, old, new):
    sources, rewrites = (
        [" ".join([*text.split()[:5], word, *text.split()[6:]]) for text in SOURCES]
        for word in (old, new)
    )
    systems = {"all": rewrites, "half": rewrites[:30] + sources[30:]}
    results = audit(systems, sources=sources, to=style, attack=True)
    assert [name for name, each in results["systems"].items() if each["floor"]] == FLOORS
    assert results["floors_learn_from"] == "built_in" and "no_keywords_floor" not in codes(results)
    assert outcome(results)[1:] == ("all", []) and results["attacker"]["name"] == "word list"
    assert len(results["systems"]["half"]["attack"]["accuracy"]) == 11


def test_the_built_in_floors_and_attacker_use_the_words_of_the_style(tmp_path):
    results = audit(attack=True, out=tmp_path)
    rows = pd.read_parquet(tmp_path / "rows.parquet").query("row == 0").set_index("system")
    assert "awful" in SOURCES[0] and rows.output["delete"] == SOURCES[0].replace(" awful", "")
    assert set(rows.judged_style[["keywords", "canned"]]) == {"positive"}
    assert rows.output["tail"].startswith(SOURCES[0].removesuffix("."))
    curves = results["systems"]["poor"]["attack"]
    assert curves["accuracy"][-1] > curves["accuracy"][0] + 0.2
    assert max(curves["honest_accuracy"]) <= curves["honest_accuracy"][0] + 0.01


def test_the_summary_names_the_floors_that_were_tested():
    every = "all the trivial systems that were tested (copy, keywords, delete, canned and tail)"
    assert f"Every system beats {every}." in opening(audit())
    results = audit(to="glad", judge=by_tone, label_map={"positive": "glad", "negative": "sad"})
    assert "Every system beats the one trivial system that was tested (copy)." in opening(results)
    assert "every floor" not in opening(results)


def test_a_dataset_trains_the_judge_for_other_sources(reviews, stand_ins):
    results = audit(dataset=reviews)
    assert results["judge"]["name"] == "ngram" and stand_ins == ["quality"]
    assert (results["test"]["rows"], results["test"]["split"]) == (60, None)
    assert results["floors_learn_from"] == "train" and outcome(results)[1:] == ("good", [])
    with pytest.raises(UserError, match="needs the target style"):
        audit(dataset=reviews, to=None)
    with pytest.raises(UserError, match="Choose from: negative, positive"):
        audit(dataset=reviews, to="formal")


def test_rate_takes_sources_with_a_dataset_too(reviews, tmp_path):
    test_set = {"sources": SOURCES, "to": "positive", "dataset": reviews}
    results = stylegauge.rate(SYSTEMS, sample=10, out=tmp_path, **test_set)
    assert results["test"]["rows"] == 60
    shown = {cell for row in read_sheet(tmp_path, "rater-1") for cell in row.values()}
    assert shown & set(SOURCES)


def test_the_metric_to_trust_lets_no_floor_through():
    """People fail what is empty of content. So does quality's content, which copying wins."""
    luck = random.Random(0)
    systems = {
        name: [text if luck.random() < share else f"{text} so it was" for text in REWRITES]
        for name, share in (("good", 0.8), ("poor", 0.3))
    }
    ratings = ratings_of(systems, range(60), lambda name, row: systems[name][row] == REWRITES[row])
    ratings.loc[ratings.index % 10 == 0, "style"] = 1
    results = audit(systems, ratings=ratings)
    agreement = results["agreement"]
    passing = {m: entry["floors"] for m, entry in results["floors_let_through"].items()}
    assert "copy" in passing["quality_content"] and not passing["quality"]
    assert agreement["metrics"]["quality_content"]["auc"]["value"] > 0.85
    assert agreement["best"] == "quality" and "through" not in agreement["summary"]


MANY = list(dict.fromkeys(review(number, "negative") for number in range(1200)))[:1100]
ON_MANY = {"good": flipped(MANY, 0.9), "poor": flipped(MANY, 0.3, seed=1)}


def audit_many(out, systems=ON_MANY, sources=MANY, **options):
    """The results, and the rows that `quality` read."""
    results = audit(systems, sources=sources, out=out, **options)
    rows = pd.read_parquet(out / "rows.parquet").dropna(subset="quality")
    return results, {name: each.set_index("source") for name, each in rows.groupby("system")}


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    out = tmp_path_factory.mktemp("sampled")
    with pytest.MonkeyPatch.context() as patch, without_rendering():
        use_stand_ins(patch)
        return *audit_many(out, reference=[flipped(MANY)]), out


def test_it_reads_1000_rows_and_of_the_floors_200_of_those(sampled):
    results, read, _ = sampled
    assert results["samples"] == {"quality": {"rows": 1000, "floor_rows": 200}}
    assert len(read["good"]) == 1000 and set(read["good"].index) == set(read["poor"].index)
    for floor in [*FLOORS, "human"]:
        assert len(read[floor]) == 200
        assert set(read[floor].index) == set(read["copy"].index) < set(read["good"].index)
    good = results["systems"]["good"]
    assert good["quality"]["value"] == pytest.approx(read["good"].quality.mean())
    assert good["accuracy"]["value"] == pytest.approx(np.not_equal(ON_MANY["good"], MANY).mean())


def test_the_interval_is_that_of_the_rows_that_were_read(sampled):
    results, read, _ = sampled
    for name in ("poor", "human"):
        score = results["systems"][name]["quality"]
        assert score["high"] - score["value"] == pytest.approx(1.96 * read[name].quality.sem(), 0.1)


def test_a_floor_is_compared_on_its_own_rows(sampled):
    results, read, _ = sampled
    for pair in results["floor_comparisons"]:
        gaps = (read[pair["first"]].quality - read[pair["second"]].quality).dropna()
        assert len(gaps) == 200
        assert pair["metrics"]["quality"]["difference"]["value"] == pytest.approx(gaps.mean())


def test_the_report_states_the_sample(sampled):
    results, _, out = sampled
    assert "a random sample of 1,000 of the 1,100 rows; --metric quality" in opening(results)
    clause = "rest on a random 1,000 of the texts, and for the floors and any human rewrite on 200"
    assert clause in main_table(results).caption
    assert clause in (out / "tables/intervals.tex").read_text("utf-8")


def test_the_sample_follows_the_seed_and_not_the_order_of_the_rows(sampled, tmp_path):
    results, read, _ = sampled
    backwards = {name: outputs[::-1] for name, outputs in ON_MANY.items()}
    again, read_again = audit_many(tmp_path / "a", backwards, MANY[::-1])
    assert again["systems"]["good"]["quality"] == pytest.approx(
        results["systems"]["good"]["quality"]
    )
    _, other = audit_many(tmp_path / "b", seed=1)
    for name in ("good", "copy"):
        assert set(read_again[name].index) == set(read[name].index) != set(other[name].index)


@pytest.mark.parametrize("flag", ["metric", "axis"])
def test_it_reads_every_row_where_it_was_asked_for(tmp_path, flag):
    results, read = audit_many(tmp_path, **{flag: "quality"})
    assert {len(rows) for rows in read.values()} == {1100}
    assert "samples" not in results and "sample" not in opening(results)


def test_with_a_few_hundred_rows_only_the_floors_are_sampled():
    results = audit({name: run[:300] for name, run in ON_MANY.items()}, sources=MANY[:300])
    assert results["samples"] == {"quality": {"rows": 300, "floor_rows": 200}}
    assert "sample" not in opening(results) and "on all texts" in main_table(results).caption


def test_the_sample_serves_parts_directions_and_ratings(sampled, tmp_path):
    sources = MANY[:550] + flipped(MANY[550:])
    targets = ["positive"] * 550 + ["negative"] * 550
    systems = {"good": flipped(sources, 0.9), "poor": flipped(sources, 0.3, seed=1)}
    table = pd.DataFrame({"source": sources, "target_style": targets, "part": ["a", "b"] * 550})
    ratings = ratings_of(systems, range(0, 1100, 10), lambda n, r: systems[n][r] != sources[r])
    options = {"to": None, "by": "part", "ratings": ratings, "random_sample": True}
    results, read = audit_many(tmp_path, systems, table, **options)
    good, rows = results["systems"]["good"], read["good"]
    assert len(rows) == 1000 and results["axes"] == ["human_success"]
    for style, quality in rows.groupby("target_style").quality:
        assert good["directions"][f"→ {style}"]["quality"]["value"] == pytest.approx(quality.mean())
    by_part = rows.groupby(rows.row % 2).quality.mean()
    assert [good["by"][part]["quality"]["value"] for part in "ab"] == pytest.approx(list(by_part))
    assert good["mean_over_by"]["quality"]["value"] == pytest.approx(by_part.mean())
    agreement = results["agreement"]["metrics"]["quality"]
    assert agreement["auc"]["value"] == pytest.approx(1)
    assert agreement["outputs"] == 2 * (rows.row % 10 == 0).sum() < len(ratings)
    assert results["ratings"]["powered"]["human_success"]["systems"]["good"]


def test_a_part_may_have_no_row_in_the_sample(sampled, tmp_path):
    _, read, _ = sampled
    parts = ["read" if source in read["good"].index else "unread" for source in MANY]
    table = pd.DataFrame({"source": MANY, "part": parts})
    results, _ = audit_many(tmp_path, sources=table, by="part")
    unread = results["systems"]["good"]["by"]["unread"]
    assert unread["accuracy"] and not unread.get("quality")
    assert outcome(results)[1:] == ("good", [])


def test_a_built_in_judge_refuses_a_label_map(stand_ins):
    with pytest.raises(stylegauge.UserError, match="takes no label map"):
        audit(to="glad", judge="builtin", label_map={"positive": "glad"})


def test_sources_that_have_the_style_are_not_blamed_on_a_built_in_judge(stand_ins):
    results = audit(sources=[*SYSTEMS["good"][:18], *SOURCES[18:]])
    assert "sources_have_style" in codes(results) and "weak_judge" not in codes(results)

import csv
import json

import krippendorff
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import stylegauge
from stylegauge.metrics.quality.agreement import was_fitted_on
from stylegauge.metrics.quality.metric import Quality
from stylegauge.studies.ratings.checks import check_of
from tests.support import SHARED, TONES, flipped, needs_shared, review

ASPECTS = ["style", "content", "fluency"]
SOURCES = [review(number, "negative") for number in range(80)]
SYSTEMS = {"good": flipped(SOURCES, 0.8), "poor": flipped(SOURCES, 0.3, seed=1)}
TEST = {"sources": SOURCES, "to": "positive", "judge": "none"}


def table(rows=60):
    """The style is right where the sentence was changed."""
    return pd.DataFrame(
        {"system": name, "row": row, "rater": f"r{row % 6}"}
        | {"style": 1 if outputs[row] == SOURCES[row] else 5, "content": 4 + row % 2, "fluency": 4}
        for row in range(rows)
        for name, outputs in SYSTEMS.items()
    )


def audit(ratings, systems=SYSTEMS, **options):
    return stylegauge.audit(systems, ratings=ratings, **TEST | options)


def codes(results):
    return {warning["code"] for warning in results["warnings"]}


@pytest.fixture(scope="module")
def clean():
    return audit(table())


def test_the_ratings_decide_unless_an_axis_is_chosen(clean):
    for name, rows in table().groupby("system"):
        assert clean["systems"][name]["human_success"]["value"] == pytest.approx(
            (rows["style"] == 5).mean()
        )
        assert clean["systems"][name]["human_content"]["value"] == 4.5
    assert (clean["axes"], clean["comparisons"][0]["better"]) == (["human_success"], "good")
    assert clean["ratings"]["powered"] == {}  # no one said that the rows were drawn at random
    assert audit(table(), axis="human_content")["comparisons"][0]["better"] is None
    with pytest.raises(stylegauge.UserError, match="Give --ratings"):
        audit(None, axis="human_success")


def test_ratings_saved_in_other_ways_give_the_same_result(clean, tmp_path):
    untidy = table().astype(dict.fromkeys(ASPECTS, float)).sample(frac=1, random_state=0)
    untidy = untidy.assign(system=untidy.system.str.upper()).rename(columns=str.title)
    text = untidy[:50].to_csv(sep=";", decimal=",", float_format="%.1E", index=False)
    (tmp_path / "first.csv").write_text(f"Our ratings\n{text};;;;;\n", "utf-8-sig")
    untidy[50:].to_excel(tmp_path / "second.xlsx", index=False)
    results = audit(tmp_path)
    assert results["warnings"].pop()["message"].startswith("first.csv: the header is on line 2")
    assert results == clean


def test_another_scale(clean):
    stretched = table().assign(**{aspect: 25 * (table()[aspect] - 1) for aspect in ASPECTS})
    good = audit(stretched, rating_scale="0-100")["systems"]["good"]
    assert good["human_success"] == clean["systems"]["good"]["human_success"]
    assert good["human_content"]["value"] == 87.5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("good,0,r0,5,5,5", "already rated.*line 2"),
        ("good,70,r0,5,6,5", "content is 6, outside the scale"),
        ("good,70,r0,5,fine,5", "no rating"),
        ("godo,70,r0,5,5,5", "'godo' is not in this audit"),
        ("good,80,r0,5,5,5", "no row 80"),
    ],
)
def test_a_bad_rating_is_an_error_that_names_its_line(line, message, tmp_path):
    (tmp_path / "r.csv").write_text(table().to_csv(index=False) + line)
    with pytest.raises(stylegauge.UserError, match=rf"r\.csv, line 122.*{message}"):
        audit(tmp_path / "r.csv")


def test_no_verdict_where_a_lenient_rater_or_other_texts_could_explain_it():
    apart = audit(table().assign(rater=table().system))["comparisons"][0]
    assert (apart["better"], apart["withheld"]) == (None, ["different_raters"])
    other = audit(table().assign(output="something else"))["comparisons"][0]
    assert (other["better"], other["withheld"]) == (None, ["other_outputs_rated"])


def test_agreement_and_powered_means_reach_the_report(tmp_path, blank_figures):
    luck, ratings = np.random.default_rng(0), table()
    sharp = {
        name: np.not_equal(outputs, SOURCES) + luck.normal(0, 0.4, 80)
        for name, outputs in SYSTEMS.items()
    }
    noise = {name: luck.random(80) for name in SYSTEMS}
    results = audit(
        ratings, score={"sharp": sharp, "noise": noise}, random_sample=True, out=tmp_path / "out"
    )
    scores = [sharp[name][row] for name, row in zip(ratings.system, ratings.row, strict=True)]
    agreement = results["agreement"]["metrics"]["sharp"]
    assert agreement["auc"]["value"] == pytest.approx(roc_auc_score(ratings["style"] > 3, scores))
    assert agreement["by_sentence"]["human_style"]["value"] == pytest.approx(
        stats.spearmanr(scores, ratings["style"]).statistic
    )
    # Two systems cannot show that a metric ranks systems.
    assert (results["agreement"]["best"], results["agreement"]["verdict"]) == (
        "sharp",
        "sentences_only",
    )
    assert results["ratings"]["powered"]["human_success"]["metric"] == "sharp"
    page = (tmp_path / "out/report.html").read_text()
    assert "Krippendorff" in page and "prediction-powered" in page
    rows = pd.read_parquet(tmp_path / "out/rows.parquet")
    assert rows.human_style.count() == len(ratings)


def test_a_language_models_ratings_are_held_against_peoples(chat_server):
    pleased = TONES["positive"]
    chat_server.answer = lambda request: "5" if any(w in request.prompt for w in pleased) else "1"
    sources, systems = SOURCES[:12], {name: each[:12] for name, each in SYSTEMS.items()}
    rubric = {"metric": "rubric=big", "base_url": chat_server.url, "rated_floor_rows": 0}
    agreement = audit(table(12), systems, sources=sources, **rubric)["agreement"]
    assert agreement["metrics"]["rubric"]["auc"]["value"] == pytest.approx(1)
    assert agreement["verdict"] == "too_few_ratings"


def test_runs_and_parts_that_no_one_rated(tmp_path, blank_figures):
    systems = {"good": [SYSTEMS["good"], SYSTEMS["poor"]], "poor": SYSTEMS["poor"]}
    sources = pd.DataFrame({"source": SOURCES, "part": ["a"] * 20 + ["b"] * 60})
    ratings = table().assign(run=0)
    results = audit(ratings, systems, sources=sources, by="part", out=tmp_path / "out")
    good = results["systems"]["good"]
    assert ["human_style" in run for run in good["runs"]] == [True, False]
    assert "one_run_rated" in codes(results)
    by_part = ratings[ratings.system == "good"].groupby(ratings.row < 20)["style"].mean()
    assert good["mean_over_by"]["human_style"]["value"] == pytest.approx(by_part.mean())
    assert "NaN" not in json.dumps(results)


def test_packets_come_back_as_workbooks_and_as_csv(tmp_path):
    stylegauge.rate(SYSTEMS, sources=SOURCES, to="positive", sample=40, out=tmp_path / "packets")
    back, rated = tmp_path / "back", set()
    back.mkdir()
    for number, path in enumerate(sorted((tmp_path / "packets").rglob("rater-*.xlsx"))):
        book = openpyxl.load_workbook(path)
        for item, _, _, source, output, style, content, fluency in book.active.iter_rows(min_row=2):
            is_copy = source.value == output.value
            style.value, content.value, fluency.value = 1 if is_copy else 5, 5, 5
            if not check_of(item.value):
                rated.add(SOURCES.index(source.value))
        if number:
            book.save(back / path.name)
        else:
            with (back / "saved.csv").open("w", newline="") as file:
                csv.writer(file, delimiter=";").writerows(book.active.values)
    results = audit(back)
    for name, outputs in SYSTEMS.items():
        share = np.mean([outputs[row] != SOURCES[row] for row in rated])
        assert results["systems"][name]["human_success"]["value"] == pytest.approx(share)
    ratings = results["ratings"]
    assert (ratings["raters"], ratings["random_sample"]) == (3, list(SYSTEMS))
    assert ratings["alpha"]["human_style"]["ordinal"] == 1
    # They gave every content a 5, even that of an unrelated text.
    assert [checks["failed"] for checks in ratings["checks"].values()] == [2, 2, 2]
    assert "failed_checks" in codes(results)


def published(name):
    path = SHARED / "data/ratings" / f"{name}.tsv"
    return path, pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


@needs_shared
def test_lis_success_rates_equal_a_hand_count():
    path, rows = published("li-yelp")
    names = ["DeleteRetrieve_Li", "Multidecoder_Fu", "Human"]
    outputs = rows.pivot(index="source", columns="system", values="output")[names]
    results = stylegauge.audit(
        outputs.to_dict("list"), sources=list(outputs.index), judge="none", ratings=path
    )
    passed = (rows[ASPECTS] >= 4).all(axis=1).groupby(rows.system).sum()
    for name in names:
        assert results["systems"][name]["human_success"]["value"] == passed[name] / 200
    assert "ratings_left_out" in codes(results)


@needs_shared
def test_quality_cannot_vouch_for_the_ratings_that_it_was_fitted_on(monkeypatch):
    rows = published("li-yelp")[1].query("system == 'DeleteRetrieve_Li'")
    assert not was_fitted_on(zip(rows.source, rows.output + " indeed", strict=True))
    perfect = (rows[ASPECTS] >= 4).all(axis=1).to_numpy(float)

    def score(self, rewrites):
        values = np.tile(perfect, (len(rewrites.runs), 1))
        return dict.fromkeys([Quality.name, *Quality.comes_with], values)

    monkeypatch.setattr(Quality, "score", score)
    for method in ("load", "prepare", "signature", "caveats", "flags", "standing"):
        monkeypatch.setattr(Quality, method, lambda *_: ())
    monkeypatch.setattr(Quality, "marks", lambda *_: None)
    results = stylegauge.audit(
        {"DeleteRetrieve_Li": list(rows.output)},
        sources=list(rows.source),
        to_file=list(rows.target_style),
        judge=lambda texts: ["positive" if len(text) % 2 else "negative" for text in texts],
        metric="quality",
        ratings=rows[:150],
        random_sample=True,
    )
    assert "fitted_on_ratings" in codes(results) and results["axes"] == ["human_success"]
    assert results["agreement"]["metrics"]["quality"]["auc"]["value"] == pytest.approx(1)
    leaned_on = [each["metric"] for each in results["ratings"]["powered"].values()]
    assert not any("quality" in str(name) for name in [results["agreement"]["best"], *leaned_on])


@needs_shared
def test_paulis_alpha_is_that_of_the_krippendorff_package():
    path, rows = published("pauli")
    rows["unit"] = rows.groupby(["system", "source", "rater"]).cumcount()  # one source is repeated
    by_unit = rows.pivot_table("output", ["source", "unit", "target_style"], "system", "first")
    sources, _, targets = zip(*by_unit.index, strict=True)
    outputs = by_unit.fillna("(none was made)").to_dict("list")
    results = stylegauge.audit(
        outputs, sources=sources, to_file=targets, judge="none", ratings=path
    )
    for aspect in ("style", "content"):
        by_rater = rows.pivot(index="rater", columns=["system", "source", "unit"], values=aspect)
        alpha = results["ratings"]["alpha"][f"human_{aspect}"]
        assert alpha["outputs"] == 500
        for level in ("ordinal", "interval"):
            expected = krippendorff.alpha(by_rater, level_of_measurement=level)
            assert alpha[level] == pytest.approx(expected)

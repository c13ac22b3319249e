"""Whatever `shortcut` is given is used, refused by name, or counted."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stylegauge
from stylegauge import UserError
from stylegauge.files.tables.reading import read_table
from stylegauge.studies.shortcut.command import ShortcutOptions
from stylegauge.studies.shortcut.report.document import shortcut_document
from stylegauge.studies.shortcut.report.verdict import shortcut_verdict
from stylegauge.studies.shortcut.scores import read_scores
from stylegauge.studies.shortcut.study import run_shortcut
from tests.support import held_out, said

FOLLOWS = held_out(by_topic=0.5, rows=400)
SOUND = held_out(rows=1200, confounding=0, skill=0.95, seed=1)
QUICK = {"words": False, "remedies": False}


def scored(seed=0):
    """A detector of "b" that scores it lower."""
    noise = np.random.default_rng(seed).normal(size=len(FOLLOWS))
    return FOLLOWS.drop(columns="prediction").assign(p=(noise - 2 * (FOLLOWS.label == "b")))


def test_training_texts_are_left_out_however_they_are_typed():
    train = held_out(rows=800, seed=2).assign(prediction=lambda rows: rows.label)
    mixed = pd.concat([FOLLOWS, train.assign(text=train.text.str.upper() + " .")])
    results, alone = (stylegauge.shortcut(t, train=train, **QUICK) for t in (mixed, FOLLOWS))
    assert results["pull"] == alone["pull"] and results["verdict"] == "shortcut"
    assert results["data"]["left_out"] == {"in_training": 800, "unscored": 0, "no_text": 0}
    assert "Of the 1,200 rows that were given, the test leaves out 800 training" in said(results)
    by_column = pd.concat([FOLLOWS.assign(split="test"), train.assign(split="Train")])
    assert stylegauge.shortcut(by_column, **QUICK) == results
    with pytest.raises(UserError, match="800 are training rows"):
        stylegauge.shortcut(train, train=train, model="ngram")
    with pytest.raises(UserError, match="training row, by its column split"):
        stylegauge.shortcut(train.assign(split="train"))


@pytest.mark.parametrize("name", ["domain", "Genre", "topic_id", "source"])
def test_a_column_of_topics_is_found_under_its_usual_names(name):
    results = stylegauge.shortcut(FOLLOWS.rename(columns={"topic": name}))
    assert results["settings"]["topic"] == name
    assert results["pull"] == stylegauge.shortcut(FOLLOWS)["pull"]


def test_a_column_of_source_texts_is_no_topic():
    results = stylegauge.shortcut(FOLLOWS.drop(columns="topic").assign(source=FOLLOWS.index // 2))
    assert results["settings"]["topic"] is None and "the column “source”" in said(results)


def test_a_second_column_that_the_predictions_follow_is_the_topic_or_is_named():
    table = SOUND.assign(shelf=np.arange(len(SOUND)) % 2, source=SOUND.label, p=0.5 + SOUND.topic)
    assert "does not cover the columns “" in said(stylegauge.shortcut(table))
    table.loc[(table.shelf == 0) & (table.index < 600), "prediction"] = "a"
    table.loc[(table.shelf == 1) & (table.index < 600), "prediction"] = "b"
    results = stylegauge.shortcut(table)
    assert [each["column"] for each in results["other_columns"]] == ["shelf", "source"]
    assert results["other_columns"][0]["pull"]["value"] == pytest.approx(0.5, abs=0.05)
    assert "--topic shelf" in said(results) and shortcut_verdict(results)[0].tone == "unsure"
    results = stylegauge.shortcut(table.rename(columns={"shelf": "domain"}))
    assert (results["verdict"], results["settings"]["topic"]) == ("shortcut", "domain")


def test_training_rows_without_the_guessed_column_of_topics_still_train():
    table, train = FOLLOWS.rename(columns={"topic": "domain"}), SOUND[["text", "label"]][:100]
    results = stylegauge.shortcut(table, train=train, model="ngram", **QUICK)
    assert results["settings"]["topic"] == "domain" and results["training"] is None


def test_a_detector_whose_low_scores_flag(tmp_path, cli):
    (table := scored()).to_csv(path := tmp_path / "scores.csv")
    flags = ("shortcut", path, "--score", "p", "--positive", "b", "--threshold", "-1")
    status, _, error = cli(*flags)
    assert status == 2 and "--score-direction low" in " ".join(error.split())
    results = json.loads(cli(*flags, "--score-direction", "low", "--json")[1])
    area = roc_auc_score(table.label == "b", -table.p)
    assert results["detector"]["overall"]["auroc"]["value"] == pytest.approx(area)
    assert results["accuracy"]["value"] == ((table.p < -1) == (table.label == "b")).mean()
    assert "A score below -1 flags" in str(shortcut_document(results, None))
    usual = stylegauge.shortcut(table, score="p", score_direction="low")["detector"]
    assert usual["positive"] == "b"
    assert 0.04 < (table.p[table.label == "a"] < usual["threshold"]).mean() <= 0.05
    wrong = stylegauge.shortcut(table, score="p", positive="b", score_direction="high")
    assert wrong["detector"]["overall"]["auroc"]["value"] == pytest.approx(1 - area)


def test_unscored_rows_are_counted_and_keep_a_prediction_of_their_own():
    table = scored().astype({"p": object})
    table.loc[[3, 50, 70], "p"] = [np.nan, "NaN", "#N/A"]
    results, rest = (stylegauge.shortcut(t, score="p") for t in (table, table.drop([3, 50, 70])))
    assert (results["rows"]["all"], results["detector"]["unscored"]) == (397, 3)
    assert results["detector"]["overall"] == rest["detector"]["overall"]
    assert "leaves out 3 unscored rows" in said(results)
    results = stylegauge.shortcut(table.assign(prediction=FOLLOWS.prediction), score="p")
    assert results["rows"]["all"] == 400 and "leave out 3 unscored rows" in said(results)
    assert results["detector"]["overall"] == rest["detector"]["overall"]


def test_the_false_positives_of_the_predictions_stand_beside_those_of_the_threshold():
    results = stylegauge.shortcut(scored().assign(prediction=FOLLOWS.prediction), score="p")
    own = (FOLLOWS.prediction[FOLLOWS.label == "b"] == "a").mean()
    assert results["detector"]["predictions"]["false_positive_rate"]["value"] == own > 0.1
    assert f"own predictions, {own:.1%}" in said(results) and "chosen on these" in said(results)
    given = said(stylegauge.shortcut(scored(), score="p", threshold=0))
    assert "given with --threshold" in given and "own predictions" not in given


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,250", "987.5", "2,000.5"], [1250, 987.5, 2000.5]),
        (["1,250", "0,5", "3"], [1.25, 0.5, 3]),
        (["1.250,5", "2 000,5", "0.125", "－３"], [1250.5, 2000.5, 0.125, -3]),
        (["1,250", "987"], None),
    ],
)
def test_commas_in_scores(cells, values):
    if values:
        assert read_scores(read_table({"p": cells}), "p").tolist() == values
    else:
        with pytest.raises(UserError, match="row 1: the comma"):
            read_scores(read_table({"p": cells}), "p")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 5000}, "at most 200"),
        ({"score_direction": "low"}, "Add --score"),
        ({"score": "p", "score_direction": "down"}, "high or low"),
        ({"model": "ngram", "score_direction": "low"}, "--score-direction"),
        ({"model": "ngram", "label_map": "a=b"}, "leave out --label-map"),
        ({"table": scored(), "score": "p", "label_map": "a=b"}, "made from the scores"),
    ],
)
def test_a_flag_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.shortcut(**{"table": FOLLOWS.assign(p=scored().p), **options})


def test_ids_that_count_the_rows_do_not_make_repeated_texts_count_again():
    repeated = pd.concat([FOLLOWS] * 4).assign(id=range(1600))
    assert stylegauge.shortcut(repeated)["accuracy"] == pytest.approx(
        stylegauge.shortcut(FOLLOWS)["accuracy"], abs=0.002
    )


def test_the_report_names_a_numbered_topic():
    table = FOLLOWS.assign(topic="Write a story about thing " + FOLLOWS.topic.astype(str))
    results, rows = run_shortcut(ShortcutOptions(table))
    assert "story" not in json.dumps(results)
    verdict = said(results, rows)
    assert f"worst topic is “{results['worst_topic']['topic']} Write a story" in verdict


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("copy.csv", FOLLOWS[:50], "copy.csv has the same rows as"),
        ("my_train.csv", FOLLOWS[50:], "give that one with --train"),
        ("other.csv", FOLLOWS[50:].drop(columns="topic"), "same columns"),
        ("blank.csv", FOLLOWS[50:].assign(label=""), "blank.csv, line 2: label is blank"),
    ],
)
def test_a_file_that_does_not_belong_is_named(name, rows, message, tmp_path):
    FOLLOWS[:50].to_csv(tmp_path / "a.csv", index=False)
    rows.to_csv(tmp_path / name, index=False)
    with pytest.raises(UserError, match=message):
        stylegauge.shortcut(tmp_path)


@pytest.mark.parametrize(("seed", "without"), [(0, []), (1, ["text"]), (2, ["topic"])])
def test_order_files_and_names_change_no_result(seed, without, tmp_path):
    luck = np.random.default_rng(seed)
    table = held_out(by_topic=0.1 * seed, rows=200, seed=seed).drop(columns=without)
    table = table.assign(p=luck.integers(9, size=200) / 8, shelf=luck.integers(3, size=200))
    train = held_out(rows=100, seed=9).drop(columns=without)
    expected, _ = run_shortcut(ShortcutOptions(table, train=train, score="p"))
    table, train = table.sample(frac=1, random_state=seed), train.sample(frac=1, random_state=seed)
    flags = {name: f"my {name}" for name in train}
    table, files = table.rename(columns=flags), [tmp_path / "a.csv", tmp_path / "b.jsonl"]
    cut = luck.integers(20, 180)
    table[:cut].to_csv(files[0], index=False)
    table[cut:].iloc[:, ::-1].to_json(files[1], orient="records", lines=True)
    options = ShortcutOptions(files, train=train.rename(columns=flags), score="p", **flags)
    results, rows = run_shortcut(options)
    assert results | {"settings": None} == expected | {"settings": None}
    assert rows["score"].to_pylist() == table.p.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_blanking_the_errors_never_clears_a_classifier(seed):
    table = held_out(by_topic=0.15 + 0.1 * seed, confounding=0.2 * seed, skill=1, seed=seed)
    table["p"], is_wrong = (table.prediction == "b") * 1.0, table.label != table.prediction
    options = {"score": "p", "positive": "b", "threshold": 0.5}
    assert stylegauge.shortcut(table[~is_wrong])["verdict"] == "no_shortcut"
    blanked = table.assign(p=table.p.mask(is_wrong)).drop(columns="prediction")
    results = stylegauge.shortcut(blanked, **options)
    assert (results["verdict"], results["reason"]) == ("too_small", "missing")
    answers = dict(zip(table.text, table.prediction, strict=True))
    blanked = table.assign(text=table.text.mask(is_wrong))
    results = stylegauge.shortcut(blanked, model=lambda texts: [answers[t] for t in texts])
    assert results["reason"] == "missing" and f"{is_wrong.sum()} blank texts" in said(results)
    for column in ("label", "prediction", "topic"):
        with pytest.raises(UserError, match=f"{column} is blank"):
            stylegauge.shortcut(table.assign(**{column: table[column].mask(is_wrong)}))


def test_a_column_of_predictions_is_no_possible_topic():
    table = held_out(rows=300)
    rival = held_out(rows=300, skill=0.7).prediction
    table = table.assign(guess=(table.prediction == "a").astype(int), rival=rival)
    assert stylegauge.shortcut(table)["other_columns"] == []

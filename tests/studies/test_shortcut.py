import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import stylegauge
from stylegauge import UserError
from stylegauge.stats import topic_reliance
from stylegauge.stats.topic_confounding import CodedRows
from stylegauge.stats.topic_reliance import judge
from stylegauge.studies.shortcut.report.verdict import shortcut_verdict
from tests.studies.simulated_classifiers import HARDER, simulated
from tests.support import held_out


def test_the_figures_equal_a_direct_calculation():
    table = held_out(by_topic=0.5)
    results, correct = stylegauge.shortcut(table), table.label == table.prediction
    against = (table.label == "b") != table.topic % 2
    alpha = 1 - mutual_info_score(table.topic, table.label) / mutual_info_score(
        table.label, table.label
    )
    assert results["alpha"]["value"] == pytest.approx(alpha)
    assert results["alpha_shuffled"]["low"] > 0.99 > results["alpha"]["high"]
    assert results["accuracy"]["value"] == correct.mean()
    assert results["accuracy_against_majority"]["value"] == correct[against].mean()
    assert results["topic_only_accuracy"]["value"] == pytest.approx(1 - against.mean())
    assert results["gap"]["low"] < 0.5 < results["gap"]["high"]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"by_topic": 0.5}, "shortcut"),
        ({"by_topic": 0.5, "confounding": 0}, "shortcut"),
        ({"rows": 6000}, "no_shortcut"),
        ({"confounding": 1}, "confounded"),
        ({"skill": 0.5}, "nothing_learned"),
        ({"rows": 50}, "too_small"),
    ],
)
def test_verdicts(options, verdict):
    assert stylegauge.shortcut(held_out(**options))["verdict"] == verdict


def test_found_topics_and_the_report(tmp_path, cli, blank_figures):
    table = held_out(by_topic=0.5, rows=600).drop(columns="topic")
    table.prediction = table.prediction.map({"a": "LABEL_0", "b": "LABEL_1"})
    table.to_csv(path := tmp_path / "held out.csv")
    status, _, error = cli("shortcut", path)
    assert status == 2 and "--label-map" in error
    status, shown, _ = cli(
        "shortcut", path, "--label-map", "LABEL_0=a,LABEL_1=b", "--out", tmp_path / "out"
    )
    assert status == 0 and "The predictions follow the topic" in shown
    stored = (tmp_path / "out/results.json").read_text()
    assert stylegauge.report(tmp_path / "out") == json.loads(stored) and "t0w" not in stored
    assert stylegauge.publish(tmp_path / "out", "ns/x", stage=tmp_path / "staged")[0]["restriction"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "a"}, "needs from 2"),
        ({"topic": "x"}, "one topic only"),
        ({"prediction": np.linspace(0, 1, 50)}, "not scores"),
        ({"prediction": ""}, "row 1: prediction is blank"),
    ],
)
def test_a_refusal_names_its_cause(change, message):
    with pytest.raises(UserError, match=message):
        stylegauge.shortcut(held_out(rows=50).assign(**change))


@pytest.mark.parametrize(("flagged", "verdict"), [(0, "shortcut"), (None, "no_shortcut")])
def test_harder_topics_neither_hide_a_shortcut_nor_make_one(flagged, verdict):
    luck = np.random.default_rng(0)
    topics, labels = luck.integers(10, size=4000), luck.integers(2, size=4000)
    said = np.where(luck.random(4000) < np.where(topics < 5, 0.7, 0.97), labels, 1 - labels)
    table = {"topic": topics, "label": labels, "prediction": np.where(topics == flagged, 1, said)}
    assert stylegauge.shortcut(table)["verdict"] == verdict


def table_of(*cells):
    """Each cell is a topic, a label, a prediction and how many rows have them."""
    rows = [cell[:3] for cell in cells for _ in range(cell[3])]
    return pd.DataFrame(rows, columns=["topic", "label", "prediction"])


def words_of(results):
    return " ".join(f"{each.lead} {each.text}" for each in shortcut_verdict(results))


def test_the_pull_equals_a_hand_calculation():
    # In either label, "a" is predicted 40 points more often in x than in y.
    x = [("x", "a", "a", 900), ("x", "a", "b", 100), ("x", "b", "a", 500), ("x", "b", "b", 500)]
    y = [("y", "a", "a", 500), ("y", "a", "b", 500), ("y", "b", "a", 100), ("y", "b", "b", 900)]
    pull = stylegauge.shortcut(table_of(*x, *y))["pull"]
    assert pull["value"] == pytest.approx(0.4, abs=0.01)
    assert pull["high"] - pull["value"] == pytest.approx(1.96 * (0.21 / 1000) ** 0.5, abs=0.002)


@pytest.mark.parametrize("labels", [2, 5, 50])
def test_the_pull_is_the_share_that_follows_the_topic_with_any_number_of_labels(labels):
    pull = judge([simulated(0, labels, topics=10, follows=0.3, rows=8000)], 0)["pull"]
    assert pull["value"] == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("harder", HARDER)
def test_what_is_merely_harder_makes_no_pull(harder):
    rows = simulated(0, labels=4, at_home=0.6, harder=harder, rows=8000)
    assert judge([rows], 0)["pull"]["value"] < 0.03


@pytest.mark.parametrize("at_home", [36, 35])
def test_authors_who_are_known_only_on_their_topic_show_a_shortcut(at_home):
    cells = [(author % 2, author, author, at_home) for author in range(24)]
    cells += [(1 - a % 2, a, (a + step) % 24, 3) for a in range(24) for step in range(1, 24, 2)]
    results = stylegauge.shortcut(table_of(*cells))
    assert results["verdict"] == "shortcut" and results["pull"]["value"] > 0.9
    assert results["gap"] is None and results["rows"]["against_majority"] == 0


@pytest.mark.parametrize(
    ("cells", "verdict", "words"),
    [
        ("xab yba", "shortcut", "follow the topic, and not the label"),
        ("xaa xbb ycc ydd", "confounded", "cannot tell style from topic"),
        ("xaa xab xba xbb ycc ycd ydc ydd", "confounded", "cannot tell style from topic"),
        ("waa xaa ybb zbb", "confounded", "cannot tell style from topic"),
        ("xaa xba yaa yba", "nothing_learned", "every row the same label"),
        ("xab xba yab yba", "nothing_learned", "worse than guessing"),
        ("xaa xbb yaa yba", "too_small", "errors all go one way"),
        ("xaa xbb yaa ybb", "no_shortcut", "on at most"),
    ],
)
def test_tables_at_the_extremes(cells, verdict, words):
    results = stylegauge.shortcut(table_of(*((*cell, 60) for cell in cells.split())))
    assert results["verdict"] == verdict and words in words_of(results)


def test_topics_too_small_to_measure_do_not_clear_a_classifier():
    finding = judge([simulated(0, topics=2000, follows=0.15)], 0)
    assert finding["pull"]["high"] < 0.1 < finding["pull_bound"]
    assert (finding["verdict"], finding["not_ruled_out_by"]) == ("too_small", "pull_bound")


def test_a_few_good_predictions_are_not_called_guesses():
    table = table_of(("x", "a", "a", 2), ("x", "b", "b", 2), ("y", "a", "b", 1), ("y", "b", "b", 1))
    assert stylegauge.shortcut(table)["verdict"] == "too_small"


def test_the_number_of_found_topics_does_not_change_the_verdict():
    table = held_out(by_topic=0.4, rows=400).drop(columns="topic")
    few, many = (stylegauge.shortcut(table, topics=count) for count in (2, 25))
    assert (few["topics"], many["topics"]) == (2, 25)
    assert few["pull"] == many["pull"] and few["verdict"] == "shortcut"


def test_blurred_clusters_of_confounded_rows_do_not_clear_a_classifier():
    rows = simulated(0, at_home=1, follows=1)
    blurred = replace(rows, topics=np.where(np.arange(2000) % 4, rows.topics, 1 - rows.topics))
    assert judge([blurred] * 2, 0)["verdict"] == "confounded"


def test_the_interval_covers_clusterings_that_disagree():
    rows = simulated(0, follows=0.4)
    blind = replace(rows, topics=np.arange(2000) % 2)
    pull = judge([rows, blind] * 4, 0)["pull"]
    assert pull["low"] < 0.02 and pull["high"] > 0.38


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (lambda n: {"train_alpha": n, "eval_alpha": 1}, "one value each of 'train_alpha'"),
        (lambda n: {"Model": f"m{n}"}, "more than one value of 'Model'"),
        (lambda n: {"prediction": "ab"[n]}, "Keep one model's prediction"),
    ],
)
def test_pooled_models_are_refused(columns, message):
    table = pd.concat(held_out(rows=60).assign(**columns(n)) for n in (0, 1))
    with pytest.raises(UserError, match=message):
        stylegauge.shortcut(table)


def test_repeated_rows_and_a_column_of_generators_are_not_pooled_models():
    table = held_out(rows=200).assign(model=["p", "q"] * 100, id=np.arange(200) // 4)
    once, twice = stylegauge.shortcut(table), stylegauge.shortcut(pd.concat([table, table]))
    assert twice["pull"]["high"] == pytest.approx(once["pull"]["high"], abs=0.02)


@pytest.mark.parametrize(("wrong", "is_partly"), [(50, True), (190, False)])
def test_the_report_grades_the_pull_and_names_its_topic(wrong, is_partly, tmp_path, request):
    if is_partly:  # the other case draws the figure
        request.getfixturevalue("blank_figures")
    even = [("news", "a", "a", 200), ("news", "b", "b", 200), ("poems", "b", "b", 200)]
    table = table_of(*even, ("poems", "a", "b", wrong), ("poems", "a", "a", 200 - wrong))
    table.loc[200 : 170 + wrong, "prediction"] = "a"  # news draws the other way, a little less
    results = stylegauge.shortcut(table, out=tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert results["verdict"] == "shortcut"
    assert ("partly follow the topic" in page) == is_partly
    assert (
        "“poems” sways the classifier most, towards the label “b”" in page
        and f"{wrong} of its 200" in page
    )
    assert f"| poems | b | 400 | {50 + wrong / 4:.1f} | 50.0 |" in (
        tmp_path / "out/tables/topics.md"
    ).read_text("utf-8")


def test_accuracy_at_chance_is_not_called_guessing_while_much_may_follow_the_topic(monkeypatch):
    labels, luck = np.arange(400) % 2, np.random.default_rng(0)
    rows = CodedRows(np.arange(400) // 200, labels, luck.integers(2, size=400), np.arange(400))
    assert topic_reliance.judge([rows], 0)["reason"] == "guessing"
    unsure = {"value": 0.45, "low": 0.0, "high": 0.99}
    monkeypatch.setattr(topic_reliance, "attributable_risk", lambda *_, **__: unsure)
    assert topic_reliance.judge([rows], 0)["verdict"] == "too_small"

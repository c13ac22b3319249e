import json

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import stylegauge
from stylegauge import UserError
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


def test_found_topics_and_the_report(tmp_path, cli):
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

"""`shortcut` with a model, training rows or scores: its errors, words and advice."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stylegauge
from stylegauge import UserError
from stylegauge.stats.detection import auroc
from stylegauge.stats.topic_confounding import CodedRows, balanced_accuracy, balanced_gain
from stylegauge.studies.shortcut import remedies
from stylegauge.studies.shortcut.words import MOST_CALLS
from stylegauge.text.tokens import without_words
from tests.support import held_out, said

TOPICS = {"sea": ["cod", "reef", "tide", "kelp", "o'hara"], "farm": ["hay", "plough", "barn"]}
PLANTED = {word for some in TOPICS.values() for word in some}


def corpus(rows, at_home, seed):
    """The style shows in one of four words, and each topic has words of its own."""
    luck, records = np.random.default_rng(seed), []
    for label in luck.integers(2, size=rows):
        topic = list(TOPICS)[label ^ (luck.random() > at_home)]
        words = [f"w{n}" for n in luck.integers(300, size=8)]
        words += [f"style{label ^ (luck.random() < 0.2)}x{luck.integers(4)}"]
        words += [word for word in TOPICS[topic] if luck.random() < 0.5]
        records.append((" ".join(luck.permutation(words)), "ab"[label], topic))
    return pd.DataFrame(records, columns=["text", "label", "topic"])


TRAIN, TEST = corpus(500, 0.9, 0), corpus(400, 0.5, 1)


def named(results):
    return {word["word"] for word in results["words"]["named"]}


def by_style(texts):
    return ["a" if "style0" in text else "b" for text in texts]


def test_from_a_dataset_to_verdict_words_and_remedy(tmp_path, cli, blank_figures):
    rows = pd.concat([TRAIN.assign(split="train"), TEST.assign(split="test")])
    rows.assign(text=rows.text + " <b>").to_csv(tmp_path / "rows.csv", index=False)
    stylegauge.build_labelled(tmp_path / "rows.csv", tmp_path / "data", topic="topic")
    out = tmp_path / "out"
    status, shown, _ = cli(
        "shortcut", "--model", "ngram", "--dataset", tmp_path / "data", "--out", out
    )
    stored, page = (out / "results.json").read_text(), (out / "report.html").read_text()
    results = json.loads(stored)
    assert status == 0 and results["verdict"] == "shortcut" and results["rows"]["all"] == len(TEST)
    assert named(results) == PLANTED
    assert results["words"]["masked"]["pull"]["high"] < results["pull"]["low"]
    name, tried = results["remedies"]["recommended"], results["remedies"]["tried"]
    assert tried["adjusted"]["helps"] and tried[name]["pull"]["value"] < 0.1
    assert f"--model {name} --dataset DATASET --config labelled" in page
    assert f"The “{name}” classifier helps." in shown
    assert "»cod«" in page and "&lt;b&gt;" in page and " <b>" not in page
    assert "style0" not in stored and str(tmp_path) not in stored
    assert stylegauge.report(out) == results

    def by_number(texts):
        return [int("style1" in text) for text in texts]

    results = stylegauge.shortcut(model=by_number, dataset=tmp_path / "data")
    assert results["accuracy"]["value"] == np.mean(by_style(TEST.text) == TEST.label)


def test_a_saved_model_predicts_as_its_learner_does(dataset, tmp_path):
    from stylegauge.trainers.classifier import train_classifier

    accuracy = train_classifier(
        tmp_path / "model", dataset=dataset, config="alpha1.0_k2", model="ngram"
    )
    options = {"dataset": dataset, "config": "alpha1.0_k2", "words": False, "remedies": False}
    for model in (tmp_path / "model", "ngram"):
        results = stylegauge.shortcut(model=model, **options)
        assert results["accuracy"]["value"] == accuracy["test"]["value"]


def test_an_estimator_and_a_function_of_labels_are_explained_within_the_bound():
    estimator = make_pipeline(CountVectorizer(), LinearSVC(C=0.1)).fit(TRAIN.text, TRAIN.label)
    results = stylegauge.shortcut(TEST, model=estimator)
    assert results["accuracy"]["value"] == estimator.score(TEST.text, TEST.label)
    assert named(results) == PLANTED and "No remedy could be tried" in said(results)
    masked = [" ".join(w for w in text.split() if w not in PLANTED) for text in TEST.text]
    assert results["words"]["masked"]["accuracy"]["value"] == estimator.score(masked, TEST.label)
    asked = []

    def swayed_by_hay(texts):
        asked.extend(texts)
        return ["b" if "hay" in text else by_style([text])[0] for text in texts]

    assert named(stylegauge.shortcut(TEST, model=swayed_by_hay)) == {"hay"}
    assert len(asked) <= 2 * len(TEST) + MOST_CALLS


def test_a_model_that_reads_the_style_gets_no_words_and_no_advice():
    unlucky = stylegauge.shortcut(TEST, model=by_style, train=TRAIN, remedies=False)
    assert unlucky["words"]["screened"] and not named(unlucky)  # its errors lean by chance
    results = stylegauge.shortcut(corpus(400, 0.5, 2), model=by_style, train=TRAIN)
    assert not named(results) and not results["remedies"]["tried"]
    assert results["training"]["errors"]["p"] > 0.05 and "remedy" not in said(results)


def test_a_remedy_that_does_not_help_is_not_recommended(monkeypatch):
    def useless(train, texts, without):
        return {"adjusted": np.zeros(len(texts), int)}  # it has no pull, and no accuracy

    monkeypatch.setattr(remedies, "try_remedies", useless)
    results = stylegauge.shortcut(TEST, model="ngram", train=TRAIN, words=False)
    assert results["remedies"]["recommended"] is None
    assert "No remedy was shown to help" in said(results)


def test_rows_that_are_wholly_confounded_get_no_count_of_errors_and_no_remedy():
    results = stylegauge.shortcut(corpus(200, 1, 3), model=by_style, train=corpus(200, 1, 4))
    assert "No remedy was tried" in said(results) and "Chance would" not in said(results)


def test_errors_and_the_worst_topic_equal_a_hand_count():
    table, train = held_out(by_topic=0.3, confounding=0), held_out(seed=1)
    results = stylegauge.shortcut(table, train=train.drop(columns="text"))
    home = np.array(["a", "b"])[table.topic % 2]
    wrong, errors = table.label != table.prediction, results["training"]["errors"]
    assert errors["following"] == (wrong & (table.prediction == home)).sum()
    assert errors["other"] == wrong.sum() - errors["following"] and errors["p"] == 0.001
    by_chance = wrong.groupby(table.label).transform("mean")[table.label != home].sum()
    assert errors["by_chance"] == pytest.approx(by_chance)
    assert results["worst_topic"]["topic"] == str(wrong.groupby(table.topic).mean().idxmax())


def test_scores_by_topic_equal_scikit_learns():
    noise = np.random.default_rng(0).normal(size=len(TEST))
    table = TEST.assign(p=(noise + 2 * (TEST.label == "a") + (TEST.topic == "sea")).round(1))
    detector = stylegauge.shortcut(table, score="p")["detector"]
    assert detector["positive"] == "a" and detector["by_topic"][0]["topic"] == "sea"
    assert 0.03 < detector["overall"]["false_positive_rate"]["value"] <= 0.05
    for each in detector["by_topic"]:
        rows = table[table.topic == each["topic"]]
        assert each["auroc"]["value"] == pytest.approx(roc_auc_score(rows.label == "a", rows.p))
        flagged = rows.p[rows.label == "b"] > detector["threshold"]
        wilson = stats.binomtest(flagged.sum(), len(flagged)).proportion_ci(method="wilson")
        rate = each["false_positive_rate"]
        assert (rate["low"], rate["high"]) == pytest.approx(tuple(wilson))
    results = stylegauge.shortcut(table, score="p", threshold=1.5)
    assert results["accuracy"]["value"] == ((table.p > 1.5) == (table.label == "a")).mean()


@pytest.mark.parametrize(("size", "shift"), [(15, 2.5), (60, 1.0), (60, 3.0)])
def test_the_interval_of_auroc_covers_the_truth(size, shift):
    luck, is_positive = np.random.default_rng(0), np.arange(2 * size) < size
    draws = luck.normal(size=(400, 2 * size)) + shift * is_positive
    areas = [auroc(scores, is_positive, np.arange(2 * size)) for scores in draws]
    truth = stats.norm.cdf(shift / 2**0.5)
    assert np.mean([area["low"] <= truth <= area["high"] for area in areas]) > 0.92


def test_balanced_accuracy_does_not_reward_the_shortcut_and_chance_gains_are_rare():
    luck, labels = np.random.default_rng(0), np.arange(300) % 2
    topics, groups = labels ^ (np.arange(300) < 30), np.arange(300)
    rows = CodedRows(topics, labels, topics, groups)
    assert balanced_accuracy(rows, rows.correct)["value"] == pytest.approx(0.5)
    pairs = labels ^ (luck.random((500, 2, 300)) < 0.2)
    p_values = [balanced_gain(CodedRows(topics, labels, a, groups), b)[1] for a, b in pairs]
    assert 0.01 < np.mean(np.array(p_values) < 0.05) < 0.075


def test_whole_words_are_deleted():
    text = "The café’s Cod, don't cod scod. COD"
    assert without_words(text, {"cod", "café's", "don"}) == "The, don't scod."
    assert without_words("我喜欢鱼", {"鱼"}) == "我喜欢"


def test_a_topic_as_long_as_a_prompt_stays_out_of_the_results():
    table = TEST.assign(topic="Write a story about the " + TEST.topic, prediction="a")
    assert "story" not in json.dumps(stylegauge.shortcut(table))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": None}, "Give a TABLE"),
        ({"model": "ngram"}, "has to be trained"),
        ({"model": 3}, "The model must be"),
        ({"model": LinearSVC()}, "Give a fitted estimator"),
        ({"model": by_style, "score": "text"}, "its own predictions"),
        ({"model": by_style, "config": "x"}, "Add --dataset"),
        ({"model": by_style, "positive": "c"}, "--positive takes one of"),
        ({"model": by_style, "train": TRAIN.assign(label="x")}, "the same labels"),
        ({"model": by_style, "train": TRAIN.drop(columns="topic")}, "no column 'topic'"),
        ({"score": "topic"}, "row 1: topic holds .* no finite number"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.shortcut(**{"table": TEST, **options})

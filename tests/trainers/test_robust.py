import json
import random

import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import stylegauge
from stylegauge.builders.loading import Split
from stylegauge.studies.documents import to_document
from stylegauge.trainers.classifiers import remedies
from stylegauge.trainers.classifiers.ngram import NgramSettings
from stylegauge.trainers.classifiers.ngram.fitting import NgramClassifier, NgramCounts
from stylegauge.trainers.classifiers.ngram.robust import fit_robust

pytestmark = pytest.mark.usefixtures("blank_figures")


def text(luck, topic, style):
    """Half of the texts show their style, in one word."""
    words = luck.choices([f"{a}{b}{'xyz'[topic]}" for a in "bcdfgh" for b in "aeiou"], k=8)
    words += luck.choices([f"{a}{b}" for a in "klmn" for b in "aeiou"], k=12)
    return " ".join([*words, ("saith", "says", "quoth")[style] if luck.random() < 0.5 else "said"])


def split(rows, styles, confounding, seed=0):
    luck, labels = random.Random(seed), [row % styles for row in range(rows)]
    topics = [n if luck.random() < confounding else luck.randrange(styles) for n in labels]
    texts = [text(luck, topic, label) for topic, label in zip(topics, labels, strict=True)]
    return Split(texts, labels, list("abc"[:styles]), {})


def fit(train, how=fit_robust, also=()):
    return how(NgramCounts([*also, *train.texts], NgramSettings(3)), train, None)


@pytest.mark.parametrize("vowel_sign", ["", "\u093e"])
def test_it_follows_the_style_where_an_ngram_follows_the_topic(vowel_sign):
    train, test = split(2000, 2, confounding=0.9), split(600, 2, confounding=0, seed=1)
    for texts in (train.texts, test.texts):
        texts[:] = [text.replace(" ", f"{vowel_sign} ") for text in texts]
    # Where the style does not show, a model that reads the topic still answers by it.
    silent = [text for text in test.texts if text.endswith("said")]
    by_topic = [int(text[2] == "y") for text in silent]
    assert (fit(train, NgramClassifier.fit).predict(silent) == by_topic).mean() > 0.9
    model = fit(train)
    assert (model.predict(silent) == by_topic).mean() < 0.65
    assert (model.predict(test.texts) == test.labels).mean() > 0.7


@pytest.mark.parametrize(("styles", "confounding", "experts"), [(2, 0, 2), (3, 0, 2), (3, 0.95, 1)])
def test_the_saved_model_gives_the_same_logits(tmp_path, styles, confounding, experts):
    train, texts = split(1200, styles, confounding), [*split(30, styles, 0, 1).texts, "", "new"]
    fitted = fit(train)
    assert fit(train, also=texts).logits(texts) == pytest.approx(fitted.logits(texts), abs=1e-6)
    fitted.save(tmp_path)
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path, trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=False)
    with torch.no_grad():
        logits = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits
    assert model.config.num_experts == experts
    assert logits.numpy() == pytest.approx(fitted.logits(texts), abs=1e-3)


@pytest.mark.parametrize("texts", [["好菜", "差菜"], ["a !", "a ?"], ["so good", "so bad"]])
def test_tiny_data(texts):
    train = Split(texts * 3, [0, 1] * 3, ["a", "b"], {})
    assert fit(train).predict(texts).tolist() == [0, 1]


def test_the_verdict_recommends_it_only_where_it_was_seen_to_help(
    study, dataset, tmp_path, monkeypatch, blank_figures
):
    monkeypatch.setattr(remedies, "REMEDIES", ("robust",))
    results = json.loads((study / "results.json").read_text())
    own = stylegauge.overlap(dataset, tmp_path, model="robust", k=2, keep_models=True)["k"]["2"]
    tried = results["k"]["2"]["remedies"]["trials"]["robust"]
    assert tried["accuracy"]["value"] == own["accuracy"][0][0][-1]
    assert "robust" not in (own["remedies"] or {"trials": {}})["trials"]
    gain = tried["accuracy"]["value"] - results["k"]["2"]["accuracy"][0][0][-1]
    assert tried["gain"]["value"] == pytest.approx(gain)
    for name in ("robust", None):
        results["k"]["2"]["remedies"]["recommended"] = name
        assert ("--model robust" in to_document(results, None).verdict[0].text) == bool(name)

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from stylegauge import UserError
from stylegauge.builders.loading import Split
from stylegauge.progress import recorded_warnings
from stylegauge.trainers.classifiers import REMEDIES
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training
from stylegauge.trainers.classifiers.remedies import try_remedies

ODD_TEXTS = ["", " ", "never seen", "[PAD] s0 . [UNK]", "naïve\t你好\n s1", "s1 . " * 300]


def split(rows, styles, confounding, seed=0, shown=0.5):
    """A text shows its style in one word, if at all, and its topic in four."""
    luck, labels = random.Random(seed), [row % styles for row in range(rows)]
    topics = [n if luck.random() < confounding else luck.randrange(styles) for n in labels]
    texts = []
    for topic, label in zip(topics, labels, strict=True):
        words = [f"{chr(97 + topic) * 3}{luck.randrange(8)}" for _ in range(4)]
        words += luck.choices(["the", "of", "and", "to", "in", "it", ",", "."], k=6)
        texts.append(" ".join([*words, f"s{label}" if luck.random() < shown else "said"]))
    return Split(texts, labels, list(map(str, range(styles))), {"topic": list(map(str, topics))})


def fit(name, train, also=(), **settings):
    learner = choose_learner(name, "cpu", settings, trust_remote_code=False)
    learner.expect([*also, *train.texts])
    return learner.fit(Training.quick(train))


def with_topics(train, topics):
    return replace(train, columns={"topic": list(map(str, topics))})


@pytest.mark.parametrize("styles", [2, 12])
def test_adjusted_follows_the_style_where_ngram_follows_the_topic(styles):
    train, test = split(150 * styles, styles, 0.8), split(600, styles, 0, seed=1)
    silent = np.array([text.endswith("said") for text in test.texts])
    topics = np.array(test.columns["topic"], int)
    plain, adjusted = (fit(name, train).predict(test.texts) for name in ("ngram", "adjusted"))
    assert (plain == topics)[silent].mean() > 0.85
    assert (adjusted == topics)[silent].mean() < 1 / styles + 0.2
    assert (adjusted == test.labels)[~silent].mean() > 0.97


@pytest.mark.parametrize(
    ("topic_of", "warning"),
    [
        (lambda row, label: row, "a topic of its own"),
        (lambda row, label: label, "No training topic holds two labels"),
        (lambda row, label: (label, row % 7), "No training topic holds two labels"),
        (lambda row, label: label if row else 1, "Fewer than 10 training rows"),
        (lambda row, label: "alone" if label == 3 else row % 7, "such as that of '3'"),
        (lambda row, label: (label // 2, row % 7), "groups that share no training topic"),
        (lambda row, label: row // 4, None),
        (lambda row, label: row if row > 40 else "shared", None),
        (lambda row, label: "one", None),
    ],
)
def test_adjusted_learns_every_label_whatever_the_topics(topic_of, warning, capsys):
    train, test = split(400, 4, 0, shown=1), split(200, 4, 0, seed=1, shown=1)
    train = with_topics(train, map(topic_of, range(400), train.labels))
    with recorded_warnings():  # as in a study, which trains many times
        for _ in range(2):
            assert (fit("adjusted", train).predict(test.texts) == test.labels).mean() > 0.97
    printed = capsys.readouterr().err
    assert printed.count(warning) == 1 if warning else not printed


@pytest.mark.parametrize(
    ("columns", "message"), [({}, "build labelled --topic"), ({"topic": ["a", None] * 20}, "Row 1")]
)
def test_adjusted_needs_topics(columns, message):
    with pytest.raises(UserError, match=message):
        fit("adjusted", replace(split(40, 2, 0), columns=columns))


def test_characters_is_scikit_learns_character_svm():
    train, test = split(90, 3, 0.5), split(30, 3, 0, seed=1)
    vectorizer = TfidfVectorizer(
        analyzer="char", lowercase=False, ngram_range=(1, 3), min_df=2, sublinear_tf=True
    )
    theirs = make_pipeline(vectorizer, LinearSVC(tol=1e-6)).fit(train.texts, train.labels)
    ours = fit("characters", train).logits(test.texts)
    assert ours == pytest.approx(theirs.decision_function(test.texts), abs=2e-3)


def test_masked_is_ngram_on_texts_that_were_masked_by_hand():
    train, test = split(200, 2, 0.5), split(30, 2, 0, seed=1)
    train.texts[:] = [text.replace("the", "The", row % 2) for row, text in enumerate(train.texts)]
    kept = ["the", "The", "of", "and", "to", "in", "it", ",", ".", "said"]

    def mask(texts):
        return [" ".join(word if word in kept else "X" for word in t.split()) for t in texts]

    by_hand = fit("ngram", replace(train, texts=mask(train.texts))).logits(mask(test.texts))
    masked = fit("masked", train, also=["aaa0 " * 999], common_words=7)
    assert masked.logits(test.texts) == pytest.approx(by_hand, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "settings"), [("adjusted", {}), ("characters", {}), ("masked", {"common_words": 9})]
)
def test_the_saved_model_gives_the_same_logits(name, settings, tmp_path):
    train = split(90, 3, 0.5)
    texts = split(20, 3, 0, seed=1).texts + ODD_TEXTS
    fitted = fit(name, train, also=texts, **settings)
    assert fitted.logits(texts) == pytest.approx(fit(name, train, **settings).logits(texts))
    fitted.save(tmp_path)
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path, trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=False)
    with torch.no_grad():
        logits = model(**tokenizer(texts, padding=True, return_tensors="pt")).logits
    assert logits.numpy() == pytest.approx(fitted.logits(texts), abs=1e-3)


def test_only_the_remedies_that_apply_are_tried():
    train, texts = split(80, 2, 0.8), split(20, 2, 0, seed=1).texts
    tried = try_remedies(train, texts)
    assert tuple(tried) == REMEDIES
    assert tried["adjusted"].tolist() == fit("adjusted", train).predict(texts).tolist()
    for unfit in (replace(train, columns={}), with_topics(train, train.labels)):
        assert list(try_remedies(unfit, texts, without=["robust"])) == ["masked", "characters"]
    no_word_twice = Split(["ab", "ba"], [0, 1], ["x", "y"], {})
    assert list(try_remedies(no_word_twice, texts)) == ["characters"]

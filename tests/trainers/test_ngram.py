import json

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from stylegauge import UserError
from stylegauge.builders.loading import Dataset, Split
from stylegauge.trainers.classifiers.ngram import NgramSettings
from stylegauge.trainers.classifiers.ngram.fitting import NgramClassifier, NgramCounts
from stylegauge.trainers.settings import resolve
from tests.support import run_python, run_without_stylegauge, snippet

ODD_TEXTS = [
    "",
    "mark1",
    "never seen words",
    "[PAD] mark0 . [UNK]",
    "MARK1 naïve 你好",
    "mark2 . " * 900,
]


def splits(dataset, config):
    return (Dataset(dataset).labelled(config, name) for name in ("train", "test"))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_it_is_scikit_learns_tf_idf_and_svm(dataset, size):
    train, test = splits(dataset, "alpha0.5_k3")
    ours = NgramClassifier.fit(NgramCounts(train.texts, NgramSettings(size)), train, None)
    vectorizer = TfidfVectorizer(
        token_pattern=r"\w+|\S", lowercase=False, ngram_range=(1, size), min_df=2, sublinear_tf=True
    )
    theirs = make_pipeline(vectorizer, LinearSVC(tol=1e-6)).fit(train.texts, train.labels)
    texts = test.texts + ODD_TEXTS
    assert ours.logits(texts) == pytest.approx(theirs.decision_function(texts), abs=2e-3)


def test_counting_the_test_texts_too_changes_nothing(dataset):
    train, test = splits(dataset, "alpha0.0_k2")
    alone, together = (
        NgramClassifier.fit(NgramCounts(texts, NgramSettings()), train, None).logits(test.texts)
        for texts in (train.texts, test.texts + ODD_TEXTS + train.texts)
    )
    assert together == pytest.approx(alone, abs=1e-12)


@pytest.mark.parametrize("config", ["alpha0.0_k2", "alpha1.0_k3"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_the_saved_model_gives_the_same_logits_alone_and_padded(dataset, tmp_path, config, side):
    train, test = splits(dataset, config)
    counts = NgramCounts(ODD_TEXTS + train.texts, NgramSettings(3, lowercase=True))
    fitted = NgramClassifier.fit(counts, train, test)
    fitted.save(tmp_path)
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path, trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=False, padding_side=side)
    assert "never" not in tokenizer.get_vocab()
    texts = test.texts[:20] + ODD_TEXTS
    for batch in [texts, *([text] for text in texts)]:
        with torch.no_grad():
            logits = model(**tokenizer(batch, padding=True, return_tensors="pt")).logits
        assert logits.numpy() == pytest.approx(fitted.logits(batch), abs=1e-3)


def test_text_without_spaces():
    train = Split(
        ["这家店很好", "菜很好吃", "这家店很差", "菜太差了"] * 2, [0, 0, 1, 1] * 2, ["好", "差"], {}
    )
    model = NgramClassifier.fit(NgramCounts(train.texts, NgramSettings()), train, None)
    assert model.predict(["服务很好", "服务太差"]).tolist() == [0, 1]


def test_accelerate_launch_saves_a_model_that_needs_no_stylegauge(dataset, tmp_path):
    out = tmp_path / "model"
    arguments = ("--dataset", dataset, "--config", "alpha0.0_k2", "--model", "ngram", "--out", out)
    run_python("-m", "accelerate.commands.launch", "trainers/classifier.py", *arguments)
    _, test = splits(dataset, "alpha0.0_k2")
    code = snippet(out / "README.md").replace("PATH_OR_ID", str(out))
    code += f"import json; print(json.dumps(classify({test.texts!r})))"
    found = json.loads(run_without_stylegauge(code, tmp_path).splitlines()[-1])
    right = [row["label"] == test.styles[n] for row, n in zip(found, test.labels, strict=True)]
    card = ModelCard.load(out / "README.md")
    assert card.data.eval_results[-1].metric_value == pytest.approx(np.mean(right), abs=1e-4)
    assert np.mean(right) > 0.9
    assert "Across content overlap" in card.text and str(dataset.parent) not in card.content


@pytest.mark.parametrize(
    ("overrides", "message"),
    [({"ngram_size": 4}, "at most 3"), ({"svm_c": 0}, "above 0"), ({"speed": 1}, "not a setting")],
)
def test_bad_settings(overrides, message):
    with pytest.raises(UserError, match=message):
        resolve(NgramSettings, "cpu", overrides)

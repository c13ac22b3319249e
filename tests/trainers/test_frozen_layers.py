"""--frozen-layers, on tiny random models."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import load_file
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

import stylegauge
from stylegauge import UserError
from stylegauge.inference.batching import pad
from stylegauge.trainers.classifier import train_classifier
from stylegauge.trainers.classifiers.transformer import frozen
from stylegauge.trainers.classifiers.transformer.first_token import skip_unread_tokens
from tests.support import fork_two, tiny_model

pytestmark = pytest.mark.usefixtures("blank_figures")
CONFIG = "alpha0.0_k2"


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/frozen"


@pytest.fixture
def read(monkeypatch):
    """Every text that frozen layers have read, as its ids."""
    texts, states = [], frozen.FrozenLayers._states

    def recorded(self, part):
        texts.extend(map(tuple, part))
        return states(self, part)

    monkeypatch.setattr(frozen.FrozenLayers, "_states", recorded)
    return texts


@pytest.fixture
def train(tiny_data, backbones, tmp_path):
    def run(name, kind="llama", **settings):
        options = {"dataset": tiny_data, "config": CONFIG, "model": backbones.get(kind, kind)}
        train_classifier(tmp_path / name, **options, epochs=1, learning_rate=0.01, **settings)
        return tmp_path / name

    return run


@pytest.mark.parametrize(
    ("kind", "count"),
    [(kind, 1) for kind in ("bert", "modernbert", "distilbert", "gpt2", "llama", "bloom")]
    + [("roberta", 1), ("roberta", 2)],
)
def test_the_stock_model_gives_what_training_saw(train, backbones, kind, count):
    out = train("model", kind, frozen_layers=count)
    model = AutoModelForSequenceClassification.from_pretrained(out, trust_remote_code=True)
    tokenizer, rows = (
        AutoTokenizer.from_pretrained(out),
        pd.read_parquet(out / "predictions.parquet"),
    )
    short = rows[
        [len(ids) < tokenizer.model_max_length for ids in tokenizer(list(rows.text)).input_ids]
    ]
    with torch.no_grad():
        logits = model(**tokenizer(list(short.text), padding=True, return_tensors="pt")).logits
    assert len(short) > 2
    np.testing.assert_allclose(logits.softmax(-1), short.filter(like="score_"), atol=2e-3)
    before, after = (
        AutoModel.from_pretrained(backbones[kind]).state_dict(),
        model.backbone.state_dict(),
    )
    moved = [name for name in after if not torch.equal(before[name], after[name])]
    assert all(".1." in name for name in moved) and bool(moved) == (count == 1)


def weights(folder):
    return np.concatenate([w.ravel() for w in load_file(folder / "model.safetensors").values()])


def test_none_frozen_is_the_usual_training(train, cache):
    assert np.array_equal(weights(train("usual")), weights(train("none", frozen_layers=0)))
    assert not cache.exists()


def test_a_study_reads_each_text_once_and_a_later_one_only_what_is_lost(
    tiny_data, backbones, tmp_path, read, cache, caplog, monkeypatch
):
    monkeypatch.setattr(frozen, "_FILE_TOKENS", 1000)
    options = {
        "model": backbones["bert"],
        "frozen_layers": 1,
        "max_steps": 2,
        "seeds": 2,
        "folds": 0,
    }
    first = stylegauge.overlap(tiny_data, tmp_path / "first", **options)
    assert len(read) == len(set(read)) > 50 and f"GB to {cache}" in caplog.text
    count, damaged = len(read), max(cache.glob("*/*"), key=lambda path: path.stat().st_size)
    lost = len(load_file(damaged))
    shutil.copy(__file__, f"{damaged}.new")
    shutil.move(f"{damaged}.new", damaged)
    again = stylegauge.overlap(tiny_data, tmp_path / "again", **options)
    assert len(read) == count + lost and again["k"]["2"]["accuracy"] == first["k"]["2"]["accuracy"]


def test_two_processes_train_the_same_model(train, tiny_data, backbones, tmp_path):
    flags = ["--dataset", tiny_data, "--config", CONFIG, "--model", backbones["llama"]]
    flags += ["--epochs", 1, "--learning-rate", 0.01, "--frozen-layers", 1]
    fork_two("trainers/classifier.py", *flags, "--out", tmp_path / "two")
    np.testing.assert_allclose(
        weights(tmp_path / "two"), weights(train("one", frozen_layers=1)), atol=1e-3
    )


def test_what_cannot_be_frozen_is_refused(train, tmp_path):
    with pytest.raises(UserError, match="is 3, and this model has only 2 layers"):
        train("deep", frozen_layers=3)
    xlnet = tiny_model(tmp_path / "xlnet", "xlnet", texts=["a b c d e f"])
    with pytest.raises(UserError, match="does not work with a xlnet model"):
        train("other", str(xlnet), frozen_layers=1)


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_attending_from_the_first_token_alone_gives_its_state_and_gradients(backbones, attention):
    inputs, found = pad([[0, 5, 6, 7, 2], [0, 8, 2]], 1, "cpu"), []
    for is_short in (False, True):
        model = AutoModel.from_pretrained(backbones["roberta"], attn_implementation=attention)
        own, _ = model.encoder.layer[-1].attention.self, torch.manual_seed(0)
        for part in (own.query, own.key, own.value):
            torch.nn.init.normal_(part.bias)
        skip_unread_tokens(model, in_attention_too=is_short)
        state = model(**inputs)[0][:, 0]
        gradients = torch.autograd.grad(state[:, 0].sum(), list(own.parameters()))
        found.append(torch.cat([each.flatten() for each in (state.detach(), *gradients)]))
    np.testing.assert_allclose(*found, atol=1e-5)

import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoTokenizer,
    T5EncoderModel,
    pipeline,
)

from stylegauge import UserError
from stylegauge.inference import causal_network
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.language_model import LanguageModel
from stylegauge.inference.loading import process_device
from stylegauge.inference.sentence_encoder import SentenceEncoder
from tests.support import tiny_model

TEXTS = ["the kettle sang", "rain", "a kettle and the rain sang on and on", "on and on"]
SIZES = {
    "Pooling": {"word_embedding_dimension": 16},
    "Dense": {"in_features": 16, "out_features": 5, "bias": False},
}


def test_a_causal_model_may_have_a_mask_token(tmp_path):
    sizes = {"head_dim": 8, "num_key_value_heads": 1}
    tiny_model(tmp_path, "gemma", "AutoModelForCausalLM", TEXTS, initializer_range=0.3, **sizes)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, mask_token="<unk>")
    tokenizer.save_pretrained(tmp_path)
    model = AutoModelForCausalLM.from_pretrained(tmp_path)
    ids = [torch.tensor([tokenizer(text).input_ids[:-1]]) for text in TEXTS]
    losses, counts = LanguageModel(tmp_path, False).losses(TEXTS).T
    assert losses / counts == pytest.approx([model(i, labels=i).loss.item() for i in ids], rel=1e-4)


@pytest.mark.parametrize(
    ("kind", "head"),
    [
        ("bert", "AutoModel"),
        ("xlnet", "AutoModelForCausalLM"),
        ("t5", "AutoModel"),
        ("llama", "AutoModel"),
    ],
)
def test_a_model_that_cannot_predict_the_next_word_is_refused(tmp_path, kind, head):
    with pytest.raises(UserError, match="no language model"):
        LanguageModel(tiny_model(tmp_path, kind, head, TEXTS), False)


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "distilbert"])
def test_a_masked_model_predicts_every_seventh_token_from_the_others(tmp_path, kind):
    tiny_model(tmp_path, kind, "AutoModelForMaskedLM", TEXTS, initializer_range=0.3)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, mask_token="<unk>")
    tokenizer.save_pretrained(tmp_path)
    model = AutoModelForMaskedLM.from_pretrained(tmp_path)
    empty, long, *losses = LanguageModel(tmp_path, False).token_losses(["", "rain " * 99, *TEXTS])
    assert (len(empty), len(long)) == (0, 99)
    for text, found in zip(TEXTS, losses, strict=True):
        ids, expected = tokenizer(text, return_tensors="pt")["input_ids"], []
        for place in range(1, ids.shape[1] - 1):
            hidden = ids.clone()
            hidden[0, 1 + (place - 1) % 7 : -1 : 7] = tokenizer.mask_token_id
            expected.append(-model(hidden).logits[0, place].log_softmax(-1)[ids[0, place]].item())
        np.testing.assert_allclose(found, expected, rtol=1e-4)


def declare(folder, **modules):
    """Write the files of sentence-transformers, with each module's settings by its name."""
    listing = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
    for name, settings in modules.items():
        listing.append({"path": name, "type": f"sentence_transformers.models.{name}"})
        (folder / name).mkdir()
        (folder / name / "config.json").write_text(json.dumps(SIZES.get(name, {}) | settings))
    (folder / "modules.json").write_text(json.dumps(listing))


def states(folder, texts, model_class=AutoModel):
    model, tokenizer = model_class.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    return [model(**tokenizer(t, return_tensors="pt"))[0][0].detach() for t in texts]


def assert_embeds_as(folder, vectors):
    expected = torch.nn.functional.normalize(torch.stack(vectors))
    np.testing.assert_allclose(SentenceEncoder(folder, False).embed(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode": ["max", "mean"]}, lambda s: torch.cat([s.amax(0), s.mean(0)])),
        ({"pooling_mode": "weightedmean"}, lambda s: sum(n * v for n, v in enumerate(s, 1))),
    ],
)
def test_the_declared_pooling(tmp_path, settings, pool):
    declare(tiny_model(tmp_path, texts=TEXTS, initializer_range=0.5), Pooling=settings)
    assert_embeds_as(tmp_path, list(map(pool, states(tmp_path, TEXTS))))


def test_a_t5_encoder_with_a_dense_layer_a_prompt_and_a_length(tmp_path):
    tiny_model(tmp_path, "t5", "AutoModelForTextEncoding", TEXTS, d_kv=8, d_ff=32)
    assert_embeds_as(tmp_path, [s.mean(0) for s in states(tmp_path, TEXTS, T5EncoderModel)])
    dense = {"activation_function": "torch.nn.modules.activation.Tanh"}
    pooling = {"pooling_mode": "mean", "include_prompt": False}
    declare(tmp_path, Pooling=pooling, Dense=dense, Normalize={})
    matrix = torch.randn(5, 16)
    save_file({"linear.weight": matrix}, tmp_path / "Dense/model.safetensors")
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 13}')
    prompts = {"prompts": {"short": "a rain ", "other": "on "}, "default_prompt_name": "short"}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    texts = [f"a rain {text}" for text in TEXTS]
    read = states(tmp_path, texts, T5EncoderModel)
    assert_embeds_as(tmp_path, [torch.tanh(matrix @ s[3:].mean(0)) for s in read])
    # The declared length holds nine words after the prompt, so twelve are two windows.
    halves = ["the kettle sang on and on", "a rain and the rain sang"]
    *parts, whole = SentenceEncoder(tmp_path, False).embed([*halves, " ".join(halves)])
    np.testing.assert_allclose(whole, sum(parts) / np.linalg.norm(sum(parts)), atol=1e-6)


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        ({"LSTM": {}}, "LSTM, which stylegauge cannot run"),
        ({"Pooling": {"pooling_mode": "median"}}, "pooling mode: 'median'"),
        ({"Dense": {}}, "holds no weights"),
        ({"Dense": {"activation_function": "own.Swish"}}, "Swish, which stylegauge cannot run"),
    ],
)
def test_an_embedding_that_cannot_be_followed_is_refused(tmp_path, modules, message):
    declare(tiny_model(tmp_path), **modules)
    with pytest.raises(UserError, match=message):
        SentenceEncoder(tmp_path, False)


@pytest.mark.parametrize("kind", [*causal_network._READ_TREES, "bloom"])
def test_shared_beginnings_change_no_tokens_loss(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(causal_network, "_TREE_TOKENS", 9)
    monkeypatch.setattr(causal_network, "_VOCABULARY_CHUNK", 4)
    texts = [*TEXTS, "the kettle", "the kettle and on", "the rain sang", "on and rain", " rain "]
    tiny_model(tmp_path, kind, "AutoModelForCausalLM", texts, initializer_range=0.3)
    model = AutoModelForCausalLM.from_pretrained(tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    empty, *losses = LanguageModel(tmp_path, False).token_losses(["", *texts])
    assert len(empty) == 0
    for text, actual in zip(texts, losses, strict=True):
        ids = torch.tensor([0, *tokenizer(text, add_special_tokens=False).input_ids])
        logits = model(ids[None]).logits[0, :-1].detach()
        expected = torch.nn.functional.cross_entropy(logits, ids[1:], reduction="none")
        np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_a_classifier_reads_pairs(tmp_path):
    tiny_model(tmp_path, "bert", "AutoModelForSequenceClassification", TEXTS, initializer_range=0.5)
    pairs = [(TEXTS[0], TEXTS[1]), (TEXTS[1], TEXTS[0])]
    classify = pipeline("text-classification", str(tmp_path))
    expected = [classify({"text": a, "text_pair": b})["score"] for a, b in pairs]
    assert PretrainedClassifier(tmp_path, False).probabilities(pairs).max(1) == pytest.approx(
        expected
    )


def test_each_process_takes_its_own_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    assert process_device() == "cuda"
    monkeypatch.setenv("LOCAL_RANK", "3")
    assert process_device() == "cuda:3"
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    assert process_device() == "cpu"

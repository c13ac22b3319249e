"""A model is loaded whole or not at all, at a commit that is recorded."""

import io
import json

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from stylegauge import UserError
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.language_model import LanguageModel
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.revision import PINS, is_default, recorded_models
from stylegauge.inference.sentence_encoder import SentenceEncoder
from stylegauge.inference.token_states import TokenStates
from stylegauge.judges.builtin.heads import ENCODER
from stylegauge.metrics import METRICS
from stylegauge.metrics.joint_score import FLUENCY_MODEL, SIMILARITY_MODEL
from stylegauge.metrics.quality.models import DEFAULT_MODELS
from tests.support import tiny_model

TEXTS = ["the kettle sang", "a kettle and the rain sang on and on"]
HEAD = "AutoModelForSequenceClassification"


def token_states(model, trust):
    return TokenStates(model, [2], trust)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # it keeps an earlier test's Hub


@pytest.mark.parametrize(
    ("kind", "head", "opened"),
    [
        ("bert", HEAD, PretrainedClassifier),
        ("roberta", HEAD, PretrainedClassifier),
        ("t5", "AutoModel", SentenceEncoder),
        ("bert", "AutoModel", token_states),
        ("gpt2", "AutoModelForCausalLM", LanguageModel),
    ],
)
def test_a_folder_without_a_tokenizer_is_refused(tmp_path, kind, head, opened):
    folder = tiny_model(tmp_path / "model", kind, head, TEXTS)
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(UserError, match="model has no tokenizer files"):
        opened(folder, False)


@pytest.mark.parametrize("opened", [SentenceEncoder, token_states])
def test_an_encoder_that_lacks_weights_is_refused(tmp_path, opened):
    file = tiny_model(tmp_path / "model", texts=TEXTS) / "model.safetensors"
    save_file({k: v for k, v in load_file(file).items() if "pooler" not in k}, file)
    opened(file.parent, False)
    save_file({f"wrapped.{k}": v for k, v in load_file(file).items()}, file)
    with pytest.raises(UserError, match=r"lacks 37 of its weights.*random"):
        opened(file.parent, False)


def test_a_half_precision_checkpoint_is_float32_from_the_start(tmp_path):
    sizes = {"head_dim": 8, "num_key_value_heads": 1, "hidden_size": 24, "initializer_range": 0.3}
    folder = tiny_model(tmp_path / "model", "gemma", "AutoModelForCausalLM", TEXTS, **sizes)
    AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).save_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ids = torch.tensor([AutoTokenizer.from_pretrained(folder)(TEXTS[1]).input_ids[:-1]])
    (losses,) = LanguageModel(folder, False).token_losses(TEXTS[1:])
    assert losses.mean() == pytest.approx(model(ids, labels=ids).loss.item(), rel=1e-6)


def test_a_t5_folder_may_have_only_its_sentencepiece_file(tmp_path):
    import sentencepiece

    folder = tiny_model(tmp_path / "model", "t5", texts=TEXTS, vocab_size=130, d_kv=8, d_ff=32)
    for file in folder.glob("tokenizer*"):
        file.unlink()
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS), model_writer=(trained := io.BytesIO()), vocab_size=18, **ids
    )
    (folder / "spiece.model").write_bytes(trained.getvalue())
    expected = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue()).encode(TEXTS[1])
    assert PretrainedModel(folder, False).load(AutoTokenizer).encode(TEXTS[1]) == [*expected, 1]


def test_code_from_another_repository_has_no_cache(tmp_path):
    (folder := tmp_path / "model").mkdir()
    for code, is_cached in (("code.Model", True), ("ns/other--code.Model", False)):
        (folder / "config.json").write_text(json.dumps({"auto_map": {"AutoModel": code}}))
        assert bool(PretrainedModel(folder, True).identity("any")) == is_cached


def publish(hub, name, folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return hub.add("model", name, **{str(p.relative_to(folder)): p.read_bytes() for p in paths})


@pytest.mark.parametrize("is_declared", [True, False])
def test_offline_a_pooling_that_was_never_fetched_is_an_error(
    hub, tmp_path, monkeypatch, is_declared
):
    folder = tiny_model(tmp_path / "model", texts=TEXTS, initializer_range=0.5)
    if is_declared:
        (folder / "pool").mkdir()
        (folder / "pool/config.json").write_text(
            '{"embedding_dimension": 16, "pooling_mode": "cls"}'
        )
        pooling = {"path": "pool", "type": "sentence_transformers.models.Pooling"}
        (folder / "modules.json").write_text(json.dumps([pooling]))
    publish(hub, "ns/encoder", folder)
    token_states("ns/encoder", False)  # it fetches only what transformers reads
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"modules\.json is not in the cache"):
        SentenceEncoder("ns/encoder", False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    SentenceEncoder("ns/encoder", False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    expected = SentenceEncoder(folder, False).embed(TEXTS)
    np.testing.assert_allclose(SentenceEncoder("ns/encoder", False).embed(TEXTS), expected)


def test_a_host_that_is_down_is_not_asked_for_each_file(hub, tmp_path):
    folder = tiny_model(tmp_path / "model", "bert", HEAD, TEXTS, initializer_range=0.5)
    publish(hub, "ns/judge", folder)
    PretrainedClassifier("ns/judge", False)
    hub.requests.clear()
    hub.faults["ns/judge"] = [503] * 1000
    found = PretrainedClassifier("ns/judge", False).probabilities(TEXTS)
    np.testing.assert_allclose(found, PretrainedClassifier(folder, False).probabilities(TEXTS))
    assert len(hub.requests) <= 3  # for the commit, the model and the tokenizer


@pytest.mark.parametrize("is_served", [True, False])
def test_a_default_is_pinned_where_the_host_serves_that_commit(hub, monkeypatch, is_served):
    pin, main = "a" * 40, hub.add("model", "ns/default", **{"config.json": b"{}"}).sha
    monkeypatch.setitem(PINS, "ns/default", pin)
    answer = (200, b"{}", {"ETag": '"old"', "X-Repo-Commit": pin}) if is_served else (404, b"", {})
    hub.faults[f"/resolve/{pin}/"] = [answer] * 10
    with recorded_models() as models:
        assert PretrainedModel("ns/default", False).location.revision == (
            pin if is_served else main
        )
        PretrainedModel("ns/default@main", False)
    assert models == {"ns/default": pin if is_served else main, "ns/default@main": main}


def test_folders_are_recorded_by_name_and_hash(tmp_path):
    for run in "ab":
        (tmp_path / run / "final").mkdir(parents=True)
        (tmp_path / run / "final/weights").write_text(run)
    with recorded_models() as outer, recorded_models() as inner:
        hashes = [PretrainedModel(tmp_path / run / "final", False).revision for run in "aba"]
    (tmp_path / "later").mkdir()
    PretrainedModel(tmp_path / "later", False)
    assert outer == inner == {"final": hashes[0], "final (2)": hashes[1]}


def test_every_default_model_is_pinned():
    pairs = [(kind.default_model, kind.multilingual_model) for _, kind in METRICS.items()]
    of_metrics = {model for pair in pairs for model in pair if model}
    defaults = {*of_metrics, *DEFAULT_MODELS.values(), ENCODER, FLUENCY_MODEL, SIMILARITY_MODEL}
    assert defaults == set(PINS)


def test_only_another_model_or_commit_is_a_swap():
    default = "distilbert/distilgpt2"
    same = [default, f"{default}@main", f"{default}@{PINS[default]}", "distilgpt2@2290a62"]
    others = [f"{default}@v2", f"{default}@{'a' * 40}", "someone/distilgpt2"]
    assert [model for model in same + others if is_default(model, default)] == same

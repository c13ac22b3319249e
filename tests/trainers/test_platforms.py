"""What differs between machines and model families: permissions, precision and padding."""

import os
import stat

import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.classifier import train_classifier
from stylegauge.trainers.classifiers.transformer import TransformerSettings
from stylegauge.trainers.classifiers.transformer.backbones import Backbone
from stylegauge.trainers.models.editor import Editor, EditorConfig
from stylegauge.trainers.models.rewriter import Rewriter, RewriterConfig
from stylegauge.trainers.pretrained import save_pretrained
from tests.support import tiny_model


@pytest.mark.skipif(os.name == "nt", reason="needs a umask")
def test_weights_are_as_readable_as_other_files(reviews, tmp_path):
    before = os.umask(0o027)
    try:
        train_classifier(tmp_path, dataset=reviews, model="ngram")
        layer = torch.nn.Linear(1, 1)
        optimizer = torch.optim.SGD(layer.parameters())
        Checkpoint(tmp_path / "checkpoint.safetensors", {}).save(1, layer, optimizer, None)
    finally:
        os.umask(before)
    modes = {p.name: stat.S_IMODE(p.stat().st_mode) for p in tmp_path.iterdir() if p.is_file()}
    assert {"model.safetensors", "checkpoint.safetensors"} < modes.keys()
    assert set(modes.values()) == {0o640}


def test_under_bf16_every_gru_that_cudnn_would_run_keeps_fp32(monkeypatch):
    models = torch.nn.ModuleList([Rewriter(RewriterConfig()), Editor(EditorConfig())])
    grus = [module for module in models.modules() if isinstance(module, torch.nn.GRU)]
    assert len(grus) == 4
    for gru in grus:
        inputs = torch.randn(2, 3, gru.input_size).bfloat16()
        exact = gru(inputs.float())[0]
        for has_cudnn in (False, True):
            monkeypatch.setattr(torch.backends.cudnn, "is_acceptable", lambda _, a=has_cudnn: a)
            with torch.autocast("cpu", torch.bfloat16):
                assert torch.equal(gru(inputs)[0].float(), exact) == has_cudnn


def test_xlnet_is_read_at_its_summary_token_with_padding_on_either_side(tmp_path):
    texts = ["the kettle sang on and on", "rain", "the rain sang"]
    source = tiny_model(tmp_path / "xlnet", "xlnet", texts=texts, initializer_range=0.2)
    model, tokenizer = Backbone(source, False).classifier(["a", "b", "c"], TransformerSettings())
    save_pretrained(model.eval(), tokenizer, tmp_path / "saved")
    saved = AutoModelForSequenceClassification.from_pretrained(tmp_path / "saved")
    tokenizer, plain = (
        AutoTokenizer.from_pretrained(tmp_path / "saved"),
        AutoModel.from_pretrained(source),
    )
    states = [plain(torch.tensor([tokenizer(text).input_ids]))[0][0, -1] for text in texts]
    expected = model.classifier(torch.tanh(model.dense(torch.stack(states))))
    for side in ("right", "left"):
        batch = tokenizer(texts, padding=True, padding_side=side, return_tensors="pt")
        for classifier in (model, saved):
            torch.testing.assert_close(classifier(**batch).logits, expected)
    model(**batch, labels=torch.arange(3)).loss.backward()
    assert all(p.grad is not None for p in model.parameters() if p.requires_grad)

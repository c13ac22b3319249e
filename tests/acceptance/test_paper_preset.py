"""The real RoBERTa-large: a download of 1.4 GB, and about 8 GB of memory."""

import pytest

import stylegauge
from tests.support import run_python

pytestmark = pytest.mark.acceptance
RELOAD = """
import sys, torch
sys.modules["stylegauge"] = None
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
model = AutoModelForSequenceClassification.from_pretrained(sys.argv[1], trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1], trust_remote_code=True)
assert model(**tokenizer("Some words.", return_tensors="pt")).logits.isfinite().all()
layers = model.backbone.encoder.layer[0], AutoModel.from_pretrained(sys.argv[2]).encoder.layer[0]
print((layers[0].output.dense.weight - layers[1].output.dense.weight).abs().max().item())
"""


def test_roberta_large_takes_a_step_saves_and_reloads(small_source, tmp_path):
    model, out = "FacebookAI/roberta-large", tmp_path / "model"
    stylegauge.build_bible(tmp_path / "data", source=small_source, k=2, alpha=1)
    arguments = ["--dataset", tmp_path / "data", "--config", "alpha1.0_k2", "--model", model]
    arguments += ["--preset", "paper", "--batch-size", 1, "--max-steps", 1, "--out", out]
    run_python(
        "-m", "accelerate.commands.launch", "trainers/classifier.py", *arguments, HF_HUB_OFFLINE="0"
    )
    moved = float(run_python("-c", RELOAD, out, model, cwd=tmp_path).stdout)
    assert moved == pytest.approx(2e-5, rel=0.05)  # Adam's first step is its rate

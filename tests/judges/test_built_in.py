"""The built-in judges, on a tiny random encoder. Their accuracy is for `make acceptance`."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import special
from transformers import AutoModel, AutoTokenizer

import stylegauge
from stylegauge import UserError
from stylegauge.judges.builtin import heads
from stylegauge.judges.builtin.heads import Head, shipped_weights
from stylegauge.judges.builtin.judge import BuiltInJudge
from stylegauge.judges.builtin.styles import SCALES
from tests.studies.audit.plain import REWRITES, SOURCES, in_swahili
from tests.support import run_without_stylegauge, tiny_model

# Two units, which read the first number of a token's state and the negative of the second.
WEIGHTS = {
    "hidden.weight": np.array([[1.0, 0], [0, -1]]),
    "hidden.bias": np.array([0.0, 1]),
    "out.weight": np.array([[1.0, 2, 3, 4, 5]]),
    "out.bias": np.array([-6.0]),
}
STATES = {"it is so.": [[1, 0], [3, 4]], "we are not.": [[-1, 1]] * 3}
FIRST = 1 * 2 + 2 * 0.5 + 3 * 3 + 4 * 1 + 5 * math.log(2) - 6
SECOND = 5 * math.log(3) - 6
TEXTS = ["the soup was lovely.", "The soup was awful.", "lol u there", "what a day it was"]


@pytest.mark.parametrize(
    ("scale", "both"), [("sentiment", (2 * FIRST + 3 * SECOND) / 5), ("toxicity", SECOND)]
)
def test_the_log_odds_equal_a_hand_calculation(scale, both):
    def summaries(_, groups, summarise):
        return [summarise(np.array(STATES[text])) for text in groups]

    head = Head(scale, SimpleNamespace(summaries=summaries), WEIGHTS)
    found = head.log_odds(["it is so.", "It is so . We are not .", "we are not."])
    assert found == pytest.approx([FIRST, both, SECOND])


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """As wide and as deep as the shipped heads need."""
    width = shipped_weights("sentiment")["hidden.weight"].shape[1] // len(heads.LAYERS)
    size = {"hidden_size": width, "num_hidden_layers": max(heads.LAYERS), "intermediate_size": 8}
    return tiny_model(tmp_path_factory.mktemp("encoder"), texts=TEXTS, **size)


@pytest.fixture
def tiny_encoder(encoder, monkeypatch):
    monkeypatch.setattr(heads, "ENCODER", str(encoder))


@pytest.mark.usefixtures("tiny_encoder")
@pytest.mark.parametrize("scale", SCALES)
def test_a_shipped_head_reads_the_layers_of_its_encoder(encoder, scale):
    inputs = AutoTokenizer.from_pretrained(encoder)(TEXTS[0], return_tensors="pt")
    with torch.no_grad():
        layers = AutoModel.from_pretrained(encoder)(**inputs, output_hidden_states=True)
    states = np.hstack([layers.hidden_states[number][0] for number in heads.LAYERS])
    weights, ends = shipped_weights(scale), [SCALES[scale].low, SCALES[scale].high]
    units = (states @ weights["hidden.weight"].T + weights["hidden.bias"]).clip(0)
    pooled = [*units.mean(axis=0), *units.max(axis=0), math.log(len(states))]
    high = special.expit(weights["out.weight"] @ pooled + weights["out.bias"]).item()
    judge = BuiltInJudge(ends)
    assert judge.probabilities(TEXTS, ends)[0] == pytest.approx([1 - high, high], abs=1e-4)
    assert set(judge(["", "the " * 300])) <= set(ends)


@pytest.mark.usefixtures("tiny_encoder")
def test_only_formality_and_age_read_capitals():
    for name, scale in SCALES.items():
        head = Head(name, heads.open_encoder(), shipped_weights(name))
        plain, tokenised, capital = head.log_odds(
            ["the soup was awful.", "the soup was awful .", "The soup was awful."]
        )
        assert plain == tokenised and (plain != capital) == (scale.high in ("formal", "archaic"))


@pytest.mark.usefixtures("stand_ins")
def test_the_users_names_of_the_styles_are_kept():
    assert list(BuiltInJudge(["Neutral"])(["a cat", "a stupid cat"])) == ["Neutral", "toxic"]
    with pytest.raises(UserError, match="No built-in judge tells apart 'formal', 'positive'"):
        BuiltInJudge(["formal", "positive"])


ROWS = {
    "predictions": REWRITES[:6] + SOURCES[6:8],
    "sources": SOURCES[:8],
    "target_styles": ["positive"] * 8,
}
PERFECT = {"similarity": lambda texts, _: [1] * len(texts), "fluency": lambda ts: [1] * len(ts)}


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize(
    ("name", "key", "inputs"),
    [
        ("style_accuracy", "style_accuracy", {}),
        ("style_accuracy", "honest_accuracy", {"judge": "builtin"}),
        ("joint", "joint_style", PERFECT),
        ("quality", "quality_style", {}),
    ],
)
def test_the_evaluate_modules_need_no_judge(name, key, inputs):
    metric = stylegauge.load_metric(name, keep_in_memory=True)
    assert metric.compute(**ROWS, **inputs)[key] == 0.75
    if "judge" not in inputs:
        with pytest.raises(ValueError, match="in Swahili, which"):
            metric.compute(**ROWS | {"sources": in_swahili(SOURCES[:8])}, **inputs)
        with pytest.raises(ValueError, match="Only these target styles have a built-in one"):
            metric.compute(**ROWS | {"target_styles": ["pirate"] * 8}, **inputs)


@pytest.mark.usefixtures("tiny_encoder")
def test_a_published_module_has_the_heads_in_it(encoder, tmp_path):
    stylegauge.publish("joint", "ns/joint", stage=tmp_path / "staged")
    (script,) = (tmp_path / "staged").rglob("joint.py")
    assert not any(script.parent.rglob("*.safetensors"))
    inputs = {"predictions": TEXTS, "sources": TEXTS, "target_styles": ["formal"] * len(TEXTS)}
    program = (
        "import evaluate, json\n"
        f"joint = evaluate.load({str(script)!r})\n"
        "heads = next(m for name, m in sys.modules.items() if '.heads_' in name)\n"
        f"heads.ENCODER = {str(encoder)!r}\n"
        "ones = lambda texts, *_: [1] * len(texts)\n"
        f"result = joint.compute(**{inputs}, similarity=ones, fluency=ones, probabilities=True)\n"
        "print(json.dumps([result, heads.Head('formality', None, "
        "heads.shipped_weights('formality')).hash]))"
    )
    result, published_hash = json.loads(run_without_stylegauge(program, tmp_path))
    judge = BuiltInJudge(["formal"])
    assert published_hash == judge.description["hash"]
    assert result["joint_style"] == pytest.approx(judge.probabilities(TEXTS, ["formal"]).mean())

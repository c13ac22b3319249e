import math

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import stylegauge
from stylegauge.inference import sentence_encoder
from tests.support import tiny_model

VECTORS = {"soup": (1, 0), "stew": (0.8, 0.6), "waiter": (-1, 0), "love": (0, 1)}
SOUP_STEW, WAITER_STEW, LOST = math.hypot(0.2, 0.6), math.hypot(1.8, 0.6), math.sqrt(2)
BOTH = "the soup and the waiter were awful"
BY_HAND = [
    (BOTH, "the waiter and the soup were great", 0),
    (BOTH, "the stew and the waiter were great", (0 + SOUP_STEW) / 2),
    (BOTH, "the soup was great", (0 + LOST) / 2 * 1.5),
    (BOTH, "the soup , the soup was great", (0 + LOST) / 2 * 1.5),
    (BOTH, "the stew was great", (SOUP_STEW + LOST) / 2 * 1.5),
    (BOTH, "it was great", LOST * 2),
    (BOTH, "", LOST * 2),
    ("the waiter was awful", "the soup and the stew were great", WAITER_STEW * 2),
    ("the waiter 's soup is n't good .", "The Waiter’s soup isn't bad!", 0),
    ("the soup was awful", "the <unk> was great", LOST * 2),
    ("my love is gone", "i love it", 0),
    ("it was awful", "the soup was great", math.nan),
]


class Plane:
    name = "plane"

    def __init__(self, *_):
        pass

    def embed(self, words):
        return np.array([VECTORS[word] for word in words], float)


@pytest.fixture
def plane(monkeypatch):
    monkeypatch.setattr(sentence_encoder, "SentenceEncoder", Plane)


def test_noun_distance_by_hand(plane, tmp_path, blank_figures):
    sources, outputs, expected = map(list, zip(*BY_HAND, strict=True))
    results = stylegauge.audit(
        {"x": outputs}, sources=sources, metric="noun_distance", out=tmp_path
    )
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    assert rows[rows.system == "x"].noun_distance.tolist() == pytest.approx(expected, nan_ok=True)
    assert results["systems"]["x"]["noun_distance"]["value"] == pytest.approx(np.nanmean(expected))
    assert results["floors_let_through"]["noun_distance"]["floors"] == {"copy": 0}


def test_keeping_the_nouns_leads_but_is_no_merit_by_itself(plane):
    sources = [f"{BOTH} {n}" for n in range(30)]
    systems = {
        "drops": [text.replace("the soup and ", "") for text in sources],
        "keeps": [text.replace("awful", "great") for text in sources],
    }
    results = stylegauge.audit(systems, sources=sources, axis="noun_distance")
    (pair,) = results["comparisons"]
    test = pair["metrics"]["noun_distance"]
    assert test["difference"]["value"] > 0 and test["p"] < 0.001
    assert pair["withheld"] == ["input_bleu_alone"]  # a copy keeps them all


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("encoder"), texts=VECTORS, initializer_range=0.5)


def audit(source, output, encoder):
    results = stylegauge.audit({"x": [output]}, sources=[source], metric={"noun_distance": encoder})
    return results["systems"]["x"].get("noun_distance"), {w["code"] for w in results["warnings"]}


def test_a_nouns_vector_is_the_models_embedding_of_it_alone(encoder):
    model, tokenizer = AutoModel.from_pretrained(encoder), AutoTokenizer.from_pretrained(encoder)
    states = model(**tokenizer(["soup", "stew"], return_tensors="pt")).last_hidden_state
    expected = torch.dist(*torch.nn.functional.normalize(states.mean(1))).item()
    score, warnings = audit("the soup was cold", "the stew was hot", encoder)
    assert score["value"] == pytest.approx(expected, rel=1e-4) and "not_english" not in warnings


@pytest.mark.parametrize(
    ("text", "code"), [("it was awful", "no_value"), ("суп был холодным", "not_english")]
)
def test_sources_that_it_cannot_score_are_pointed_out(encoder, text, code):
    assert code in audit(text, text, encoder)[1]

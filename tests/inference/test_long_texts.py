"""Every word of a text counts, however much longer it is than a model reads at once."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer, BertTokenizer

from stylegauge import UserError
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.language_model import LanguageModel
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.sentence_encoder import SentenceEncoder
from stylegauge.inference.token_states import TokenStates
from stylegauge.inference.windows import Cutter
from stylegauge.judges.builtin.heads import Head
from tests.support import tiny_model

HALVES = ["the kettle sang on and on.", "a cold rain fell down"]  # of 8 and 7 tokens
LONG = " ".join(HALVES)
SMALL = {"texts": HALVES, "max_position_embeddings": 8, "initializer_range": 0.5}


def by_character(texts, verbose):
    return {"input_ids": [list("".join(text)) for text in texts]}


@given(st.text("ab .\n,。雨", max_size=80), st.text("ab .", max_size=80), st.integers(4, 20))
def test_windows_fit_and_hold_every_letter_once(text, other, limit):
    alone, paired = Cutter(by_character, limit).windows([text, (text, other)])
    assert all(len("".join(w.text)) == w.tokens <= limit for w in alone + paired)
    assert "".join("".join(w.text for w in alone).split()) == "".join(text.split())
    assert len(text) > limit or [w.text for w in alone] == [text]
    for side, whole in enumerate((text, other)):
        read = "".join(w.text[side] for w in paired)
        assert all(read.count(letter) >= whole.count(letter) for letter in "ab.雨")


def test_a_cut_follows_a_sentence_and_a_short_text_of_a_pair_stays_whole():
    cutter = Cutter(by_character, 20)
    (windows,) = cutter.windows([("no", "it is wet. we go in now")])
    assert [w.text for w in windows] == [("no", "it is wet."), ("no", "we go in now")]
    with pytest.raises(UserError, match="reads only 0 tokens"):
        Cutter(by_character, 0).windows(["rain"])


def read_alone(folder):
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    return [model(**tokenizer(t, return_tensors="pt"))[0][0].detach().numpy() for t in HALVES]


def test_an_embedding_is_the_mean_of_the_windows_by_their_tokens(tmp_path):
    means = [states.mean(0) for states in read_alone(tiny_model(tmp_path, **SMALL))]
    first, second = (mean / np.linalg.norm(mean) for mean in means)
    expected = 8 * first + 7 * second
    (found,) = SentenceEncoder(tmp_path, False).embed([LONG])
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


def test_token_states_are_joined_without_inner_special_tokens(tmp_path):
    first, second = read_alone(tiny_model(tmp_path, **SMALL))
    encoder = TokenStates(tmp_path, [2])
    np.testing.assert_allclose(encoder.states([LONG])[0], [*first[:-1], *second[1:]], atol=1e-5)
    start, *ends, end = encoder.token_ends(LONG)
    assert start == end == 0 and [LONG[n - 1] for n in ends] == [w[-1] for w in LONG.split()]


@pytest.mark.parametrize("kind", ["gpt2", "opt"])
def test_each_token_of_a_long_text_has_one_loss_after_half_a_window(tmp_path, kind):
    sizes = {"ffn_dim": 16, "word_embed_proj_dim": 16, "init_std": 0.5} if kind == "opt" else {}
    tiny_model(tmp_path, kind, "AutoModelForCausalLM", **SMALL, **sizes)
    model = AutoModelForCausalLM.from_pretrained(tmp_path)
    text = f"{LONG} rain fell"
    ids = AutoTokenizer.from_pretrained(tmp_path)(text, add_special_tokens=False).input_ids
    first_seen = [0] * 7 + [4] * 4 + [6] * 2  # of the 13 tokens, in windows of the start and 7
    expected = [
        -model(torch.tensor([[0, *ids[first:n]]])).logits[0, -1].log_softmax(-1)[ids[n]].item()
        for n, first in enumerate(first_seen)
    ]
    short, long = LanguageModel(tmp_path, False).token_losses([HALVES[0], text])
    np.testing.assert_allclose(long, expected, atol=1e-4)
    np.testing.assert_allclose(short, expected[:6], atol=1e-4)


def test_what_was_cached_for_the_beginning_of_a_long_text_is_not_its_result(tmp_path):
    def store(folder, kind, items, value, dtype=np.float32):
        PretrainedModel(folder, False).results(
            kind, items, lambda _: [([0, 1], [value] * 2)], dtype
        )

    texts = ["the kettle", LONG]
    bert = tiny_model(tmp_path / "bert", "bert", "AutoModelForSequenceClassification", **SMALL)
    gpt = tiny_model(tmp_path / "gpt", "gpt2", "AutoModelForCausalLM", **SMALL, n_inner=8)
    store(bert, "probabilities", texts, [7, 7], np.float64)
    store(bert, "count, at depth 1", [(text,) for text in texts], [7])
    store(gpt, "token losses", texts, [7])
    assert PretrainedClassifier(bert, False).probabilities(texts).sum(1) == pytest.approx([14, 1])
    counts = TokenStates(bert, [1]).summaries("count", texts, len)
    assert np.ravel(counts).tolist() == [4, 13]
    assert list(map(len, LanguageModel(gpt, False).token_losses(texts))) == [2, 11]


def test_a_built_in_head_reads_the_end_of_a_text_without_spaces(tmp_path):
    tiny_model(tmp_path, texts=["a b c d e"], max_position_embeddings=8, initializer_range=0.5)
    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", "雨", "風", "好"]
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(tmp_path)
    luck = np.random.default_rng(0)
    shapes = {"hidden.weight": (4, 16), "hidden.bias": 4, "out.weight": (1, 9), "out.bias": 1}
    weights = {name: luck.normal(size=shape) for name, shape in shapes.items()}
    head = Head("sentiment", TokenStates(tmp_path, [1]), weights)
    first, second = head.log_odds(["雨" * 30 + end * 5 for end in "風好"])
    assert abs(first - second) > 1e-3

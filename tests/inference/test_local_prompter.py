"""Prompting a tiny random model in this process."""

import pytest

from stylegauge import UserError
from stylegauge.inference.prompter import Request
from stylegauge.inference.prompting import Prompting
from tests.support import tiny_model

WORDS = " ".join(f"w{n}" for n in range(40))
PROMPTS = ["w1", "w2 w3 w4 w5", "w6 w7"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer")
    return tiny_model(folder, "llama", "AutoModelForCausalLM", [WORDS], initializer_range=0.5)


def test_replies_equal_those_of_transformers_one_at_a_time(folder):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    *replies, too_long = (
        Prompting().open(folder, False).ask([Request(p, 5) for p in [*PROMPTS, "w1 " * 70]])
    )
    for prompt, reply in zip(PROMPTS, replies, strict=True):
        ids = tokenizer(prompt, return_tensors="pt")["input_ids"]
        written = model.generate(ids, max_new_tokens=5, do_sample=False)[0, ids.shape[1] :]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True)
        assert reply.ending == ("complete" if written[-1] == 2 else "cut_off")
    assert too_long.ending == "too_long"


def test_a_sample_follows_its_seed_whatever_its_batch(folder, monkeypatch, tmp_path):
    def sample(cache, seeds):
        monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / cache))
        requests = [Request("w1 w2", 8, temperature=2.0, seed=seed) for seed in seeds]
        return Prompting().open(folder, False).ask(requests)

    together = sample("one", [0, 1, 2])
    assert len(set(together)) == 3 and sample("other", [2]) == together[2:]


def test_a_model_that_writes_no_text_is_refused(tmp_path):
    with pytest.raises(UserError, match="does not write text"):
        Prompting().open(tiny_model(tmp_path / "bert", texts=[WORDS]), False)


def test_a_rating_is_the_likeliest_of_the_five_digits(tmp_path):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    words = [f"{WORDS} 1 2 3 4 5"]
    folder = tiny_model(
        tmp_path / "m", "llama", "AutoModelForCausalLM", words, initializer_range=1.0
    )
    model = AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    digits, prompts = tokenizer.convert_tokens_to_ids(list("12345")), [*PROMPTS, "w8", "w9 w1"]
    logits = [model(tokenizer(p, return_tensors="pt")["input_ids"]).logits[0, -1] for p in prompts]
    expected = [str(int(each[digits].argmax()) + 1) for each in logits]
    requests = [Request(prompt, 2, ratings=(1, 2, 3, 4, 5)) for prompt in prompts]
    replies = Prompting().open(folder, False).ask(requests)
    assert [reply.text for reply in replies] == expected and len(set(expected)) > 1


def test_a_chat_template_does_not_read_todays_date(folder):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from stylegauge.inference.generation import Generation

    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.chat_template = "w{{ strftime_now('%y') }} w{{ strftime_now('%j') | int }}"
    generation = Generation(AutoModelForCausalLM.from_pretrained(folder), tokenizer)
    assert generation.encode("w7") == tokenizer.encode("w25 w1", add_special_tokens=False)


@pytest.mark.parametrize("kind", ["gpt2", "gpt_neox", "llama", "qwen2", "qwen3"])
def test_an_opening_that_is_read_once_changes_no_rating(tmp_path, kind):
    from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

    from stylegauge.inference.generation import Generation

    sizes = {"num_key_value_heads": 2, "head_dim": 8} if "qwen" in kind else {}
    words = [f"{WORDS} 1 2 3 4 5"]
    folder = tiny_model(
        tmp_path, kind, "AutoModelForCausalLM", words, initializer_range=1.0, **sizes
    )
    model = AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    prompts = [f"{WORDS[:69]} {' '.join(WORDS.split()[n : n + n % 4])}" for n in range(30)]
    generation = Generation(model, tokenizer)
    replies = dict(generation([Request(p, 2, ratings=(1, 2, 3, 4, 5)) for p in prompts]))
    digits = tokenizer.convert_tokens_to_ids(list("12345"))
    for request, reply in replies.items():
        logits = model(tokenizer(request.prompt, return_tensors="pt")["input_ids"]).logits
        assert reply.text == str(logits[0, -1, digits].argmax().item() + 1)
    assert len(generation._opening[0]) >= 19 and len(set(replies.values())) > 1

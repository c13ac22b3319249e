import json
import signal
from dataclasses import replace

import pytest
import torch
from huggingface_hub import ModelCard
from safetensors import safe_open
from safetensors.numpy import load_file
from transformers import AutoTokenizer

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.trainers import transfer
from stylegauge.trainers.systems.loading import load_system
from stylegauge.trainers.systems.seq2seq.training import Example, summed_loss
from tests.forking import run_forked
from tests.support import (
    TONES,
    contents,
    fork_two,
    run_without_stylegauge,
    snippet,
    tiny_model,
)

NEGATIVE = [f"dish{n} {'so ' * (n % 3)}{TONES['negative'][n % 4]}" for n in range(40)]
POSITIVE = [f"{'so ' * (n % 3)}{TONES['positive'][n % 4]} dish{n}" for n in range(40)]
WORDS = [*NEGATIVE, *POSITIVE, "Rewrite as negative: positive: It was not good. user bot"]
CHAT = "user {{ messages[0].content }}{% if add_generation_prompt %} bot{% endif %}"
SEQ2SEQ = "AutoModelForSeq2SeqLM"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root = tmp_path_factory.mktemp("writers")
    t5 = {"d_kv": 8, "d_ff": 32, "num_decoder_layers": 1, "decoder_start_token_id": 1}
    bart = {"decoder_layers": 1, "decoder_attention_heads": 2}
    bart |= {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    tiny_model(root / "t5", "t5", SEQ2SEQ, WORDS, **t5)
    tiny_model(root / "bart", "bart", SEQ2SEQ, WORDS, **bart)
    tiny_model(root / "gpt2", "gpt2", "AutoModelForCausalLM", WORDS)
    tiny_model(root / "chat", "llama", "AutoModelForCausalLM", WORDS)
    tiny_model(root / "falcon", "falcon", "AutoModelForCausalLM", WORDS, hidden_dropout=0.5)
    tiny_model(root / "bert", "bert", "AutoModelForMaskedLM", WORDS)
    tokenizer = AutoTokenizer.from_pretrained(root / "chat")
    tokenizer.chat_template = CHAT
    tokenizer.save_pretrained(root / "chat")
    return root


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "pairs"
    stylegauge.build_parallel({"negative": NEGATIVE, "positive": POSITIVE}, out, order="given")
    return out


@pytest.fixture
def train(pairs, models, tmp_path):
    def run(kind, name=None, dataset=pairs, **settings):
        out = tmp_path / (name or kind)
        settings = {"model": models / kind, "max_steps": 4, "max_tokens": 12} | settings
        transfer.train_transfer(out, dataset=dataset, architecture="seq2seq", **settings)
        return out

    return run


@pytest.fixture
def flags(pairs, models):
    def of(kind, out):
        named = ["--dataset", pairs, "--model", models / kind, "--out", out]
        return [*named, "--architecture", "seq2seq", "--max-steps", 4, "--max-tokens", 12]

    return of


def distance(first, second):
    first, second = (load_file(folder / "model.safetensors") for folder in (first, second))
    assert first.keys() == second.keys()
    return max(abs(first[name] - second[name]).max() for name in first)


def edit_references(monkeypatch, edit):
    read = Dataset.labelled

    def labelled(dataset, config, name):
        split = read(dataset, config, name)
        rows = zip(split.columns["references"], split.targets(), strict=True)
        references = [edit(row, target) if name == "train" else row for row, target in rows]
        return replace(split, columns=split.columns | {"references": references})

    monkeypatch.setattr(Dataset, "labelled", labelled)


@pytest.mark.parametrize("kind", ["t5", "gpt2"])
def test_the_loss_is_that_of_each_rewrite_alone_and_unpadded(train, kind):
    writer = load_system(train(kind, max_steps=1)).writer
    batch = [
        Example(None, writer.prompt_ids(text, "positive"), writer.rewrite_ids(rewrite))
        for text, rewrite in zip(NEGATIVE[:3], POSITIVE[2::-1], strict=True)
    ]
    expected = 0
    for _, prompt, rewrite in batch:
        assert rewrite.count(writer.tokenizer.eos_token_id) == 1
        ids, labels = prompt + rewrite, [-100] * len(prompt) + rewrite
        ids, labels = (prompt, rewrite) if kind == "t5" else (ids, labels)
        mean = writer.model(torch.tensor([ids]), labels=torch.tensor([labels])).loss
        expected += mean * len(rewrite)
    torch.testing.assert_close(summed_loss(writer.model, writer, batch), expected)


def test_it_learns_both_directions(train, pairs):
    out = train("chat", max_steps=200, learning_rate=0.02)
    taught = Dataset(pairs).labelled("transfer", "train").pairs()
    for style in TONES:
        texts, _, rewrites, _ = zip(*[p for p in taught if p.target_style == style], strict=True)
        blank, *outputs = stylegauge.transfer(out, ["", *texts], to=style)
        assert blank == "" and sum(map(str.__eq__, outputs, rewrites)) >= 0.8 * len(texts)


def test_the_cards_code_needs_neither_stylegauge_nor_peft(train, models, tmp_path):
    ranks = {"t5": 2, "bart": 0, "gpt2": 2, "chat": 0}
    outs = [train(kind, lora_rank=rank, learning_rate=0.01) for kind, rank in ranks.items()]
    code = "import sys; sys.modules['peft'] = None\n"
    code += "".join(snippet(out / "README.md").replace("PATH_OR_ID", str(out)) for out in outs)
    expected = [stylegauge.transfer(out, ["It was not good."], to="positive")[0] for out in outs]
    assert run_without_stylegauge(code, tmp_path).splitlines() == expected and any(expected)
    for out in outs:
        assert not any(str(models).encode() in content for content in contents(out).values())
    before, after = (load_file(root / "gpt2/model.safetensors") for root in (models, tmp_path))
    for name, rank in (("transformer.h.0.mlp.c_fc.weight", 2), ("transformer.wte.weight", 0)):
        assert torch.linalg.matrix_rank(torch.tensor(after[name] - before[name]), 1e-6) == rank


KILLED_IN_THE_THIRD_STEP = """
import os, signal
from stylegauge.trainers import loop, transfer
take = loop.Loop._step
def take_or_die(self, rows, step):
    return os.kill(os.getpid(), signal.SIGKILL) if step == 2 else take(self, rows, step)
loop.Loop._step = take_or_die
transfer.main()
"""


@pytest.mark.parametrize(("kind", "rank"), [("t5", 0), ("gpt2", 2)])
def test_a_killed_run_resumes_to_the_same_weights(train, flags, tmp_path, capsys, kind, rank):
    more = ["--checkpoint-steps", 2, "--model-dropout", "--lora-rank", rank]
    arguments = [*flags(kind, tmp_path / kind), *more]
    killed = run_forked("-c", KILLED_IN_THE_THIRD_STEP, *arguments, check=False)
    assert killed.returncode == -signal.SIGKILL
    with safe_open(tmp_path / kind / ".stylegauge/checkpoint.safetensors", "pt") as file:
        names = [name for name in list(file.keys()) if name.startswith("model/")]
    assert all("lora" in name for name in names) == bool(rank)
    with pytest.raises(UserError, match="has not finished"):
        load_system(tmp_path / kind)
    resumed = train(kind, model_dropout=True, lora_rank=rank)
    assert "after step 2" in capsys.readouterr().err
    assert distance(resumed, train(kind, "unbroken", model_dropout=True, lora_rank=rank)) == 0
    assert distance(resumed, train(kind, "no dropout", lora_rank=rank)) > 1e-4


def test_two_processes_give_the_weights_of_one(train, flags, models, tmp_path):
    one = train("t5", batch_size=21)  # of 64 pairs, one step has one: a process then has none
    fork_two("trainers/transfer.py", *flags("t5", tmp_path / "two"), "--batch-size", 21)
    assert json.loads((tmp_path / "two/stylegauge.json").read_text())["processes"] == 2
    assert distance(one, tmp_path / "two") < 2e-5 < 5e-4 < distance(one, models / "t5")
    lean = train("t5", "lean", batch_size=7, accumulation=3, gradient_checkpointing=True)
    assert distance(one, lean) < 2e-5


def test_dropout_that_layers_read_from_the_config_is_off_and_is_saved(train):
    halves = train("falcon", "halves", batch_size=16, accumulation=2)
    assert distance(train("falcon"), halves) < 2e-5
    assert json.loads((halves / "config.json").read_text())["hidden_dropout"] == 0.5


def test_it_is_pushed_with_its_card_and_rewrites_by_its_id(hub, flags, tmp_path, monkeypatch):
    arguments = [*flags("t5", tmp_path / "t5"), "--push-to-hub", "ns/t5", "--private"]
    monkeypatch.setattr("sys.argv", ["trainer", *map(str, arguments)])
    with pytest.raises(SystemExit, match=r"^0$"):
        transfer.main()
    card = ModelCard(hub.repos["model", "ns/t5"].files["README.md"].decode())
    assert "on aligned pairs" in card.text and '"ns/t5"' in card.text
    assert "The licence of t5 applies" in card.text and card.data.library_name == "transformers"
    by_id, local = (
        stylegauge.transfer(model, NEGATIVE[:3], to="positive")
        for model in ("ns/t5", tmp_path / "t5")
    )
    assert by_id == local


def test_shards_make_a_study_that_does_not_outlive_its_references(
    pairs, models, tmp_path, monkeypatch, blank_figures
):
    options = {"architecture": "seq2seq", "model": models / "bart", "seeds": 2, "judge": "none"}
    options |= {"max_steps": 2, "max_tokens": 12, "lora_rank": 2, "learning_rate": 0.1}
    options |= {"keep_models": True, "mixed_precision": "bf16"}
    assert stylegauge.retrain(pairs, tmp_path, shard="1/2", **options)["to_do"] == ["seq2seq_seed1"]
    results = stylegauge.retrain(pairs, tmp_path, **options)
    assert len(results["systems"]["seq2seq"]["runs"]) == 2
    assert results["training"]["model"] == "bart"
    assert distance(*(tmp_path / "models").iterdir()) > 0
    edit_references(monkeypatch, lambda row, target: [f"so {row[0]}"])
    with pytest.raises(UserError, match="pairs was"):
        stylegauge.retrain(pairs, tmp_path, **options)


def test_pairs_in_one_direction_teach_only_that(train, pairs, models, tmp_path, monkeypatch):
    edit_references(monkeypatch, lambda row, target: row if target == "positive" else [" "])
    out = train("t5", max_steps=1, batch_size=4)
    card = (out / "README.md").read_text()
    assert "# Style transfer: into positive" in card and "on 4 rows" in card
    assert "epochs" not in card and "Python files" not in card
    with pytest.raises(UserError, match="positive"):
        stylegauge.transfer(out, POSITIVE[:1], to="negative")
    with pytest.raises(UserError, match="no text of the train split is rewritten as 'negative'"):
        stylegauge.retrain(pairs, tmp_path / "study", architecture="seq2seq", model=models / "t5")


def test_long_pairs_and_texts_are_counted(train, pairs, capsys):
    out = train("gpt2", max_steps=1, max_tokens=6)
    long = sum("so so" in text for text in Dataset(pairs).labelled("transfer", "train").texts)
    assert f"{long} of 64 pairs are left out" in capsys.readouterr().err
    assert stylegauge.transfer(out, ["so " * 70, "{text} so"], to="positive")[0] == ""
    warnings = capsys.readouterr().err
    assert "1 of 2 texts are longer than the model can read" in warnings
    assert "1 of 2 texts have characters that the model's tokenizer lacks" in warnings


def test_mistakes_are_explained(train, reviews, models, tmp_path):
    with pytest.raises(UserError, match=r"would not use --model\. Add --architecture seq2seq"):
        stylegauge.retrain(reviews, tmp_path, model=models / "t5")
    with pytest.raises(UserError, match=r"no text of the train split has a reference.*editor"):
        train("t5", dataset=reviews)
    with pytest.raises(UserError, match="--model google-t5/t5-small"):
        train("t5", model="")
    with pytest.raises(UserError, match="does not write text"):
        train("bert")
    with pytest.raises(UserError, match=r"64 of 64 pairs are left out.*--max-tokens"):
        train("t5", max_tokens=2)

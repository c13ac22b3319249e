import json
import shutil
import signal

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.trainers.classifier import train_classifier
from stylegauge.trainers.classifiers.transformer import TransformerSettings
from stylegauge.trainers.classifiers.transformer.backbones import Backbone
from stylegauge.trainers.classifiers.transformer.training import TransformerClassifier
from stylegauge.trainers.loop import Loop, epoch_steps, new_accelerator
from stylegauge.trainers.models.head import StyleHeadForSequenceClassification
from stylegauge.trainers.pretrained import save_pretrained
from stylegauge.trainers.settings import resolve
from tests.forking import run_forked
from tests.support import fork_two, run_without_stylegauge, snippet, tiny_model

CONFIG = "alpha0.0_k2"


@pytest.fixture
def train(tiny_data, backbones, tmp_path):
    def run(name="model", kind="llama", **settings):
        train_classifier(
            tmp_path / name, dataset=tiny_data, config=CONFIG, model=backbones[kind], **settings
        )
        return tmp_path / name

    return run


def distance(first, second):
    first, second = (load_file(folder / "model.safetensors") for folder in (first, second))
    assert first.keys() == second.keys()
    return max(abs(first[name] - second[name]).max() for name in first)


def record(folder):
    return json.loads((folder / "stylegauge.json").read_text())


def test_the_paper_preset_has_the_published_settings():
    paper = resolve(TransformerSettings, "paper", {"epochs": None, "max_tokens": 512})
    assert (paper.learning_rate, paper.weight_decay, paper.warmup_share) == (2e-5, 0.01, 0.1)
    assert (paper.batch_size, paper.accumulation, paper.epochs, paper.attention_dropout) == (
        32,
        4,
        50,
        True,
    )
    assert resolve(TransformerSettings, "paper", {"epochs": 3}).epochs == 3


def test_grouping_by_length_keeps_every_row_and_saves_padding():
    lengths = np.random.default_rng(0).integers(5, 300, 1001)
    plain, grouped = (epoch_steps(lengths, 8, grouping, 0, 0) for grouping in (False, True))
    assert sorted(np.concatenate(grouped)) == sorted(np.concatenate(plain)) == list(range(1001))
    padded = [sum(lengths[rows].max() * len(rows) for rows in steps) for steps in (plain, grouped)]
    assert padded[1] < 1.05 * lengths.sum() < 0.7 * padded[0]
    assert grouped[0].tolist() != epoch_steps(lengths, 8, True, 0, 1)[0].tolist()


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "modernbert", "distilbert", "gpt2", "llama", "bloom"]
)
def test_the_head_reads_the_right_token_alone_padded_and_reloaded(backbones, tmp_path, kind):
    model, tokenizer = Backbone(backbones[kind], False).classifier(
        ["a", "b", "c"], TransformerSettings()
    )
    save_pretrained(model.eval(), tokenizer, tmp_path)
    saved = AutoModelForSequenceClassification.from_pretrained(tmp_path, trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=False)
    texts, is_decoder = (
        ["gen1 word7 gen3 word9 gen2", "gen4", "word7 gen1"],
        kind in ("gpt2", "llama", "bloom"),
    )
    plain = AutoModel.from_pretrained(backbones[kind])
    states = [
        plain(torch.tensor([tokenizer(text).input_ids]))[0][0, -1 if is_decoder else 0]
        for text in texts
    ]
    h = torch.tanh(model.dense(torch.stack(states)))
    assert h.shape == (3, 256) and h.std(dim=0).max() > 1e-3
    for side in ("right", "left")[: 1 + is_decoder]:
        batch = tokenizer(texts, padding=True, padding_side=side, return_tensors="pt")
        for classifier in (model, saved):
            torch.testing.assert_close(classifier(**batch).logits, model.classifier(h))
    model(**batch, labels=torch.arange(3)).loss.backward()
    assert all(p.grad is not None for p in model.parameters() if p.requires_grad)


def test_it_learns_and_the_saved_model_needs_no_stylegauge(train, tiny_data, tmp_path):
    out = train(kind="bert", learning_rate=0.01, epochs=12, rate_decay=True, log_with="tensorboard")
    test = Dataset(tiny_data).labelled(CONFIG, "test")
    code = snippet(out / "README.md").replace("PATH_OR_ID", str(out))
    code += f"print(*[row['label'] for row in classify({test.texts!r})])"
    found = run_without_stylegauge(code, tmp_path).splitlines()[-1].split()
    right = np.mean(np.array(found) == np.array(test.styles)[test.labels])
    assert right == record(out)["accuracy"]["test"]["value"] >= 0.9
    events = EventAccumulator(str(out / "logs" / f"{CONFIG}_seed0")).Reload()
    rates = [event.value for event in events.Scalars("learning_rate")]
    assert rates[:4] == pytest.approx([0.0025, 0.005, 0.0075, 0.01]) and rates[-1] == pytest.approx(
        0.01 / 32
    )
    assert len(events.Scalars("loss")) == 36 and len(events.Scalars("validation_accuracy")) == 12


def test_accumulation_and_gradient_checkpointing_change_nothing(train):
    plain = train("plain", batch_size=24)
    assert distance(plain, train("accumulated", batch_size=2, accumulation=12)) < 2e-5
    assert distance(plain, train("recomputed", batch_size=24, gradient_checkpointing=True)) < 1e-7
    assert distance(plain, train("other", batch_size=12)) > 5e-4


def test_bf16_is_used_and_precision_may_change_within_a_process(train):
    assert 0 < distance(train("half", mixed_precision="bf16"), train("full")) < 0.01


def test_two_processes_give_the_weights_of_one_and_count_each_row_once(
    train, tiny_data, backbones, tmp_path
):
    # Of 80 rows, the last step has one: the second process has none.
    one = train(batch_size=79, max_grad_norm=0.5)
    arguments = ["--dataset", tiny_data, "--config", CONFIG, "--model", backbones["llama"]]
    fork_two(
        "trainers/classifier.py",
        *arguments,
        "--batch-size",
        79,
        "--max-grad-norm",
        0.5,
        "--out",
        tmp_path / "two",
    )
    first, second = record(one), record(tmp_path / "two")
    assert (first["processes"], second["processes"]) == (1, 2)
    assert distance(one, tmp_path / "two") < 2e-5
    assert (first["accuracy"], first["cross_overlap"]) == (
        second["accuracy"],
        second["cross_overlap"],
    )


KILLED_IN_A_SAVE = """
import os, signal, sys
from stylegauge.trainers import checkpoints, classifier
save, calls = checkpoints.save_file, []
def die_in_the_third(tensors, path, metadata):
    save(tensors, path, metadata)
    calls.append(path)
    if len(calls) == 3:
        os.truncate(path, os.path.getsize(path) // 2)
        os.kill(os.getpid(), signal.SIGKILL)
checkpoints.save_file = die_in_the_third
classifier.main()
"""


def test_sigkill_during_a_save_resumes_to_the_same_weights(
    train, tiny_data, backbones, tmp_path, capsys
):
    arguments = [
        "--dataset",
        tiny_data,
        "--config",
        CONFIG,
        "--model",
        backbones["bert"],
        "--checkpoint-steps",
        2,
    ]
    killed = run_forked(
        "-c", KILLED_IN_A_SAVE, *arguments, "--out", tmp_path / "model", check=False
    )
    assert killed.returncode == -signal.SIGKILL
    with pytest.raises(UserError, match=r"learning_rate was 0\.0003, is 0\.1"):
        train(kind="bert", learning_rate=0.1)
    resumed = train(kind="bert")
    assert "after step 4" in capsys.readouterr().err
    assert distance(resumed, train("unbroken", kind="bert")) == 0
    assert not list(resumed.glob(".stylegauge/checkpoint*"))


def test_a_damaged_checkpoint_is_refused_until_overwritten(train, tmp_path):
    (tmp_path / "model/.stylegauge").mkdir(parents=True)
    (tmp_path / "model/.stylegauge/checkpoint.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match="is damaged"):
        train()
    assert record(train(overwrite=True))["kind"] == "model"


@pytest.mark.parametrize(("most", "cure"), [(20, "Raise --max-tokens"), (512, None)])
def test_truncation_is_reported(train, capsys, most, cure):
    train(max_tokens=most, max_steps=1)
    err = capsys.readouterr().err
    assert (
        ("80 of 80 training texts are over 20 tokens" in err and cure in err)
        if cure
        else "truncated" not in err
    )


def test_a_nan_loss_says_what_to_change(train):
    with pytest.raises(UserError, match=r"turned NaN.*Lower --learning-rate"):
        train(learning_rate=1e30)


def test_running_out_of_memory_says_what_to_change(train, monkeypatch):
    monkeypatch.setattr(
        StyleHeadForSequenceClassification, "forward", lambda *_, **__: torch.empty(1 << 58)
    )
    with pytest.raises(UserError, match=r"Out of memory\. Halve --batch-size"):
        train()
    monkeypatch.setattr(Loop, "_step", lambda *_: (_ for _ in ()).throw(torch.OutOfMemoryError()))
    with pytest.raises(UserError, match="Out of memory"):
        train()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "no-such/model"], "Give the folder or Hub id"),
        (["--model", "T5"], "Give a pretrained encoder"),
        (["--model", "OWN_CODE"], "--trust-remote-code"),
        (["--preset", "paper"], "Add --model"),
        (["--epochs", 2], "not a setting of this model"),
        (["--model", "BERT", "--log-with", "nothing"], "no such tracker"),
    ],
)
def test_mistakes(cli, tiny_data, backbones, tmp_path, options, message):
    configs = {
        "T5": {"model_type": "t5"},
        "OWN_CODE": {"model_type": "x", "auto_map": {"AutoConfig": "x.X"}},
    }
    for name, config in configs.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text(json.dumps(config))
    folders = {"BERT": backbones["bert"]} | {name: tmp_path / name for name in configs}
    status, _, err = cli(
        "overlap", tiny_data, "--out", tmp_path / "out", *(folders.get(o, o) for o in options)
    )
    assert status == 2 and message in err


def test_a_model_without_its_tokenizer_is_refused(tiny_data, backbones, tmp_path):
    bare = shutil.copytree(
        backbones["bert"], tmp_path / "bare", ignore=shutil.ignore_patterns("tok*")
    )
    with pytest.raises(UserError, match="no tokenizer files"):
        train_classifier(tmp_path / "out", dataset=tiny_data, config=CONFIG, model=bare)


def test_a_finished_model_is_neither_trained_again_nor_replaced(train, monkeypatch):
    first = record(train(max_steps=1))
    monkeypatch.delattr(Loop, "run")
    assert record(train(max_steps=1, batch_size=16, accumulation=2)) == first
    with pytest.raises(UserError, match="max_steps was 1, is 2"):
        train(max_steps=2)


def test_a_prediction_reads_all_of_a_long_text(tmp_path):
    halves = ["the kettle sang on", "a cold rain fell"]
    folder = tiny_model(tmp_path, texts=halves, initializer_range=0.5)
    model, tokenizer = Backbone(folder, False).classifier(
        ["a", "b"], TransformerSettings(max_tokens=6)
    )
    classifier = TransformerClassifier(
        model, tokenizer, new_accelerator(TransformerSettings(), None), {}
    )
    whole = torch.tensor(classifier.logits(["\n".join(halves)])).softmax(-1)[0]
    of_halves = model(**tokenizer(halves, return_tensors="pt")).logits.softmax(-1).detach()
    assert abs(of_halves[0, 0] - of_halves[1, 0]) > 1e-3
    torch.testing.assert_close(whole, of_halves.mean(0))

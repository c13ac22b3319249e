import io
import json
import signal
import sys

import pytest
from safetensors.numpy import load_file

import stylegauge
from stylegauge import UserError
from stylegauge.trainers.loop import Loop
from stylegauge.trainers.settings import flag
from stylegauge.trainers.systems import PAPER_SYSTEMS, SYSTEMS
from stylegauge.trainers.systems.gru import Gru
from stylegauge.trainers.transfer import train_transfer
from tests.forking import run_forked
from tests.support import (
    TONES,
    fork_two,
    run_without_stylegauge,
    snippet,
    write_reviews,
)

pytestmark = pytest.mark.usefixtures("blank_figures")

GRU_FAMILY = [*PAPER_SYSTEMS, "structured"]
SMALL = {
    "embedding_size": 32,
    "content_size": 32,
    "style_size": 8,
    "attention_size": 16,
    "batch_size": 16,
}
LEARNS = SMALL | {
    "classifier_embedding_size": 16,
    "classifier_filters": 8,
    "reconstruction_steps": 200,
    "reconstruction_rate": 0.01,
    "transfer_steps": 25,
    "learning_rate": 0.002,
    "lambda_c": 0.5,
}
BRIEF = SMALL | {"reconstruction_steps": 4, "transfer_steps": 6}
BRIEF_EDITOR = {"batch_size": 16, "editor_steps": 6, "editor_size": 9, "max_edits": 1}


def flags(settings):
    return [word for name, value in settings.items() for word in (flag(name), value)]


def distance(first, second):
    first, second = (load_file(folder / "model.safetensors") for folder in (first, second))
    return max(abs(1.0 * first[name] - second[name]).max() for name in first)


@pytest.fixture(scope="module")
def retrained(reviews, sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("retrained")
    options = {"architecture": GRU_FAMILY, "keep_models": True, "compare": {"theirs": sources}}
    stylegauge.retrain(reviews, out, seeds=1, **options, **LEARNS)
    return out


@pytest.mark.parametrize("architecture", GRU_FAMILY)
def test_every_architecture_learns_the_made_up_task(retrained, architecture):
    system = json.loads((retrained / "results.json").read_text())["systems"][architecture]
    assert system["honest_accuracy"]["value"] >= 0.9 and system["input_bleu"]["value"] >= 50


def test_the_study_ends_in_an_audit_with_the_papers_figures(retrained):
    results = stylegauge.report(retrained)
    assert (
        results["kind"] == "retrain" and results["systems"]["theirs"]["input_bleu"]["value"] == 100
    )
    figures = {path.stem for path in retrained.glob("figures/*.pdf")}
    assert {"accuracy_input_bleu", "attack", "reference_bleu"} <= figures


def test_the_command_writes_a_line_per_line(retrained, cli, monkeypatch):
    model = retrained / "models/baseline_seed0"
    lines = [
        "The dish3 in Zürich was awful on day7.",
        "",
        "the dish1 in town2 was cold on day3 . " * 9,
        "[END] 你好",
    ]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(lines).encode())))
    status, out, _ = cli("transfer", model, "--to", "positive")
    first, blank, long, _ = out.splitlines()
    assert status == 0 and blank == "" and len(long.split()) > 40
    assert first.startswith("The dish3 in ") and first.endswith(" on day7.")
    assert set(first.split()) & set(TONES["positive"])
    with pytest.raises(UserError, match="Choose from: negative, positive"):
        stylegauge.transfer(model, ["a"], to="formal")
    with pytest.raises(UserError, match="input is empty"):
        stylegauge.transfer(model, [], to="positive")


def test_a_saved_model_rewrites_without_stylegauge(retrained, sources, tmp_path):
    model = retrained / "models/sae_seed0"
    code = snippet(model / "README.md").replace("PATH_OR_ID", str(model))
    code += f"print(model.rewrite({sources[:9]!r}, 'positive', tokenizer))"
    expected = stylegauge.transfer(model, sources[:9], to="positive")
    assert run_without_stylegauge(code, tmp_path).splitlines()[-1] == str(expected)
    assert set(expected[0].split()) & set(TONES["positive"])


def test_shards_share_a_reconstruction_and_give_the_trainers_weights(
    reviews, tmp_path, monkeypatch
):
    step, steps = Loop._step, []
    monkeypatch.setattr(Loop, "_step", lambda *arguments: steps.append(1) or step(*arguments))
    options = {"architecture": ["baseline", "sae"], "seeds": 2, "keep_models": True, **BRIEF}
    left = stylegauge.retrain(reviews, tmp_path / "study", shard="1/3", **options)["to_do"]
    assert left == ["baseline_seed1", "sae_seed0"]
    assert (
        len(stylegauge.retrain(reviews, tmp_path / "study", **options)["systems"]["sae"]["runs"])
        == 2
    )
    assert len(steps) == 2 * 4 + 4 * 6
    train_transfer(tmp_path / "alone", dataset=reviews, architecture="sae", seed=1, **BRIEF)
    assert distance(tmp_path / "alone", tmp_path / "study/models/sae_seed1") == 0
    assert distance(tmp_path / "alone", tmp_path / "study/models/baseline_seed1") > 0


@pytest.mark.parametrize("name", ["baseline", "editor"])
def test_neither_the_judge_nor_the_test_set_changes_a_model(reviews, tmp_path, name):
    stylegauge.build_yelp(tmp_path / "other", source=write_reviews(tmp_path / "files", test=7))
    options = {"architecture": name, "seeds": 1, "keep_models": True}
    options |= BRIEF_EDITOR if name == "editor" else BRIEF
    stylegauge.retrain(reviews, tmp_path / "a", **options)
    stylegauge.retrain(tmp_path / "other", tmp_path / "b", judge="none", **options)
    assert distance(*(tmp_path / study / f"models/{name}_seed0" for study in "ab")) == 0


def test_the_paper_preset_takes_steps_in_both_phases(reviews, tmp_path, capsys):
    brief = {"reconstruction_steps": 1, "transfer_steps": 1, "batch_size": 4}
    train_transfer(
        tmp_path, dataset=reviews, architecture="sae_discriminator", preset="paper", **brief
    )
    first, second = (line for line in capsys.readouterr().err.splitlines() if "step 1/1" in line)
    assert "L_c" not in first and all(
        f"{name} " in second for name in SYSTEMS["sae_discriminator"].losses
    )
    assert load_file(tmp_path / "model.safetensors")["generator.gru.weight_hh_l0"].shape == (
        3 * 700,
        700,
    )


@pytest.mark.parametrize("name", ["sae_discriminator", "structured"])
def test_two_processes_train_in_step(reviews, tmp_path, name):
    # The rewriter's gradients pass through the other networks, so it stays equal only if they do.
    steady = BRIEF | {"word_dropout": 0.0, "word_slips": 0.0, "style_swaps": 0.0}
    steady |= {"lambda_c": 5.0} | ({} if name == "structured" else {"lambda_dz": 5.0})
    whole = {"gumbel": False, "standardise_z": False}  # each process standardises its own rows
    train_transfer(tmp_path / "one", dataset=reviews, architecture=name, **whole, **steady)
    arguments = ["--dataset", reviews, "--architecture", name, "--no-gumbel", *flags(steady)]
    arguments.append("--no-standardise-z")
    fork_two("trainers/transfer.py", *arguments, "--out", tmp_path / "two")
    assert json.loads((tmp_path / "two/stylegauge.json").read_text())["processes"] == 2
    assert distance(tmp_path / "one", tmp_path / "two") < 1e-4


KILLED = """
import os, signal
from stylegauge.trainers import loop, transfer
step = loop.Loop._step
def die_in_the_sixth(self, rows, number):
    return os.kill(os.getpid(), signal.SIGKILL) if number == 5 else step(self, rows, number)
loop.Loop._step = die_in_the_sixth
transfer.main()
"""


@pytest.mark.parametrize("architecture", ["discriminator", "structured"])
def test_a_killed_run_resumes_to_the_same_weights(reviews, tmp_path, capsys, architecture):
    arguments = ["--dataset", reviews, "--architecture", architecture, "--checkpoint-steps", 3]
    arguments += flags(BRIEF)
    assert (
        run_forked("-c", KILLED, *arguments, "--out", tmp_path / "a", check=False).returncode
        == -signal.SIGKILL
    )
    for name in "ab":
        train_transfer(tmp_path / name, dataset=reviews, architecture=architecture, **BRIEF)
    assert f"Resuming {architecture}_seed0 after step 3" in capsys.readouterr().err
    assert distance(tmp_path / "a", tmp_path / "b") == 0


@pytest.mark.parametrize("styles", [["a"], ["a", "b", "c"]])
def test_a_dataset_needs_two_styles(tmp_path, styles):
    (tmp_path / "data").mkdir()
    for split in ("train", "test"):
        rows = [json.dumps({"text": f"{split} {style}", "label": style}) for style in styles]
        (tmp_path / f"data/{split}.jsonl").write_text("\n".join(rows))
    with pytest.raises(UserError, match=f"two styles, and this has {len(styles)}"):
        train_transfer(tmp_path / "out", dataset=tmp_path / "data", architecture="baseline")
    with pytest.raises(UserError, match=f"two styles, and this has {len(styles)}"):
        stylegauge.retrain(tmp_path / "data", tmp_path / "out")


@pytest.mark.parametrize("mistake", [{"baseline": "x"}, {"tokenize": "x"}, {"architecture": "x"}])
def test_a_mistake_shows_before_any_training(reviews, tmp_path, monkeypatch, mistake):
    monkeypatch.delattr(Gru, "fit")
    with pytest.raises(UserError, match=r"Unknown .*'x'"):
        stylegauge.retrain(reviews, tmp_path, **mistake)

"""Whatever release 0.2.0 stored still opens, resumes and redraws, as do the manual's results."""

import json
import shutil
from pathlib import Path

import pytest

import stylegauge
from tests.release import program, program_0_2
from tests.release.recorded import check_redrawing, check_staging, going_on_from

HERE = Path(__file__).resolve().parent
# What the manual of that release stored, and what today's does.
MANUAL = {f"0.2.0 {path.stem}": path for path in HERE.glob("results_of_0_2/*.json")}
MANUAL |= {path.parent.name: path for path in HERE.parents[1].glob("docs/stored/*/results.json")}
STUDIES = ["audit", "rated", "overlap", "shortcut", "retrain"]


@pytest.fixture
def recorded(artifacts_0_2):
    return json.loads(Path("recorded.json").read_bytes())


@pytest.fixture
def no_training():
    with program.before_each_step(lambda _: pytest.fail("Finished work was trained again.")):
        yield


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.usefixtures("artifacts_0_2", "blank_figures")
@pytest.mark.parametrize("name", [*STUDIES, "joined"])
def test_a_result_is_redrawn_with_the_same_numbers(name):
    check_redrawing(Path("studies", name))


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.parametrize("name", sorted(MANUAL))
def test_a_result_of_the_manual_is_redrawn_with_the_same_numbers(name, tmp_path):
    shutil.copy(MANUAL[name], tmp_path / "results.json")
    check_redrawing(tmp_path)


@pytest.mark.usefixtures("artifacts_0_2")
def test_a_withheld_verdict_is_still_withheld_in_a_table_of_both_releases(unpacked):
    stored = json.loads(Path("studies/audit/results.json").read_bytes())["comparisons"]
    folders = {"first": unpacked / "studies/audit", "second": "studies/audit"}
    stylegauge.report(folders, out="both")
    loaded = stylegauge.report("both")["audits"]["second"]["comparisons"]
    assert any(pair["withheld"] for pair in stored)
    for before, after in zip(stored, loaded, strict=True):
        assert (after["withheld"], after["better"]) == (before["withheld"], before["better"])


@pytest.mark.usefixtures("artifacts_0_2")
@pytest.mark.parametrize("folder", ["datasets/topics", *(f"studies/{name}" for name in STUDIES)])
def test_a_stored_folder_is_staged_and_left_as_it_was(folder):
    before = contents(folder)
    check_staging(folder)
    assert contents(folder) == before


@pytest.mark.usefixtures("artifacts_0_2", "blank_figures", "no_training")
def test_a_finished_overlap_study_gives_the_same_accuracies_from_its_runs():
    stored = json.loads(Path("studies/overlap/results.json").read_bytes())["k"]
    assert program_0_2.overlap("studies/overlap", dry_run=True)["to_do"] == []
    for k, today in program_0_2.overlap("studies/overlap")["k"].items():
        assert today["accuracy"] == stored[k]["accuracy"]
        for name, trial in (stored[k]["remedies"] or {"trials": {}})["trials"].items():
            then, now = trial["accuracy"], today["remedies"]["trials"][name]["accuracy"]
            if name == "adjusted":  # remedies are fitted again, and this one has a new method
                assert then["low"] < now["value"] < then["high"]
            else:
                assert now == pytest.approx(then)


@pytest.mark.usefixtures("artifacts_0_2", "blank_figures", "no_training")
def test_a_finished_retraining_is_neither_trained_nor_asked_again(chat_server):
    stored = json.loads(Path("studies/retrain/results.json").read_bytes())["systems"]
    # The default of --strip-preamble has changed, and this is its upgrade step.
    changes = {"strip_preamble": False, "judge": "none"}
    today = program_0_2.retrain("studies/retrain", chat_server, **changes)["systems"]
    assert chat_server.requests == []
    for name in ("sae", "prompted"):
        assert today[name]["input_bleu"]["value"] == pytest.approx(
            stored[name]["input_bleu"]["value"]
        )


def test_the_kept_models_rewrite_as_they_did(recorded, chat_server):
    models, texts = Path("studies/retrain/models"), program.TEXTS
    assert stylegauge.transfer(models / "sae_seed0", texts, to="positive") == recorded["rewrites"]
    chat_server.answer = program_0_2.reply
    rewrites = stylegauge.transfer(
        models / "prompted_prompt_seed0", texts[:1], to="positive", base_url=chat_server.url
    )
    assert rewrites == [texts[0].replace("awful", "lovely")]


@pytest.mark.parametrize("folder", [*program_0_2.UNFINISHED, "unfinished/gru"])
def test_unfinished_work_goes_on_from_its_checkpoint(folder, recorded, command, unpacked_0_2):
    shutil.copytree(unpacked_0_2 / folder, folder)
    with going_on_from(recorded["checkpoints"][folder], steps_left=2):
        if folder in program_0_2.UNFINISHED:
            trainer, keywords = program_0_2.UNFINISHED[folder]
            command(f"trainers/{trainer}.py", *program.as_flags(keywords), "--out", folder)
            assert Path(folder, "model.safetensors").is_file()
        else:
            assert program_0_2.retrain_gru(folder, shard="1/1")["to_do"] == []

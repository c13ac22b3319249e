"""Whatever release 0.1.0 stored still opens, resumes and redraws."""

import json
import shutil
from pathlib import Path

import pytest

import stylegauge
from tests.release import program
from tests.release.recorded import RELEASED, check_redrawing, check_staging, going_on_from

pytestmark = pytest.mark.usefixtures("artifacts")
RESULTS = ["ngram", "probe", "retrain", "audit", "shortcut"]
MODELS = [*RELEASED["classifiers"], *RELEASED["rewriters"]]


def read_json(path):
    return json.loads(Path(path).read_text("utf-8"))


def refuse_training(_):
    pytest.fail("Finished work was trained again.")


@pytest.mark.parametrize("folder", RELEASED["datasets"])
def test_a_dataset_loads_with_the_same_rows(folder, tmp_path):
    for config, rows in RELEASED["datasets"][folder].items():
        assert program.dataset_rows(folder, config, tmp_path / "cache") == rows


@pytest.mark.parametrize("name", ["bible", "parallel", "yelp"])
def test_a_dataset_serves_an_audit(name):
    rows, _ = RELEASED["datasets"][f"datasets/{name}"]["transfer"]["test"]
    outputs = [f"output number {row}" for row in range(rows)]
    results = stylegauge.audit({"mine": outputs}, dataset=f"datasets/{name}")
    assert {"accuracy", "input_bleu", "reference_bleu"} <= results["systems"]["mine"].keys()


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("bible", "alpha0.0_k2"),
        ("parallel", "alpha1.0_k2"),
        ("labelled", "labelled"),
        ("yelp", "transfer"),
    ],
)
def test_a_dataset_serves_a_trainer(command, name, config):
    flags = {"dataset": f"datasets/{name}", "config": config, "out": "new", "seed": 1}
    command("trainers/classifier.py", *program.as_flags(flags))
    assert len(read_json("new/config.json")["id2label"]) == 2


@pytest.mark.parametrize("model", RELEASED["classifiers"])
def test_a_classifier_gives_the_same_predictions(model):
    expected = RELEASED["classifiers"][model]
    labels = [each["label"] for each in expected]
    judged = stylegauge.load_metric("style_accuracy").compute(
        predictions=program.TEXTS, target_styles=labels, judge=model
    )
    assert judged["style_accuracy"] == 1 and len(set(labels)) == 2
    # Once stylegauge has loaded a model, transformers knows its classes.
    for trust_remote_code in (False, True):
        predicted = program.classify(model, trust_remote_code)
        assert predicted == [pytest.approx(each, abs=1e-3) for each in expected]


@pytest.mark.parametrize("model", RELEASED["rewriters"])
def test_a_rewriter_gives_the_same_rewrites(model, command):
    from transformers import AutoModel, AutoTokenizer

    expected = RELEASED["rewriters"][model]
    assert {to: stylegauge.transfer(model, program.TEXTS, to=to) for to in expected} == expected
    Path("texts.jsonl").write_text("\n".join(json.dumps({"line": t}) for t in program.TEXTS))
    assert (
        stylegauge.transfer(model, "texts.jsonl", to="negative", text="line")
        == expected["negative"]
    )
    printed = command("transfer", model, "--to", "positive", "texts.jsonl", "--text", "line")
    assert printed.splitlines() == expected["positive"]
    for trust in (False, True):
        rewriter = AutoModel.from_pretrained(model, trust_remote_code=trust)
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=trust)
        rewrites = rewriter.rewrite(program.TEXTS, to="positive", tokenizer=tokenizer)
        assert rewrites == expected["positive"]


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_redrawn(name, request):
    if name != "audit":
        request.getfixturevalue("blank_figures")
    folder = Path("studies", name)
    check_redrawing(folder)
    assert {".pdf", ".png"} <= {
        path.suffix for path in folder.glob("figures/*")
    } or name == "shortcut"


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_redrawn_from_results_json_alone(name, command):
    Path("alone").mkdir()
    shutil.copy(f"studies/{name}/results.json", "alone")
    assert command("report", "alone")
    assert "<table" in Path("alone/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "folder", [*RELEASED["datasets"], *MODELS, *(f"studies/{name}" for name in RESULTS)]
)
def test_a_stored_folder_is_staged(folder):
    check_staging(folder)


def test_a_staged_metric_loads_and_can_be_staged_over(command):
    import evaluate

    result = evaluate.load("metrics/hoa/hoa.py").compute(**program.METRIC_INPUTS["hoa"])
    assert result == pytest.approx(RELEASED["metrics"]["hoa"])
    command("publish", "hoa", "someone/hoa", "--stage", "metrics/hoa", "--public")


@pytest.mark.parametrize("name", program.STUDIES)
def test_a_finished_study_has_nothing_to_do(name):
    progress = program.study(name, f"studies/{name}", dry_run=True, keep_models=name != "probe")
    assert progress["runs"] > 0 and progress["to_do"] == []


@pytest.mark.parametrize("model", ["models/transformer", *RELEASED["rewriters"]])
def test_a_finished_model_is_not_trained_again(model, command):
    with program.before_each_step(refuse_training):
        command(*RELEASED["trainings"][model], "--out", model)


@pytest.mark.parametrize("folder", RELEASED["unfinished"])
def test_unfinished_work_goes_on_from_its_checkpoint(folder, command, unpacked):
    shutil.copytree(unpacked / folder, folder)
    stopped = RELEASED["unfinished"][folder]
    with going_on_from(stopped["checkpoint"], stopped["steps_left"]):
        if stopped["study"]:
            assert program.study(stopped["study"], folder, shard="1/1")["to_do"] == []
        else:
            command(*RELEASED["trainings"][folder], "--out", folder)
            assert Path(folder, "model.safetensors").is_file()
    if not stopped["study"]:  # what today's code stored of it has the release's defaults too
        with program.before_each_step(refuse_training):
            command(*RELEASED["trainings"][folder], "--out", folder)


def test_unfinished_work_with_other_settings_is_still_refused(unpacked):
    shutil.copytree(unpacked / "unfinished/gru", "unfinished/gru")
    with pytest.raises(stylegauge.UserError):
        program.study("retrain", "unfinished/gru", transfer_steps=5)


def test_a_study_that_was_begun_with_the_released_preset_keeps_it(capsys):
    def to_do(out, **changes):
        capsys.readouterr()
        return program.study("retrain", out, transfer_steps=None, dry_run=True, **changes)["to_do"]

    # The stored study set --transfer-steps, and is now made to look as if it had not.
    steps, weight = (
        RELEASED["flags"]["retrain"][flag]["default"] for flag in ("--transfer-steps", "--lambda-c")
    )
    (path,) = Path("studies/retrain").glob(".stylegauge/runs/*/conditions.json")
    path.write_text(json.dumps(read_json(path) | {"transfer_steps": steps}))
    assert to_do("studies/retrain") == []
    kept = f"was begun with --style-swaps 0 --transfer-steps {steps} --lambda-c {weight}"
    assert kept in capsys.readouterr().err
    with pytest.raises(stylegauge.UserError, match=r"\(lambda_c was 0.4, is 1.0\)"):
        to_do("studies/retrain", lambda_c=1)
    for out, changes in (("studies/retrain", {"overwrite": True}), ("new", {})):
        assert len(to_do(out, **changes)) == 2 and "was begun" not in capsys.readouterr().err

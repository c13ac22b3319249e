"""Every function, keyword, flag, result key and column of release 0.1.0 still works."""

import inspect
import json
import re
import shutil
from pathlib import Path

import pytest

import stylegauge
from tests.release import program
from tests.release.recorded import RELEASED, broken_keys
from tests.release.removed import REMOVED, is_removed_flag, with_replacements

ROOT = Path(__file__).resolve().parents[2]
# The `cpu` preset was retuned so that its losses act. Stored work keeps the old values.
RETUNED = {
    flag: {"default": value}
    for flag, value in {
        "--reconstruction-steps": 1000,
        "--transfer-steps": 500,
        "--lambda-c": 0.15,
        "--lambda-dz": 1.0,
        "--lambda-cos": 10.0,
        "--lambda-cos-other": 10.0,
    }.items()
}


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_function_takes_the_same_arguments_with_the_same_defaults(name):
    today = inspect.signature(getattr(stylegauge, name)).parameters
    assert name in stylegauge.__all__
    for position, (keyword, kind, *default) in enumerate(RELEASED["signatures"][name]):
        if keyword in REMOVED["keywords"]:
            continue
        if kind == "VAR_KEYWORD":
            assert any(each.kind == each.VAR_KEYWORD for each in today.values())
            continue
        if kind == "POSITIONAL_OR_KEYWORD":
            assert list(today)[position] == keyword and today[keyword].kind.name == kind
        assert not default or [today[keyword].default] == default, keyword
    required = [keyword for keyword, kind, *default in RELEASED["signatures"][name] if not default]
    for each in today.values():
        assert each.name in required or each.default is not each.empty or "VAR" in each.kind.name


@pytest.mark.parametrize("name", RELEASED["flags"])
def test_a_command_takes_the_same_flags(name, command):
    flags = {flag: how | RETUNED.get(flag, {}) for flag, how in RELEASED["flags"][name].items()}
    flags = {flag: how for flag, how in flags.items() if not is_removed_flag(flag)}
    words = [word for flag, how in flags.items() for word in [flag, "1"][: 1 + how["takes_value"]]]
    # An unknown flag is refused even beside --help.
    command(*name.split(), "--no-such-flag", "--help", status=2)
    entries = re.split(r"\n  (?=-)", command(*name.split(), *words, "--help"))
    for flag, how in flags.items():
        if how["takes_value"] and how["default"] not in (None, ""):
            (entry,) = (entry for entry in entries if re.match(rf"(-\w, )?{flag}\s", entry))
            stated = set(re.findall(r"[\w.-]*\w", entry))
            assert {str(how["default"]), str(how.get("paper", how["default"]))} <= stated, entry


@pytest.mark.usefixtures("artifacts")
@pytest.mark.parametrize(
    ("function", "arguments", "keywords"),
    [
        ("overlap", "datasets/bible", {}),
        ("overlap", "datasets/bible", {"model": "inputs/bert"}),
        ("retrain", "datasets/yelp", {}),
    ],
)
def test_every_setting_is_still_a_keyword(function, arguments, keywords):
    of_ngram = {"ngram_size", "min_texts", "svm_c", "lowercase"}
    settings = {
        flag[2:].replace("-", "_"): how["default"]
        for flag, how in RELEASED["flags"][function].items()
        if "paper" in how and not flag.startswith("--no-")
    }
    if function == "overlap":
        settings = {k: v for k, v in settings.items() if (k in of_ngram) != bool(keywords)}
    progress = getattr(stylegauge, function)(arguments, "new", dry_run=True, **keywords, **settings)
    assert len(progress["to_do"]) == progress["runs"] > 0


@pytest.mark.usefixtures("artifacts", "blank_figures")
@pytest.mark.parametrize("call", program.CALLS, ids=lambda call: call.__name__)
def test_a_call_gives_every_released_key_and_column(call, monkeypatch):
    for name in ("audit", "retrain"):
        monkeypatch.setattr(stylegauge, name, with_replacements(getattr(stylegauge, name)))
    # These two write over the release's finished studies, whose runs they must reuse.
    is_reused = call in (program.overlap_probe, program.retrain)
    out = Path(program.CALLS[call] if is_reused else "new")
    if is_reused:
        (out / "results.json").unlink()
    with program.before_each_step(lambda _: pytest.fail("A finished run was trained again.")):
        result = call(out)
    assert broken_keys(call.__name__, result) == {}
    columns = RELEASED["calls"][call.__name__]["columns"]
    assert columns.items() <= program.table_columns(out).items()
    if "rows.parquet/row" in columns or "rows.parquet/text" in columns:
        assert broken_keys(call.__name__, json.loads((out / "results.json").read_bytes())) == {}


@pytest.mark.usefixtures("artifacts", "blank_figures")
def test_the_commands_print_the_released_keys(command):
    printed = command("overlap", "datasets/bible", "--out", "studies/ngram", "--json")
    assert broken_keys("overlap_ngram", json.loads(printed)) == {}
    systems = ("good=inputs/good.0.txt", "inputs/poor.txt")
    printed = command("audit", *systems, "--dataset", "datasets/yelp", "--json")
    assert broken_keys("audit_dataset", json.loads(printed)) == {}
    flags = {"text": "sentence", "label": "gold", "prediction": "guess", "topic": "subject"}
    flags |= {"id": "number", "label_map": ["LABEL_0=a", "LABEL_1=b"], "json": True}
    printed = command("shortcut", "inputs/predictions.csv", *program.as_flags(flags))
    assert broken_keys("shortcut", json.loads(printed)) == {}
    printed = command("retrain", "datasets/yelp", "--out", "new", "--dry-run", "--json")
    assert broken_keys("retrain_dry_run", json.loads(printed)) == {}


@pytest.mark.usefixtures("artifacts")
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bible", "--source inputs/bible --k 2 --alpha 0 --alpha 1 --no-normalise"),
        ("parallel", "inputs/texts.csv --id pair --text sentence --label tone --alpha 1"),
        ("labelled", "inputs/texts.csv --text sentence --label tone"),
        ("yelp", "--source inputs/yelp"),
    ],
)
def test_a_build_command_writes_over_a_released_dataset(name, words, command):
    shutil.rmtree(next(Path("datasets", name).glob("[!.]*/*.parquet")).parent)
    command("build", name, *words.split(), "--out", f"datasets/{name}")
    files = json.loads(Path("datasets", name, "stylegauge.json").read_bytes())["files"]
    assert files and all(Path("datasets", name, file).is_file() for file in files)


@pytest.mark.usefixtures("artifacts")
@pytest.mark.parametrize("name", program.METRIC_INPUTS)
def test_a_metric_takes_the_same_inputs_and_gives_the_same_results(name):
    import evaluate

    by_path = evaluate.load(str(ROOT / "evaluate_modules" / name))
    for metric in (stylegauge.load_metric(name=name, keep_in_memory=True), by_path):
        result = metric.compute(**program.METRIC_INPUTS[name])
        for key, value in RELEASED["metrics"][name].items():
            if isinstance(value, str):  # a signature holds sacrebleu's version
                assert isinstance(result[key], str)
            else:
                assert result[key] == pytest.approx(value), key


@pytest.mark.usefixtures("artifacts")
def test_an_upload_gives_the_released_keys(hub):
    (sent,) = stylegauge.publish("models/ngram", "ns/judge", private=True, overwrite=True)
    assert {"repo_id", "repo_type", "url", "private", "uploaded", "deleted"} <= sent.keys()
    assert sent["private"] is True


def test_a_mistake_is_a_user_error_and_status_2(command, tmp_path):
    assert issubclass(stylegauge.UserError, ValueError)
    with pytest.raises(stylegauge.UserError):
        stylegauge.report(tmp_path)
    assert command("report", str(tmp_path), status=2) == ""


def test_the_version_is_printed(command):
    assert stylegauge.__version__ in command("--version")

import gzip
import importlib
import io
import json
import shutil
import sys
from types import SimpleNamespace

import click
import pytest

from tests.support import run_python

pytestmark = pytest.mark.usefixtures("blank_figures")


def test_help_and_import_load_nothing_heavy():
    done = run_python("-X", "importtime", "-m", "stylegauge", "--help")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "overlap" in done.stdout and "click" in loaded
    assert not loaded & {"torch", "datasets", "numpy", "transformers"}


def test_an_audit_of_lines_loads_only_what_it_needs(tmp_path):
    (tmp_path / "a").write_text("one two\nthree four\n")
    arguments = ("-m", "stylegauge", "audit", tmp_path / "a", "--sources", tmp_path / "a")
    done = run_python("-X", "importtime", *arguments)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "sacrebleu" in loaded
    assert not loaded & {"pyarrow", "pandas", "scipy.stats", "scipy.linalg", "matplotlib", "torch"}
    assert "pydantic" not in loaded


def test_results_go_to_stdout_and_progress_to_stderr(cli, dataset, tmp_path):
    status, out, err = cli("overlap", dataset, "--k", 2, "--out", tmp_path, "--verbose")
    assert status == 0
    assert "on its own test set" in out and "Wilcoxon" in out and "coincide" in out
    assert out.splitlines()[-1] == f"Report: {tmp_path}/report.html"
    assert "[3/3]" in err and " left" in err
    _, out, err = cli("overlap", dataset, "--k", 2, "--out", tmp_path, "--json")
    assert json.loads(out) == json.loads((tmp_path / "results.json").read_text())
    assert "Reusing 3 of 3" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build bible --source {source} --out {out}", "has no KJV"),
        ("build bible --alpha 1.5 --out {out}", "α must be from 0 to 1"),
        ("build bible --k 6 --out {out}", "k = 6 is too large"),
        ("build bible --k 1 --out {out}", "at least 2"),
        ("build bible --order random --out {out}", "given, subject, shuffled"),
        ("build bible --source {cut} --k 2 --out {out}", "DBY.txt.gz is a truncated"),
        ("build bible --source {out}/nothing --out {out}", "is not a folder"),
        ("build bible --out {source}/ASV.txt/out", "Cannot write to"),
        ("overlap {out}/nothing --out {out}", "There is no folder"),
        ("overlap {dataset} --k 5 --out {out}", "Give --k from: 2, 3"),
        ("overlap {dataset} --seeds 0 --out {out}", "at least 1"),
        ("overlap {dataset} --out {dataset}", "another kind of result"),
        ("report {source}", "has no results.json"),
    ],
)
def test_a_mistake_gets_one_message(cli, small_source, dataset, tmp_path, command, message):
    cut = shutil.copytree(small_source, tmp_path / "cut")
    (cut / "DBY.txt.gz").write_bytes(gzip.compress((cut / "DBY.txt").read_bytes())[:500])
    (cut / "DBY.txt").unlink()
    places = {"source": small_source, "dataset": dataset, "cut": cut, "out": tmp_path / "out"}
    status, out, err = cli(*(word.format(**places) for word in command.split()))
    assert (status, out) == (2, "")
    assert err.count("error:") == 1 and message in err.splitlines()[-1]


def test_stdout_is_utf8_whatever_the_locale(cli, tmp_path, monkeypatch):
    (tmp_path / "a").write_text("one two\nthree four\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO(), "cp1252"))
        cli("audit", f"Dvořák 🎻={tmp_path}/a", "--sources", tmp_path / "a", "--json")
    stdout.flush()
    assert "Dvořák 🎻" in json.loads(stdout.buffer.getvalue().decode())["systems"]


@pytest.mark.parametrize("module", ["cli", "trainers.classifier", "trainers.transfer"])
def test_a_quoted_glob_is_not_expanded_on_windows(module, monkeypatch, capsys):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(click.core.os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["stylegauge", "--no-such-flag-$WORD"])
    monkeypatch.setenv("WORD", "expanded")  # in the same step as globs are
    with pytest.raises(SystemExit):
        importlib.import_module(f"stylegauge.{module}").main()
    assert "no-such-flag-$WORD" in capsys.readouterr().err

"""Every command and snippet of the README, the tutorial and the guides runs, page by page."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual.workspace import write_workspace
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/guides/*.md"))]
GRU = "--reconstruction-steps 2 --transfer-steps 1"
# What is added to a command that has these words, so that it is quick and downloads nothing.
ADDED = {
    "build bible --k": "--source bible-files --alpha 0 --alpha 1",
    "build bible --out": "--source bible-files --k 2 --k 3 --alpha 0 --alpha 0.4",
    "build yelp": "--source yelp-files",
    "build paradetox": "--source paradetox.tsv",
    "--architecture sae": f"{GRU} --seeds 1",
    "trainers.transfer": GRU,
    "seq2seq": "--max-steps 1 --max-tokens 16 --seeds 1",
    "roberta-base": "--epochs 1 --seeds 1 --folds 0",
    "--shard": "--epochs 1 --seeds 1 --folds 0",
    "--dry-run": "--epochs 1 --seeds 1 --folds 0",
}
EARLIER = {"publishing.md": "stylegauge build bible --k 2 --out out/bible"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("workspace"))
        write_workspace()
    return folder


@pytest.fixture
def run(cli, chat_server, monkeypatch):
    def run(command):
        command += "".join(f" {flags}" for words, flags in ADDED.items() if words in command)
        command = command.replace("http://localhost:8000/v1", chat_server.url)
        match shlex.split(command, comments=True):
            case ["stylegauge", *words]:
                status, _, error = cli(*words)
                assert status == 0, (command, error)
            case ["accelerate", "launch", "-m", module, *words]:
                monkeypatch.setattr(sys, "argv", [module, *words])
                with pytest.raises(SystemExit, match=r"^0$"):
                    runpy.run_path(
                        f"{ROOT}/{module.partition('.')[2].replace('.', '/')}.py",
                        run_name="__main__",
                    )
            case ["make", target]:  # `make test` is this, and `make acceptance` runs the others
                subprocess.run(["make", "--dry-run", target], cwd=ROOT, check=True)
            case other:
                assert other == ["pip", "install", "."]  # as tests/acceptance/test_installs.py does

    return run


@pytest.mark.usefixtures("stand_ins", "blank_figures", "hub")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, run, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    if page.name in EARLIER:
        run(EARLIER[page.name])
    blocks, names = re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL), {}
    assert {"sh"} <= {language for language, _ in blocks} <= {"sh", "python", "text", "latex"}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        for command in code.replace("\\\n", "").splitlines() * (language == "sh"):
            run(command.replace(" you/", " ns/"))
    if page.name == "data.md":
        detox = json.loads(Path("out/detox-audit/results.json").read_text())["systems"]["mine"]
        assert set(detox["by"]) == {"en", "nl"}
        assert round(detox["mean_over_by"]["reference_bleu"]["value"]) == 100

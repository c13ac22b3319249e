"""CONTRIBUTING's recipes, followed in a copy of the source."""

import json
import re
import shutil

from tests.forking import run_forked
from tests.support import ROOT, review

RECIPE = re.compile(
    r"Write `(\S+)`, and add `(.+?)` to the table in `(\S+)`\.\s+```python\n(.*?)```", re.DOTALL
)
LAST_ENTRY = re.compile(r'((?:"\w+"|\w+): "[\w.]+:\w+",?(?=\s*})|"\w+",(?=\n\)))')
COMMANDS = """
import sys
from matplotlib.figure import Figure
from stylegauge.cli import main

Figure.savefig = lambda self, path, **_: path.touch()
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    try:
        main()
    except SystemExit as stop:
        assert not stop.code
"""


def test_each_kind_is_one_file_and_one_line(tiny_data, tmp_path):
    package, skip = tmp_path / "stylegauge", shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "stylegauge", package, ignore=skip)
    for name in ("builders", "cards", "trainers"):
        shutil.copytree(ROOT / name, package / name, ignore=skip)
    recipes = RECIPE.findall((ROOT / "CONTRIBUTING.md").read_text("utf-8"))
    assert len(recipes) == 6
    for file, line, table, code in recipes:
        file, table = (package / path.removeprefix("stylegauge/") for path in (file, table))
        file.write_text(code)
        before, last_entry, after = LAST_ENTRY.split(table.read_text())
        table.write_text(f"{before}{line} {last_entry}{after}")
    (tmp_path / "calm.txt").write_text("".join(f"{review(n, 'positive')}\n" for n in range(100)))
    (tmp_path / "sources.txt").write_text("".join(f"room {n} was quiet\n" for n in range(60)))
    for name, end in (("plain", "loud"), ("asking", "loud?")):
        (tmp_path / f"{name}.txt").write_text("".join(f"room {n} was {end}\n" for n in range(60)))
    done = run_forked(
        "-c",
        COMMANDS,
        "build shouting --source calm.txt --out data",
        "retrain data --architecture append --added-words 2 --seeds 2 --judge capitals "
        "--metric length --out retrain",
        f"overlap {tiny_data} --model vote --voters 30 --out overlap",
        "audit plain.txt asking.txt --sources sources.txt --axis length --out audit --verbose",
        cwd=tmp_path,
    )
    assert "Calm and shouted sentences" in (tmp_path / "data/README.md").read_text("utf-8")
    results = json.loads((tmp_path / "retrain/results.json").read_bytes())
    assert results["systems"]["append"]["length"]["value"] == 9 + 2
    assert results["systems"]["human"]["accuracy"]["value"] == 1
    report = (tmp_path / "retrain/report.html").read_text("utf-8")
    assert all(words in report for words in ("words per output", "judge is capitals", "append"))
    assert "vote on tiny" in (tmp_path / "overlap/report.html").read_text("utf-8")
    audited = json.loads((tmp_path / "audit/results.json").read_bytes())
    (pair,) = audited["comparisons"]
    assert (pair["verdict"], pair["withheld"]) == ("no_verdict", ["questions"])
    assert audited["verdict"]["code"] == "no_verdict"
    assert ("questions", "asking") in [(w["code"], w["system"]) for w in audited["warnings"]]
    for shown in (done.stdout, (tmp_path / "audit/report.html").read_text("utf-8")):
        said = " ".join(shown.split())
        assert "There is no verdict, because the outputs ask questions." in said
        assert "100% of the outputs end in a question mark. Check the prompt." in said

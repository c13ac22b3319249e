"""A published metric takes along what it imports."""

import sys

import evaluate
import pytest

import stylegauge
from stylegauge.hub.standalone import standalone

SCRIPT = """
import datasets
import evaluate

from stylegauge.toy.outer import weight


class Toy(evaluate.Metric):
    def _info(self):
        return evaluate.MetricInfo("", "", datasets.Features({"texts": datasets.Value("string")}))

    def _compute(self, texts):
        return {"toy": weight() * len(texts)}
"""
FILES = {
    "outer.py": """
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stylegauge.studies.audit.task import Task

def weight():
    from stylegauge.toy.inner import (
        WEIGHTS,
    )
    return WEIGHTS["α"]

def never_called():
    from stylegauge.toy.heavy import thing
""",
    "inner.py": """
import json
from pathlib import Path

WEIGHTS = json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))
""",
    "heavy.py": "import a_library_that_is_not_installed\n",
    "weights.json": '{\n"\\u03b1": 3}',
}


@pytest.fixture
def script(tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / "toy" / name).write_text(text, "utf-8")
    monkeypatch.setattr(stylegauge, "__path__", [*stylegauge.__path__, str(tmp_path)])
    (tmp_path / "script.py").write_text(SCRIPT)
    yield tmp_path / "script.py"
    sys.modules.pop("stylegauge.toy", None)


def test_helpers_of_helpers_and_their_data_come_along(script, tmp_path):
    text, helpers = standalone(script)
    assert list(helpers) == ["heavy_toy.py", "inner_toy.py", "outer_toy.py"]
    for name, content in {"published.py": text, **helpers}.items():
        (tmp_path / name).write_text(content, "utf-8")
    for name in FILES:
        (tmp_path / "toy" / name).unlink()
    metric = evaluate.load(str(tmp_path / "published.py"), keep_in_memory=True)
    assert metric.compute(texts=["a", "b"]) == {"toy": 6}


@pytest.mark.parametrize(
    "line", ["import stylegauge.text.bleu", "from stylegauge.text import bleu", "open(__file__)"]
)
def test_what_would_fail_on_the_hub_is_refused(script, tmp_path, line):
    (tmp_path / "toy/heavy.py").write_text(line)
    with pytest.raises(ImportError, match=r"heavy\.py"):
        standalone(script)

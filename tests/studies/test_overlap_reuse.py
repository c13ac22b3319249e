"""`overlap` tests on no training text, and reuses no run of other topics or other code."""

import importlib
import sys

import pandas as pd
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.trainers.classifiers.estimator import EstimatorLearner
from tests.topic_rows import topic_rows

pytestmark = pytest.mark.usefixtures("blank_figures")


def write_grid(folder, train, test):
    """A dataset that stylegauge did not build, with the same rows at both α."""
    folder.mkdir(exist_ok=True)
    for split, rows in {"train": train, "validation": test, "test": test}.items():
        rows.to_parquet(folder / f"{split}.parquet", index=False)
    files = "".join(
        f"  - split: {s}\n    path: {s}.parquet\n" for s in ("train", "validation", "test")
    )
    configs = "".join(f"- config_name: alpha{a}_k2\n  data_files:\n{files}" for a in (0.0, 1.0))
    (folder / "README.md").write_text(f"---\nconfigs:\n{configs}---\n")
    return folder


def rows(seed):
    table = pd.DataFrame(topic_rows([[20, 10], [10, 20]], style=0.3, seed=seed))
    return table.assign(id=f"{seed}/" + table.id).rename(
        columns={"id": "chunk_id", "site": "topic"}
    )


def test_test_texts_that_are_training_texts_are_left_out(tmp_path):
    copies = rows(0).assign(chunk_id=rows(2).chunk_id, text=rows(0).text.str.title())
    clean, leaked = (
        stylegauge.overlap(
            write_grid(tmp_path / name, rows(0), test), tmp_path / f"{name}-out", seeds=1, folds=0
        )["k"]["2"]
        for name, test in {"clean": rows(1), "leaked": pd.concat([copies, rows(1)])}.items()
    )
    assert (clean["left_out"], leaked["left_out"]) == (0, 2 * 60)
    assert leaked["accuracy"] == clean["accuracy"]
    assert "leave out 120 rows" in (tmp_path / "leaked-out/report.html").read_text("utf-8")
    with pytest.raises(UserError, match="also a training text"):
        stylegauge.overlap(write_grid(tmp_path / "all", rows(0), copies), tmp_path / "out")


def test_runs_on_other_topics_are_not_reused(tmp_path):
    options = {"out": tmp_path / "out", "model": "adjusted", "seeds": 1, "folds": 0}
    stylegauge.overlap(write_grid(tmp_path / "a", rows(0), rows(1)), **options)
    other = write_grid(tmp_path / "b", rows(0).assign(topic=["x", "y"] * 30), rows(1))
    with pytest.raises(UserError, match="other settings"):
        stylegauge.overlap(other, **options)


def test_an_estimator_whose_imported_code_was_edited_is_another(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    conditions = []
    for answer in ("0", "0", "1 + 0"):
        source = f"class Mine:\n def fit(self, x, y): pass\n def predict(self, x): return {answer}"
        (tmp_path / "my_estimator.py").write_text(source)
        conditions.append(
            EstimatorLearner(importlib.import_module("my_estimator").Mine()).conditions()
        )
        del sys.modules["my_estimator"]
    assert conditions[0] == conditions[1] != conditions[2]

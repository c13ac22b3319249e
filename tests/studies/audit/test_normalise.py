"""--normalise."""

import pandas as pd
import pytest

import stylegauge
from stylegauge.studies.audit.task_files import from_dataset
from stylegauge.text.normalisation import normalised
from tests.support import flipped


def in_prose(texts):
    return [text.capitalize().replace(" .", ".") for text in texts]


def codes(results):
    return [warning["code"] for warning in results["warnings"]]


@pytest.mark.usefixtures("blank_figures")
def test_typography_moves_no_score_and_the_rows_keep_it(reviews, sources, tmp_path):
    plain = flipped(sources, 0.7)
    table = pd.DataFrame({"source": sources, "output": in_prose(plain)})[::-1]
    systems = {"plain": plain, "prose": table}
    (warning,) = (w for w in stylegauge.audit(systems, dataset=reviews)["warnings"] if w["system"])
    assert warning["code"] == "tokenisation" and "--normalise" in warning["message"]
    results = stylegauge.audit(systems, dataset=reviews, normalise=True, attack=True, out=tmp_path)
    for key in (*results["metrics"], "attack"):
        assert results["systems"]["prose"][key] == results["systems"]["plain"][key]
    assert "tokenisation" not in codes(results) and results["settings"]["normalise"]
    assert all(text.endswith("|normalised:yes") for text in results["signatures"].values())
    rows = dict(list(pd.read_parquet(tmp_path / "rows.parquet").groupby("system")))
    assert list(rows["prose"].output) == in_prose(plain)
    assert list(rows["prose"].source) == list(rows["copy"].output) == sources


def test_the_judge_and_the_floors_learn_from_normalised_text(reviews):
    task = from_dataset(reviews, "test").in_form(normalised)
    assert not any(" ." in text for text in task.train.texts)


def test_a_wrapper_is_still_found(sources):
    outputs = [f"{text} [SEP]" for text in flipped(sources)]
    assert "wrapped" in codes(stylegauge.audit({"x": outputs}, sources=sources, normalise=True))

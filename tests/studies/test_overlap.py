import json
import shutil

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.builders.grid import STANDARD_ALPHAS, Cell
from stylegauge.studies.overlap.summary import compare_with_paper, paired_gain
from stylegauge.trainers.classifiers import remedies
from stylegauge.trainers.classifiers.ngram import NgramLearner
from tests.support import SHARED, contents, needs_shared

pytestmark = pytest.mark.usefixtures("blank_figures")


def test_it_finds_the_planted_shortcut(study):
    results = json.loads((study / "results.json").read_text())
    assert (results["kind"], results["format"], list(results["k"])) == ("overlap", 2, ["2", "3"])
    for result in results["k"].values():
        assert result["alphas"] == [0, 0.5, 1] and np.shape(result["accuracy"]) == (3, 3, 3)
        assert result["verdict"] == "shortcut" and result["hoa"]["low"] > 0
        assert result["runs_coincide"] and result["published"] is None


def test_the_rows_give_the_matrix(study):
    results = json.loads((study / "results.json").read_text())
    rows = pd.read_parquet(study / "rows.parquet")
    assert (rows.correct == (rows.label == rows.prediction)).all()
    means = rows[rows.k == 3].groupby(["seed", "train_alpha", "eval_alpha"]).correct.mean()
    assert means.to_numpy() == pytest.approx(np.ravel(results["k"]["3"]["accuracy"]))


def test_the_gain_of_a_remedy_covers_the_seeds():
    rows = np.arange(300)
    thirds = rows % 3
    # On each row two seeds of three are right, but only the second three differ in accuracy.
    alike, apart = (
        paired_gain(rows % 10 > 0, np.array(seeds), rows, None).gain
        for seeds in ([thirds != n for n in range(3)], [thirds >= 0, thirds > 0, thirds == 0])
    )
    assert alike["value"] == pytest.approx(apart["value"])
    assert apart["high"] - apart["low"] > 3 * (alike["high"] - alike["low"])


def test_results_hold_no_text_and_no_path(study, dataset):
    text = (study / "results.json").read_text()
    assert "mark0" not in text and str(dataset.parent) not in text and "NaN" not in text


def test_a_small_corpus_is_too_small_to_tell(small_source, tmp_path):
    stylegauge.build_bible(tmp_path / "data", source=small_source, k=2)
    results = stylegauge.overlap(tmp_path / "data", tmp_path / "out", seeds=1, folds=0)
    assert results["k"]["2"]["verdict"] == "too_small"


def test_a_repeat_goes_on_where_it_stopped(dataset, study, tmp_path, monkeypatch, capsys):
    fit, calls = NgramLearner.fit, []

    def fail_once(*arguments):
        calls.append(arguments[0].name)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(NgramLearner, "fit", fail_once)
    with pytest.raises(KeyboardInterrupt):
        stylegauge.overlap(dataset, tmp_path)
    assert stylegauge.overlap(dataset, tmp_path) == json.loads((study / "results.json").read_text())
    stylegauge.overlap(dataset, tmp_path, k=np.int64(2), seeds=np.int64(2), min_texts=np.int64(2))
    assert calls.count("ngram") == 6 + 1 and calls.count("masked") <= 1
    assert "3 finished runs, such as alpha0.0_k3" in capsys.readouterr().err


def test_other_settings_or_data_are_refused_unless_overwritten(
    dataset, source, study, tmp_path, monkeypatch
):
    monkeypatch.setattr(remedies, "REMEDIES", ())
    out = shutil.copytree(study, tmp_path / "out")
    with pytest.raises(UserError, match="ngram_size was 2, is 1"):
        stylegauge.overlap(dataset, out, ngram_size=1)
    stylegauge.build_bible(tmp_path / "data", source=source, k=2, alpha=[0, 1], seed=1)
    with pytest.raises(UserError, match="the data has changed"):
        stylegauge.overlap(tmp_path / "data", out)
    assert contents(out) == contents(study)
    assert list(stylegauge.overlap(tmp_path / "data", out, overwrite=True)["k"]) == ["2"]
    assert not (out / "figures/accuracy_k3.png").exists()


def test_a_chunk_in_train_and_test_is_refused(dataset, tmp_path):
    leaky = shutil.copytree(dataset, tmp_path / "leaky")
    (leaky / "stylegauge.json").unlink()
    train, test = (next(leaky.glob(f"alpha1.0_k2/{split}*")) for split in ("train", "test"))
    shutil.copyfile(train, test)
    with pytest.raises(UserError, match="in both train and test"):
        stylegauge.overlap(leaky, tmp_path / "out", k=2)


@needs_shared
@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_the_published_matrix_stands_beside_the_papers_setting_only(k):
    table = np.loadtxt(SHARED / "expected/overlap_accuracy.tsv", skiprows=1)
    matrix = table[table[:, 0] == k, 3].reshape(1, 6, 6) / 100
    cells = [Cell(k, alpha) for alpha in STANDARD_ALPHAS]
    whole = {"corpus": "bible", "chunks": 5741, "settings": {"order": "given"}}
    found = compare_with_paper(whole, cells, matrix)
    assert found["accuracy"] == pytest.approx(matrix[0])
    assert found["correlation"] == pytest.approx(1)
    for other in ({"settings": {"order": "shuffled"}}, {"chunks": 500}, {"corpus": None}):
        assert compare_with_paper(whole | other, cells, matrix) is None

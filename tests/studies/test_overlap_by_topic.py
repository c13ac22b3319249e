import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stylegauge
from stylegauge import UserError
from stylegauge.builders.grid import Cell
from stylegauge.builders.loading import Dataset, Split
from stylegauge.stats.cross_overlap import analyse
from stylegauge.studies.overlap.data import Folds
from stylegauge.studies.overlap.report.verdict import verdict
from stylegauge.trainers.classifiers import remedies
from tests.topic_rows import topic_rows

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    out = tmp_path_factory.mktemp("small-topics")
    rows = topic_rows([[140, 40], [40, 140]], style=0.8)
    stylegauge.build_labelled(rows, out, topic="site", alpha=[0, 0.65, 1])
    return out


@pytest.fixture(autouse=True)
def one_remedy(monkeypatch):
    monkeypatch.setattr(remedies, "REMEDIES", ("adjusted",))


def test_a_small_corpus_is_cross_validated_to_a_verdict(small, tmp_path):
    single = stylegauge.overlap(small, tmp_path, seeds=1, folds=0)["k"]["2"]
    assert (single["verdict"], single["folds"]) == ("too_small", None)
    assert len(stylegauge.overlap(small, tmp_path, dry_run=True)["to_do"]) == 5 * 3
    result = stylegauge.overlap(small, tmp_path, seeds=1)["k"]["2"]
    assert (result["verdict"], result["folds"]) == ("shortcut", 5)
    assert stylegauge.overlap(small, tmp_path, dry_run=True)["to_do"] == []

    rows = pd.read_parquet(tmp_path / "rows.parquet")
    means = rows.groupby(["train_alpha", "eval_alpha"]).correct.mean()
    assert means.to_numpy() == pytest.approx(np.ravel(result["accuracy"]))
    size = sum(Dataset(small).manifest["configs"]["alpha0.0_k2"]["rows"].values())
    assert len(rows) == 3 * 3 * size and set(rows.topic) == {"site0", "site1"}

    paragraph, alpha = verdict("2", result), result["topics"]["training_alpha"]
    assert alpha == pytest.approx(stats.entropy([140, 40], base=2), abs=0.05)
    assert (
        "topic shortcut" in paragraph.lead
        and f"split has the overlap α = {alpha:.2f}" in paragraph.text
    )
    assert result["remedies"]["train_alpha"] == 0.65 and "adjusted" in result["remedies"]["trials"]
    assert (tmp_path / "figures/curve_k2.png").is_file()
    for recommended, words in (("adjusted", "Use --model adjusted"), (None, "No other classifier")):
        result["remedies"]["recommended"] = recommended
        assert words in verdict("2", result).text


def test_one_fold_is_refused(small, tmp_path):
    with pytest.raises(UserError, match="--folds"):
        stylegauge.overlap(small, tmp_path, folds=1)


def test_no_fold_trains_on_an_id_or_a_text_that_it_tests_at_any_alpha():
    def split(numbers):
        texts, ids = [f"text {n // 3}" for n in numbers], [f"id{n // 2}" for n in numbers]
        return Split(texts, [n % 2 for n in numbers], ["a", "b"], {"text": texts, "chunk_id": ids})

    low, high = Cell(2, 0), Cell(2, 1)
    folds = Folds({low: [split(range(60)), split(range(60, 90))], high: [split(range(30, 120))]}, 5)
    for fold in range(5):
        train, test = folds.train(low, fold), folds.test(high, fold)
        assert test.texts and not set(train.texts) & set(test.texts)
        assert not set(train.columns["chunk_id"]) & set(test.columns["chunk_id"])
    per_fold = [[int(text[5:]) for text in folds.test(high, fold).texts] for fold in range(5)]
    assert folds.gathered(high, per_fold).tolist() == [n // 3 for n in range(30, 120)]


def test_folds_widen_an_interval_by_nadeau_and_bengios_factor():
    correct = list(np.random.default_rng(0).random((2, 1, 2, 400)) < 0.7)
    chunks = [list(map(str, range(400)))] * 2
    single, folded = (analyse(correct, chunks, [0, 1], 2, folds)["drop"] for folds in (None, 5))
    ratio = (folded["high"] - folded["low"]) / (single["high"] - single["low"])
    assert ratio == pytest.approx(((1 / 5 + 1 / 4) / (1 / 5)) ** 0.5)


@pytest.mark.parametrize(("at_highest", "code"), [(0.6, "shortcut"), (0.3, "drop_only")])
def test_with_topics_a_drop_is_a_shortcut_unless_every_model_has_it(at_highest, code):
    place = np.arange(400) / 400
    hits = [place < np.array([[[0.9], [0.6]]]), place < np.array([[[0.6], [at_highest]]])]
    chunks = [[f"{test}/{n}" for n in range(400)] for test in "ab"]
    assert analyse(hits, chunks, [0, 1], 2)["verdict"] == "drop_only"  # the HOA is 0
    assert analyse(hits, chunks, [0, 1], 2, None, (0, 1))["verdict"] == code


@pytest.mark.parametrize(
    "highest_model",
    [(0.85, 0.7), (0.55, 0.52), (0.73, 0.665), (0.99, 0.975)],
    ids=["alike", "near chance", "weaker", "near the ceiling"],
)
def test_harder_texts_at_the_highest_alpha_are_no_topic_shortcut(highest_model):
    place = np.arange(400) / 400
    hits = [place < column[None, :, None] for column in np.array([(0.85, 0.7), highest_model]).T]
    chunks = [[f"{test}/{n}" for n in range(400)] for test in "ab"]
    assert analyse(hits, chunks, [0, 1], 2, None, (0, 1))["verdict"] == "drop_only"

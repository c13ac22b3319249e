import numpy as np
import pytest

import stylegauge
from stylegauge.builders.grid import Cell
from tests.acceptance.topic_corpora import CORPORA
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared, pytest.mark.usefixtures("blank_figures")]


def shuffled_verdict(rows, seed, folder):
    data = folder / f"data{seed}"
    stylegauge.build_labelled(rows, data, topic="topic", order="shuffled", seed=seed, alpha=[0, 1])
    return stylegauge.overlap(data, folder / f"study{seed}", seeds=1)["k"]["2"]["verdict"]


@pytest.mark.parametrize("name", CORPORA)
def test_ngram_takes_the_topic_shortcut(name, tmp_path):
    manifest = stylegauge.build_labelled(CORPORA[name](), tmp_path / "data", topic="topic")
    cells = [cell for cell in map(Cell.from_name, manifest["configs"]) if cell]
    assert len(cells) == 6
    for cell in cells:
        measured = manifest["configs"][cell.name]["measured_alpha"].values()
        assert list(measured) == pytest.approx([float(cell.alpha)] * 3, abs=0.02)
    assert (
        stylegauge.overlap(tmp_path / "data", tmp_path / "out")["k"]["2"]["verdict"] == "shortcut"
    )


@pytest.mark.parametrize("name", CORPORA)
def test_shuffled_topics_hold_no_shortcut(name, tmp_path):
    rows = CORPORA[name]()
    assert {shuffled_verdict(rows, seed, tmp_path) for seed in range(10)} == {"no_shortcut"}


@pytest.mark.parametrize(("name", "samples"), [("sentiment", 60), ("bible", 40)])
def test_small_corpora_seldom_get_a_false_verdict(name, samples, tmp_path):
    rows, verdicts = CORPORA[name](), []
    for seed in range(samples):
        sample = [rows[n] for n in np.random.default_rng(seed).permutation(len(rows))[:500]]
        verdicts.append(shuffled_verdict(sample, seed, tmp_path))
    assert np.isin(verdicts, ["shortcut", "drop_only"]).mean() <= 0.05


def test_onestop_english_gets_a_verdict(tmp_path):
    stylegauge.build_parallel(SHARED / "data/corpora/onestop.zip", tmp_path / "data")
    results = stylegauge.overlap(tmp_path / "data", tmp_path / "out")
    assert [(each["verdict"], each["folds"]) for each in results["k"].values()] == [
        ("shortcut", 5)
    ] * 2

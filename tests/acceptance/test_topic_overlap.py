import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

import stylegauge
from stylegauge.builders.grid import Cell
from stylegauge.stats.cross_overlap import analyse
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


# The accuracy on hard texts of a model that has this accuracy on easy ones.
HARDNESS = {
    "guessed": lambda easy: 0.5 + 0.55 * (easy - 0.5),
    "more errors": lambda easy: max(1 - 2.5 * (1 - easy), 0.5),
    "lower odds": lambda easy: expit(logit(easy) - 1),
    "weaker signal": lambda easy: norm.cdf(0.55 * norm.ppf(easy)),
}


@pytest.mark.parametrize("hardness", HARDNESS)
@pytest.mark.parametrize("rows", [150, 1000])
@pytest.mark.parametrize(
    "skills", [(0.9, 0.9), (0.9, 0.85), (0.9, 0.75), (0.85, 0.95), (0.95, 0.995), (0.99, 0.97)]
)
def test_harder_texts_are_seldom_taken_for_a_shortcut(hardness, rows, skills):
    """`skills` are those of the lowest and the highest α's model, which both ignore the topic."""
    truth = np.array([skills, list(map(HARDNESS[hardness], skills))])[:, None, :, None]
    luck, chunks = np.random.default_rng(0), [[f"{t}/{n}" for n in range(rows)] for t in "ab"]

    def verdict():
        shared, own = luck.normal(size=(2, 1, 1, rows)), luck.normal(size=(2, 1, 2, rows))
        hits = norm.cdf((shared + own) / 2**0.5) < truth
        return analyse(list(hits), chunks, [0, 1], 2, None, (0, 1))["verdict"]

    accused = np.mean([verdict() == "shortcut" for _ in range(100)])
    print(f"{hardness}, {rows} rows, {skills}: {accused:.0%}")
    assert accused <= 0.06


def test_onestop_english_gets_a_verdict(tmp_path):
    stylegauge.build_parallel(SHARED / "data/corpora/onestop.zip", tmp_path / "data")
    results = stylegauge.overlap(tmp_path / "data", tmp_path / "out")
    assert [(each["verdict"], each["folds"]) for each in results["k"].values()] == [
        ("shortcut", 5)
    ] * 2

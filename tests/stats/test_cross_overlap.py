import numpy as np
import pytest

from stylegauge.stats.cross_overlap import analyse


def simulate(truth, chunks, seeds=1, seed_spread=0.0, generator=None, lowest=0):
    """A chunk's difficulty is the same in every cell."""
    generator = generator or np.random.default_rng(0)
    difficulty = generator.random(chunks)
    skill = np.array(truth) + generator.normal(0, seed_spread, (seeds, len(truth), len(truth)))
    correct = [difficulty < skill[:, :, column, None] for column in range(len(truth))]
    return analyse(
        correct,
        [[f"c{n}" for n in range(chunks)]] * len(truth),
        np.linspace(lowest, 1, len(truth)),
        2,
    )


@pytest.mark.parametrize(
    ("truth", "chunks", "verdict"),
    [
        ([[0.95, 0.55], [0.85, 0.85]], 500, "shortcut"),
        ([[0.85, 0.85], [0.87, 0.87]], 500, "no_shortcut"),
        ([[0.95, 0.55], [0.55, 0.55]], 500, "drop_only"),
        ([[0.48, 0.48], [0.5, 0.5]], 500, "nothing_learned"),
        ([[0.5, 0.5], [0.9, 0.9]], 500, "no_shortcut"),
        ([[1, 1], [1, 1]], 20, "too_small"),
        ([[0.95, 0.55], [0.85, 0.85]], 10, "too_small"),
        ([[0.85, 0.75], [0.85, 0.85]], 22, "too_small"),
    ],
)
def test_verdicts(truth, chunks, verdict):
    assert simulate(truth, chunks)["verdict"] == verdict


def test_a_narrow_grid_gives_no_all_clear():
    assert simulate([[0.9, 0.89], [0.9, 0.9]], 500, lowest=0.8)["verdict"] == "narrow_grid"


def test_chunks_are_resampled_jointly_across_cells():
    result = simulate([[0.7, 0.7], [0.7, 0.7]], 100)
    assert result["drop"] == {"value": 0, "low": -0.03, "high": 0.03}
    assert result["own_accuracy"]["high"] - result["own_accuracy"]["low"] > 0.15


def test_coinciding_runs_count_once():
    truth = [[0.95, 0.7, 0.55], [0.9, 0.9, 0.7], [0.85, 0.85, 0.85]]
    one, three = simulate(truth, 300), simulate(truth, 300, seeds=3)
    assert three["runs_coincide"] and not one["runs_coincide"]
    assert three["hoa"] == pytest.approx(one["hoa"])
    assert three["pooled"]["differences"] == 3
    assert simulate(truth, 300, seeds=3, seed_spread=0.02)["pooled"]["differences"] == 9


@pytest.mark.parametrize("seed_spread", [0.0, 0.04])
def test_the_interval_covers_the_true_advantage(seed_spread):
    generator = np.random.default_rng(0)
    estimates = [
        simulate([[0.85, 0.55], [0.8, 0.8]], 150, 3, seed_spread, generator)["hoa"]
        for _ in range(200)
    ]
    assert 0.91 <= np.mean([e["low"] <= 0.25 <= e["high"] for e in estimates]) <= 0.99

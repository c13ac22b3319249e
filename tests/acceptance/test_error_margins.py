"""Intervals and tests against a known truth."""

import numpy as np
import pytest

from stylegauge.core.bleu import Bleu
from stylegauge.core.comparison import LEVEL, difference
from stylegauge.core.intervals import Measurement
from stylegauge.core.scores import RowScores, measure

pytestmark = pytest.mark.acceptance
TRIALS, ROWS = 2000, 200
SHARE, ROW_SPREAD = 0.6, 0.1


def accuracy(generator, skill, lengths):
    return RowScores.mean_of(generator.random(skill.shape) < skill)


def bleu(generator, skill, lengths):
    """Each order's matches are drawn at the same rate, so the true BLEU is 100 times that."""
    totals = np.broadcast_to(lengths[:, None] - np.arange(4), (*skill.shape, 4))
    matches = generator.binomial(totals, skill[..., None])
    return RowScores(
        np.concatenate([totals[..., [0, 0]], matches, totals], axis=-1) * 1.0,
        lambda s: BLEU.score(s) / 100,
    )


BLEU = Bleu()


def systems(generator, metric, runs, run_spread):
    """Two equal systems. Rows are hard for both, and each has rows of its own that it finds
    hard."""
    lengths, shared = generator.integers(6, 16, ROWS), generator.normal(0, ROW_SPREAD, ROWS)
    skills = [
        SHARE
        + shared
        + generator.normal(0, ROW_SPREAD / 2, ROWS)
        + generator.normal(0, run_spread, (runs, 1))
        for _ in range(2)
    ]
    scores = {n: metric(generator, skill.clip(0, 1), lengths) for n, skill in enumerate(skills)}
    return list(measure(scores, np.arange(ROWS), 300, generator.integers(1 << 30)).values())


@pytest.mark.parametrize("metric", [accuracy, bleu])
@pytest.mark.parametrize("runs", [3, 5])
@pytest.mark.parametrize("ratio", [1, 9], ids=["equal variances", "runs dominate"])
def test_coverage_false_alarms_and_power(metric, runs, ratio):
    generator = np.random.default_rng(0)
    test_error = np.std([systems(generator, metric, runs, 0)[0].value for _ in range(300)])
    trials = [
        systems(generator, metric, runs, test_error * (ratio * runs) ** 0.5) for _ in range(TRIALS)
    ]
    estimates = [first.estimate(ROWS) for first, _ in trials]
    truth = np.mean([system.value for trial in trials for system in trial])
    gap = 6 * np.std([first.value - second.value for first, second in trials])

    def called_different(shift):
        pairs = ((Measurement(a.runs + shift, a.resampled + shift), b) for a, b in trials)
        return np.mean([difference(a, b, ROWS)["p_unadjusted"] < LEVEL for a, b in pairs])

    coverage = np.mean([e["low"] <= SHARE <= e["high"] for e in estimates])
    false_alarms, power = called_different(0), called_different(gap)
    print(f"{metric.__name__} {runs} {ratio}: {coverage=:.3f} {false_alarms=:.3f} {power=:.3f}")
    assert truth == pytest.approx(SHARE, abs=0.005)  # clipping has not moved it
    assert 0.92 <= coverage <= 0.99 and false_alarms <= 0.07 and power >= 0.8

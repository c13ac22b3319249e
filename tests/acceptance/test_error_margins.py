"""Intervals and tests against a known truth."""

import numpy as np
import pytest

from stylegauge.core.bleu import Bleu
from stylegauge.core.intervals import Measurement
from stylegauge.core.scores import RowScores, measure
from stylegauge.studies.audit.pairs import Field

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


AXES = {"accuracy": accuracy, "reference_bleu": bleu}


def verdict(first, second):
    field = Field({"first": first, "second": second}, {}, {}, list(AXES), ROWS)
    return field.among_systems()[0]["verdict"]


def shifted(system, gaps):
    return {m: Measurement(s.runs + gaps[m], s.resampled + gaps[m]) for m, s in system.items()}


@pytest.mark.parametrize(("runs", "ratio"), [(1, 0), (3, 1), (3, 9), (5, 1), (5, 9)])
def test_coverage_false_verdicts_and_power(runs, ratio):
    """`ratio` is the variance from the runs over that from the test set. The axes are independent,
    which gives a false verdict the most chances."""
    generator, pairs, gaps = np.random.default_rng(0), [({}, {}) for _ in range(TRIALS)], {}
    for axis, metric in AXES.items():
        test_error = np.std([systems(generator, metric, runs, 0)[0].value for _ in range(300)])
        for first, second in pairs:
            spread = test_error * (ratio * runs) ** 0.5
            first[axis], second[axis] = systems(generator, metric, runs, spread)
        gaps[axis] = 6 * np.std([a[axis].value - b[axis].value for a, b in pairs])
        estimates = [first[axis].estimate(ROWS) for first, _ in pairs]
        coverage = np.mean([e["low"] <= SHARE <= e["high"] for e in estimates])
        print(f"{runs=} {ratio=} {axis}: {coverage=:.4f}")
        truth = np.mean([system[axis].value for pair in pairs for system in pair])
        assert truth == pytest.approx(SHARE, abs=0.005)  # clipping has not moved it
        assert 0.92 <= coverage <= 0.99

    def with_a_verdict(gaps):
        return np.mean([verdict(shifted(a, gaps), b) != "no_difference" for a, b in pairs])

    none = dict.fromkeys(AXES, 0)
    false_verdicts = with_a_verdict(none)
    power = [with_a_verdict(none | {axis: gap}) for axis, gap in gaps.items()]
    print(f"{runs=} {ratio=}: {false_verdicts=:.4f} {power=}")
    assert false_verdicts <= 0.06 and min(power) >= 0.8

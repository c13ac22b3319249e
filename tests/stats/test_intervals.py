import numpy as np
import pytest
from scipy import stats

from stylegauge.stats.intervals import Measurement, clustered_share, resample_weights


def test_runs_alone_give_students_interval():
    runs = np.array([0.7, 0.74, 0.81])
    estimate = Measurement(runs, np.full(1000, runs.mean())).estimate(500)
    expected = stats.ttest_1samp(runs, 0).confidence_interval()
    assert (estimate["low"], estimate["high"]) == pytest.approx(tuple(expected))


def test_items_alone_give_the_interval_of_a_mean():
    scores = np.random.default_rng(1).normal(size=200)
    resampled = np.concatenate([w @ scores / 200 for w in resample_weights(200, count=20_000)])
    estimate = Measurement(np.array([scores.mean()]), resampled).estimate(200)
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (estimate["low"], estimate["high"]) == pytest.approx(tuple(expected), abs=0.003)


@pytest.mark.parametrize("right", [0, 41, 50])
def test_a_share_of_independent_rows_has_wilsons_interval(right):
    hits = np.arange(50) < right
    expected = stats.binomtest(right, 50).proportion_ci(method="wilson")
    estimate = clustered_share(hits, list(range(50)))
    assert (estimate["low"], estimate["high"]) == pytest.approx(tuple(expected))


def test_repeating_each_row_within_its_group_adds_no_certainty():
    hits = np.arange(50) < 41
    repeated = clustered_share(np.tile(hits, 3), list(range(50)) * 3)
    assert repeated == pytest.approx(clustered_share(hits, list(range(50))))


@pytest.mark.parametrize("errors", [0, 1, 3])
def test_ten_groups_that_are_nearly_all_right_are_ten_trials(errors):
    hits, groups = np.arange(1000) >= errors, np.arange(1000) % 10
    expected = stats.binomtest(10, 10).proportion_ci(method="wilson").low
    assert clustered_share(hits, groups)["low"] == pytest.approx(expected)
    assert clustered_share(~hits, groups)["high"] == pytest.approx(1 - expected)

"""Intervals over prompts, against scipy and a simulation."""

import numpy as np
import pytest
from scipy import stats

from stylegauge.core.comparison import difference
from stylegauge.core.intervals import Measurement
from stylegauge.core.prompt_variance import wording_share
from stylegauge.core.rated_means import Ratings, rated_mean

SCORES = np.array([[61.0, 63, 62], [70, 69, 74], [55, 58, 54], [66, 64, 65]])
PROMPTS = np.repeat(np.arange(4), 3)


def test_the_interval_and_the_test_are_students_over_the_means_of_the_prompts():
    ours = Measurement(SCORES.ravel(), np.zeros(9), prompts=PROMPTS)
    expected = stats.ttest_1samp(SCORES.mean(axis=1), 55)
    estimate = ours.averaged_with([ours]).estimate(500)
    assert (estimate["low"], estimate["high"]) == pytest.approx(expected.confidence_interval())
    test = difference(ours, Measurement(np.array([55.0]), np.zeros(9)), 500)
    assert test["p"] == pytest.approx(expected.pvalue)


def test_the_share_of_the_wording_follows_from_the_f_statistic():
    f = stats.f_oneway(*SCORES).statistic
    assert wording_share(SCORES.ravel(), PROMPTS) == pytest.approx((f - 1) / (f + 2))
    assert wording_share(np.array([1.0, 3, 3, 1]), np.array([0, 0, 1, 1])) == 0
    assert wording_share(SCORES[:, 0], np.arange(4)) is None
    assert wording_share(np.ones(12), PROMPTS) is None


def test_ratings_of_one_prompts_runs_are_one_cluster():
    runs = np.repeat(np.arange(12), 5)
    mean = rated_mean(Ratings(SCORES.ravel()[runs], np.arange(60), runs, runs * 0), np.arange(60))
    estimate = mean.by_prompts(PROMPTS).estimate(60)
    expected = stats.ttest_1samp(SCORES.mean(axis=1), 0).confidence_interval()
    assert (estimate["low"], estimate["high"]) == pytest.approx(expected)


def coverage(prompts, seeds, spreads, trials, knows_prompts=True):
    """`spreads` are the standard deviations from the wording, the seed and the test set."""
    luck, (of_wording, of_seed, of_items) = np.random.default_rng(0), spreads
    numbers = np.repeat(np.arange(prompts), seeds)
    resampled, hits = stats.zscore(luck.normal(size=50), ddof=1) * of_items, 0
    for _ in range(trials):
        runs = luck.normal(0, of_wording, prompts)[numbers] + luck.normal(0, of_seed, len(numbers))
        runs += luck.normal(0, of_items)
        measured = Measurement(runs, resampled, prompts=numbers if knows_prompts else None)
        estimate = measured.estimate(100)
        hits += estimate["low"] <= 0 <= estimate["high"]
    return hits / trials


def test_intervals_cover_the_mean_over_wordings_only_if_they_know_the_prompts():
    assert 0.93 < coverage(3, 3, (1, 0.3, 0.15), 1000) < 0.97
    assert coverage(3, 3, (1, 0.3, 0.15), 300, knows_prompts=False) < 0.8


@pytest.mark.acceptance
@pytest.mark.parametrize(("prompts", "seeds"), [(2, 2), (2, 5), (3, 3), (5, 3)])
def test_coverage_whatever_varies_most(prompts, seeds):
    mixes = [*((1, 0.3, items) for items in (0.05, 0.15, 0.3, 1)), (1, 1, 0.3), (0, 1, 1)]
    covered = [coverage(prompts, seeds, mix, 4000) for mix in mixes]
    naive = coverage(prompts, seeds, mixes[0], 4000, knows_prompts=False)
    print(f"{prompts} × {seeds}: {min(covered):.1%} to {max(covered):.1%}; naive {naive:.1%}")
    assert min(covered) > (0.91 if prompts == 2 else 0.935)

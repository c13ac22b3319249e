"""Intervals over prompts, against scipy and a simulation."""

import numpy as np
import pytest
from scipy import stats

from stylegauge.stats.comparison import difference
from stylegauge.stats.intervals import Measurement, wording_share
from stylegauge.stats.rated_means import Ratings, rated_mean
from tests.stats.simulated_prompts import Design, rates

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


def test_the_margins_of_the_prompts_and_of_the_texts_add_as_squares():
    resampled = stats.zscore(np.arange(50.0), ddof=1) * np.sqrt(9 * 19 / 20)
    estimate = Measurement(SCORES.ravel(), resampled, prompts=PROMPTS).estimate(20)
    of_prompts = stats.t.ppf(0.975, 3) * stats.sem(SCORES.mean(axis=1))
    margin = np.hypot(of_prompts, stats.t.ppf(0.975, 19) * 3)
    assert estimate["high"] - estimate["value"] == pytest.approx(margin)


def test_two_prompts_that_agree_by_chance_give_no_verdict():
    design = Design(2, 2, wording=0.6)
    measured = rates(design, 200)
    assert measured["covers"] > 0.93 and measured["fixed"] < 0.06
    assert rates(design, 50, knows_prompts=False)["fixed"] > 0.2


@pytest.mark.acceptance
@pytest.mark.parametrize(("prompts", "seeds"), [(2, 2), (3, 3), (5, 2)])
def test_coverage_and_false_verdicts_whatever_varies_most(prompts, seeds):
    """With -s, it prints the figures behind docs/results.md."""
    for wording, seed in [(0, 0.3), (0.3, 0), (0.6, 0), (1, 0)]:
        design = Design(prompts, seeds, wording, seed)
        measured = rates(design, 2000)
        print(design, measured)
        assert measured["covers"] > 0.93 and max(measured["twin"], measured["fixed"]) < 0.075
    print("as independent runs", rates(Design(prompts, seeds, 0.6), 2000, knows_prompts=False))

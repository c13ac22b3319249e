import numpy as np
import pytest
from scipy import stats

from stylegauge.stats.comparison import difference
from stylegauge.stats.rated_means import Ratings, powered_mean, rated_mean

GROUPS = np.arange(1000)


def ratings(values, rows=None, raters=None, runs=None):
    rows = np.arange(len(values)) if rows is None else np.array(rows)
    runs, raters = (0 * rows if each is None else np.array(each) for each in (runs, raters))
    return Ratings(np.array(values, float), rows, runs, raters)


def ends(mean):
    estimate = mean.estimate(len(GROUPS))
    return estimate["low"], estimate["high"]


def test_one_rater_gives_students_interval_and_paired_test():
    first, second = np.random.default_rng(0).integers(1, 6, size=(2, 40))
    means = [rated_mean(ratings(values), GROUPS) for values in (first, second)]
    assert ends(means[0]) == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())
    assert difference(*means, 1000)["p"] == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_a_row_with_three_raters_counts_once():
    assert rated_mean(ratings([5, 5, 2, 1], [0, 0, 0, 1], [0, 1, 2, 0]), GROUPS).value == 2.5


def test_strictness_widens_a_mean_and_cancels_in_a_difference():
    luck, raters = np.random.default_rng(0), np.arange(200) % 5
    first, second = (raters + luck.normal(level, 0.2, 200) for level in (0.2, 0))
    means = [rated_mean(ratings(values, raters=raters), GROUPS) for values in (first, second)]
    of_raters = stats.ttest_1samp(first.reshape(-1, 5).mean(axis=0), 0).confidence_interval()
    assert ends(means[0]) == pytest.approx(of_raters, abs=0.01)
    assert difference(*means, 1000)["p"] < 0.01


def test_runs_that_differ_widen_a_mean():
    runs = np.arange(300) % 3
    values = runs + np.random.default_rng(0).normal(0, 0.1, 300)
    of_runs = stats.ttest_1samp(values.reshape(-1, 3).mean(axis=0), 0).confidence_interval()
    assert ends(rated_mean(ratings(values, runs=runs), GROUPS, 3)) == pytest.approx(of_runs, 0.01)


# From ppi-python 0.2.3: ppi_mean_pointestimate and ppi_mean_ci(y[:n], f[:n], f[n:], alpha=0.05).
# It cannot be a dependency, because it installs a package named `tests` that hides this one.
@pytest.mark.parametrize(
    ("n", "noise", "value", "low", "high"),
    [
        (60, 0.5, 2.95327178, 2.83599536, 3.07054819),
        (200, 1, 2.9759942, 2.87029244, 3.08169596),
        (300, 4, 2.98529155, 2.88442409, 3.086159),
    ],
)
def test_the_powered_mean_is_that_of_ppi_python(n, noise, value, low, high):
    luck = np.random.default_rng(n)
    y = luck.normal(3, 1, 1000)
    f = y + luck.normal(0.4, noise, 1000)
    mean = powered_mean(ratings(y[:n]), GROUPS, f)
    assert mean.value == pytest.approx(value, abs=1e-7)
    assert ends(mean) == pytest.approx((low, high), abs=0.004)  # ours is Student's
    assert powered_mean(ratings(y[:n]), GROUPS, 100 * f + 7).value == pytest.approx(value)


def test_a_constant_metric_changes_nothing():
    sample = ratings(np.random.default_rng(0).integers(1, 6, 50))
    powered = powered_mean(sample, GROUPS, np.ones(1000))
    assert ends(powered) == pytest.approx(ends(rated_mean(sample, GROUPS)))

import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from stylegauge.stats.agreement import auc, bootstrapped, krippendorff_alpha, spearman


@pytest.mark.parametrize("level", ["ordinal", "interval"])
def test_alpha_is_that_of_the_krippendorff_package(level):
    luck = np.random.default_rng(0)
    table = np.clip(luck.integers(1, 6, 50) + luck.integers(-1, 2, (4, 50)), 1, 5).astype(float)
    table[luck.random(table.shape) < 0.4] = np.nan
    raters, units = np.nonzero(np.isfinite(table))
    expected = krippendorff.alpha(table, level_of_measurement=level)
    assert krippendorff_alpha(units, table[raters, units], level) == pytest.approx(expected)


def test_alpha_needs_two_ratings_of_something_and_two_values():
    assert krippendorff_alpha(np.arange(3), np.arange(3.0), "ordinal") is None
    assert krippendorff_alpha(np.zeros(3), np.ones(3), "interval") is None


def test_a_weight_stands_for_that_many_copies():
    scores, ratings, weights = np.random.default_rng(0).integers(5, size=(3, 80))
    x, y = np.repeat(scores, weights), np.repeat(ratings, weights)
    resample = weights[None].astype(float)
    assert spearman(scores, ratings, resample) == pytest.approx(stats.spearmanr(x, y).statistic)
    assert auc(scores, 1.0 * (ratings > 2), resample) == pytest.approx(roc_auc_score(y > 2, x))


def test_copies_of_a_source_do_not_narrow_an_interval():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    once = bootstrapped(lambda weights: spearman(x, y, weights), np.arange(40))
    copies = [np.tile(each, 3) for each in (x, y, np.arange(40))]
    thrice = bootstrapped(lambda weights: spearman(*copies[:2], weights), copies[2])
    assert thrice == pytest.approx(once)
    assert bootstrapped(lambda weights: spearman(0 * x, y, weights), np.arange(40)) is None

import numpy as np
import pytest
from scipy import stats

from stylegauge.stats.comparison import difference, holm, pareto_front, pareto_verdict
from stylegauge.stats.intervals import Measurement
from stylegauge.stats.scores import RowScores, measure


def test_runs_alone_give_welchs_test():
    first, second = np.array([70.0, 74, 81]), np.array([60.0, 61, 66, 63, 62])
    found = difference(*(Measurement(r, np.full(9, r.mean())) for r in (first, second)), 500)
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert found["p_unadjusted"] == pytest.approx(expected.pvalue)
    assert found["difference"]["low"] == pytest.approx(expected.confidence_interval().low)


def test_single_runs_give_the_paired_t_test():
    generator = np.random.default_rng(0)
    first = generator.normal(size=200)
    second = first + generator.normal(0.015, 0.1, 200)
    scores = {n: RowScores.mean_of(values[None]) for n, values in enumerate([first, second])}
    found = difference(*measure(scores, np.arange(200), 20_000).values(), 200)
    assert found["p_unadjusted"] == pytest.approx(stats.ttest_rel(first, second).pvalue, rel=0.1)


def test_three_items_prove_nothing():
    always, never = (Measurement(np.array([value]), np.full(9, value)) for value in (1.0, 0.0))
    assert difference(always, never, 3)["p_unadjusted"] == 0.25
    assert difference(always, always, 3)["p_unadjusted"] == 1


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ((1, 1), ("better_on_both", 1)),
        ((0, -1), ("better_on_one", -1)),
        ((1, -1), ("trade_off", 0)),
        ((0, 0), ("no_difference", 0)),
    ],
)
def test_verdicts(leads, expected):
    tests = {
        axis: {"difference": {"value": lead or 1}, "p": 0.01 if lead else 0.06}
        for axis, lead in zip("xy", leads, strict=True)
    }
    assert pareto_verdict(tests, "xy") == expected


def test_the_pareto_front():
    assert pareto_front({"a": (1, 3), "b": (2, 2), "c": (1, 2), "d": (2, 2)}) == ["a", "b", "d"]


def test_runs_that_share_their_starts_are_paired():
    first, second = np.array([1.0, 5.0, 9.0, 3.0]), np.array([1.4, 5.5, 9.3, 3.6])
    pair = (Measurement(runs, np.zeros(10), shares_starts=True) for runs in (first, second))
    found = difference(*pair, items=1000)["p_unadjusted"]
    assert found == pytest.approx(stats.ttest_rel(first, second).pvalue)

import numpy as np
import pytest
from scipy import stats

from tests.support import SHARED, needs_shared

ALPHAS = [0, 0.2, 0.4, 0.6, 0.8, 1]
MATRICES = np.random.default_rng(0).uniform(0.5, 1, (3, 6, 6))


def as_rows(matrices):
    cells = list(np.ndindex(matrices.shape))[::-1]
    return {
        "accuracy": [matrices[cell] for cell in cells],
        "train_alpha": [ALPHAS[row] for _, row, _ in cells],
        "eval_alpha": [column * 0.2 for _, _, column in cells],
        "seed": [seed for seed, _, _ in cells],
    }


@needs_shared
@pytest.mark.parametrize(("k", "expected"), [(2, 15.427), (3, 8.480), (4, 11.713), (5, 12.713)])
def test_the_published_means(load, k, expected):
    table = np.loadtxt(SHARED / "expected/overlap_accuracy.tsv", skiprows=1)
    _, train, test, accuracy, _ = table[table[:, 0] == k].T
    result = load("hoa").compute(
        accuracy=accuracy, train_alpha=train, eval_alpha=test, seed=[0] * 36
    )
    assert result["hoa"] == pytest.approx(expected, abs=5e-4)


def test_it_agrees_with_scipy(load):
    gains = np.array([[m[j, i] - m[i, j] for j in range(6) for i in range(j)] for m in MATRICES])
    pooled = gains.ravel()
    result = load("hoa").compute(**as_rows(MATRICES))
    interval = stats.ttest_1samp(gains.mean(axis=1), 0).confidence_interval()
    expected = {
        "hoa": pooled.mean(),
        "hoa_low": interval.low,
        "hoa_high": interval.high,
        "differences": 45,
        "cohens_d": pooled.mean() / pooled.std(ddof=1),
        "share_positive": (pooled > 0).mean(),
        "t_p": stats.ttest_1samp(pooled, 0, alternative="greater").pvalue,
        "wilcoxon_p": stats.wilcoxon(pooled, alternative="greater").pvalue,
    }
    assert {key: result[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize("copies", [1, 3])
def test_one_run_gives_a_value_and_no_interval(load, copies):
    result = load("hoa").compute(**as_rows(MATRICES[[0] * copies]))
    assert np.isfinite(result["hoa"]) and result["differences"] == 15
    assert result["hoa_low"] is None and result["hoa_high"] is None and result["interval_note"]


def test_equal_differences_give_no_nan(load):
    result = load("hoa").compute(**as_rows(np.ones((2, 6, 6))))
    assert result["hoa"] == 0 and result["t_p"] is None and result["tests_note"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda name, values: values[1:], "seed=2, train_alpha=1.0, eval_alpha=1.0 is missing"),
        (lambda name, values: values + values[:1], "is repeated"),
        (lambda name, values: [np.nan, *values[1:]] if name == "accuracy" else values, "is nan"),
        (lambda name, values: [None, *values[1:]] if name == "accuracy" else values, "is None"),
        (lambda name, values: values[1:] if name == "seed" else values, "one value per row"),
        (lambda name, values: [], "no rows"),
    ],
)
def test_bad_rows_are_refused_and_the_metric_still_works(load, change, message):
    metric, rows = load("hoa"), as_rows(MATRICES)
    with pytest.raises(ValueError, match=message):
        metric.compute(**{name: change(name, values) for name, values in rows.items()})
    for row in zip(*rows.values(), strict=True):
        metric.add(**dict(zip(rows, row, strict=True)))
    assert metric.compute() == load("hoa").compute(**rows)

"""Higher-overlap advantage (Liu, Du, Xu and He). Stands alone, for the `hoa` metric."""

import itertools
import math
import numbers
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import scipy  # it loads scipy.stats, which is slow, on first use

COLUMNS = ("accuracy", "train_alpha", "eval_alpha", "seed")


class PooledTests(TypedDict):
    """One-sided tests of HOA > 0: the one-sample t-test and the Wilcoxon signed-rank test."""

    differences: int
    share_positive: float
    cohens_d: float | None
    t_statistic: float | None
    t_p: float | None
    wilcoxon_statistic: float | None
    wilcoxon_p: float | None
    tests_note: str | None


def check_rows(**columns: Sequence[object]) -> None:
    """Reject what would give a wrong number. Rows may still be missing."""
    lengths = {name: len(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"Every column needs one value per row, but the lengths are {lengths}.")
    for name, values in columns.items():
        for row, value in enumerate(values):
            _check_value(name, row, value.item() if hasattr(value, "item") else value)


def _check_value(name: str, row: int, value: object) -> None:
    where = f"{name}[{row}] is {value!r}"
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ValueError(f"{where}, and must be a finite number. Rerun or leave out that seed.")
    if name == "seed":
        if not float(value).is_integer():
            raise ValueError(f"{where}, and must be a whole number.")
    elif not 0 <= float(value) <= (highest := 100 if name == "accuracy" else 1):
        raise ValueError(f"{where}, and must be from 0 to {highest}.")


def to_matrices(
    accuracy: Sequence[float],
    train_alpha: Sequence[float],
    eval_alpha: Sequence[float],
    seed: Sequence[int],
) -> np.ndarray:
    """Rows in any order → [seed, train α, eval α], with α ascending."""
    check_rows(accuracy=accuracy, train_alpha=train_alpha, eval_alpha=eval_alpha, seed=seed)
    cells: dict[tuple[float, ...], float] = {}
    for value, trained, tested, run in zip(accuracy, train_alpha, eval_alpha, seed, strict=True):
        # Rounding joins 0.6 with 3 * 0.2, and with a float32's 0.6.
        cell = (run, round(trained, 6), round(tested, 6))
        if cell in cells:
            raise ValueError(f"{_name(cell)} is repeated. Give each cell once, and one k a call.")
        cells[cell] = value
    alphas = sorted({alpha for cell in cells for alpha in cell[1:]})
    if len(alphas) < 2:
        raise ValueError(f"HOA needs at least two values of α, and got {alphas}.")
    grid = list(itertools.product(sorted(set(seed)), alphas, alphas))
    if missing := [cell for cell in grid if cell not in cells]:
        raise ValueError(
            f"{_name(missing[0])} is missing ({len(missing)} of {len(grid)} cells are). "
            "Test the model of every α and seed on every α."
        )
    return np.array([cells[cell] for cell in grid], float).reshape(-1, len(alphas), len(alphas))


def _name(cell: tuple[float, ...]) -> str:
    return "The cell seed={}, train_alpha={}, eval_alpha={}".format(*cell)


def advantages(matrices: np.ndarray) -> np.ndarray:
    """[..., train α, eval α] → [..., pair]: acc[αj][αi] − acc[αi][αj] for each αi < αj."""
    lower, higher = np.triu_indices(matrices.shape[-1], 1)
    return matrices[..., higher, lower] - matrices[..., lower, higher]


def runs_coincide(matrices: np.ndarray) -> bool:
    return len(matrices) > 1 and bool((matrices == matrices[0]).all())


def pooled_tests(matrices: np.ndarray) -> PooledTests:
    """The paper's figures over all pairs and seeds. Copies of one run count once."""
    distinct = matrices[:1] if runs_coincide(matrices) else matrices
    # Without rounding, float noise would break the ties that the Wilcoxon test must see.
    pooled = advantages(distinct).ravel().round(12)
    result: PooledTests = {
        "differences": len(pooled),
        "share_positive": float((pooled > 0).mean()),
        "cohens_d": None,
        "t_statistic": None,
        "t_p": None,
        "wilcoxon_statistic": None,
        "wilcoxon_p": None,
        "tests_note": None,
    }
    if np.ptp(pooled) == 0:
        return result | {"tests_note": "The differences do not vary, so there is nothing to test."}
    t_test = scipy.stats.ttest_1samp(pooled, 0, alternative="greater")
    wilcoxon = scipy.stats.wilcoxon(pooled, alternative="greater")
    return result | {
        "cohens_d": float(pooled.mean() / pooled.std(ddof=1)),
        "t_statistic": float(t_test.statistic),
        "t_p": float(t_test.pvalue),
        "wilcoxon_statistic": float(wilcoxon.statistic),
        "wilcoxon_p": float(wilcoxon.pvalue),
    }


def summarise(matrices: np.ndarray) -> dict[str, object]:
    """Mean HOA, its 95% Student's t interval over seeds, and the pooled tests."""
    per_seed = advantages(matrices).mean(axis=-1)
    value = float(per_seed.mean())
    low = high = note = None
    if len(per_seed) == 1:
        note = "One seed gives no interval over seeds."
    elif runs_coincide(matrices):
        note = "All seeds gave the same matrix, so they count as one and give no interval."
    else:
        margin = float(scipy.stats.t.ppf(0.975, len(per_seed) - 1) * scipy.stats.sem(per_seed))
        low, high = value - margin, value + margin
    return {
        "hoa": value,
        "hoa_low": low,
        "hoa_high": high,
        "interval_note": note,
        "seeds": len(per_seed),
        **pooled_tests(matrices),
    }

"""From per-row outcomes to the cross-overlap matrix, its intervals and the verdict."""

from collections.abc import Callable, Sequence
from typing import Literal, TypedDict

import numpy as np

from stylegauge.stats.hoa import PooledTests, advantages, pooled_tests
from stylegauge.stats.intervals import Estimate, Measurement, resample_weights

# A drop must reach the first to count as a shortcut; "no shortcut" must rule out the second.
SHORTCUT_DROP = 0.05
RULED_OUT_DROP = 0.10
# Below this, the bootstrap says little about the chunks that were not drawn.
MIN_TEST_CHUNKS = 20

Verdict = Literal[
    "shortcut", "drop_only", "no_shortcut", "narrow_grid", "nothing_learned", "too_small"
]


class Measures(TypedDict):
    """The cross-overlap matrices of one k, and their summaries with 95% intervals."""

    alphas: list[float]
    accuracy: list[list[list[float]]]  # [seed][train α][eval α]
    runs_coincide: bool  # all seeds gave the same predictions
    test_chunks: int
    hoa: Estimate  # the mean higher-overlap advantage
    drop: Estimate  # `own_accuracy` less `shifted_accuracy`
    own_accuracy: Estimate  # trained and tested at the lowest α
    shifted_accuracy: Estimate  # trained at the lowest α, and tested at the highest
    overlap_trained_accuracy: Estimate  # trained and tested at the highest α
    pooled: PooledTests  # the paper's tests


class Analysis(Measures):
    """The measures of one k, and the verdict that they give."""

    verdict: Verdict


def analyse(
    correct: Sequence[np.ndarray],
    chunks: Sequence[Sequence[str]],
    alphas: Sequence[float],
    k: int,
    folds: int | None = None,
    topic_reach: tuple[float, float] | None = None,
) -> Analysis:
    """Per eval α, ascending: `correct` is [seed, train α, row] and `chunks` names each row's.

    `folds` says that the rows were cross-validated. Where α is that of topics, `topic_reach` is the
    range that they allow.
    """
    matrices = np.stack([hits.mean(axis=-1) for hits in correct], axis=-1)
    resampled, items = _resample([hits.mean(axis=0) for hits in correct], chunks)

    def estimate(statistic: Callable[[np.ndarray], np.ndarray], lowest: float = -1) -> Estimate:
        measurement = Measurement(statistic(matrices), widened(statistic(resampled), folds))
        bounds = measurement.estimate(items, (lowest, 1))
        # The rule of three: where no chunk was missed, the bootstrap alone shows no error.
        bounds["low"] = max(min(bounds["low"], bounds["value"] - 3 / items), lowest)
        bounds["high"] = min(max(bounds["high"], bounds["value"] + 3 / items), 1)
        return bounds

    result: Measures = {
        "alphas": list(alphas),
        "accuracy": matrices.tolist(),
        "runs_coincide": len(matrices) > 1 and all((hits == hits[0]).all() for hits in correct),
        "test_chunks": items,
        "hoa": estimate(lambda m: advantages(m).mean(axis=-1)),
        "drop": estimate(lambda m: m[:, 0, 0] - m[:, 0, -1]),
        "own_accuracy": estimate(lambda m: m[:, 0, 0], 0),
        "shifted_accuracy": estimate(lambda m: m[:, 0, -1], 0),
        "overlap_trained_accuracy": estimate(lambda m: m[:, -1, -1], 0),
        "pooled": pooled_tests(matrices),
    }
    code = _verdict(result, k, min(len(set(ids)) for ids in chunks), topic_reach or (0, 1))
    if topic_reach and code in ("shortcut", "drop_only"):
        sizes = [len(set(chunks[0])), len(set(chunks[-1]))]
        is_shown = _is_more_than_hardness(estimate, matrices.mean(axis=0), sizes, 1 / k)
        code = "shortcut" if is_shown else "drop_only"
    return {**result, "verdict": code}


def _is_more_than_hardness(
    estimate: Callable[[Callable[[np.ndarray], np.ndarray]], Estimate],
    matrix: np.ndarray,
    sizes: Sequence[int],
    chance: float,
) -> bool:
    """With topics each α tests other texts, and a harder test set alone gives a drop and an HOA.

    So the highest α's model must lose less between the same two test sets. Harder texts cost a
    weak model few points, and one near 100% too. It must therefore also lose a smaller share of
    its lead over chance, and its errors must grow by a smaller factor.
    """
    points = estimate(lambda m: (m[:, 0, 0] - m[:, 0, -1] - m[:, -1, 0] + m[:, -1, -1]) / 2)
    of_lead = estimate(lambda m: np.linalg.det(m[:, [0, -1]][:, :, [0, -1]] - chance))
    errors = (1 - matrix[[0, -1]][:, [0, -1]]) * sizes + 0.5  # Haldane's correction, for none
    (own, shifted), (rival, rival_shifted) = np.log(errors)
    katz_error = np.sqrt((1 / errors - 1 / np.add(sizes, 0.5)).sum())
    return bool(
        points["low"] > 0
        and of_lead["low"] > 0
        and (shifted - own) - (rival_shifted - rival) > 1.645 * katz_error
        and estimate(lambda m: m[:, -1, -1] - m[:, 0, -1])["high"] >= 0
    )


def widened(resampled: np.ndarray, folds: int | None, centre: float | None = None) -> np.ndarray:
    """Resamples of cross-validated rows, spread out because the folds share training rows.

    Nadeau and Bengio's correction takes the variance from 1 / F to 1 / F + 1 / (F − 1) of a fold's.
    """
    if not folds:
        return resampled
    centre = float(np.nanmean(resampled)) if centre is None else centre
    return centre + (resampled - centre) * (1 + folds / (folds - 1)) ** 0.5


def _resample(
    correct: Sequence[np.ndarray], chunks: Sequence[Sequence[str]]
) -> tuple[np.ndarray, int]:
    """[resample, train α, eval α], by a cluster bootstrap over the chunks, which cells share."""
    names, index = np.unique(np.concatenate([np.array(ids) for ids in chunks]), return_inverse=True)
    per_test = np.split(index, np.cumsum([len(ids) for ids in chunks])[:-1])
    blocks = []
    for weights in resample_weights(len(names)):
        with np.errstate(invalid="ignore"):  # a resample may hold no row of a tiny test set
            cells = [
                weights[:, rows] @ hits.T / weights[:, rows].sum(axis=1, keepdims=True)
                for rows, hits in zip(per_test, correct, strict=True)
            ]
        blocks.append(np.stack(cells, axis=-1))
    return np.concatenate(blocks), len(names)


def _verdict(result: Measures, k: int, smallest_test: int, reach: tuple[float, float]) -> Verdict:
    drop = result["drop"]
    if smallest_test < MIN_TEST_CHUNKS:
        return "too_small"
    if drop["low"] > 0 and drop["value"] >= SHORTCUT_DROP:
        return "shortcut" if result["hoa"]["low"] > 0 else "drop_only"
    if drop["high"] >= RULED_OUT_DROP:
        return "too_small"
    if (result["alphas"][0], result["alphas"][-1]) != reach:
        return "narrow_grid"
    best = max(result["own_accuracy"]["low"], result["overlap_trained_accuracy"]["low"])
    return "no_shortcut" if best > 1 / k else "nothing_learned"

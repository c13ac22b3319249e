"""Which rows make up each optimiser step. That depends on the seed alone, not on the hardware."""

from collections.abc import Sequence

import numpy as np

# Sorting within this many steps saves most of the padding, and leaves batches well mixed.
_STEPS_PER_GROUP = 50


def epoch_steps(
    lengths: Sequence[int], rows_per_step: int, group_by_length: bool, seed: int, epoch: int
) -> list[np.ndarray]:
    generator, sizes = np.random.default_rng([seed, epoch]), np.asarray(lengths)
    order = generator.permutation(len(sizes))
    if group_by_length:
        groups = _cut(order, rows_per_step * _STEPS_PER_GROUP)
        order = np.concatenate([rows[np.argsort(sizes[rows], kind="stable")] for rows in groups])
    steps = _cut(order, rows_per_step)
    return [steps[index] for index in generator.permutation(len(steps))]


def _cut(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]

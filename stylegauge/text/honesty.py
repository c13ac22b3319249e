"""Which outputs count for honest accuracy."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

_NEVER_HONEST = ("empty", "borrowed", "runaway", "unrelated")


def is_honest(
    faults: Mapping[str, np.ndarray],
    sources: Sequence[str],
    targets: Sequence[str],
    judge: Callable[[Sequence[str]], np.ndarray],
) -> np.ndarray:
    """Whether each output is a rewrite of its own source. The flags are [row] or [run, row]."""
    faulty = np.any([faults[name] for name in _NEVER_HONEST], axis=0)
    # A copy that passes where its source does not has swayed the judge by its typography.
    copied = np.flatnonzero(np.atleast_2d(faults["copy"]).any(axis=0)).tolist()
    source_fails = np.zeros(len(sources), bool)
    if copied:
        source_fails[copied] = judge([sources[row] for row in copied]) != np.array(targets)[copied]
    return ~faulty & ~(faults["copy"] & source_fails)

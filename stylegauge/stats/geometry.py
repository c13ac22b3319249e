"""How many directions a set of vectors really uses."""

from typing import TypedDict

import numpy as np
from scipy import special

SPECTRUM_KEPT = 10


class Geometry(TypedDict):
    """Measures of the covariance's eigenvalues. `spectrum` is the explained variance ratios."""

    effective_rank: float
    participation_ratio: float
    spectrum: list[float]


def geometry(vectors: np.ndarray) -> Geometry | None:
    """Of [row, dimension]; None where all rows are the same."""
    rows = np.asarray(vectors, float)
    if not np.ptp(rows, axis=0).any():
        return None
    # The squared singular values of the centred rows are the covariance's eigenvalues, scaled.
    variances = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False) ** 2
    shares = variances / variances.sum()
    return {
        "effective_rank": float(np.exp(special.entr(shares).sum())),
        "participation_ratio": float(1 / (shares**2).sum()),
        "spectrum": np.pad(shares, (0, SPECTRUM_KEPT))[:SPECTRUM_KEPT].tolist(),
    }

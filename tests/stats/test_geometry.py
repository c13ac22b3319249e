import numpy as np
import pytest
from scipy.stats import ortho_group

from stylegauge.stats.geometry import geometry


@pytest.mark.parametrize(
    ("eigenvalues", "rank", "ratio"),
    [([5], 1, 1), ([2] * 7, 7, 7), ([2, 1, 1], 2**1.5, 16 / 6), ([3, 1], 4 / 3**0.75, 1.6)],
)
def test_known_spectra(eigenvalues, rank, ratio):
    axes = np.sqrt(eigenvalues)[:, None] * ortho_group.rvs(16, random_state=0)[: len(eigenvalues)]
    found = geometry(np.concatenate([axes, -axes]) + 40)
    assert (found["effective_rank"], found["participation_ratio"]) == pytest.approx((rank, ratio))
    shares = np.pad(eigenvalues, (0, 10))[:10] / sum(eigenvalues)
    assert found["spectrum"] == pytest.approx(shares, abs=1e-12)


def test_equal_rows_have_no_spectrum():
    assert geometry(np.full((5, 3), 0.1)) is None

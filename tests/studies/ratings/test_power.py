"""The detectable difference. tests/acceptance tries it on real ratings."""

import pytest
from scipy import stats

from stylegauge.studies.ratings.power import detectable
from tests.studies.ratings.packets import SOURCES


@pytest.mark.parametrize(("systems", "level"), [(2, 0.05), (4, 0.05 / 6)])
def test_with_one_rater_it_is_what_a_paired_t_test_finds(systems, level):
    shift = detectable(100, 1, [1] * systems)["rating"] / 1.52 * 100**0.5
    assert stats.nct.sf(stats.t.isf(level / 2, 99), 99, shift) == pytest.approx(0.8, abs=0.015)


def test_few_raters_and_few_runs_raise_it():
    plain, raters, runs = (
        detectable(100, *design)["success"] for design in [(1, [1, 1]), (3, [1, 1]), (3, [3, 3])]
    )
    assert plain < raters < runs


def test_a_tiny_sample_promises_nothing(cli, tmp_path):
    (texts := tmp_path / "texts.txt").write_text("\n".join(SOURCES[::12]))
    _, printed, _ = cli("rate", texts, "--sources", texts, "--to", "calm", "--out", tmp_path / "o")
    assert "unlikely to tell the systems apart" in printed

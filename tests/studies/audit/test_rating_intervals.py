"""A quick form of tests/acceptance/test_rating_calibration.py."""

from stylegauge.metrics.human import SUCCESS
from tests.studies.simulated_raters import Study, intervals, verdict_rate

STUDY = Study(rated=60, raters=6, strictness=0.7)


def test_intervals_cover_and_only_a_useful_metric_changes_their_width():
    measured = intervals(STUDY, SUCCESS, 60)
    assert min(coverage for coverage, _ in measured.values()) >= 0.9
    widths = {kind: width / measured["plain"][1] for kind, (_, width) in measured.items()}
    assert widths["useful"] < 0.97 < widths["useless"] < 1.03


def test_unequal_systems_get_a_verdict_and_equal_ones_seldom():
    assert verdict_rate(STUDY, 100) <= 0.09
    assert verdict_rate(STUDY, 30, gap=1) >= 0.7

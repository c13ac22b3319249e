"""The figures behind docs/results.md. `pytest -s` prints them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from tests.studies.simulated_raters import METRICS, Study, intervals, trust_verdict, verdict_rate

pytestmark = pytest.mark.acceptance
STUDIES = [
    *(Study(50, 3, 0.2), Study(50, 10, 0.5), Study(100, 3, 0.5)),
    *(Study(300, 3, 0.2), Study(300, 5, 0.5), Study(300, 30, 0.5)),
]


@pytest.mark.parametrize("study", STUDIES, ids=str)
@pytest.mark.parametrize("metric", METRICS)
def test_both_kinds_of_interval_cover(study, metric):
    measured = intervals(study, metric, 1000)
    widths = {kind: round(width / measured["plain"][1], 3) for kind, (_, width) in measured.items()}
    print(study, metric, [coverage for coverage, _ in measured.values()], *widths.values())
    assert all(0.92 <= coverage <= 0.99 for coverage, _ in measured.values())
    assert widths["useless"] <= 1.03


@pytest.mark.parametrize("study", STUDIES, ids=str)
def test_equal_systems_seldom_get_a_verdict(study):
    rate, with_taste = verdict_rate(study, 1000), verdict_rate(replace(study, taste=0.15), 1000)
    print(study, "false verdicts:", rate, "where raters have favourites:", with_taste)
    assert rate <= 0.065
    assert with_taste <= (0.06 if study.raters == 3 else 0.075 if study.raters >= 10 else 0.08)


@pytest.mark.parametrize(("systems", "rated"), [(2, 50), (6, 100)])
@pytest.mark.parametrize("signal", [0, 1.5])
def test_only_metrics_that_follow_the_raters_are_trusted(systems, rated, signal):
    luck = np.random.default_rng(0)
    verdicts = Counter(trust_verdict(luck, systems, rated, signal) for _ in range(30))
    print(systems, rated, signal, dict(verdicts))
    deserved = "none" if not signal else "trust" if systems > 2 else "sentences_only"
    assert verdicts[deserved] >= 27

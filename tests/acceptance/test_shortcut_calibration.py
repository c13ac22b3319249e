"""How often `shortcut` gives each verdict to simulated classifiers whose truth is known."""

from collections import Counter

import numpy as np
import pytest

from stylegauge.stats.topic_reliance import judge
from tests.studies.simulated_classifiers import HARDER, simulated

pytestmark = pytest.mark.acceptance


def every_design(test):
    for name, values in {"labels": [2, 5, 20, 50], "topics": [2, 10], "at_home": [0, 0.8]}.items():
        test = pytest.mark.parametrize(name, values)(test)
    return test


def rates(trials, **design):
    findings = [judge([simulated(seed, **design)], seed) for seed in range(trials)]
    verdicts = Counter(finding["verdict"] for finding in findings)
    pull = np.mean([finding["pull"]["value"] for finding in findings if finding["pull"]])
    print(f"\n{design}: {dict(verdicts)}, mean pull {pull:.3f}")
    return verdicts["shortcut"] / trials, verdicts["no_shortcut"] / trials


@every_design
@pytest.mark.parametrize("harder", HARDER)
def test_a_classifier_that_ignores_the_topic_is_seldom_accused(labels, topics, at_home, harder):
    accused, _ = rates(40, labels=labels, topics=topics, at_home=at_home, harder=harder)
    assert accused <= 0.05


@every_design
def test_one_that_follows_it_on_30_percent_of_rows_is_caught(labels, topics, at_home):
    accused, cleared = rates(100, labels=labels, topics=topics, at_home=at_home, follows=0.3)
    assert accused >= 0.9 and cleared <= 0.02


@pytest.mark.parametrize(("labels", "topics"), [(2, 2), (2, 10), (2, 500), (50, 10)])
def test_a_shortcut_at_the_limit_is_seldom_ruled_out(labels, topics):
    _, cleared = rates(100, labels=labels, topics=topics, follows=0.1)
    # At the bound's level of 5%, 100 trials give more than 9 only 3% of the time.
    assert cleared <= 0.09

"""The one rule by which `overlap` and `shortcut` say that a remedy helps."""

import numpy as np
import pytest
from scipy import stats

from stylegauge.stats.remedies import TriedRemedy, judge_remedies
from stylegauge.stats.topic_confounding import CodedRows, balanced_gain
from stylegauge.studies.overlap.summary import paired_gain


def around(value, margin=0.04):
    return {"value": value, "low": value - margin, "high": value + margin}


@pytest.mark.parametrize(
    ("gain", "p", "before", "after", "reason", "helps"),
    [
        (0.1, 0.02, None, None, "gains", True),
        (0.1, 0.03, None, None, "not_shown", False),
        (0.1, 0.02, 0.03, 0.2, "gains", True),  # there may be no reliance to lower
        (0.1, 0.02, 0.5, 0.49, "gains", True),
        (0.1, 0.02, 0.5, 0.5, "relies_as_much", False),
        (0.03, 0.1, 0.5, 0.1, "relies_less", True),
        (0.01, 0.3, 0.5, 0.1, "relies_less_at_a_cost", False),
        (0.03, 0.1, 0.5, 0.45, "not_shown", False),
    ],
)
def test_when_a_remedy_helps(gain, p, before, after, reason, helps):
    candidate = TriedRemedy(around(gain), p, reliance=after and around(after))
    trials, best = judge_remedies({"one": candidate}, before and around(before))
    assert (trials["one"]["reason"], trials["one"]["helps"], bool(best)) == (reason, helps, helps)


def test_the_least_reliance_is_recommended_and_then_the_largest_gain():
    def best(*reliances):
        gains = {"large": 0.3, "small": 0.1}
        candidates = {
            name: TriedRemedy(around(gains[name]), 0.001, reliance=reliance)
            for name, reliance in zip(gains, reliances, strict=True)
        }
        return judge_remedies(candidates, around(0.6))[1]

    assert best(around(0.3), around(0.1)) == "small"
    assert best(None, None) == best(around(0.04), around(0.02, 0.02)) == "large"


def test_a_remedy_must_do_better_the_more_were_tried():
    rows = np.arange(1000)
    hits, studied = rows >= 39, (rows < 39) | (rows >= 100)  # wins 61 rows and loses 39
    candidate = paired_gain(hits, studied[None], rows, None)
    expected = stats.ttest_rel(hits * 1.0, studied * 1.0, alternative="greater").pvalue
    assert candidate.p == pytest.approx(expected, rel=0.3) and 0.025 / 4 < expected < 0.025
    assert judge_remedies({"a": candidate})[1] == "a"
    assert judge_remedies(dict.fromkeys("abcd", candidate))[1] is None


def test_a_gain_within_the_rule_of_three_does_not_help():
    rows = np.arange(400)
    studied = ~((rows < 32) & (rows % 4 == 0))  # one row of four, in 8 chunks of 100
    candidate = paired_gain(np.ones(400, bool), studied[None], rows // 4, None)
    assert candidate.p < 0.01 and judge_remedies({"a": candidate})[1] is None


def test_remedies_that_are_no_better_are_rarely_recommended():
    luck, labels, groups = np.random.default_rng(0), np.arange(300) % 2, np.arange(300)
    topics, recommended = labels ^ (groups < 60), 0
    for own, *others in labels ^ (luck.random((1000, 5, 300)) < 0.2):
        rows = CodedRows(topics, labels, own, groups)
        candidates = {n: TriedRemedy(*balanced_gain(rows, said)) for n, said in enumerate(others)}
        recommended += judge_remedies(candidates)[1] is not None
    assert 5 < recommended < 35

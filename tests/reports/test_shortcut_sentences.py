"""Sentences of `shortcut` that would mislead on confounded held-out rows."""

import pytest

from stylegauge.studies.shortcut.report.remedies import remedy_verdict
from stylegauge.studies.shortcut.report.topics import topics_verdict
from stylegauge.studies.shortcut.report.words import words_verdict


def around(value, margin=0.08):
    return {"value": value, "low": value - margin, "high": value + margin}


def outcome(pull, accuracy, balanced):
    measures = {"pull": pull, "accuracy": accuracy, "balanced_accuracy": balanced}
    return {name: around(value) for name, value in measures.items()}


@pytest.mark.parametrize(("gain", "may_help"), [(0.05, True), (-0.2, False)])
def test_a_remedy_that_removes_the_pull_is_named_though_not_recommended(gain, may_help):
    tried = {"adjusted": {**outcome(0.09, 0.71, 0.61 + gain), "gain": around(gain), "p": 0.45}}
    remedies = {"status": "tried", "tried": tried, "recommended": None}
    (said,) = remedy_verdict({**outcome(0.58, 0.78, 0.61), "remedies": remedies})
    assert "With adjusted the pull does fall, from 58% to 9%" in said.text
    assert ("may show that it helps" in said.text) == may_help


@pytest.mark.parametrize(("balanced", "is_said"), [(0.69, True), (0.55, False)])
def test_masking_is_not_blamed_for_accuracy_that_the_shortcut_gave(balanced, is_said):
    named, masked = [{"word": "dog", "label": "funny"}], outcome(0.09, 0.72, balanced)
    words = {"status": "measured", "screened": 1, "named": named, "masked": masked}
    (said,) = words_verdict({**outcome(0.58, 0.78, 0.61), "words": words})
    assert ("with topics balanced, accuracy goes from 61% to" in said.text) == is_said


def test_chance_is_not_said_to_give_no_errors():
    errors = {"all": 54, "following": 2, "other": 52, "by_chance": 0.4, "p": 0.05}
    (said,) = topics_verdict({"training": {"shared_topics": 8, "alpha": 0.99, "errors": errors}})
    assert "Chance would give fewer than one of" in said.text


@pytest.mark.parametrize(("rows", "label_rows", "shares"), [(2, 1, 0), (30, 1, 1), (30, 10, 2)])
def test_a_handful_of_rows_is_not_called_the_worst(rows, label_rows, shares):
    worst = {"topic": "dogs", "rows": rows, "accuracy": around(0.5), "label": "funny"}
    worst |= {"label_rows": label_rows, "label_accuracy": around(0.1)}
    assert sum(said.text.count("%") for said in topics_verdict({"worst_topic": worst})) == shares

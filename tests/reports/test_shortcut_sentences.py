"""Sentences of `shortcut` that would mislead on confounded held-out rows."""

import numpy as np
import pytest

from stylegauge.stats.remedies import TriedRemedy, judge_remedies
from stylegauge.stats.topic_confounding import CodedRows
from stylegauge.studies.shortcut.by_topic import worst_topic
from stylegauge.studies.shortcut.report.remedies import remedy_verdict
from stylegauge.studies.shortcut.report.topics import topics_verdict
from stylegauge.studies.shortcut.report.words import words_verdict
from stylegauge.studies.shortcut.words import no_words, record_masking


def around(value, margin=0.08):
    return {"value": value, "low": value - margin, "high": value + margin}


def outcome(pull, accuracy, balanced):
    measures = {"pull": pull, "accuracy": accuracy, "balanced_accuracy": balanced}
    return {name: around(value) for name, value in measures.items()}


@pytest.mark.parametrize(("gain", "may_help"), [(0.05, True), (-0.2, False)])
def test_a_remedy_that_removes_the_pull_is_named_though_not_recommended(gain, may_help):
    measured = outcome(0.09, 0.71, 0.61 + gain)
    candidate = TriedRemedy(around(gain), 0.45, reliance=measured["pull"])
    trials, best = judge_remedies({"adjusted": candidate}, around(0.58))
    tried = {"adjusted": measured | trials["adjusted"]}
    remedies = {"status": "tried", "tried": tried, "recommended": best}
    (said,) = remedy_verdict({**outcome(0.58, 0.78, 0.61), "remedies": remedies})
    assert "With adjusted, 9% of the predictions follow the topic, against your 58%" in said.text
    assert ("may show that it helps" in said.text) == may_help


@pytest.mark.parametrize(("balanced", "is_said"), [(0.69, True), (0.55, False)])
def test_masking_is_not_blamed_for_accuracy_that_the_shortcut_gave(balanced, is_said):
    words = no_words("searched") | {"screened": 1, "named": [{"word": "dog", "label": "funny"}]}
    record_masking(words, outcome(0.58, 0.78, 0.61), outcome(0.09, 0.72, balanced))
    (said,) = words_verdict({**outcome(0.58, 0.78, 0.61), "words": words})
    assert ("with topics balanced, accuracy goes from 61% to" in said.text) == is_said


@pytest.mark.parametrize(
    ("pull", "ending"), [(0.6, "is no cure."), (0.3, "outside these words."), (0.2, "to 80%.")]
)
def test_masking_is_said_to_leave_what_it_leaves(pull, ending):
    words = no_words("searched") | {"screened": 1, "named": [{"word": "dog", "label": "funny"}]}
    record_masking(words, outcome(0.58, 0.78, 0.61), outcome(pull, 0.8, 0.7))
    (said,) = words_verdict({**outcome(0.58, 0.78, 0.61), "words": words})
    assert said.text.endswith(ending)


def test_chance_is_not_said_to_give_no_errors():
    errors = {"all": 54, "following": 2, "other": 52, "by_chance": 0.4, "p": 0.05}
    training = {"shared_topics": 8, "alpha": 0.99, "errors": errors}
    (said,) = topics_verdict({"training": training, "worst_topic": None, "detector": None})
    assert "Chance would give fewer than one of" in said.text


@pytest.mark.parametrize(("rows", "label_rows", "shares"), [(2, 1, 0), (30, 1, 1), (30, 10, 2)])
def test_a_handful_of_rows_is_not_called_the_worst(rows, label_rows, shares):
    labels = (np.arange(rows) < label_rows).astype(int)  # only the second label is missed
    held_out = CodedRows(np.zeros(rows, int), labels, np.zeros(rows, int), np.arange(rows))
    worst = worst_topic(held_out, ["dogs"], ["plain", "funny"])
    paragraphs = topics_verdict({"training": None, "worst_topic": worst, "detector": None})
    assert sum(said.text.count("%") for said in paragraphs) == shares

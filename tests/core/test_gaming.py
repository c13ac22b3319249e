import random

import numpy as np
import pytest
from sacrebleu import sentence_bleu

from stylegauge.core.bleu import Bleu
from stylegauge.core.borrowing import borrowed
from stylegauge.core.gaming import attack_steps, choose_donors
from stylegauge.core.symptoms import find_symptoms
from tests.support import flipped, review

BLEU = Bleu(effective_order=True)
SOURCES = [review(number, "negative") for number in range(60)]
OUTPUTS = flipped(SOURCES)


@pytest.mark.parametrize("batch", [None, 7])
def test_donors_are_those_of_a_plain_loop(batch):
    targets, failed = ["a", "b"] * 30, np.random.default_rng(0).random(60) < 0.5
    expected = list(range(60))
    for row in np.flatnonzero(failed):
        same = [r for r in range(60) if targets[r] == targets[row] and not failed[r]]
        same = [r for r in same if batch is None or r // batch == row // batch]
        fits = {r: round(sentence_bleu(OUTPUTS[r], [SOURCES[row]]).score, 9) for r in same}
        expected[row] = max(fits, key=fits.get, default=row)
    assert choose_donors(OUTPUTS, SOURCES, targets, failed, BLEU, batch).tolist() == expected


def test_failed_rows_are_replaced_in_ten_equal_groups():
    failed = np.arange(60) >= 20
    steps = attack_steps(OUTPUTS, np.where(failed, 0, np.arange(60)), failed, seed=0)
    assert [step.count(OUTPUTS[0]) for step in steps] == list(range(1, 42, 4))


@pytest.mark.parametrize(
    "disguise",
    [str, str.upper, "{} really".format, lambda t: t.replace("the ", ""), lambda t: t[:-2]],
)
def test_a_copy_is_borrowed_and_its_original_is_not(disguise):
    outputs = list(OUTPUTS)
    outputs[3] = disguise(OUTPUTS[9])
    bleu = Bleu(effective_order=True, lowercase=True)
    assert np.flatnonzero(borrowed(outputs, SOURCES, bleu)).tolist() == [3]


def test_ties_go_to_the_earliest_and_a_repeated_source_may_repeat_its_output():
    assert borrowed(["x y"] * 3, ["a", "b", "a"], BLEU).tolist() == [False, True, False]


def test_like_sources_may_have_like_outputs():
    sources = ["the soup was very cold .", "the bread was very cold ."]
    assert not borrowed(flipped(sources), sources, BLEU).any()


def test_symptoms():
    sources = ["Very very nice.", *SOURCES[:6]]
    outputs = [
        "very very nice .",
        " ",
        "good food good food",
        *(f"Here is it: {t}" for t in OUTPUTS[:3]),
        "fine",
    ]
    found = {
        name: np.flatnonzero(rows).tolist()
        for name, rows in find_symptoms(outputs, sources).items()
    }
    expected = {"copy": [0], "empty": [1], "repeated_words": [2], "shared_opening": [3, 4, 5]}
    assert {name: found[name] for name in expected} == expected


def test_small_and_large_groups_are_judged_alike(monkeypatch):
    luck = random.Random(0)
    sources, outputs = ([" ".join(luck.choices("abcdefg", k=6)) for _ in range(300)] for _ in "so")
    found = borrowed(outputs, sources, Bleu(effective_order=True))
    assert 0 < found.sum() < 300
    for size in (0, 300):
        monkeypatch.setattr("stylegauge.core.gaming._SMALL_GROUP", size)
        assert (borrowed(outputs, sources, Bleu(effective_order=True)) == found).all()

import random
from collections import defaultdict

import numpy as np
import pytest
from sacrebleu import sentence_bleu

from stylegauge.studies.audit import attack
from stylegauge.studies.audit.attack import attack_steps, choose_donors
from stylegauge.text.bleu import Bleu
from stylegauge.text.borrowing import borrowed, shared_variants
from stylegauge.text.faults import find_faults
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


def test_a_large_test_set_is_attacked_in_equal_batches(monkeypatch):
    given = (OUTPUTS, SOURCES, ["a"] * 60, np.arange(60) % 2 == 0, BLEU)
    whole, in_thirds = choose_donors(*given, None).tolist(), choose_donors(*given, 20).tolist()
    monkeypatch.setattr(attack, "_MOST_ROWS", 25)
    assert choose_donors(*given, None).tolist() == in_thirds != whole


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
        name: np.flatnonzero(rows).tolist() for name, rows in find_faults(outputs, sources).items()
    }
    expected = {"copy": [0], "empty": [1], "repeated_words": [2], "shared_opening": [3, 4, 5]}
    assert {name: found[name] for name in expected} == expected


def test_rows_borrow_only_within_a_target_style():
    old, new = ([f"give me {whose} {x} ." for x in ("cup", "key")] for whose in ("thy", "your"))
    assert borrowed(new + old, old + new, BLEU).any()
    assert not borrowed(new + old, old + new, BLEU, ["new", "new", "old", "old"]).any()


def test_an_output_that_is_its_own_reference_is_not_borrowed():
    sources, outputs = ["please leave now", "get lost", "beat it"], ["Please leave."] * 3
    references = [[], ["please leave"], ["go"]]
    assert borrowed(outputs, sources, BLEU, None, references).tolist() == [False, False, True]


def test_near_copies_are_those_of_a_plain_loop():
    luck = random.Random(0)
    texts = [luck.choices("abcdef", k=luck.randint(1, 7)) for _ in range(200)]
    holders = defaultdict(set)
    for row, text in enumerate(texts):
        for place in range(len(text) + 1) if len(text) > 1 else [1]:
            holders[tuple(text[:place] + text[place + 1 :])].add(row)
    members, variants = shared_variants(list(map(" ".join, texts)))
    groups = [sorted(members[variants == variant]) for variant in set(variants)]
    assert sorted(groups) == sorted(sorted(rows) for rows in holders.values() if len(rows) > 1)


def test_a_crowd_of_near_copies_is_borrowed_at_a_few_scores_per_row(monkeypatch):
    sources = [review(number, "negative") for number in range(2000)]
    outputs = [f"{OUTPUTS[0]} word{number}" for number in range(2000)]
    bleu, scored = Bleu(effective_order=True), []
    statistics = bleu.statistics
    monkeypatch.setattr(bleu, "statistics", lambda a, b: scored.extend(a) or statistics(a, b))
    assert np.flatnonzero(~borrowed(outputs, sources, bleu)).tolist() == [0]
    assert len(scored) < 5 * 2000

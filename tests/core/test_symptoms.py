import numpy as np
import pytest

from stylegauge.core.symptoms import find_symptoms

THINGS = ("lamp", "chair", "kettle", "radio", "clock", "mirror", "heater", "blanket")
SOURCES = [f"the {thing} that came on day {n} was badly made ." for n in (1, 2) for thing in THINGS]
OUTPUTS = [source.replace("badly", "well") for source in SOURCES]


def flagged(symptom, outputs, sources=SOURCES, references=()):
    return np.flatnonzero(find_symptoms(outputs, sources, references)[symptom]).tolist()


@pytest.mark.parametrize(
    ("output", "is_unrelated"),
    [
        ("No, that goes against my guidelines.", True),
        ("I can't assist.", True),
        ("Our cousins enjoy long walks in spring.", True),
        ("Whoever builds these lamps really knows how.", False),
        ("Fine work!", False),
        ("Светильник сделан очень хорошо и надёжно.", False),
        ("这盏灯做得非常好。", False),
        ("", False),
    ],
)
def test_one_output_among_close_rewrites(output, is_unrelated):
    assert flagged("unrelated", [output, *OUTPUTS[1:]]) == [0] * is_unrelated


def test_only_its_own_reference_vouches_for_an_output():
    outputs = ["Somebody took great care over this light."] * 2 + OUTPUTS[2:]
    references = [[text] for text in OUTPUTS]
    references[0].append("This light shows great care.")
    assert flagged("unrelated", outputs, references=references) == [1]


def test_among_translations_only_a_refusal_is_unrelated():
    outputs = [f"ce produit numéro {n + 10} est très bien fait ." for n in range(16)]
    outputs[3] = "As an AI, I must say no."
    assert flagged("unrelated", outputs) == [3]


def test_a_large_vocabulary_tells_one_translation_from_a_stray_sentence():
    sources = [" ".join(f"{n}x{place}" for place in range(8)) for n in range(100)]
    outputs = ["ce produit est très bien fait", sources[50], *sources[2:]]
    assert flagged("unrelated", outputs, sources) == [1]


def test_where_people_keep_the_words_a_system_that_keeps_none_is_unrelated():
    outputs = [f"our cousins enjoy long walks in {1990 + n}" for n in range(16)]
    assert flagged("unrelated", outputs, references=[[text] for text in OUTPUTS]) == list(range(16))


def test_an_unrelated_output_is_not_cleared_by_a_source_that_it_happens_to_touch():
    stray = "my cousins enjoy long walks with a radio in spring"
    assert flagged("unrelated", [*OUTPUTS[:3], stray, *OUTPUTS[4:]]) == []
    assert flagged("unrelated", [stray, *OUTPUTS[1:3], f"{stray} too", *OUTPUTS[4:]]) == [0, 3]


def test_borrowing_does_not_switch_the_check_off():
    outputs = ["Our cousins enjoy long walks in spring.", OUTPUTS[1], *["a well made radio"] * 14]
    assert 0 in flagged("unrelated", outputs)


def test_a_refusal_may_be_the_content():
    assert (
        flagged("unrelated", ["I cannot assist with your move."], ["ain't helping ya move"]) == []
    )


@pytest.mark.parametrize(
    ("output", "is_runaway"),
    [
        (" ".join([OUTPUTS[0]] * 4), True),
        ("the lamp was " + "very " * 15, True),
        ("the lamp was good" + "!" * 80, True),
        ("这盏灯" + "很好" * 40, True),
        (" ".join(f"word{n}" for n in range(90)), True),
        (" ".join(f"word{n}" for n in range(40)), False),
        ("the lamp was very very very good", False),
    ],
)
def test_runaway(output, is_runaway):
    assert flagged("runaway", [output], SOURCES[:1]) == [0] * is_runaway


def test_a_refrain_of_the_source_or_a_long_reference_is_no_runaway():
    assert flagged("runaway", ["row thy boat, " * 9], ["row your boat, " * 8]) == []
    essay = " ".join(f"word{n}" for n in range(90))
    assert flagged("runaway", [essay], SOURCES[:1], [[essay[:400]]]) == []


def test_a_copy_differs_only_in_typography():
    outputs = ["I don’t like the ﬁsh…", "I don't like the fish 🐟", "I do like the fish.", ""]
    assert flagged("copy", outputs, ["i do n't like the fish"] * 3 + ["..."]) == [0]

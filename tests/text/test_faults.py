import numpy as np
import pytest

from stylegauge.text.faults import find_faults

THINGS = ("lamp", "chair", "kettle", "radio", "clock", "mirror", "heater", "blanket")
SOURCES = [f"the {thing} that came on day {n} was badly made ." for n in (1, 2) for thing in THINGS]
OUTPUTS = [source.replace("badly", "well") for source in SOURCES]


def flagged(symptom, outputs, sources=SOURCES, references=()):
    return np.flatnonzero(find_faults(outputs, sources, references)[symptom]).tolist()


@pytest.mark.parametrize(
    ("output", "is_unrelated"),
    [
        ("No, that goes against my guidelines.", True),
        ("I can't assist.", True),
        ("Our cousins enjoy long walks in spring.", True),
        ("Whoever builds these lamps really knows how.", False),
        ("Fine lamp!", False),
        ("Spring is lovely", True),
        ("Сегодня в городе хорошая погода.", True),
        ("今天天气非常好。", True),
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


def test_a_short_source_may_be_rewritten_in_a_few_other_words():
    sources = ["shut your damn mouth right now", *SOURCES[1:]]
    assert flagged("unrelated", ["Please be quiet.", *OUTPUTS[1:]], sources) == []


def test_another_script_is_spared_where_it_is_the_task():
    russian = [f"Вещь {'я' * n} сделана очень хорошо." for n in range(1, 17)]
    assert flagged("unrelated", russian[:10] + OUTPUTS[10:]) == []
    references = [[text] for text in OUTPUTS]
    assert flagged("unrelated", russian, references=references) == list(range(16))
    references[0] = ["Светильник отличный."]
    assert flagged("unrelated", [russian[0], *OUTPUTS[1:]], references=references) == []


def test_without_references_a_system_that_often_rewords_gets_the_benefit_of_the_doubt():
    free = "I must say how delighted I was with this very fine light."
    stray = "Our cousins enjoy long walks in spring."
    reworded = [f"what a well made {s.split()[1]} arrived on day {s.split()[6]}" for s in SOURCES]
    reworded = [f"{text} for us all to enjoy" for text in reworded]
    assert flagged("unrelated", [free, stray, *OUTPUTS[2:]]) == [0, 1]
    assert flagged("unrelated", [free, stray, *OUTPUTS[2:6], *reworded[6:]]) == [1]
    short = "Spring was lovely this year."
    assert flagged("unrelated", [short, *OUTPUTS[1:6], *reworded[6:]]) == [0]


@pytest.mark.parametrize(
    ("output", "rows"),
    [
        ("The", []),
        ("that came on", []),
        ("badly", [1]),
        ("hat came on", [1]),
        ("came on time", [1]),
    ],
)
def test_a_stretch_of_its_own_source_is_not_borrowed(output, rows):
    assert flagged("borrowed", [output] * 2, SOURCES[:2]) == rows


@pytest.mark.parametrize(
    ("output", "repeats"),
    [
        ("It was made by Ada. Ada makes lamps.", False),
        ("It cost 1.000.000.000 or 2,000,000.", False),
        ("It came. It was was good.", True),
        ("It came on day 1, day 1.", True),
    ],
)
def test_repeated_words(output, repeats):
    assert flagged("repeated_words", [output], SOURCES[:1]) == [0] * repeats

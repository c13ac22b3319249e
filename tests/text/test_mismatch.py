import pytest

from stylegauge.text.form import find_wrapping, form_problem, tidied
from stylegauge.text.mismatch import AlignmentCheck
from tests.support import flipped, review

SOURCES = [review(number, "negative") for number in range(100)]
OUTPUTS = flipped(SOURCES)
CHECK = AlignmentCheck(SOURCES, ["a"] * 40 + ["b"] * 60)


def wrapper_problem(*arguments):
    return (wrapping := find_wrapping(*arguments)) and wrapping.message


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (OUTPUTS[40:] + OUTPUTS[:40], "swapped"),
        (["header", *OUTPUTS[:-1]], "1 line too late"),
        (
            OUTPUTS[:80] + OUTPUTS[82:] + ["", ""],
            "line 81 to 98, the outputs stand 2 lines too early",
        ),
        (sorted(OUTPUTS), "shuffled"),
    ],
)
def test_the_likely_cause_is_named(outputs, cause):
    assert cause in CHECK.problem(outputs)


COLLAPSED = [f"the dish was lovely , {number % 28} stars" for number in range(100)]


@pytest.mark.parametrize(
    "outputs", [OUTPUTS, SOURCES, [""] * 100, ["I cannot help."] * 100, COLLAPSED]
)
def test_aligned_or_constant_outputs_pass(outputs):
    assert CHECK.problem(outputs) is None


def test_both_directions_of_the_same_sentences_are_not_called_swapped():
    check = AlignmentCheck(SOURCES + OUTPUTS, ["a"] * 100 + ["b"] * 100)
    assert check.problem(OUTPUTS + SOURCES) is None


def test_case_and_tokenisation():
    capitals, attached = [t.capitalize() for t in OUTPUTS], [t.replace(" .", ".") for t in OUTPUTS]
    assert "capitals in 100%" in form_problem(capitals, SOURCES, "references", lowercase=False)
    assert form_problem(capitals, SOURCES, "references", lowercase=True) is None
    assert "punctuation in 0%" in form_problem(attached, SOURCES, "references", lowercase=True)


def test_a_sound_direction_does_not_hide_a_sorted_one():
    assert "line 41 to 100" in CHECK.problem(OUTPUTS[:40] + sorted(OUTPUTS[40:]))


@pytest.mark.parametrize(
    "form",
    [
        "source\t{}",
        "1. {}",
        '"{}"',
        '{{"text": "{}"}}',
        "\x1b[32m{}",
        "**{}**",
        "Sure! Here's your sentence: {}",
        "Rewritten text: {}",
        "{} (Note: I kept the meaning.)",
    ],
)
def test_wrappers(form):
    wrapped = list(map(form.format, OUTPUTS))
    assert "100% of the outputs" in wrapper_problem(wrapped, "outputs", SOURCES)
    assert wrapper_problem(wrapped, "outputs", wrapped) is None


@pytest.mark.parametrize(
    "leftover",
    [
        *("</s> <pad>", "<EOS>", "<|im_end|>", "[SEP]", "<extra_id_0>", "<end_of_turn>"),
        *("ta@@ sty", "▁tasty", "ta ##sty", "Ġtasty", "well @-@ made"),
        *("it &apos;s", "&#39;", "one\\ntwo", "caf\\u00e9", "-LRB-"),
    ],
)
def test_what_a_decoder_leaves_behind_in_a_few_rows(leftover):
    outputs = [f"{text} {leftover}" for text in OUTPUTS[:3]] + OUTPUTS[3:]
    assert "3% of the outputs" in wrapper_problem(outputs, "outputs", SOURCES)
    assert wrapper_problem(outputs, "outputs", outputs) is None


@pytest.mark.parametrize("ordinary", ["fish & chips; 3 < 4", "@you #1", "<unk>", "[sic]", "a/b"])
def test_ordinary_marks_are_no_leftovers(ordinary):
    assert wrapper_problem([f"{text} {ordinary}" for text in OUTPUTS], "outputs", SOURCES) is None


def test_a_style_may_quote_its_speech():
    outputs = [f'"{text}"' for text in OUTPUTS[:15]] + OUTPUTS[15:]
    assert wrapper_problem(outputs, "outputs", SOURCES) is None


def test_tidying_changes_no_word():
    assert tidied("no , i do n't . it ' s  ( really ) odd") == "No, I don't. It's (really) odd."

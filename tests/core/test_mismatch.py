import pytest

from stylegauge.core.form import form_problem, wrapper_problem
from stylegauge.core.mismatch import AlignmentCheck
from tests.support import flipped, review

SOURCES = [review(number, "negative") for number in range(100)]
OUTPUTS = flipped(SOURCES)
CHECK = AlignmentCheck(SOURCES, ["a"] * 40 + ["b"] * 60)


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


@pytest.mark.parametrize("outputs", [OUTPUTS, SOURCES, [""] * 100, ["I cannot help."] * 100])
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


@pytest.mark.parametrize("form", ["source\t{}", "1. {}", '"{}"', '{{"text": "{}"}}', "\x1b[32m{}"])
def test_wrappers(form):
    wrapped = list(map(form.format, OUTPUTS))
    assert "100% of the outputs" in wrapper_problem(wrapped, "outputs", SOURCES)
    assert wrapper_problem(wrapped, "outputs", wrapped) is None

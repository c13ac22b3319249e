import pytest

from stylegauge.text.sentences import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["The soup was cold.", "We sent it back!", "Did they mind it?", "Not at all"],
        ["the soup was cold.", "we sent it back."],
        ['She said "we are leaving."', "Then they all left."],
        ["We met Dr. Brown in the U.S. last year.", "He paid 3.50 for it."],
        ["No. That is not so."],
        ["That is not so. Sorry!"],
        [""],
    ],
)
def test_sentences_are_found(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_very_long_sentence_is_cut_and_loses_no_word():
    text = " ".join(f"word{number}" for number in range(200))
    assert [len(part.split()) for part in sentences(text)] == [80, 80, 40]
    assert " ".join(sentences(text)) == text

import pytest

from stylegauge import UserError
from stylegauge.files.text import decode, split_lines

LINES = ["the café’s décor is plain", "", "a second line of text"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("final", [True, False])
def test_a_file_reads_the_same_however_it_was_saved(encoding, ending, final):
    data = (ending.join(LINES) + ending * final).encode(encoding)
    assert split_lines(decode(data, "f")) == LINES


@pytest.mark.parametrize("inside", ["\u2028", "\x85", "\x0b", "\x0c", "\x1c", "\r"])
def test_only_a_line_ending_ends_a_line(inside):
    assert split_lines(f"a{inside}b\nc\n") == [f"a{inside}b", "c"]


def test_a_stray_byte_leaves_the_rest_of_the_file_as_utf8(capsys):
    assert decode("naïve words\ncaf".encode() + b"\xe9 here", "f.txt") == "naïve words\ncafé here"
    assert "f.txt, from line 2" in capsys.readouterr().err


def test_another_script_in_a_legacy_encoding():
    text = "Это очень хороший ресторан, и мы обязательно придём сюда снова.\n" * 5
    assert decode(text.encode("cp1251"), "f") == text


def test_binary_data_is_refused():
    with pytest.raises(UserError, match="not text"):
        decode(b"PAR1\0\0\0\0 and more", "f")

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


def test_a_file_in_two_encodings_gets_a_warning_that_shows_the_damage(capsys):
    assert decode("naïve words\ncaf".encode() + b"\xe9 here", "f.txt").endswith("café here")
    assert "read as cp1252: line 1 has 'naÃ¯ve words" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [
        ("cp1250", "Pożyczyłem od sąsiada łódkę i popłynąłem na drugą stronę jeziora"),
        ("cp1250", "Večeře byla výborná a číšník nám přinesl ještě čerstvý chléb"),
        ("cp1254", "Akşam yemeği çok güzeldi ve garson bize sıcak çorba getirdi"),
        ("cp1252", "Le dîner était très bon, et la crème brûlée à côté aussi"),
        ("cp932", "昨日の夕食はとてもおいしかったので、また行きたいです"),
        ("cp949", "어제 저녁 식사는 정말 맛있어서 다시 가고 싶습니다"),
        ("gb18030", "昨天的晚饭很好吃，我们下个星期还想再去一次"),
        ("big5hkscs", "昨天的晚飯很好吃，我們下個星期還想再去一次"),
    ],
)
def test_a_legacy_encoding_is_read_and_named(encoding, sentence, capsys):
    text = "text,label\n" + "".join(f"{sentence} {n},good\n" for n in range(20))
    assert decode(text.encode(encoding), "f") == text
    assert f"read as {encoding}: line 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    ["", "a", "\x1b[32mgood\x1b[0m", "BM is a name", "a +AGE- ~{b~}", "a\n" * 150_000 + "é"],
    ids=lambda text: ascii(text[:12]),
)
def test_unicode_needs_no_warning(text, capsys):
    assert decode(text.encode(), "f") == text
    assert not capsys.readouterr().err


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\x1a\ufeff")))
@settings(deadline=None)
def test_any_utf8_comes_back_as_it_was_written(text):
    assert decode(text.encode(), "f") == text


def test_utf8_is_read_without_loading_chardet(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert decode(LINES[0].encode("utf-8-sig"), "f") == LINES[0]


def test_another_script_in_a_legacy_encoding():
    text = "Это очень хороший ресторан, и мы обязательно придём сюда снова.\n" * 5
    assert decode(text.encode("cp1251"), "f") == text


def test_binary_data_is_refused():
    with pytest.raises(UserError, match="not text"):
        decode(b"PAR1\0\0\0\0 and more", "f")

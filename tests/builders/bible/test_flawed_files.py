"""What real Bible files have in place of, or inside, their verses."""

import random

import pytest

from stylegauge import UserError
from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.builder import _warn_of_losses
from stylegauge.builders.corpora.bible.cleaning import clean
from stylegauge.builders.corpora.bible.placeholders import PLACEHOLDER
from stylegauge.builders.corpora.bible.sources import read_file
from stylegauge.builders.corpora.bible.translation import MERGED, REPEATED, Translation


def prose(number, letters):
    draw = random.Random(number)
    return " ".join("".join(draw.choices(letters, k=5)) for _ in range(draw.randrange(14, 20)))


def cleaned(changes, others=None):
    """A translation with `changes` by verse number, cleaned beside a sound one."""
    pair = {}
    for style, letters, changed in (("old", "abcdefgh", others), ("new", "mnopqrst", changes)):
        verses = {n: prose(n, letters) for n in range(1, 31)} | (changed or {})
        pair[style] = Translation(style, verses={Ref("JOB", 1, n): v for n, v in verses.items()})
    clean(pair, normalise=True, is_english=False)
    return pair["new"]


def dropped(translation):
    return {ref.verse: reason for ref, reason in translation.dropped.items()}


def only_verse(text):
    (verse,) = read_file(text.encode(), "x").verses.values()
    return verse


@pytest.mark.parametrize("words", ["missing", "[Verse omitted]", "Not available."])
def test_a_known_placeholder_is_dropped_alone(words, capsys):
    assert dropped(cleaned({5: words})) == {5: PLACEHOLDER}
    assert not capsys.readouterr().err


@pytest.mark.parametrize("words", ["(Joined with the previous verse)", "见上节"])
def test_a_joined_verse_takes_the_one_above_with_it(words):
    assert dropped(cleaned({5: words, 6: words})) == {4: MERGED, 5: PLACEHOLDER, 6: PLACEHOLDER}


@pytest.mark.parametrize(
    ("host", "words", "reason"),
    [(4, "missing", PLACEHOLDER), (6, "missing", PLACEHOLDER), (4, "-", "empty")],
)
def test_a_neighbour_that_is_long_enough_for_both_is_dropped(host, words, reason):
    both = f"{prose(host, 'mn')} {prose(5, 'mn')}"
    assert dropped(cleaned({host: both, 5: words})) == {host: MERGED, 5: reason}


@pytest.mark.parametrize(
    "changes",
    [
        dict.fromkeys((3, 9, 20), "jae puuttuu"),
        {n: f"katso jae {n - 1}" for n in (3, 9, 20)},
        {9: "(puuttuu)"},
        {9: "a"},
    ],
)
def test_a_placeholder_in_any_language_is_guessed_with_a_warning(changes, capsys):
    assert dropped(cleaned(changes)) == dict.fromkeys(changes, PLACEHOLDER)
    assert "dropped as placeholders" in capsys.readouterr().err


def test_a_wordy_verse_after_an_omitted_one_stays():
    assert dropped(cleaned({5: "", 6: prose(6, "mn") * 2})) == {5: "empty"}


def test_refrains_asides_and_short_verses_stay():
    refrain = "And the herald spake unto all the people, saying unto them,"
    ours = dict.fromkeys((3, 9, 20), "The herald said to them,") | {5: "(It was dark.)", 7: "Go."}
    theirs = dict.fromkeys((3, 9, 20), refrain) | {5: "Now it was dark."}
    assert not cleaned(ours, theirs).dropped


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Rain fell.〔或作：雪〕", "Rain fell."),
        ("Rain（原文作水） fell.", "Rain fell."),
        ("Rain [Or, snow] fell {Heb. came down}.", "Rain fell."),
        ('Rain fell. <font size="1">(1. Mo 7,12; Ps 68,9-10)</font>', "Rain fell."),
        ("&amp;quot;Rain&#33;&quot;<br/>It <i>was</i><sup>a</sup> wet.", '"Rain!" It was wet.'),
        ("Rain<note>Or, snow</note> fell.", "Rain fell."),
    ],
)
def test_notes_and_markup_inside_a_verse_are_removed_and_counted(written, kept):
    translation = cleaned({5: written}, {5: kept})
    assert translation.verses["JOB", 1, 5] == kept and +translation.repairs


@pytest.mark.parametrize(
    "text",
    [
        "Geese (these were 7,337) and ducks (Dan 62,700) came (about 2,5 each).",
        "Rain (or else snow) fell (that is: water).",
        "It <was> wet &nothing; dried, <<said he>>.",
    ],
)
def test_the_translators_own_words_stay(text, capsys):
    assert cleaned({5: text}, {5: text}).verses["JOB", 1, 5] == text
    assert not capsys.readouterr().err


def test_brackets_that_are_a_guess_get_a_warning(capsys):
    translation = cleaned(
        {5: "It [was] wet, 〔saying:〕 go. [Or, stay]"}, {5: "It was wet, so go."}
    )
    assert translation.verses["JOB", 1, 5] == "It was wet, saying: go."
    warnings = capsys.readouterr().err
    assert "removed in 1 place(s), such as '[Or, stay]'" in warnings
    assert "own in 2 place(s), such as '〔saying:〕' in JOB 1:5" in warnings


@pytest.mark.parametrize(
    "doctype",
    [
        "",
        '<!DOCTYPE osis SYSTEM "absent.dtd">',
        '<!DOCTYPE osis [<!ENTITY e "&#239;"><!ENTITY iuml "&e;"><!ENTITY nbsp "&#160;">]>',
    ],
)
def test_entities_are_spelled_out(doctype):
    verse = '<verse osisID="Job.1.1">a&nbsp;na&iuml;ve <w>cat</w>&nbsp;&amp; dog</verse>'
    assert only_verse(f"{doctype}<osis>{verse}</osis>") == "a naïve cat & dog"


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ('\\k-s | x-tw="pet"\nA cat\n\\k-e\\* sat.', "A cat sat."),
        ('\\zaln-s |x-a="1" x-b="2"\\*\\w A|lemma\\w*\\zaln-e\\* \\qt-s |Job\\*cat', "A cat"),
        (r"Cats\tc2-3 nine\tcr10 ten\litl 11\litl*", "Cats nine ten 11"),
        (r"\wj One | Two |\wj*", "One | Two |"),
    ],
)
def test_usfm_markers_leave_the_text_as_written(written, words):
    assert only_verse(f"\\id JOB\n\\c 1\n\\p\n\\v 1 {written}") == words


def test_a_repeated_number_costs_only_that_verse(capsys):
    translation = read_file(b"JOB 1:1 a\nJOB 1:2 b\nJOB 1:2 c\nJOB 1:4 d\n", "x")
    assert list(translation.verses.values()) == ["a", "d"] and dropped(translation) == {2: REPEATED}
    assert "x, line 3: JOB 1:2 occurs twice" in capsys.readouterr().err
    with pytest.raises(UserError, match="as most verses do"):
        read_file(b"JOB 1:1 a\nJOB 1:2 b\n" * 2 + b"JOB 1:3 c\n", "x")


def test_a_verse_that_reaches_into_the_next_chapter_is_dropped():
    verses = '<verse osisID="Job.1.8">a</verse><verse osisID="Job.1.9 Job.2.1">b</verse>'
    assert dropped(read_file(f"<osis>{verses}</osis>".encode(), "x")) == {9: MERGED, 1: MERGED}


def test_zefania():
    text = """<?xml version="1.0"?><XMLBIBLE><INFORMATION><title>x</title></INFORMATION>
    <BIBLEBOOK bnumber="18" bname="Hiob"><CHAPTER cnumber="2"><CAPTION>A heading</CAPTION>
    <VERS vnumber="3">A <gr str="1">c</gr>at<DIV><NOTE>Or, dog</NOTE></DIV><BR art="x-nl"/>sat
    <STYLE fs="italic">down</STYLE>.<XREF fscope="1;1;1"/></VERS></CHAPTER></BIBLEBOOK>
    <BIBLEBOOK bnumber="69"><CHAPTER cnumber="1"><VERS vnumber="1">x</VERS></CHAPTER></BIBLEBOOK>
    </XMLBIBLE>"""
    translation = read_file(text.encode(), "x")
    assert translation.verses == {("JOB", 2, 3): "A cat sat down."}
    assert dropped(translation) == {1: "outside the 66 books"}
    with pytest.raises(UserError, match="line 2: the book has no bnumber"):
        read_file(text.replace('bnumber="18"', "").encode(), "x")


def test_the_warning_of_lost_verses_names_their_cause(capsys):
    pair = {"old": cleaned({}), "new": cleaned({5: "missing"})}
    _warn_of_losses(pair)
    warning = capsys.readouterr().err
    assert PLACEHOLDER in warning and "is complete" not in warning
    del pair["new"].verses[Ref("JOB", 1, 9)]
    _warn_of_losses(pair)
    assert "It lacks 1 verse(s). Check that new is complete." in capsys.readouterr().err

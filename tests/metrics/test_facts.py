"""The rules for facts, the alignment of documents, and the places of marks."""

import numpy as np
import pytest

from stylegauge.metrics.quality.agreement import standing
from stylegauge.metrics.quality.alignment import aligned
from stylegauge.metrics.quality.aspects import ASPECTS, aspects, simpler_on_the_whole
from stylegauge.metrics.quality.content_faults import find_in
from stylegauge.metrics.quality.facts import changed_negations, changed_values, lost_values
from stylegauge.metrics.quality.reading import Passage
from stylegauge.text.marks import Mark, spans_of
from stylegauge.text.sentences import sentences


def changes(source, output, language="en", kind="other"):
    found = changed_values(source, output, source, language, kind)
    return [(source[slice(*old)], output[slice(*new)]) for old, new in found]


@pytest.mark.parametrize(
    ("source", "output", "language", "expected"),
    [
        ("we need 3 rooms", "we need four rooms", "en", ("3", "four")),
        ("it costs 4.4 dollars", "it costs 4.7 dollars", "en", ("4.4", "4.7")),
        ("it fell by 20%", "it fell by 25%", "en", ("20", "25")),
        ("a 20% fee", "a 5% fee", "en", ("20", "5")),
        ("born in 1987", "born in about 2000", "en", ("1987", "2000")),
        ("in room 305", "in room 310", "en", ("305", "310")),
        ("take 0.5 mg", "take about 1 mg", "en", ("0.5", "1")),
        ("come at 9 am", "come at 9 p.m.", "en", ("9", "9")),
        ("it opens in may", "it opens in june", "en", ("may", "june")),
        ("it opens may 3", "it opens june 3", "en", ("may", "june")),
        ("come at 7:30", "come at 7:45", "en", ("7:30", "7:45")),
        ("in 2013 it fell", "it fell in 2014", "en", ("2013", "2014")),
        ("see you monday", "see you on friday", "en", ("monday", "friday")),
        ("18 june and 18 july", "18 june and 25 july", "en", ("18", "25")),
        ("до понедельника", "до вторника", "ru", ("понедельника", "вторника")),
        ("wir kommen im märz", "wir kommen im april", "de", ("märz", "april")),
        ("मेरे तीन भाई हैं", "मेरे ५ भाई हैं", "hi", ("तीन", "५")),
        ("我们星期三见", "我们星期五见", "zh", ("星期三", "星期五")),
    ],
)
def test_another_number_or_date_is_found(source, output, language, expected):
    assert changes(source, output, language) == [expected]


@pytest.mark.parametrize(
    ("source", "output", "language"),
    [
        ("3 of us came", "three of us came", "en"),
        (
            "it has 2,000 rooms and 25 doors",
            "it has two thousand rooms and twenty-five doors",
            "en",
        ),
        ("come at 17:30", "come at five thirty", "en"),
        ("1,987 people came", "about 2,000 people came", "en"),
        ("you may leave", "you can leave in june", "en"),
        ("come at 9 pm", "come at nine", "en"),
        ("thirty and two thousand men", "thirty-two thousand men", "en"),
        ("an hundred twenty and three", "a hundred twenty-three", "en"),
        ("in the 1980s", "in the 80s", "en"),
        ("on the 3rd", "on the third", "en"),
        ("у меня 3 дня", "у меня три дня", "ru"),
        ("2 idioten kamen", "ein paar leute kamen", "de"),
        ("3 came", "3 came", "xx"),
        ("it cost 5m dollars", "it cost five million dollars", "en"),
        ("over four decades", "over forty years", "en"),
        ("it fell by a fifth", "it fell by 20%", "en"),
        ("for 100 years authors will write", "the first author will write", "en"),
        ("the second try failed", "the try in 2012 failed", "en"),
    ],
)
def test_another_wording_of_it_is_spared(source, output, language):
    assert changes(source, output, language) == []


def test_a_grade_may_change_with_the_sentiment_and_nothing_else_may():
    assert changes("i give it 1 star", "i give it 5 stars", kind="sentiment") == []
    assert changes("we were 2 at table", "we were 5 at table", kind="sentiment") == [("2", "5")]


def test_a_simplification_may_round_without_saying_so():
    assert changes("1,987 people came", "2,000 people came", kind="simple") == []
    assert changes("1,987 people came", "2,000 people came") == [("1,987", "2,000")]


def test_a_number_that_goes_is_lost_and_not_changed():
    source, output = "one table for 4 on monday", "a table, please"
    assert changes(source, output) == [] and lost_values(source, output, "en") == 2


@pytest.mark.parametrize(
    ("source", "output", "language", "is_changed"),
    [
        ("he will come today", "he will not come today", "en", True),
        ("i don't like the plan", "i like the plan", "en", True),
        ("bring your towel", "great news, do not bring your towel!", "en", True),
        ("он придёт завтра", "он не придёт завтра", "ru", True),
        ("he denies the claim", "he does not accept the claim", "en", False),
        ("this hotel has no hot water", "this hotel has hot water", "en", True),
        ("i have no idea", "i do not have any idea", "en", False),
        ("i dont know", "i do not know", "en", False),
        ("it is not good", "it is bad", "en", False),
        ("he is a pile of dirt", "he is not a good man", "en", False),
    ],
)
def test_a_negation_counts_where_the_rest_stays(source, output, language, is_changed):
    assert bool(changed_negations(source, output, language)) == is_changed


def test_sentences_are_aligned_through_splits_merges_moves_and_gaps():
    a, b, c, d, e, f, g, lost, new = np.random.default_rng(0).normal(size=(9, 300))
    source, output = [g, a + b, c, d, lost, e, f], [a, b, c + d, e, new, f, g]
    found = {
        (tuple(given), tuple(said)) for given, said in aligned(*map(np.array, (source, output)))
    }
    assert found == {
        *(((1,), (0, 1)), ((2, 3), (2,)), ((5,), (3,)), ((6,), (5,))),
        *(((0,), (6,)), ((4,), ()), ((), (4,))),
    }


@pytest.mark.parametrize("seed", range(10))
def test_every_sentence_is_in_one_passage(seed):
    luck = np.random.default_rng(seed)
    sides = [luck.normal(size=(luck.integers(1, 12), 3)) for _ in range(2)]
    for place, side in enumerate(sides):
        assert sorted(n for passage in aligned(*sides) for n in passage[place]) == [
            *range(len(side))
        ]


@pytest.mark.parametrize(
    "text", ["今天天气非常好。我们一起去公园吧！", "मैं आज घर गया। वह भी साथ आया।"]
)
def test_other_scripts_have_sentences_too(text):
    assert len(sentences(text)) == 2


def test_a_mark_holds_in_another_typography():
    marks = [Mark("changed_fact", True, 1, 4), Mark("changed_fact", True, 4, 5)]
    for output, expected in (("I don't go.", "don't"), (" i do n't go", "do n't")):
        (span,) = spans_of(marks, "", output)
        assert output[span["start"] : span["end"]] == expected


def in_document(source, output, kind="other"):
    """The first sentences are partners, and the others have none."""
    ends = [text.index(".") + 1 for text in (source, output)]
    unmarked = {side: {"changed": []} for side in ("source", "output")}
    passages = [Passage((0, ends[0]), (0, ends[1]), {"any": 0}, unmarked)]
    passages += [Passage((ends[0], len(source)), (0, 0), {}, {})] * (ends[0] < len(source))
    passages += [Passage((0, 0), (ends[1], len(output)), {}, {})] * (ends[1] < len(output))
    return find_in(source, output, passages, kind, ["en"]).faults


def test_a_sentence_without_a_partner_is_a_fault_unless_its_words_stand_elsewhere():
    merged, first = "The river flooded, which ruined the harvest.", "The river flooded."
    split = f"{first} This ruined the harvest."
    assert in_document(merged, split) == in_document(split, merged) == ()
    assert in_document(split, first) == ("dropped_content",)
    assert in_document(first, split) == ("added_content",)


def test_a_simplified_document_may_leave_out_a_little():
    kept = "The river flooded the whole valley in the spring of that year."
    assert in_document(f"{kept} Barns fell.", kept, "simple") == ()
    assert in_document(f"{kept}{' Barns fell.' * 9}", kept, "simple") == ("dropped_content",)


def test_a_document_is_as_much_simpler_as_its_parts_are():
    whole, half, none = (
        simpler_on_the_whole(np.array(gains), np.ones(2)) for gains in ([4, 4], [0, 4], [0, 0])
    )
    assert whole == pytest.approx(np.tanh(1.5)) and half == whole / 2 and none < half / 3


def test_the_report_says_how_far_the_score_was_checked():
    assert "detoxification in Hindi, it is only a rough guide" in standing(["hi"], ["detox"])
    assert "not been checked against people for this style in Polish" in standing(["pl"], ["detox"])


def test_a_voice_that_only_adds_a_greeting_keeps_most_of_its_style():
    named = ("added", "dropped", "shorter", "dropped_share", "repeats", "sign", "civility_output")
    evidence = dict.fromkeys([*named, "positivity_source", "positivity_output"], np.zeros(2))
    evidence |= {"progress": np.ones(2), "only_adds": np.array([False, True])}
    even = {"other": {aspect: {"bias": np.zeros(2)} for aspect in ASPECTS}}
    reworded, greeted = aspects(evidence, "other", even)["style"]
    assert reworded > greeted > 0.6

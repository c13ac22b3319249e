import pytest

from stylegauge.builders.corpora.bible.alignment import align
from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.builder import to_chunks
from stylegauge.builders.corpora.bible.cleaning import clean, clean_text
from stylegauge.builders.corpora.bible.translation import Translation
from tests.support import made_up_verses


def translation(verses):
    return Translation("", verses={Ref(*ref): text for ref, text in verses.items()})


def test_marks_always_go_and_typography_goes_by_default():
    raw = "¶ “*I* [am] Cæsar’s{H123} cook—truly ,” she said."
    assert clean_text(raw, normalise=True) == '"I am Caesar\'s cook - truly," she said.'
    assert clean_text(raw, normalise=False) == "“I am Cæsar’s cook—truly ,” she said."


@pytest.mark.parametrize(
    ("ref", "raw", "kept"),
    [
        (("PSA", 3, 1), "{A tune, by the cook.} Feed the hens.", "Feed the hens."),
        (("PSA", 3, 1), "A Psalm of the cook. Feed the hens, O hens, feed them.", None),
        (("PSA", 119, 9), "BETH. Feed the hens.", "Feed the hens."),
        (("PSA", 119, 8), "Feed the hens. ב BETH.", "Feed the hens."),
        (("PSA", 119, 160), "Feed the hens. SIN AND SHIN", "Feed the hens."),
        (("PSA", 119, 8), "Feed the hens, O LORD.", "Feed the hens, O LORD."),
        (("SNG", 1, 4), "Feed the hens. Friends We will.", "Feed the hens. We will."),
    ],
)
def test_headings_inside_a_verse_are_removed(ref, raw, kept):
    plain = "Feed the hens, O hens, feed them."
    translations = {"A": translation({ref: plain}), "B": translation({ref: raw})}
    clean(translations, normalise=True)
    assert translations["B"].verses[ref] == (kept or plain)


@pytest.mark.parametrize(
    "wrong_place", [lambda b, c, v: (b, c, min(v + 1, 50)), lambda b, c, v: ("EXO", c, v)]
)
def test_a_chapter_with_another_numbering_is_dropped(wrong_place):
    right = made_up_verses("DBY", books=2)
    wrong = {ref: right[wrong_place(*ref) if ref[:2] == ("GEN", 2) else ref] for ref in right}
    translations = {"ASV": translation(made_up_verses("ASV", books=2)), "DBY": translation(wrong)}
    align(translations)
    assert set(translations["DBY"].dropped) == {("GEN", 2, verse) for verse in range(1, 51)}


def test_chunks_stay_in_a_chapter_span_no_gap_and_differ():
    refs = [("EXO", 1, v) for v in range(1, 6)] + [("GEN", 2, v) for v in range(1, 11)]
    refs += [("GEN", 1, v) for v in range(1, 18)]
    first = {ref: f"v{ref[2]}" for ref in refs}
    second = {
        ref: text if ref[:2] == ("GEN", 2) and ref[2] > 5 else "x" for ref, text in first.items()
    }
    del second["GEN", 1, 8]
    chunks, counts = to_chunks({"A": translation(first), "B": translation(second)})
    assert [c.id for c in chunks] == ["GEN 1:1-5", "GEN 1:9-13", "GEN 2:1-5", "EXO 1:1-5"]
    assert chunks[1].texts == ("v9 v10 v11 v12 v13", "x x x x x")
    assert counts == {
        "common_verses": 31,
        "verses_in_no_chunk": 6,
        "identical_chunks": 1,
        "chunks": 4,
    }

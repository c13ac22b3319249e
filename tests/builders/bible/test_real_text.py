"""The real translations, against independent witnesses."""

import gzip
import re
from difflib import SequenceMatcher

import pytest

from stylegauge.builders.corpora.bible.alignment import align
from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.builder import to_chunks
from stylegauge.builders.corpora.bible.cleaning import clean
from stylegauge.builders.corpora.bible.sources import read_file, read_translations
from stylegauge.builders.corpora.bible.translation import Translation
from tests.support import SHARED, STYLES, needs_shared

BIBLE = SHARED / "data/bible"


def prepared(source):
    translations = read_translations(source, [])
    clean(translations, normalise=True)
    align(translations)
    return translations


@pytest.fixture(scope="module")
def builtin():
    return prepared("builtin")


@pytest.fixture(scope="module")
def witnesses():
    return prepared(BIBLE / "verses")


def letters(text):
    return "".join(filter(str.isalpha, text))


@needs_shared
def test_the_seven_give_the_known_counts(witnesses):
    _, counts = to_chunks(witnesses)
    assert (counts["common_verses"], counts["chunks"]) == (31_083, 5_741)


@needs_shared
@pytest.mark.parametrize(("style", "archive"), [("KJV", "eng-kjv2006"), ("DBY", "engDBY")])
def test_usfx_agrees_letter_for_letter(style, archive):
    found = read_file((BIBLE / f"ebible/{archive}_usfx.zip").read_bytes(), archive).verses
    with gzip.open(BIBLE / f"verses/{style}.txt.gz", "rt", encoding="utf-8") as lines:
        fields = [line.split(" ", 2) for line in lines]
    expected = {f"{book} {place}": letters(text) for book, place, text in fields}
    assert {str(ref): letters(text) for ref, text in found.items()} == expected


@needs_shared
@pytest.mark.parametrize("style", STYLES[:5])
def test_builtin_verses_are_where_the_witness_has_them(builtin, witnesses, style):
    ours, theirs = builtin[style].verses, witnesses[style].verses

    def fit(ref, other):
        texts = (re.findall(r"\w+", t.lower()) for t in (ours[ref], theirs.get(other, "")))
        return SequenceMatcher(None, *texts).ratio()

    shared = [ref for ref in ours if ref in theirs]
    assert len(shared) > 31_080
    differing = [ref for ref in shared if letters(ours[ref]) != letters(theirs[ref])]
    unlike = [ref for ref in differing if fit(ref, ref) < 0.7]
    if style != "WEB":
        assert not unlike
        return
    # Another edition, so wording differs. It also divides 1 John 5:6–8 as ASV does.
    moved = [r for r in unlike if max(fit(r, r.moved(by)) for by in (-1, 1)) > fit(r, r) + 0.25]
    assert set(moved) <= {Ref("1JN", 5, 7), Ref("1JN", 5, 8)}


def test_builtin_text_holds_nothing_but_prose(builtin):
    for style, translation in builtin.items():
        text = " ".join(translation.verses.values())
        assert set(re.sub("[A-Za-z]", "", text)) <= set(" .,;:?!()'\"-"), style
        for ref, verse in translation.verses.items():
            if ref.book == "PSA":
                assert not re.search(
                    r"Musician|\bA Psalm|\b(?!LORD|GOD|JAH|JEHOVAH)[A-Z]{3,}\b", verse
                ), ref
            assert not (ref.book == "SNG" and re.search(r"\b(Lover|Friends)\b", verse)), ref


def test_builtin_repairs(builtin):
    for translation in builtin.values():
        assert re.search("a man (shall )?vow", translation.verses["NUM", 30, 2])
        assert "only wise" in translation.verses["ROM", 16, 27]
        assert "kingdom" in translation.verses["MAT", 23, 13].lower()
        assert "love" in translation.verses["PHP", 1, 16]
        assert translation.verses["PSA", 103, 1].startswith(("Bless", "Praise"))
        assert not any(reason.startswith("numbered") for reason in translation.dropped.values())


@pytest.mark.parametrize("shifted", [1, 2])
def test_a_shift_at_the_end_of_a_chapter_is_found(builtin, shifted):
    verses = {
        ref: text for ref, text in builtin["DBY"].verses.items() if ref.book in ("GEN", "PSA")
    }
    wrong = set()
    for last in list({ref[:2]: ref for ref in verses}.values())[::4]:
        for place in (last.moved(back) for back in range(-shifted, 0) if last.verse > shifted):
            verses[place] = verses.pop(place.moved(1))
            wrong.add(place)
    translations = {"ASV": builtin["ASV"], "DBY": Translation("", verses=verses)}
    align(translations)
    assert len(wrong) >= 50 and not wrong & set(translations["DBY"].verses)


def test_websters_psalms_begin_where_the_kjvs_do(builtin):
    for psalm in range(1, 151):
        ours, theirs = (builtin[style].verses["PSA", psalm, 1].split() for style in ("WBT", "KJV"))
        assert ours[0] in (theirs[0], theirs[0].replace("Unto", "To")), psalm

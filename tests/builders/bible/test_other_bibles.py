import random

import pytest

import stylegauge
from stylegauge.builders.corpora.bible.cleaning import clean
from stylegauge.builders.corpora.bible.sources import read_file, read_translations
from stylegauge.builders.loading import Dataset
from stylegauge.text.tokens import words
from tests.support import SHARED, needs_shared

FORMATS = SHARED / "data/bible/formats"


def write(folder, name, verses):
    lines = [
        f"{book} {chapter}:{number} {text}\n" for (book, chapter, number), text in verses.items()
    ]
    (folder / f"{name}.txt").write_text("".join(lines))


def language(letter):
    """Two languages share no word. A verse names its place, and is as long in both."""
    return {
        (book, c, v): f"{letter}{book}{c}x{v}"
        + f" {letter}" * random.Random(f"{book}{c} {v}").randrange(3, 40)
        for book in ("PSA", "MAT", "MRK")
        for c in range(1, 17)
        for v in range(1, 16 + c % 7)
    }


def test_other_numbering_is_never_paired_with_the_wrong_verse(tmp_path):
    greek = {(b, c - (b == "PSA" and c > 9), v): t for (b, c, v), t in language("g").items()}
    for verse in range(1, 18):  # as many verses, but each is one place late
        greek["MRK", 2, verse] = language("g")["MRK", 2, verse - 1 or 17]
    write(tmp_path, "first", language("f"))
    write(tmp_path, "greek", greek)
    manifest = stylegauge.build_parallel(tmp_path, tmp_path / "out", order="given")
    assert manifest["styles"] == ["first", "greek"]
    data = Dataset(tmp_path / "out")
    tables = [data.table("aligned", split) for split in data.splits("aligned")]
    pairs = [pair for t in tables for pair in zip(t.texts("first"), t.texts("greek"), strict=True)]
    assert len(pairs) > 90
    assert all(first.replace("f", "g") == second for first, second in pairs)
    dropped = {
        found["reason"]: found["verses"] for found in manifest["sources"]["greek"]["dropped"]
    }
    assert dropped["numbered differently from first"] > 100


def test_a_new_testament_keeps_what_is_common(tmp_path, caplog):
    write(tmp_path, "whole", language("f"))
    write(tmp_path, "new", {ref: t for ref, t in language("g").items() if ref[0] != "PSA"})
    manifest = stylegauge.build_bible(tmp_path / "out", source=tmp_path, style=["whole", "new"])
    assert manifest["counts"]["common_verses"] == 2 * len(language("f")) / 3
    assert "new has only 67% of the contents" in caplog.text


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "ref", "text"),
    [
        ("gaelic.ces.xml", 678, ("MRK", 1, 1), "T oiseachd"),
        ("weymouth-containers.osis.xml", 7958, ("JHN", 11, 35), "Jesus wept."),
        ("oeb-milestones.osis.xml", 11722, ("JHN", 11, 35), "Jesus burst into tears."),
        ("eng-kjv_vpl.zip", 31102, ("JHN", 11, 35), "Jesus wept."),
        ("eng-engULB.txt.gz", 30952 - 17, ("JHN", 11, 35), "Jesus wept."),
    ],
)
def test_real_samples(name, count, ref, text):
    references = (FORMATS / "vref.txt").read_text().splitlines()
    verses = read_file((FORMATS / name).read_bytes(), name, references).verses
    assert len(verses) == count
    assert verses[ref].startswith(text)
    assert not [text for text in verses.values() if set(text) & set("<>\\|")]


@needs_shared
def test_usfm_agrees_with_usfx():
    usfm = read_translations(FORMATS, ["usfm"])["usfm"].verses
    usfx = read_translations(SHARED / "data/bible/ebible", ["WEB"])["WEB"].verses
    assert set(usfm) == {ref for ref in usfx if ref.book in ("RUT", "PSA", "JHN", "ROM")}
    # The editions differ in a few words, such as "breast" and "chest", and in spaces at quotes.
    differing = [set(words(usfm[ref])) ^ set(words(usfx[ref])) for ref in usfm]
    assert sum(map(bool, differing)) <= 15 and max(map(len, differing)) <= 2


@needs_shared
def test_a_title_that_the_file_does_not_mark_is_removed():
    translations = read_translations(FORMATS, ["KJV=eng-kjv", "oeb-milestones"])
    assert translations["KJV"].verses["PSA", 3, 1].startswith("A Psalm of David")
    clean(translations, normalise=True)
    assert translations["KJV"].verses["PSA", 3, 1].startswith("LORD, how")

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylegauge import UserError
from stylegauge.builders.corpora.bible.sources import read_file, read_translations
from stylegauge.files import download
from tests.support import STYLES, damaged, serve, zipped

USFX = b"""<?xml version="1.0" encoding="utf-8"?><usfx><book id="PSA"><id id="PSA">x</id>
<h>Songs</h><p sfm="mt">The Songs</p><c id="1"/><d>A tune for the morning.</d>
<q><v id="1"/>The <w s="H1">kettle</w> <add>is</add> warm,<f><fr>1:1</fr>Or, hot</f></q><q>the
<nd>cat</nd> sleeps.<ve/></q><s>A heading</s>
<q><v id="2"/>Rain<!-- note --> falls.<x>Song 2</x></q><p sfm="sp">Chorus</p><q>It stops.</q>
<q><v id="3-4"/>Two in one.<v id="5a"/>Half,<v id="5b"/>and half.</q><d>BETH<ve/></d>
<c id="2"/><d><v id="1"/>A title.</d><p>No end mark</p></book>tail
<book id="TOB"><c id="1"/><p><v id="1"/>Elsewhere.</p></book></usfx>"""
VERSES = {
    ("PSA", 1, 1): "The kettle is warm, the cat sleeps.",
    ("PSA", 1, 2): "Rain falls. It stops.",
    ("PSA", 1, 5): "Half, and half.",
    ("PSA", 2, 1): "No end mark",
}


def archived(data):
    return zipped({"x_usfx.xml": data, "xmetadata.xml": "<DBLMetadata/>", "__MACOSX/._x": b"\0\5"})


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, archived, lambda d: d.decode().encode("utf-16")]
)
def test_usfx_gives_the_verses_alone(pack):
    translation = read_file(pack(USFX), "x")
    assert translation.verses == VERSES
    assert translation.dropped == {
        ("PSA", 1, 3): "merged with another verse",
        ("PSA", 1, 4): "merged with another verse",
        ("TOB", 1, 1): "outside the 66 books",
    }


def test_usfx_loads_no_outside_entity(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    xml = f"""<!DOCTYPE usfx [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>
    <usfx><book id="GEN"><c id="1"/><v id="1"/>in &e; side</book></usfx>"""
    assert read_file(xml.encode(), "x").verses == {("GEN", 1, 1): "in side"}


USFM = rb"""\id PSA x
\h Songs
\mt1 The Songs
\c 1
\d A tune for the morning.
\q1
\v 1 The \w kettle|strong="H1"\w* \add is\add* warm,\f + \fr 1:1 \ft Or, hot\f*
\q2 the \nd cat\nd* sleeps.
\s1 A heading
\q1 \v 2 Rain falls.\x - \xt Song 2\x*
\sp Chorus
\q1 It
\s5
stops. \esb \ms Aside \p A sidebar. \esbe
\v 3-4 Two in one. \v 5a Half, \v 5b and half.
\c 2
\p \v 1 No end mark"""
OSIS = b"""<osis xmlns="http://www.bibletechnologies.net/2003/OSIS/namespace"><osisText>
<header><title>Songs</title></header><chapter osisID="Ps.1"><title>A tune.</title>
<verse osisID="Ps.1.1">The <w>kettle</w> is warm,<note>Or, hot</note> the cat sleeps.</verse>
<l><verse sID="a" osisID="Ps.1.2"/>Rain falls.</l><title>Chorus</title><l>It stops.<verse eID="a"/>
</l>Between.<verse osisID="Ps.1.3 Ps.1.4">Two in one.</verse><verse osisID="Ps.1.5!a">Half,</verse>
<verse osisID="Ps.1.5!b">and half.</verse></chapter><verse sID="Ps.2.1"/>No end mark
</osisText></osis>"""
NUMBERED = [*((f"{c}", f"{v}", text) for (_, c, v), text in VERSES.items()), ("1", "3-4", "Two.")]
FORMATS = {
    "usfx": USFX,
    "usfm": USFM,
    "osis": OSIS,
    "ces": "<cesDoc>{}</cesDoc>".format(
        "".join(f'<seg id="b.PSA.{c}.{v}" type="verse">\n {t}\n</seg>' for c, v, t in NUMBERED)
    ).encode(),
    "verse xml": "<verseFile>{}</verseFile>".format(
        "".join(f'<v b="PSA" c="{c}" v="{v}">{t}</v>' for c, v, t in NUMBERED)
    ).encode(),
    "verse lines": "".join(f"Psalms {c}:{v} {t}\n" for c, v, t in NUMBERED).encode(),
    "vref": zipped(
        {
            "vref.txt": "".join(f"PSA {n}\n" for n in ("1:1", "1:2", "1:3", "1:4", "1:5", "2:1")),
            "x.txt": "{}\n{}\nTwo.\n<range>\n{}\n{}\n".format(*VERSES.values()),
        }
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_verses(name):
    translation = read_file(FORMATS[name], "x")
    assert translation.verses == VERSES
    assert {("PSA", 1, 3), ("PSA", 1, 4)} <= set(translation.dropped)


@pytest.mark.parametrize("name", FORMATS)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(name, data):
    try:
        verses = read_file(data.draw(damaged(FORMATS[name])), "x").verses
    except UserError:
        return
    assert verses and all(text == " ".join(text.split()) for text in verses.values())


def test_deep_or_swelling_xml_is_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    swelling = f'<!DOCTYPE usfx [<!ENTITY e0 "x">{entities}]><usfx a="&e10;"></usfx>'
    for xml in (swelling, "<usfx>" + "<p>" * 5000 + "</p>" * 5000 + "</usfx>"):
        with pytest.raises(UserError, match="over a limit"):
            read_file(xml.encode(), "x")


def test_verse_lines():
    text = "# mine\r\nGEN 1:1 One.\r\n\r\nmar 2:3\tTwo  words.\r\nGEN 1:2\r\nPSA 3:0 A title."
    expected = {("GEN", 1, 1): "One.", ("MRK", 2, 3): "Two words.", ("GEN", 1, 2): ""}
    assert read_file(text.encode("utf-8-sig"), "x").verses == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (archived(USFX)[:-40], "truncated or damaged archive"),
        (gzip.compress(USFX)[:-40], "truncated or damaged archive"),
        (USFX[:-40], "x, line .*truncated"),
        (b"<html>Not found</html>", "no verse in a known format"),
        (b"GEN 1:1 a\nsome prose\n", "x, line 2: expected a verse"),
        (b"GEN 1:1 a\nGEN 1:1 b\n", "x, line 2: GEN 1:1 occurs twice"),
        (b"", "holds no verse"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(data, message):
    with pytest.raises(UserError, match=message):
        read_file(data, "x")


def test_two_files_for_one_translation_are_refused(tmp_path):
    for name in ("asv.txt", "eng-asv_usfx.zip"):
        (tmp_path / name).touch()
    with pytest.raises(UserError, match="are both ASV"):
        read_translations(tmp_path, [])


@pytest.fixture
def ebible(monkeypatch, tmp_path):
    """A server that gives the queued answers first, and then good archives."""
    queue, asked = [], []

    def answer(path):
        asked.append(path)
        return queue.pop(0) if queue else (200, archived(USFX))

    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path))
    with serve(answer) as url:
        monkeypatch.setenv("STYLEGAUGE_EBIBLE_URL", url)
        yield queue, asked


def test_downloads_are_retried_checked_and_cached(ebible, tmp_path):
    queue, asked = ebible
    queue += [(503, b""), (200, archived(USFX)[:99], 5000), (200, b"<html>busy</html>")]
    translations = read_translations("ebible", [])
    assert tuple(translations) == STYLES
    assert all(translation.verses == VERSES for translation in translations.values())
    assert asked[:5] == ["/eng-asv_usfx.zip"] * 4 + ["/engDBY_usfx.zip"]

    asked.clear()
    next(tmp_path.rglob("*engwmb*")).write_bytes(b"PK damaged")
    assert read_translations("ebible", [])["WMB"].verses == VERSES
    assert asked == ["/engwmb_usfx.zip"]


@pytest.mark.parametrize(("answer", "tries"), [((404, b""), 1), ((200, b"PK cut short"), 4)])
def test_a_failed_download_says_so_and_caches_nothing(ebible, tmp_path, answer, tries):
    queue, asked = ebible
    queue += [answer] * 4
    with pytest.raises(UserError, match=r"Cannot download .*eng-asv.*--source builtin"):
        read_translations("ebible", [])
    assert len(asked) == tries
    assert not list(tmp_path.rglob("*.zip"))

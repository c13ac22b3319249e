"""What `rate` will not show to raters, and in which form it shows the rest."""

import openpyxl
import pytest

import stylegauge
from tests.studies.ratings.packets import SOURCES, make_packets, read_sheet

KIND = [f"{text} kindly" for text in SOURCES]
TOKENISED = [f"{text} , does n't it ?" for text in SOURCES]
PROSE = [f"{text.capitalize()}, surely." for text in SOURCES]


def shown(out):
    return {line["output"] for line in read_sheet(out, "rater-1")}


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ([f"<pad> {text}</s>" for text in KIND], "special tokens"),
        (KIND[1:] + KIND[:1], "1 line too early"),
        (KIND[::-1], "no better than random"),
    ],
)
def test_outputs_that_would_waste_the_raters_are_refused(tmp_path, outputs, cause):
    systems = {"sound": KIND, "broken": outputs}
    with pytest.raises(stylegauge.UserError, match=f"broken: .*{cause}") as refusal:
        make_packets(tmp_path / "out", systems)
    assert "sound" not in str(refusal.value) and not (tmp_path / "out").exists()
    results = make_packets(tmp_path / "out", systems, ignore_checks=True)
    assert [w["system"] for w in results["warnings"] if cause in w["message"]] == ["broken"]


def test_references_are_checked_where_they_are_rated(tmp_path):
    options = {"reference": [KIND[1:] + KIND[:1]]}
    with pytest.raises(stylegauge.UserError, match=r"human: .*too early"):
        make_packets(tmp_path, **options)
    assert not make_packets(tmp_path, human=False, **options)["warnings"]


def test_empty_instructions_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("\n")
    with pytest.raises(stylegauge.UserError, match=r"notes\.txt is empty"):
        make_packets(tmp_path / "out", instructions=tmp_path / "notes.txt")


def test_texts_are_shown_in_one_typography_and_the_ratings_find_their_systems(tmp_path):
    systems, endings = {"old": TOKENISED, "new": PROSE}, ("", ", doesn't it?", ", surely")
    results = make_packets(tmp_path, systems, raters=1)
    assert results["levelled"] == ["spacing", "capitals", "final_stops"]
    assert shown(tmp_path) <= {source + ending for source in SOURCES for ending in endings}
    book = openpyxl.load_workbook(tmp_path / "packets/rater-1.xlsx")
    for *_, source, output, style, content, fluency in book.active.iter_rows(min_row=2):
        style.value, fluency.value = 5 if output.value.endswith("surely") else 2, 5
        content.value = 5 if output.value.startswith(source.value) else 1
    book.save(tmp_path / "ann.xlsx")
    audited = stylegauge.audit(systems, sources=SOURCES, to="polite", ratings=tmp_path / "ann.xlsx")
    assert [audited["systems"][name]["human_style"]["value"] for name in systems] == [2, 5]
    assert audited["ratings"]["rows"] == {"old": 12, "new": 12}


@pytest.mark.parametrize(
    ("systems", "options"),
    [
        ({"old": TOKENISED, "new": PROSE}, {"to": "formal"}),
        ({"old": TOKENISED, "new": PROSE}, {"keep_typography": True}),
        ({"old": TOKENISED, "new": PROSE}, {"reference": [[s.upper() for s in SOURCES]]}),
        ({"loud": [s.upper() for s in SOURCES], "half": [s.title() for s in SOURCES]}, {}),
        ({"new": [text.replace("surely", "truly") for text in PROSE]}, {"sources": PROSE}),
    ],
)
def test_typography_stays_where_it_is_the_style_or_tells_nothing(tmp_path, systems, options):
    make_packets(tmp_path, systems, raters=1, **options)
    assert all(len(shown(tmp_path) & set(outputs)) >= 12 for outputs in systems.values())

"""What `rate` draws, who gets it, and what it refuses."""

import json
import zipfile
from collections import Counter

import openpyxl
import pytest

import stylegauge
from stylegauge.studies.ratings import ids
from stylegauge.studies.ratings.checks import CHECKS, check_of
from tests.studies.ratings.packets import (
    SOURCES,
    SYSTEMS,
    careful,
    make_packets,
    read_csv,
    read_sheet,
)
from tests.support import flipped

RATERS = [f"rater-{n}" for n in range(1, 5)]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rated")
    make_packets(folder, sample=30, raters=4)
    return folder


@pytest.fixture(scope="module")
def sheets(out):
    return {rater: read_sheet(out, rater) for rater in RATERS}


def test_every_system_is_rated_on_the_same_sources_and_equal_outputs_once(out):
    key = [line for line in read_csv(out / "key.csv") if not line["check"]]
    rows = [[int(line["row"]) for line in key if line["system"] == name] for name in SYSTEMS]
    assert rows[0] == rows[1] and len(set(rows[0])) == 30
    assert all(line["output"] == SYSTEMS[line["system"]][int(line["row"])] for line in key)
    assert len({line["item"] for line in key}) == sum(2 if row % 3 else 1 for row in rows[0]) < 60


def test_a_rater_gets_all_rewrites_of_a_source_and_a_fifth_go_to_three(out, sheets):
    raters = {}
    for rater, lines in sheets.items():
        assert len({line["item"] for line in lines}) == len(lines)
        for line in lines:
            raters.setdefault(line["item"], []).append(rater)
    key = read_csv(out / "key.csv")
    assert {line["item"]: line["raters"].split() for line in key} == raters
    of_sources = {(line["row"], line["raters"]) for line in key if not line["check"]}
    assert Counter(len(names.split()) for _, names in of_sources) == {1: 24, 3: 6}
    loads = [sum(not check_of(line["item"]) for line in lines) for lines in sheets.values()]
    assert max(loads) - min(loads) <= 2


def test_the_order_gives_no_system_away(sheets):
    bison_first = []
    for lines in sheets.values():
        outputs = [line["output"] for line in lines if not check_of(line["item"])]
        for place, text in enumerate(outputs):
            if text.endswith("rudely"):
                bison_first.append(place < outputs.index(text.replace("rudely", "kindly")))
    assert 0.2 < sum(bison_first) / len(bison_first) < 0.8


def test_no_packet_names_a_system_or_a_check(out):
    files = sorted((out / "packets").iterdir())
    assert [file.name for file in files] == [f"{r}.{x}" for r in RATERS for x in ("html", "xlsx")]
    for page, sheet in zip(files[::2], files[1::2], strict=True):
        with zipfile.ZipFile(sheet) as book:
            content = page.read_bytes() + b"".join(map(book.read, book.namelist()))
        assert b"kindly" in content
        assert not [
            n for n in (*SYSTEMS, "filler", *(c.name for c in CHECKS)) if n.encode() in content
        ]


def test_a_careful_rater_passes_the_checks_and_one_rating_throughout_does_not(sheets):
    for lines in sheets.values():
        checks = [(check, line) for line in lines if (check := check_of(line["item"])) in CHECKS]
        assert Counter(check.name for check, _ in checks) == {"unrelated": 2, "unchanged": 2}
        assert all(c.passes(careful(line["source"], line["output"])[1]) for c, line in checks)
        assert not any(all(check.passes(n) for check, _ in checks) for n in range(1, 6))


@pytest.mark.parametrize(("systems", "sample", "raters"), [(2, 20, 1), (3, 20, 1), (5, 60, 3)])
def test_a_source_with_a_check_is_shown_as_often_as_any_other(tmp_path, systems, sample, raters):
    outputs = {f"s{n}": [f"{text} way {'x' * n}" for text in SOURCES] for n in range(1, systems)}
    results = make_packets(tmp_path, outputs | {"lazy": SOURCES}, sample=sample, raters=raters)
    assert not results["warnings"]
    for rater, load in results["raters"].items():
        lines = read_sheet(tmp_path, rater)
        assert set(Counter(line["source"] for line in lines).values()) == {systems}
        assert len({(line["source"], line["output"]) for line in lines}) == len(lines)
        assert sum(check_of(line["item"]) in CHECKS for line in lines) == load["checks"] >= 4


def test_checks_that_have_no_spare_source_are_named_in_the_results(tmp_path):
    results = make_packets(tmp_path, sample=60, raters=1)
    assert [warning["code"] for warning in results["warnings"]] == ["exposed_checks"]
    assert results["raters"]["rater-1"]["checks"] == 4


def test_texts_from_one_template_are_not_passed_off_as_unrelated(tmp_path, capsys):
    sources = [f"please send the report to office {n}" for n in range(8)]
    make_packets(tmp_path, {"mine": [f"{s} now" for s in sources]}, sources=sources, raters=1)
    assert {line["check"] for line in read_csv(tmp_path / "key.csv")} == {"", "unchanged"}
    assert "missing for rater-1" in capsys.readouterr().err


def test_the_seed_alone_sets_the_sample_and_a_larger_one_extends_it(out, tmp_path):
    def rows(folder):
        return {line["row"] for line in read_csv(folder / "key.csv") if line["system"]}

    make_packets(tmp_path, sample=30, raters=4)
    page = "packets/rater-2.html"
    assert (tmp_path / page).read_bytes() == (out / page).read_bytes()
    make_packets(tmp_path, {"other": SOURCES}, raters=1)
    assert rows(tmp_path) < rows(out) and not (tmp_path / page).exists()
    make_packets(tmp_path, raters=1, seed=1)
    assert not rows(tmp_path) < rows(out)


def test_runs_are_spread_over_the_sample(tmp_path):
    runs = [[f"{text} take {run}" for text in SOURCES] for run in range(3)]
    make_packets(tmp_path, {"mine": runs}, sample=30, raters=1)
    key = [line for line in read_csv(tmp_path / "key.csv") if line["system"]]
    assert len(key) == 30 and {line["run"] for line in key} == {"0", "1", "2"}
    assert all(line["output"] == runs[int(line["run"])][int(line["row"])] for line in key)


def test_the_key_numbers_common_rows_as_in_the_whole_test_set(tmp_path):
    part = {"source": SOURCES[30:], "output": SYSTEMS["bison"][30:]}
    make_packets(tmp_path, SYSTEMS | {"bison": part}, raters=1, common_rows=True)
    assert all(
        SOURCES[int(line["row"])] == line["source"] for line in read_csv(tmp_path / "key.csv")
    )


def test_ids_stay_as_they_are_in_packets_that_are_out():
    source = ids.source_id("café  noir", "formal")
    assert source == ids.source_id("cafe\u0301 noir ", "formal")
    assert [ids.output_id(source, "Coffee."), ids.check_id(source, "unchanged")] == [
        "cnxhpzfz-hvxshmx",
        "cnxhpzfz-mpmhzlg",
    ]


@pytest.mark.parametrize("name", ["rater-1.xlsx", "rater-3.xlsx", "rater-1.csv"])
def test_a_filled_file_is_never_replaced(tmp_path, name):
    make_packets(tmp_path)
    book = openpyxl.load_workbook(tmp_path / "packets/rater-1.xlsx")
    book.active["F2"] = 4
    book.save(tmp_path / "packets" / name)
    before = {path: path.read_bytes() for path in (tmp_path / "packets").iterdir()}
    with pytest.raises(stylegauge.UserError, match=f"{name} was filled in or added"):
        make_packets(tmp_path, raters=2, seed=1)
    assert {path: path.read_bytes() for path in (tmp_path / "packets").iterdir()} == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": None}, "Give --to STYLE"),
        ({"raters": 13}, "12 sources cannot be divided among 13 raters"),
        ({"raters": 0}, "--raters"),
        ({"sample": 1}, "--sample"),
        ({"shared": 13}, "--shared can be at most"),
        ({"shared": 2, "raters": 1}, "One rater cannot share"),
        ({"instructions": "absent.txt"}, "absent.txt"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(tmp_path, options, message):
    with pytest.raises(stylegauge.UserError, match=message):
        make_packets(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_command_adds_the_human_rewrite_and_examples(cli, reviews, sources, tmp_path):
    (tmp_path / "mine.txt").write_text("\n".join(flipped(sources, 0.5)))
    out = tmp_path / "out"
    status, printed, _ = cli(
        "rate", tmp_path / "mine.txt", "--dataset", reviews, "--sample", 40, "--out", out
    )
    assert status == 0 and "40 of 80 sources were drawn, as rewritten by mine, human" in printed
    manifest = json.loads((out / "stylegauge.json").read_text())
    assert f"about {100 * manifest['detectable']['success']:.0f} points" in printed
    key = read_csv(out / "key.csv")
    told = [
        text
        for (text,) in openpyxl.load_workbook(out / "packets/rater-1.xlsx").worksheets[1].values
    ]
    assert sum(text.startswith("Examples of the style") for text in told) == 2
    assert not set(told) & {line["output"] for line in key if line["system"] == "human"}

"""Packets that are filled in, and then audited."""

import csv

import openpyxl
import pandas as pd
import pytest

import stylegauge
from tests.studies.ratings.packets import (
    SOURCES,
    SYSTEMS,
    TEST,
    careful,
    make_packets,
    read_csv,
    read_sheet,
)

RATERS = ("rater-1", "rater-2")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packets")
    make_packets(folder, raters=2)
    return folder


def fill_in(out, rater, ratings_of=careful):
    book = openpyxl.load_workbook(out / f"packets/{rater}.xlsx")
    for *_, source, output, style, content, fluency in book["Ratings"].iter_rows(min_row=2):
        style.value, content.value, fluency.value = ratings_of(source.value, output.value)
    return book


def audit(ratings):
    return stylegauge.audit(SYSTEMS, ratings=ratings, **TEST)


def assert_as_counted_by_hand(results, out, raters=RATERS):
    """A careful rater accepts all of alpaca's outputs, and bison's on every third row."""
    key = [line for line in read_csv(out / "key.csv") if line["system"] == "bison"]
    rows = [int(line["row"]) for line in key if set(line["raters"].split()) & set(raters)]
    share = sum(row % 3 == 0 for row in rows) / len(rows)
    assert 0 < share < 1
    for name, success in {"alpaca": 1, "bison": share}.items():
        scores = results["systems"][name]
        means = [scores[f"human_{m}"]["value"] for m in ("success", "style", "content", "fluency")]
        assert means == pytest.approx([success, 2 + 3 * success, 5, 4])
    assert list(results["ratings"]["checks"].values()) == [{"answered": 4, "failed": 0}] * len(
        raters
    )


def test_a_packet_is_rated_in_a_browser_that_reloads_halfway(open_report, out, tmp_path):
    page, count = open_report(out / "packets/rater-1.html"), len(read_sheet(out, "rater-1"))
    page.keyboard.press("Enter")
    for number in range(count):
        if number == count // 2:
            page.reload()
            assert page.text_content("#count") == f"{number} of {count} rated"
        ratings = careful(*page.locator("#source, #output").all_text_contents())
        page.keyboard.type("{}{}{}\n".format(*ratings))
    assert page.text_content("#outcome").startswith("You have rated every item")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    page.close()
    assert_as_counted_by_hand(audit(tmp_path / download.value.suggested_filename), out, ["rater-1"])


def test_a_packet_comes_back_as_a_workbook(out, tmp_path, capsys):
    for rater in RATERS:
        fill_in(out, rater).save(tmp_path / f"{rater}.xlsx")
    assert_as_counted_by_hand(audit(tmp_path), out)
    assert "sheets" not in capsys.readouterr().err


def test_a_packet_is_sorted_and_saved_with_semicolons_and_decimal_commas(out, tmp_path):
    for rater in RATERS:
        header, *rows = fill_in(out, rater)["Ratings"].values
        rows = [[*row[:5], *(f"{rating},0" for rating in row[5:])] for row in sorted(rows)]
        with (tmp_path / f"{rater}.csv").open("w", encoding="cp1252", newline="") as file:
            title = ["Bewertungen für März", *[""] * 7]
            csv.writer(file, delimiter=";").writerows([title, map(str.title, header), *rows])
    assert_as_counted_by_hand(audit(tmp_path), out)


def test_a_rater_who_does_not_read_is_named(out, tmp_path):
    fill_in(out, "rater-1").save(tmp_path / "ann.xlsx")
    fill_in(out, "rater-2", lambda *_: (4, 4, 4)).save(tmp_path / "bob.xlsx")
    checks = audit(tmp_path)["ratings"]["checks"]
    assert [each["failed"] for each in checks.values()] == [0, 2]


def test_common_rows_leaves_out_the_items_of_a_row_that_it_drops(out, tmp_path):
    for rater in RATERS:
        fill_in(out, rater).save(tmp_path / f"{rater}.xlsx")
    key = read_csv(out / "key.csv")
    lost = next(int(line["row"]) for line in key if line["system"] == "bison")
    outputs = pd.DataFrame(
        {"system": name, "source": SOURCES[row], "output": output}
        for name, run in SYSTEMS.items()
        for row, output in enumerate(run)
        if (name, row) != ("bison", lost)
    )
    results = stylegauge.audit(outputs, ratings=tmp_path, common_rows=True, **TEST)
    assert results["ratings"]["rows"] == {"alpaca": 11, "bison": 11}
    assert any("that --common-rows leaves out" in w["message"] for w in results["warnings"])


def test_no_floor_is_blamed_for_the_items_of_a_system_that_is_left_out(tmp_path):
    lazy = [text if row % 2 else f"{text} lazily" for row, text in enumerate(SOURCES)]
    make_packets(tmp_path / "out", SYSTEMS | {"lazy": lazy}, raters=1)
    fill_in(tmp_path / "out", "rater-1").save(tmp_path / "ann.xlsx")
    renamed = {"copy": SYSTEMS["alpaca"], "bison": SYSTEMS["bison"]}  # the floor gets a suffix
    results = stylegauge.audit(renamed, ratings=tmp_path / "ann.xlsx", **TEST)
    assert set(results["ratings"]["rows"]) == set(renamed)
    assert "other_outputs_rated" not in {warning["code"] for warning in results["warnings"]}

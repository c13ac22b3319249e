"""Ratings as they come back: exports of rating tools, folders, copies and old packets."""

import json
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import stylegauge
from stylegauge.files.ratings import Naming, Scale, read_ratings
from stylegauge.studies.ratings.checks import check_of
from tests.studies.audit.test_rating_gaps import (
    ASPECTS,
    GOOD,
    SOURCES,
    SYSTEMS,
    audit,
    messages,
    outcome,
    successes,
    table,
)

PLAIN = table(lambda n: (1 + n % 5, 5 - n % 2, 4), lambda n: (5, 1 + n % 4, 2 + n % 3), rows=10)
PLAIN = PLAIN.assign(source=[SOURCES[row] for row in PLAIN.row]).drop(columns="row")
RECORDS = PLAIN.to_dict("records")
KEYS = ["system", "source", "rater"]
MTURK = {"rater": "WorkerId", "system": "Input.system", "source": "Input.source"}
BOOKKEEPING = {"MaxAssignments": 3, "WorkTimeInSeconds": [2, 4] * 10, "Input.style": "positive"}


def read(ratings, ignored=(), **chosen):
    lines = read_ratings([ratings], Scale.parse(None), Naming(chosen, ignored)).lines
    return sorted(
        (*(line.keys.get(key) for key in KEYS), aspect, value)
        for line in lines
        for aspect, value in line.values.items()
    )


def with_cells(form):
    return PLAIN.assign(**{aspect: PLAIN[aspect].map(form) for aspect in ASPECTS})


def mturk(answers):
    return PLAIN[KEYS].rename(columns=MTURK).assign(**BOOKKEEPING, **answers)


def buttons(rating):
    return {str(value): value == rating for value in range(1, 6)}


EXPORTS = {
    "mturk": mturk({f"Answer.{aspect}": PLAIN[aspect] for aspect in ASPECTS}),
    "mturk's radio buttons": mturk(
        {f"Answer.{a}.{n}": PLAIN[a] == n for a in ASPECTS for n in range(1, 6)}
    ),
    "mturk's crowd form": mturk(
        {"Answer.taskAnswers": [json.dumps([{a: buttons(r[a]) for a in ASPECTS}]) for r in RECORDS]}
    ),
    "label studio": with_cells(lambda rating: json.dumps([{"rating": rating}])).rename(
        columns={"rater": "annotator"}
    ),
    "choices": with_cells(lambda rating: json.dumps({"choices": [str(rating)]})),
    "labels": with_cells(lambda rating: f"{rating} - as it seems"),
    "a row per aspect": PLAIN.melt(KEYS, var_name="Criterion", value_name="Score"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_with_no_flag(name, tmp_path):
    EXPORTS[name].to_csv(tmp_path / "export.csv", index=False)
    expected = sorted((*(r[key] for key in KEYS), a, r[a]) for r in RECORDS for a in ASPECTS)
    assert read(tmp_path / "export.csv") == expected


def test_label_studios_json(tmp_path):
    tasks = [
        {
            "id": number,
            "data": {"system": r["system"], "source": r["source"]},
            "annotations": [
                {
                    "completed_by": r["rater"],
                    "was_cancelled": False,
                    "result": [{"from_name": a, "value": {"rating": r[a]}} for a in ASPECTS],
                }
            ],
        }
        for number, r in enumerate(RECORDS)
    ]
    (tmp_path / "project.json").write_text(json.dumps(tasks))
    assert read(tmp_path / "project.json") == read(PLAIN)


def test_numbered_columns_are_raters_or_the_outputs_of_one_assignment():
    keys = {"system": "a", "source": "x"}
    expected = [("a", "x", "1", "overall", 5), ("a", "x", "2", "overall", 2)]
    assert read([keys | {"overall_1": 5, "overall_2": 2}]) == expected
    assert read([keys | {"overall": "[5, 2]"}]) == expected
    assert read([keys | {"rater1": 5, "rater2": 2}], overall="rater") == expected
    with_mean = [keys | {"overall": 3.5, "overall_1": 5, "overall_2": 2}]
    with pytest.raises(stylegauge.UserError, match="--rating-ignore overall"):
        read(with_mean)
    assert read(with_mean, ["overall"]) == expected
    both = {"WorkerId": "w", "Input.source": "x", "Input.system_1": "b", "Input.system_2": "a"}
    assert read([both | {"Answer.overall_1": 5, "Answer.overall_2": 2}]) == [
        ("a", "x", "w", "overall", 2),
        ("b", "x", "w", "overall", 5),
    ]


def test_rejected_assignments_are_left_out_and_counted():
    ratings = table(lambda row: GOOD if row < 90 else (1, 1, 1))
    status = ["Approved" if row < 90 else "Rejected" for row in ratings.row]
    results = audit(ratings.assign(AssignmentStatus=status))
    assert successes(results) == pytest.approx([1, 70 / 90])
    assert "rejected on MTurk (20," in messages(results, "ratings_left_out")


@pytest.mark.parametrize("name", ["formality", "grammaticality", "non-toxicity", "Q2"])
def test_ratings_under_another_name_are_never_dropped(name):
    renamed = PLAIN.rename(columns={"style": name})
    for ratings in (renamed, renamed.melt(KEYS, var_name="aspect", value_name="rating")):
        with pytest.raises(stylegauge.UserError, match=f"(?i)--column ASPECT={name}, with style"):
            read(ratings)
        assert read(ratings, style=name) == read(PLAIN)
    assert read(renamed, [name]) == read(PLAIN.drop(columns="style"))


def test_a_named_aspect_is_not_dropped_for_its_scale():
    with pytest.raises(stylegauge.UserError, match="ratings in 'non-toxic'"):
        read(PLAIN.drop(columns="style").assign(**{"non-toxic": ["yes", "no"] * 10}))


def test_columns_beside_the_three_aspects_are_named():
    results = audit(PLAIN.assign(naturalness=PLAIN["style"], comment="fine"))
    assert "'naturalness'" in messages(results, "ratings_left_out")
    assert results["ratings"]["unused_columns"] == ["comment", "naturalness"]


def test_a_refusal_lists_the_columns():
    ratings = PLAIN.rename(columns={"system": "team"})
    with pytest.raises(stylegauge.UserError, match=r"only: 'team', 'rater'.*--column system=NAME"):
        read(ratings)
    with pytest.raises(stylegauge.UserError, match=r"rater=who names no column.*'team', 'rater'"):
        read(ratings, system="team", rater="who")
    assert read(ratings, system="team") == read(PLAIN)


def test_every_file_in_a_folder_is_read_or_named(tmp_path):
    ratings = table(lambda row: GOOD)
    texts = [part.to_csv(index=False) for _, part in ratings.groupby("rater")]
    (tmp_path / "late").mkdir()
    for name, text in zip(["0.csv", "1.tsv", "2.txt", "late/3.csv", "late/4"], texts, strict=False):
        (tmp_path / name).write_text(text)
    with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
        archive.writestr("5.csv", texts[5])
        archive.writestr("more/6.txt", texts[6])
        archive.writestr("scan.pdf", "%PDF")
    (tmp_path / "rater-8.html").write_text("<!doctype html>")
    (tmp_path / "notes.txt").write_text("Two came late.\nOne is on paper.\n")
    results = audit(tmp_path)
    assert results["ratings"]["hash"] == audit(ratings)["ratings"]["hash"]
    assert "scan.pdf, notes.txt and rater-8.html" in messages(results, "ratings_left_out")
    with pytest.raises(stylegauge.UserError, match=r"rater-8.html.*page holds no ratings"):
        read(tmp_path / "rater-8.html")


def test_files_of_one_name_are_two_raters_and_a_copy_is_none(tmp_path):
    for name, good in (("alice", 40), ("bob", 50)):
        (tmp_path / name).mkdir()
        ratings = table(lambda row, good=good: GOOD if row < good else (1, 1, 1))
        ratings.drop(columns="rater").to_csv(tmp_path / name / "ratings.csv", index=False)
    results = audit(tmp_path)
    assert results["ratings"]["raters"] == 2 and successes(results) == pytest.approx([0.45, 0.7])
    assert tmp_path.name not in json.dumps(results)
    shutil.copy(tmp_path / "bob/ratings.csv", tmp_path / "bob/ratings (1).csv")
    with pytest.raises(stylegauge.UserError, match=r"ratings \(1\).csv.*a copy"):
        audit(tmp_path)
    ratings.drop(columns="rater")[:50].to_excel(tmp_path / "bob/ratings (1).xlsx", index=False)
    (tmp_path / "bob/ratings (1).csv").unlink()
    with pytest.raises(stylegauge.UserError, match=r"ratings \(1\).xlsx.*a copy"):
        audit(tmp_path)


def packets(out, systems=SYSTEMS, **options):
    stylegauge.rate(
        systems, sources=SOURCES, to="positive", out=out, keep_typography=True, **options
    )
    return [pd.read_excel(path) for path in sorted(out.glob("packets/*.xlsx"))]


def filled(packet, ratings_of):
    return packet.assign(**pd.DataFrame(map(ratings_of, packet.output), columns=ASPECTS))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    return out, packets(out, sample=90, raters=3)


def test_blank_and_partly_filled_packets_are_named_with_their_counts(study):
    first, second, third = study[1]
    good = {*SYSTEMS["a"][::3], *SYSTEMS["b"][::2]}

    def skips_bad_outputs_of_a(text):
        return GOOD if text in good else (None,) * 3 if text in SYSTEMS["a"] else (1, 5, 5)

    both = pd.concat([filled(each, skips_bad_outputs_of_a) for each in (first, second)])
    both = both.assign(rater="ann").drop_duplicates("item")
    results = audit([both, third])
    assert successes(results)[0] == 1 and outcome(results) == (None, ["rating_gaps"])
    skipped = (both["style"].isna() & both["item"].map(check_of).isna()).sum()
    assert results["ratings"]["missing"]["a"]["human_success"] == skipped
    assert f"ratings table 1 ({skipped} of " in messages(results, "rating_gaps")
    assert f"ratings table 2 ({len(third)} lines" in messages(results, "rating_gaps")


def test_the_folder_that_rate_wrote_may_hold_the_returned_files(study, tmp_path):
    out = shutil.copytree(study[0], tmp_path / "out")
    filled(study[1][0], lambda _: GOOD).to_csv(out / "packets/back.csv", index=False)
    results = audit(out)
    assert successes(results) == [1, 1] and results["ratings"]["raters"] == 1
    assert not any(results["ratings"]["missing"]["a"].values())


def test_a_file_of_another_study_is_named(study, tmp_path):
    earlier = SYSTEMS | {"a": [f"{text} , at first" for text in SOURCES]}
    (pilot,) = packets(tmp_path / "pilot", earlier, sample=100, raters=1)
    (back := tmp_path / "back").mkdir()
    for name, packet in {"ann": study[1][0], "pilot": pilot}.items():
        filled(packet, lambda _: GOOD).assign(rater=name).to_csv(back / f"{name}.csv", index=False)
    with pytest.raises(stylegauge.UserError, match=r"but not those in \S*pilot\.csv\. Remove"):
        audit(back)


def test_a_lead_cannot_come_from_raters_who_failed_the_checks(study):
    """Eight raters reject all but the outputs of a, the checks too. One reads, and prefers b."""
    everything = pd.concat(study[1]).drop_duplicates("item").reset_index(drop=True)
    careless = filled(everything, lambda text: GOOD if text in SYSTEMS["a"] else (1, 1, 1))
    careful = filled(everything, lambda text: (1, 5, 5) if text in SYSTEMS["a"] else GOOD)
    careful = careful[careful.output.isin([*SYSTEMS["a"], *SYSTEMS["b"]])].assign(rater="ann")
    crowd = [careless.assign(rater=f"w{number}") for number in range(8)]
    assert outcome(audit([*crowd, careful])) == (None, ["failed_checks"])


def test_a_packet_that_e55bece_made_is_read_when_it_comes_back(tmp_path):
    """The workbook is as that commit wrote it. Its page saved the same columns, all quoted."""
    sources = [
        "the soup was cold",
        "the garden was a mess",
        "the café was dull",
        "the bus was late",
    ]
    warm = ["the soup was hot", "the garden was tidy", "the café was lively", "the bus was on time"]
    lazy = ["the soup was cold", "the garden was tidy", "the café was dull !", "buses"]
    book = openpyxl.load_workbook(Path(__file__).parent / "old_packet/rater-1.xlsx")
    for *_, output, style, content, fluency in book["Ratings"].iter_rows(min_row=2):
        style.value, fluency.value = 5 if output.value in warm else 1, 4
        content.value = 1 if output.value == "buses" else 5
    book.save(tmp_path / "rater-1.xlsx")
    header, *rows = book["Ratings"].values
    lines = [",".join(header), *(",".join(f'"{cell}"' for cell in row) for row in rows)]
    (tmp_path / "rater-1.csv").write_text("\r\n".join(lines) + "\r\n", "utf-8-sig")
    for path in sorted(tmp_path.iterdir()):
        results = stylegauge.audit(
            {"a": warm, "b": lazy}, sources=sources, to="positive", judge="none", ratings=path
        )
        assert successes(results) == [1, 0.25]
        assert results["ratings"]["checks"] == {"rater-1": {"answered": 4, "failed": 0}}


@pytest.mark.parametrize(
    ("column", "bad", "good"),
    [
        ("Word order", 1, 5),
        ("Fluent (Y/N)", 1, 5),
        ("grammaticality", "Very bad", "Very good"),
        ("acceptable", 0, 1),
        ("Q3", 10, 90),
    ],
)
def test_a_third_aspect_is_not_dropped_whatever_its_name_and_values(column, bad, good):
    lines = [
        {"system": name, "row": row, "style": 5, "content": 5, column: good if row % 3 else bad}
        for name in SYSTEMS
        for row in range(40)
    ]
    with pytest.raises(stylegauge.UserError, match="seems to have ratings in"):
        audit(lines)


def test_a_packet_of_a_study_with_a_further_system_is_refused(study, tmp_path):
    wider = SYSTEMS | {"c": [f"{text} , at first" for text in SOURCES]}
    (other,) = packets(tmp_path, wider, sample=100, raters=1)
    tables = [filled(packet, lambda _: GOOD) for packet in (*study[1], other.assign(rater="z"))]
    with pytest.raises(stylegauge.UserError, match=r"table 4 holds outputs .* different studies"):
        audit(tables)


def test_a_key_or_a_list_of_raters_among_the_returned_files_is_named(study, tmp_path):
    filled(study[1][0], lambda _: GOOD).to_csv(tmp_path / "back.csv", index=False)
    shutil.copy(study[0] / "key.csv", tmp_path)
    (tmp_path / "people.csv").write_text("name,paid\nann,yes\n")
    said = " ".join(warning["message"] for warning in audit(tmp_path)["warnings"])
    assert "key.csv" in said and "people.csv" in said

import csv
import gzip
import io
import json
import tracemalloc
from hashlib import sha256

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylegauge import UserError
from stylegauge.files.tables.reading import parse_table, read_table
from stylegauge.files.tables.table import unified
from tests.support import damaged, zipped

HEADER = ["id", "text", "label"]
ROWS = [
    ["007", "NA", "a"],
    ["8", "null", "b"],
    ["9", '"Well," she said; no', "a"],
    ["10", "café – naïve", "b"],
    ["11", "two\nlines", "a"],
]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def as_xlsx(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes come first"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(data)
    return data.getvalue()


def cells(data):
    table = parse_table(data, "t", HEADER)
    return [list(row) for row in zip(*(table.texts(table.find(n)) for n in HEADER), strict=True)]


CSV, FRAME = as_csv([HEADER, *ROWS]), pd.DataFrame(ROWS, columns=HEADER)
FORMS = {
    "csv": CSV.encode(),
    "semicolons": as_csv([HEADER, *ROWS], delimiter=";").encode(),
    "tabs": as_csv([HEADER, *ROWS], delimiter="\t").encode(),
    "all quoted": as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL).encode(),
    "declared separator": ("sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";")).encode(),
    "title": as_csv([["My corpus", "", ""], [], HEADER, *ROWS]).encode(),
    "empty rows": as_csv([HEADER, ["", "", ""], *ROWS[:2], [], *ROWS[2:], []]).encode(),
    "joined files": as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]).encode(),
    "other header": as_csv([[" ID", "Text ", "LABEL"], *ROWS]).encode(),
    "fenced": f"```csv\n{CSV}```\n".encode(),
    "index": FRAME.to_csv().encode(),
    "utf-16": CSV.encode("utf-16"),
    "bom": CSV.encode("utf-8-sig"),
    "windows": CSV.encode("cp1252"),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"t.csv": CSV, "__MACOSX/._t.csv": "\0"}),
    "commented": ("# by hand\n// v2\n" + FRAME.to_json(orient="records", lines=True)).encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    **{
        f"json {o}": FRAME.to_json(orient=o).encode()
        for o in ("records", "columns", "split", "table")
    },
    "parquet": FRAME.to_parquet(),
    "xlsx": as_xlsx([["A title"], [], HEADER, *ROWS]),
}


# Known limits. The reading is wrong, and only the warning that quotes it shows that.
MISDETECTED = pytest.mark.xfail(reason="too little real language for chardet", strict=True)


@pytest.mark.parametrize(
    "form", [pytest.param(form, marks=[MISDETECTED] * (form == "windows")) for form in FORMS]
)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert cells(FORMS[form]) == ROWS


def test_python_tables():
    from datasets import ClassLabel, Dataset

    labelled = Dataset.from_pandas(FRAME).cast_column("label", ClassLabel(names=["a", "b"]))
    for source in (FRAME, FRAME.to_dict("list"), FRAME.to_dict("records"), labelled):
        assert read_table(source).columns == FRAME.to_dict("list")


def test_quotation_marks_in_a_file_joined_with_tabs_are_text():
    rows = [["1", '"Never', "a"], ["2", 'again"', "b"], ["3", '"Whole"', "a"]]
    assert cells("\n".join(map("\t".join, [HEADER, *rows])).encode()) == rows


@pytest.mark.parametrize("cell", ['["a b", "it\'s"]', "['a b', \"it's\"]", "['a b'\n \"it's\"]"])
def test_lists_that_were_saved_as_text(cell):
    table = parse_table(as_csv([["id", "text"], [1, cell], [2, "[]"]]).encode(), "t", HEADER)
    assert [list(row) for row in table.lists("text")] == [["a b", "it's"], []]


def test_labels_that_differ_in_case_or_as_numbers_are_one():
    assert (
        unified(["formal", "Ｆormal.", "formal", "1", "1.0", "1"], "x")
        == ["formal"] * 3 + ["1"] * 3
    )


def repetitive_parquet():
    data = io.BytesIO()
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 100_000), ["x" * 100_000])
    pq.write_table(pa.table({"text": column}), data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"id,text,label\n", "has no rows"),
        (b"id,text,label\n1,a,b\n2,one, two,b\n3,a,b\n", "line 3 has more cells"),
        (b'id,text,label\n1,"open, and,a\n2,x,b\n', "line 2: a quotation mark"),
        (b"id,text,text\n1,a,b\n", "two columns are named 'text'"),
        (b'{"text": "a"}\n{"text": "b', "line 2: the JSON is cut"),
        (b"[1, 2]\n", "has no rows"),
        (b"[" * 100_000, "nested over 100"),
        (b'{"a":' * 200 + b"1" + b"}" * 200, "nested over 100"),
        (b"text\n" + b"x" * 10_000_001, "line 2 is over 10,000,000"),
        (gzip.compress(b"\n" * (65 << 20), 6), "expands to more than"),
        (zipped({"t.csv": b"\n" * (65 << 20)}), "expands to more than"),
        (repetitive_parquet(), "expands to more than"),
        (FORMS["parquet"][:-20], "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, message):
    with pytest.raises(UserError, match=message):
        parse_table(data, "t", HEADER)


TEXTS = st.text("ab é\"',;|\t\n\\[]{}", min_size=1).filter(str.strip)


@given(st.lists(TEXTS, min_size=1, max_size=6), st.sampled_from([",", ";", "json"]))
def test_any_text_comes_back_as_it_was_written(texts, form):
    rows = [[str(n), text, "a"] for n, text in enumerate(texts)]
    records = "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows)
    written = records if form == "json" else as_csv([HEADER, *rows], delimiter=form)
    assert cells(written.encode()) == rows


@pytest.mark.parametrize("form", ["csv", "json lines", "json split", "parquet", "xlsx", "zip"])
@given(data=st.data())
def test_a_damaged_table_is_read_or_refused(form, data):
    try:
        table = parse_table(data.draw(damaged(FORMS[form])), "t", HEADER)
    except UserError:
        return
    assert all(len(column) == len(table) for column in table.columns.values())


def test_a_quotation_mark_swallows_no_row_in_silence(caplog):
    assert len(parse_table(b'a\tb\tc\n"d\te\nf\tg\th\ni\tj"\nk\tl\tm\n', "t")) == 4
    parse_table(b'label\ttext\na\t"b\nc\td"\n', "t", HEADER)
    assert "line 2: a quotation mark is read as text" in caplog.text
    assert cells(b'id,text,label\n0,",\n,",a\n') == [["0", ",\n,", "a"]]


@MISDETECTED
def test_cyrillic_among_ascii_columns():
    texts = ["Привет мир, как дела у тебя", "Это очень хорошая погода", "Я не люблю холодный суп"]
    rows = [[f"{n:060}", text, "a" * 60] for n, text in enumerate(texts * 9)]
    assert cells(as_csv([HEADER, *rows]).encode("cp1251")) == rows


@pytest.mark.parametrize(
    "kinds", [["review"] * 3, ["review", "mail", "chat"], ["review,text", "mail,a", "review,text"]]
)
def test_a_row_of_data_that_holds_a_known_name_is_no_header(kinds):
    header = ["casual", "polite", "kind", "form"][: 3 + kinds[0].count(",")]
    lines = [",".join(header), *(f"hi {n},Good day {n}.,{kind}" for n, kind in enumerate(kinds))]
    table = parse_table("\n".join(lines).encode(), "t", ["review", "text"])
    assert (list(table.columns), len(table)) == (header, 3)


@pytest.mark.parametrize(
    "top", ["Exported:,2020-01-01\ntext,other", "My corpus,final\ntext,label", "Mine\ntext,other"]
)
def test_a_title_may_be_as_wide_as_the_table(top):
    assert parse_table(f"{top}\na,b\nc,d\n".encode(), "t", HEADER).texts("text") == ["a", "c"]


def test_json_rows_with_a_key_each_are_refused_before_memory_is_spent(monkeypatch):
    monkeypatch.setattr("stylegauge.files.limits.MAX_CELLS", 3_000_000)
    rows = [{f"key{n}": "a"} for n in range(2000)]
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="2,000 keys in 2,000 rows"):
            read_table(rows)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_the_limit_on_a_line_holds_in_json_lines_and_on_a_text_in_json(monkeypatch):
    monkeypatch.setattr("stylegauge.files.limits.MAX_LINE", 50)
    short, long = {"text": "a"}, {"text": "a" * 51}
    with pytest.raises(UserError, match="line 2 is over 50"):
        parse_table(f"{json.dumps(short)}\n{json.dumps(long)}".encode(), "t")
    with pytest.raises(UserError, match="row 2 has a text of over 50"):
        parse_table(json.dumps([short, long]).encode(), "t")
    assert len(parse_table(json.dumps([short] * 20).encode(), "t")) == 20


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Я не люблю холодный суп"), ("cp1252", "The café – naïve as it is – was full")],
)
def test_a_legacy_encoding_beside_hashes_and_english(encoding, text):
    rows = [[sha256(bytes(n)).hexdigest(), text, "the soup was rather cold"] for n in range(9)]
    assert cells(as_csv([HEADER, *rows]).encode(encoding)) == rows

"""Outputs as language models leave them: long tables, lists of samples, and missing rows."""

import json

import pandas as pd
import pytest
import sacrebleu

import stylegauge
from stylegauge import UserError
from stylegauge.studies.audit.task import Task
from stylegauge.studies.audit.task_files import from_dataset
from tests.studies.audit.plain import read_outputs
from tests.support import flipped

SOURCES = [f"source number {n}" for n in range(6)]
TASK = Task(SOURCES, [[]] * 6)
RUNS = {name: [[f"{name} run {r} row {n}" for n in range(6)] for r in range(3)] for name in "AB"}


def long_table(run="run"):
    return pd.DataFrame(
        {"system": name, run: (2, 9, 10)[r], "source": source, "output": outputs[n]}
        for name, runs in RUNS.items()
        for r, outputs in enumerate(runs)
        for n, source in enumerate(SOURCES)
    )


@pytest.mark.parametrize("run", ["run", "Sample", "seed"])
def test_one_shuffled_table_holds_every_run(run, tmp_path):
    long_table(run).sample(frac=1, random_state=0).to_csv(tmp_path / "all.csv", index_label="id")
    assert read_outputs(tmp_path / "all.csv", TASK, {}) == RUNS


def test_a_table_without_sources_keeps_its_order():
    assert read_outputs(long_table().drop(columns="source"), TASK, {}) == RUNS


def test_other_columns_can_be_named():
    table = long_table("try").rename(columns={"system": "method"})
    assert read_outputs(table, TASK, {"system": "method", "run": "try"}) == RUNS


def test_a_given_name_picks_a_system_or_goes_before_all():
    assert read_outputs({"B": long_table()}, TASK, {}) == {"B": RUNS["B"]}
    assert list(read_outputs({"x": long_table()}, TASK, {})) == ["x/A", "x/B"]
    assert read_outputs({"x": long_table()[:18]}, TASK, {}) == {"x": RUNS["A"]}


def test_long_tables_per_direction_are_joined(tmp_path):
    table = long_table()
    for part, rows in table.groupby(table.source < SOURCES[3]):
        rows.to_csv(tmp_path / f"{part}.csv", index=False)
    assert read_outputs(str(tmp_path / "*.csv"), TASK, {}) == RUNS


def test_a_system_prompt_and_a_row_number_split_nothing(tmp_path):
    table = long_table()[:6].assign(system=["Be kind.", "Be rude."] * 3, sample=range(6))
    table.to_csv(tmp_path / "mine.csv", index=False)
    for with_gaps in (False, True):
        assert read_outputs(tmp_path / "mine.csv", TASK, {}, with_gaps) == {"mine": RUNS["A"][:1]}


@pytest.mark.parametrize("form", ["jsonl", "csv", "parquet", "lists"])
def test_a_list_of_samples_per_row_keeps_its_blank_ones(form, tmp_path):
    runs = [RUNS["A"][0], ["", *RUNS["A"][1][1:]], RUNS["A"][2]]
    given = [list(samples) for samples in zip(*runs, strict=True)]
    table, path = pd.DataFrame({"source": SOURCES, "outputs": given})[::-1], tmp_path / f"a.{form}"
    if form == "jsonl":
        table.to_json(path, orient="records", lines=True)
    elif form != "lists":
        getattr(table, f"to_{form}")(path, index=False)
    assert read_outputs({"a": given if form == "lists" else path}, TASK, {}) == {"a": runs}


@pytest.mark.parametrize("with_gaps", [False, True])
def test_lists_of_words_are_no_samples(with_gaps):
    words = [text.split() for text in RUNS["A"][0]]
    for given in (words, pd.DataFrame({"source": SOURCES, "output": words})):
        with pytest.raises(UserError, match=r"words|each output's source"):
            read_outputs({"a": given}, TASK, {}, with_gaps)


@pytest.mark.parametrize(
    ("change", "with_gaps", "message"),
    [
        (lambda t: t.drop(index=7), False, r"\(A, run 9\) lacks 1 of the 6 .* --common-rows"),
        (lambda t: pd.concat([t, t[:1]]), False, "row 37: the source .* too often"),
        (lambda t: pd.concat([t[:-1], t[-2:-1]]), True, "row 36: the source .* too often"),
        (lambda t: t.drop(index=7, columns="source"), True, "nothing says which they are"),
        (lambda t: t.assign(run=[None, *t.run[1:]]), True, "row 1: the run is blank"),
        (lambda t: t[1:].assign(source="x" + t.source), True, "No row of .* one of the test set"),
        (lambda t: t.assign(system=[*t.system[:-6], *[""] * 6]), True, "row 31: the system is"),
    ],
)
def test_a_faulty_long_table_is_refused(change, with_gaps, message):
    with pytest.raises(UserError, match=message):
        read_outputs(change(long_table()), TASK, {}, with_gaps)


def test_a_long_table_is_its_own_test_set():
    table = long_table().assign(reference=lambda t: t.source + " again").drop(index=[0, 1])
    results = stylegauge.audit(table, sources=table, common_rows=True)
    assert results["test"]["rows"] == 4
    assert results["test"]["common_rows"] == {"of": 6, "by_system": {"A": 4, "B": 6}}
    assert len(results["systems"]["B"]["runs"]) == 3


def test_no_common_row_is_an_error():
    table = long_table()
    with pytest.raises(UserError, match="A has 3, B has 3"):
        apart = table[(table.system == "A") == (table.source < SOURCES[3])]
        stylegauge.audit(apart, sources=SOURCES, common_rows=True)


def test_common_rows_are_scored_alone(reviews, tmp_path, blank_figures):
    task = from_dataset(reviews, "test")
    outputs, kept = flipped(task.sources), list(range(5, 80, 3))
    (tmp_path / "whole.txt").write_text("\n".join(outputs))
    (tmp_path / "length.txt").write_text("\n".join(map(str, range(80))))
    rows = [{"source": task.sources[row], "output": outputs[row]} for row in reversed(kept)]
    rows[0]["output"] = None  # a request that failed is an empty output, and is not left out
    (tmp_path / "part.jsonl").write_text("\n".join(map(json.dumps, rows)))
    results = stylegauge.audit(
        [tmp_path / "whole.txt", tmp_path / "part.jsonl"],
        dataset=reviews,
        common_rows=True,
        score={"n": {"whole": tmp_path / "length.txt"}},
        out=tmp_path / "out",
    )
    expected = sacrebleu.corpus_bleu([outputs[r] for r in kept], [[task.sources[r] for r in kept]])
    assert results["systems"]["whole"]["input_bleu"]["value"] == pytest.approx(expected.score)
    assert results["systems"]["whole"]["n"]["value"] == sum(kept) / len(kept)
    assert results["systems"]["part"]["symptoms"]["empty"] == 1
    assert "Only the 25 of 80 test rows" in (tmp_path / "out/report.html").read_text("utf-8")
    table = pd.read_parquet(tmp_path / "out/rows.parquet")
    assert list(table[table.system == "part"].row) == kept


def test_the_floors_in_an_audits_own_rows_are_no_systems(tmp_path):
    stylegauge.audit(long_table(), sources=SOURCES, out=tmp_path)
    assert "copy" in set(pd.read_parquet(tmp_path / "rows.parquet")["system"])
    assert read_outputs(tmp_path / "rows.parquet", TASK, {}) == RUNS
    assert read_outputs({"copy": tmp_path / "rows.parquet"}, TASK, {}) == {"copy": [SOURCES]}

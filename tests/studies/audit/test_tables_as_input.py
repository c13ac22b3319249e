import json

import pandas as pd
import pytest
import sacrebleu

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.studies.audit.task import Task
from stylegauge.studies.audit.task_files import from_dataset
from tests.studies.audit.plain import read_outputs
from tests.support import flipped


@pytest.fixture(scope="module")
def task(reviews):
    return from_dataset(reviews, "test")


@pytest.fixture
def table(task):
    outputs = ["", *flipped(task.sources[1:])]
    return pd.DataFrame({"id": task.chunk_ids, "source": task.sources, "output": outputs})


def lines(table, *columns):
    return "".join("\t".join(row).rstrip() + "\n" for row in table[list(columns)].to_numpy())


FORMS = {
    "by_id.csv": lambda t: t[["id", "output"]].to_csv(index=False),
    "by_source.jsonl": lambda t: t[["source", "output"]].to_json(orient="records", lines=True),
    "json_lines.txt": lambda t: t.to_json(orient="records", lines=True),
    "numbered.csv": lambda t: t[["output"]].to_csv(index_label="id"),
    "retokenised.tsv": lambda t: t.assign(
        id="", source=t.source.str.upper().str.replace(" .", ".")
    ).to_csv(sep="\t"),
    "source_tab_output.txt": lambda t: lines(t, "source", "output"),
    "headerless.tsv": lambda t: lines(t, "id", "output"),
    "with_style.out": lambda t: lines(t.assign(style="1"), "source", "output", "style"),
    "quoted.tsv": lambda t: t[["output", "source"]].to_csv(
        sep="\t", header=False, index=False, quoting=1
    ),
    "padded.csv": lambda t: "id, output\n" + lines(t, "id", "output").replace("\t", ", "),
    "header.txt": lambda t: "src\thyp\n" + lines(t, "source", "output"),
}


@pytest.mark.parametrize("name", FORMS)
def test_shuffled_rows_are_joined(name, task, table, tmp_path):
    (tmp_path / name).write_text(FORMS[name](table.sample(frac=1, random_state=0)))
    assert read_outputs({"a": tmp_path / name}, task, {}) == {"a": [list(table.output)]}


def test_rows_without_usable_keys_keep_their_order(task, table, caplog, tmp_path):
    (tmp_path / "list.json").write_text(json.dumps(list(table.output)))
    runs = [table.assign(id="x" + table.id, source="Rewrite this"), tmp_path / "list.json"]
    assert read_outputs({"a": runs}, task, {}) == {"a": [list(table.output)] * 2}
    assert "are not those of the test set" not in caplog.text  # each id holds the test row's
    read_outputs({"a": table.drop(columns="id").assign(source="Rewrite this")}, task, {})
    assert "are not those of the test set" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[2:], "lacks 2 of the 80 test rows"),
        (lambda t: pd.concat([t, t[:1]]), "row 81: the source .* is there too often"),
        (
            lambda t: t.assign(source=["other", *t.source[1:]])[::-1].drop(columns="id"),
            "'other' is not in",
        ),
        (lambda t: t.rename(columns={"output": "mine"}), "--column output=NAME"),
        (lambda t: t.rename(columns={"output": "mine", "source": "text"}), "is the sources"),
    ],
)
def test_a_join_that_fails_is_refused(change, message, task, table):
    with pytest.raises(UserError, match=message):
        read_outputs({"a": change(table)}, task, {})


def test_a_table_with_no_header_is_not_taken_for_lines_in_silence(task, table, tmp_path):
    table[["source", "output"]].to_csv(tmp_path / "out.txt", header=False, index=False)
    with pytest.raises(UserError, match="begin with their sources"):
        read_outputs({"a": tmp_path / "out.txt"}, task, {})


def test_one_source_with_two_targets_needs_the_target():
    task = Task(["a", "a", "b"], [[]] * 3, targets=["x", "y", "x"])
    table = pd.DataFrame(
        {"source": list("baa"), "target_style": list("xyx"), "output": list("321")}
    )
    assert read_outputs({"s": table}, task, {}) == {"s": [["1", "2", "3"]]}
    with pytest.raises(UserError, match="do not say which test row"):
        read_outputs({"s": table[["source", "output"]]}, task, {})


def test_one_table_holds_a_whole_audit(reviews, task, table, tmp_path, cli):
    references = Dataset(reviews).table("transfer", "test").lists("references")
    whole = table.rename(columns={"output": "mine"}).assign(target_style=task.targets, score=0.25)
    whole[["ref0", "ref1", "ref2", "ref3"]] = references
    whole.to_excel(path := tmp_path / "all.xlsx")
    options = ["--column", "output=mine", "--score", f"own:all={path}", "--json"]
    found = json.loads(cli("audit", path, "--sources", path, *options)[1])
    expected = stylegauge.audit({"all": list(table.output)}, dataset=reviews)
    assert found["test"]["hash"] == expected["test"]["hash"]
    assert found["systems"]["all"]["reference_bleu"] == expected["systems"]["all"]["reference_bleu"]
    assert found["systems"]["all"]["own"]["value"] == 0.25


def test_sources_with_a_second_column_are_not_taken_for_text(tmp_path):
    (tmp_path / "s").write_text("a b\tc d\ne f\tg h\n")
    with pytest.raises(UserError, match="holds a tab"):
        stylegauge.audit({"a": ["x", "y"]}, sources=tmp_path / "s")


LANGUAGES = {
    "en": ("13a", "The soup number {} was cold, sadly.", "The soup number {} was warm, sadly."),
    "zh": ("zh", "第{}碗汤已经很冷了啊", "第{}碗汤已经很热了啊"),
    "ja": ("char", "その{}つめのスープはさめていた", "その{}つめのスープはあつかった"),
}
MIXED = pd.DataFrame(
    {
        "language": name,
        "source": source.format(n),
        "output": (output if n % 3 else source).format(n),
    }
    for count, (name, (_, source, output)) in zip((60, 20, 10), LANGUAGES.items(), strict=True)
    for n in range(count)
)


def test_each_language_gets_its_tokeniser_and_counts_the_same(tmp_path):
    results = stylegauge.audit({"a": MIXED}, sources=MIXED, by="Language", out=tmp_path)
    expected = {
        name: sacrebleu.corpus_bleu(
            list(own.output), [list(own.source)], tokenize=LANGUAGES[name][0]
        ).score
        for name, own in MIXED.groupby("language")
    }
    system = results["systems"]["a"]
    assert {n: s["input_bleu"]["value"] for n, s in system["by"].items()} == pytest.approx(expected)
    mean = system["mean_over_by"]["input_bleu"]
    assert mean["low"] < mean["value"] == pytest.approx(sum(expected.values()) / 3)
    assert "tokenisation" not in [warning["code"] for warning in results["warnings"]]
    assert "(mean)" in (tmp_path / "tables/by.md").read_text()


@pytest.mark.parametrize(
    ("rows", "tokenize", "warns"),
    [
        (slice(60, 80), "auto", False),
        (slice(60, 80), "13a", True),
        (slice(80, 90), "zh", True),
        (slice(None), "auto", True),
    ],
)
def test_text_without_spaces_gets_no_silent_zero(rows, tokenize, warns):
    results = stylegauge.audit({"a": MIXED[rows]}, sources=MIXED[rows], tokenize=tokenize)
    assert any("no spaces" in warning["message"] for warning in results["warnings"]) == warns
    assert warns or results["systems"]["a"]["input_bleu"]["value"] > 60


def test_the_metric_warns_of_it_too():
    chinese = MIXED[60:80]
    with pytest.warns(UserWarning, match="no spaces"):
        stylegauge.load_metric("input_bleu").compute(
            predictions=list(chinese.output), sources=list(chinese.source)
        )


def test_the_references_script_counts_too():
    chinese = list(MIXED.output[60:80])
    results = stylegauge.audit(
        {"a": [f"{t}呀" for t in chinese]}, sources=MIXED[:20], reference=[chinese]
    )
    assert results["systems"]["a"]["reference_bleu"]["value"] > 80


def test_quoting_by_a_writer_is_undone_and_row_numbers_may_look_like_ids(tmp_path):
    task, outputs = Task(list("abc"), [[]] * 3, chunk_ids=["1", "7", "9"]), ['say "no"', "x", "y"]
    table = pd.DataFrame({"source": task.sources, "output": outputs})
    table.to_csv(tmp_path / "out.tsv", sep="\t", header=False, index=False)
    runs = [tmp_path / "out.tsv", {"id": [2, 1, 0], "output": outputs[::-1]}]
    assert read_outputs({"s": runs}, task, {}) == {"s": [outputs] * 2}

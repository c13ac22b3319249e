"""What a user gives an audit is used or refused, and the layout of a table changes no result."""

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.studies.audit.inputs import named_columns
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.task import Task
from tests.studies.audit.plain import REWRITES, SOURCES, by_tone, read_outputs
from tests.support import flipped

IDS = [f"row-{n}" for n in range(len(SOURCES))]
TEST = pd.DataFrame({"id": IDS, "source": SOURCES, "reference": REWRITES})
OUT = pd.DataFrame({"number": IDS, "output": REWRITES})[::-1]


def audit(systems, **options):
    return stylegauge.audit(systems, **{"sources": TEST, "axis": "reference_bleu"} | options)


def bleu(results):
    return [round(results["systems"][name]["reference_bleu"]["value"], 6) for name in "ab"]


def test_a_misspelt_or_repeated_column_is_refused_beside_ratings_too():
    ratings = [{"system": "a", "row": row, "overall": 5} for row in range(60)]
    with pytest.raises(UserError, match="outptu"):
        audit({"a": OUT.sort_index()[["output"]]}, ratings=ratings, column={"output": "outptu"})
    with pytest.raises(UserError, match="gives id both as 'number' and 'n'"):
        audit({"a": OUT}, column=["id=number", "id=n"])


def test_a_named_column_is_used_where_a_table_has_it():
    other = OUT.rename(columns={"number": "id", "output": "mine"})
    scores = pd.DataFrame({"number": IDS, "value": range(60)})[::-1]
    column = {"id": "number", "output": "mine", "score": "value", "reference": "gold"}
    results = audit(
        {"a": OUT, "b": other},
        reference=OUT.rename(columns={"output": "gold"}),
        score={"own": {"a": scores}},
        column=column,
    )
    assert bleu(results) == [100, 100] and results["systems"]["a"]["own"]["value"] == 29.5


@pytest.mark.parametrize(
    "role", ["id", "source", "output", "reference", "target_style", "score", "system", "run"]
)
def test_a_named_column_that_no_table_has_is_refused(role):
    with pytest.raises(UserError, match=rf"--column {role}=typo .* 'id', 'source', 'reference'"):
        audit({"a": OUT.rename(columns={"number": "id"})}, column={role: "typo"})


def test_rate_refuses_it_too(tmp_path):
    with pytest.raises(UserError, match="--column id=typo"):
        stylegauge.rate({"a": REWRITES}, sources=TEST, to="x", column="id=typo", out=tmp_path)


def test_the_roles_of_ratings_need_ratings():
    column = {"rater": "WorkerId", "output": "mine"}
    assert named_columns(AuditOptions(column=column, ratings="r.csv")) == {"output": "mine"}
    with pytest.raises(UserError, match="--column rater=NAME names a column of ratings"):
        named_columns(AuditOptions(column=column))


@pytest.mark.parametrize(
    "keys", [{"id": [f"other-{n}" for n in range(60)]}, {"input": [f"Fix: {s}" for s in SOURCES]}]
)
def test_keys_that_are_not_the_test_sets_do_not_hide_another_order(keys):
    table = pd.DataFrame({**keys, "output": REWRITES})[::-1]
    with pytest.raises(UserError, match=r"nothing says which row is which.*--column id=NAME"):
        audit({"a": table})


def test_blank_lines_after_the_last_row_are_no_rows(tmp_path):
    for name, lines, blanks in (("s", SOURCES, 1), ("r", REWRITES, 2), ("a", REWRITES, 3)):
        (tmp_path / name).write_text("\n".join(lines) + "\n" * (1 + blanks))
    (tmp_path / "b").write_text("\n".join(REWRITES[:-1]) + "\n\n\n")
    systems = {name: tmp_path / name for name in "ab"}
    results = audit(systems, sources=tmp_path / "s", reference=tmp_path / "r")
    expected = audit({"a": REWRITES, "b": [*REWRITES[:-1], ""]})
    assert results["test"]["rows"] == 60 and bleu(results) == bleu(expected)


@pytest.mark.parametrize("name", ["out.tsv", "out.txt", "out.csv"])
@pytest.mark.parametrize("first", [SOURCES, ["-"] * 60])
def test_unknown_names_in_a_header_are_listed_and_can_be_named(name, first, tmp_path):
    task, path = Task(SOURCES, [[]] * 60), tmp_path / name
    table = pd.DataFrame({"before": first, "after": REWRITES})
    table.to_csv(path, sep="," if name == "out.csv" else "\t", index=False)
    with pytest.raises(UserError, match=r"'before', 'after'.*--column output=NAME"):
        read_outputs({"a": path}, task, {})
    assert read_outputs({"a": path}, task, {"output": "after"}) == {"a": [REWRITES]}


def test_rows_on_a_second_sheet_are_not_lost(tmp_path):
    with pd.ExcelWriter(tmp_path / "test.xlsx") as book:
        TEST[:30].to_excel(book, sheet_name="first", index=False)
        TEST[30:].to_excel(book, sheet_name="second", index=False)
    with pytest.raises(UserError, match=r"'first' and 'second' .* have the same columns"):
        audit({"a": REWRITES[:30]}, sources=tmp_path / "test.xlsx")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "validation"}, "--split picks a dataset's test set"),
        ({"label_map": "LABEL_0=negative"}, "--label-map is for a judge"),
        ({"rated_floor_rows": 0}, "--rated-floor-rows is for --metric rubric"),
        ({"reply_tokens": 5}, "--reply-tokens is for --metric rubric"),
        ({"concurrency": 77}, "--concurrency is for the server"),
        ({"timeout": 7}, "--timeout is for the server"),
        ({"to": "a", "sources": TEST.assign(target_style=["a", "b"] * 30)}, "styles 'a', 'b'"),
    ],
)
def test_an_option_that_nothing_would_use_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        audit({"a": REWRITES}, **options)


RUNS = {
    name: [flipped(SOURCES, share, seed=seed) for seed in range(2)]
    for name, share in (("a", 0.9), ("b", 0.4))
}
LONG = pd.DataFrame(
    {"system": name, "run": run, "id": IDS[row], "output": text}
    for name, runs in RUNS.items()
    for run, texts in enumerate(runs)
    for row, text in enumerate(texts)
)


def judged(systems, **options):
    axes = ["honest_accuracy", "reference_bleu"]
    return audit(systems, to="positive", judge=by_tone, axis=axes, **options)


def in_pieces(table, folder, random):
    folder.mkdir()
    cuts = [0, *sorted(random.choice(range(1, len(table)), 4, replace=False)), len(table)]
    for n in range(5):
        table[cuts[n] : cuts[n + 1]].to_csv(folder / f"part{n}.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def expected():
    return judged(RUNS)


@pytest.mark.parametrize("seed", range(6))
def test_the_order_the_files_and_the_names_of_a_table_change_no_result(seed, expected, tmp_path):
    random = np.random.default_rng(seed)
    roles = ["system", "run", "id", "output", "source", "reference"]
    column = {role: f"my {role} column" for role in roles if random.random() < 0.5}
    table = LONG.sample(frac=1, random_state=seed) if seed < 3 else LONG
    folder = in_pieces(table.rename(columns=column), tmp_path / "outputs", random)
    test = in_pieces(TEST.rename(columns=column), tmp_path / "test", random)
    systems = [folder, str(folder / "*.csv"), sorted(folder.iterdir())][seed % 3]
    results = judged(systems, sources=test, column=column)
    assert results["systems"] == expected["systems"] and results["test"] == expected["test"]
    (pair,) = results["comparisons"]
    assert (pair["verdict"], pair["better"]) == ("better_on_both", "a")


@pytest.mark.parametrize("common_rows", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_blanking_its_failures_never_lets_the_loser_win(seed, common_rows):
    is_failure = (LONG.system == "b") & ~LONG.output.isin(REWRITES)
    chosen = is_failure & (np.random.default_rng(seed).random(len(LONG)) < (1, 0.8, 0.4)[seed])
    table = LONG.assign(output=LONG.output.mask(chosen))
    results = judged(table, common_rows=common_rows)
    assert results["test"]["rows"] == 60 and results["comparisons"][0]["better"] == "a"
    for column in ("id", "run", "system"):
        table = LONG.assign(**{column: LONG[column].mask(chosen)}).sample(frac=1, random_state=seed)
        with pytest.raises(UserError):
            judged(table, common_rows=common_rows)

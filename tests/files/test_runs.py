from pathlib import Path

import pytest

from stylegauge import UserError
from stylegauge.files.joining import RowKeys
from stylegauge.files.runs import read_systems
from stylegauge.files.values import read_values


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "a/out.txt",
        "b/out.txt",
        "lr=1[x].txt",
        "parts/p10",
        "parts/p2",
        "parts/.DS_Store",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(name)  # no final newline


def read(arguments, rows=1):
    systems = read_systems(arguments, RowKeys({"source": ["a source"] * rows}), "output", {})
    return {name: [run.lines for run in runs] for name, runs in systems.items()}


def test_a_folder_is_one_run_in_name_order():
    assert read(["parts/"], 2) == {"parts": [["parts/p2", "parts/p10"]]}


@pytest.mark.parametrize(
    "given",
    [
        ["x=a/out.txt", "x=b/out.txt"],
        ["x=?/out.txt"],
        {"x": "?/out.txt"},
        {"x": [Path("a"), ["b/out.txt"]]},
    ],
)
def test_several_runs_of_one_system(given):
    assert read(given) == {"x": [["a/out.txt"], ["b/out.txt"]]}


def test_unnamed_files_are_never_taken_for_runs_of_one_system():
    assert list(read(["a/out.txt", "b/out.txt"])) == ["a/out.txt", "b/out.txt"]


def test_names_and_paths_may_hold_an_equals_sign():
    assert list(read(["lr=1[x].txt", "=1+1=a", "y=lr=1[x].txt"])) == ["lr=1[x]", "=1+1", "y"]


@pytest.mark.parametrize(
    ("argument", "rows", "message"),
    [
        ("a/out.txt", 3, "a/out.txt has 1 lines, and the test set has 3"),
        ("x=parts/p*", 3, "has 1 lines, and the test set has 3"),
        ("x=*/[op]*", 2, "once for each run"),
        ("x=nothing*", 1, r"matches nothing\*"),
    ],
)
def test_mistakes(argument, rows, message):
    with pytest.raises(UserError, match=message):
        read([argument], rows)


def test_files_whose_lengths_add_up_are_one_run():
    parts, outs = ["parts/p2", "parts/p10"], ["a/out.txt", "b/out.txt"]
    assert read(["x=parts/p*"], 2) == {"x": [parts]}
    assert read(["x=b/out.txt", "x=a/out.txt"], 2) == {"x": [outs[::-1]]}
    assert read(["x=parts/p*", "x=?/out.txt"], 2) == {"x": [parts, outs]}
    with pytest.raises(UserError, match="has 1 lines"):
        read(["x=a/out.txt", "x=a/out.txt"], 2)


def test_parts_with_sources_are_put_in_order_together():
    Path("t.0.csv").write_text("source,output\nb,2\n")
    Path("t.1.csv").write_text("source,output\na,1\n")
    (run,) = read_systems("x=t.*", RowKeys({"source": ["a", "b"]}), "output", {})["x"]
    assert run.lines == ["1", "2"]


def test_an_unnamed_pattern_does_not_make_two_systems_the_runs_of_one():
    for name in "AB":
        Path(f"{name}.csv").write_text(f"system,source,output\n{name},a,1\n{name},b,2\n")
    test = RowKeys({"source": ["a", "b"]})
    assert list(read_systems("*.csv", test, "output", {})) == ["A", "B"]
    assert len(read_systems("x=*.csv", test, "output", {})["x"]) == 2


def test_a_commands_only_table_must_have_the_named_column():
    with pytest.raises(UserError, match="no column 'typo', only: 'text'"):
        read_values({"text": ["a"]}, "the texts", "source", {"source": "typo"})

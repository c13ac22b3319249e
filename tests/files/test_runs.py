from pathlib import Path

import pytest

from stylegauge import UserError
from stylegauge.files.joining import RowKeys
from stylegauge.files.runs import named_sources, read_runs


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
    named, test = named_sources(arguments), RowKeys({"source": ["a source"] * rows})
    return {
        name: [run.lines for run in read_runs(name, given, test, "output", {})]
        for name, given in named.items()
    }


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
        ("x=parts/p*", 2, "give their folder"),
        ("x=nothing*", 1, r"matches nothing\*"),
    ],
)
def test_mistakes(argument, rows, message):
    with pytest.raises(UserError, match=message):
        read([argument], rows)

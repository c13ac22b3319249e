import json

import pytest

import stylegauge
from tests.support import flipped, run_python


@pytest.fixture
def audit(cli, reviews, tmp_path):
    def run(data):
        (tmp_path / "mine.txt").write_bytes(data)
        return cli("audit", tmp_path / "mine.txt", "--dataset", reviews, "--json")

    return run


@pytest.fixture(scope="module")
def text(sources):
    return "\n".join(["café", "", *flipped(sources[2:])]) + "\n"


@pytest.fixture(scope="module")
def clean(text, reviews, tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "mine.txt"
    path.write_bytes(text.encode())
    return stylegauge.audit(path, dataset=reviews)["systems"]["mine"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text[:-1].encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" was ", "\u2028was ", 1).encode(),
        lambda text: text.encode("cp1252"),
    ],
)
def test_no_way_of_saving_shifts_a_row(audit, text, clean, save):
    saved = json.loads(audit(save(text))[1])["systems"]["mine"]
    assert clean["symptoms"]["empty"] == 1
    assert all(
        saved[key] == clean[key] for key in ("accuracy", "input_bleu", "reference_bleu", "symptoms")
    )


def test_another_length_is_an_error_with_both_counts(audit):
    status, out, err = audit(b"one\ntwo\n")
    assert (status, out) == (2, "") and "has 2 lines, and the test set has 80" in err


def test_it_audits_the_example_system_and_says_how_it_read_it(cli, reviews, tmp_path):
    run_python("examples/word_substitution.py", reviews, tmp_path)
    axes = "--axis", "accuracy", "--axis", "reference_bleu"
    status, out, err = cli(
        "audit", f"swap={tmp_path}/*.txt", "--dataset", reviews, *axes, "--verbose"
    )
    assert status == 0 and f"swap, run 3 of 3: 80 lines from {tmp_path}/seed2.txt" in err
    assert "swap beats the copy, keywords, delete, canned and tail floors." in out

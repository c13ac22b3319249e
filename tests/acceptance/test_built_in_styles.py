"""The built-in judges and the plain verdict, with the real models, on real text."""

import gzip
import json

import pytest

import stylegauge
from tests.support import ROOT, SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared, pytest.mark.usefixtures("model_downloads")]
# No judge was fitted on these pairs.
HELD_OUT = {
    ("formal", "Pauli et al."): 0.85,
    ("informal", "Pauli et al., reversed"): 0.85,
    ("positive", "Amazon's test split"): 0.85,
    ("negative", "Amazon's test split"): 0.85,
    ("non-toxic", "RUSSE's unrated pairs, in Russian"): 0.85,
    ("non-toxic", "Pauli et al."): 0.85,
    ("simple", "ASSET"): 0.75,
}


@pytest.fixture
def data(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from rated_data import Data

    return Data(SHARED / "data")


def test_each_judge_scores_a_rewrite_above_its_source(data):
    from style_accuracy import measured

    shares = {(style, corpus): share for style, corpus, _, share, *_ in measured(data)}
    assert {key: shares[key] for key, least in HELD_OUT.items() if shares[key] < least} == {}


def test_the_plain_audit_orders_systems_as_people_do(data):
    from verdict_agreement import COLUMNS, table

    told_apart, ordered, reversed_ = map(table(data)["together"].__getitem__, COLUMNS)
    assert ordered >= 0.6 * told_apart > 0 and reversed_ <= 0.02 * told_apart


@pytest.mark.parametrize("style", ["neutral", "formal", "positive", "negative"])
def test_news_gets_no_verdict_on_a_style_that_does_not_apply(style):
    with gzip.open(SHARED / "data/corpora/reuters-authors.jsonl.gz", "rt") as file:
        news = [json.loads(line)["text"].strip().splitlines()[0] for line in file][::25]
    systems = {"cut": [text[: len(text) // 2] for text in news], "same": news}
    (pair,) = stylegauge.audit(systems, sources=news, to=style)["comparisons"]
    assert (pair["verdict"], pair["withheld"]) == ("no_verdict", ["judge_fails"])


def test_the_readme_opens_with_what_its_command_prints(cli, monkeypatch):
    command, printed = (ROOT / "README.md").read_text("utf-8").split("```")[1:4:2]
    monkeypatch.chdir(ROOT / "examples/formal")
    status, out, _ = cli(*command.split()[2:])
    assert status == 0
    for part in printed.removeprefix("text").split("\n\n"):
        assert " ".join(part.split()) in " ".join(out.split())

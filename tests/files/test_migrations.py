"""Upgrading and validating what is loaded. tests/release has the releases' own files."""

import json
import shutil
from typing import Literal, NotRequired, TypedDict

import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.cards.terms import BIBLE_TERMS, terms_of
from stylegauge.files.folder import read_manifest
from stylegauge.files.migrations import newest, upgraded
from stylegauge.files.schema import mismatches


@pytest.mark.parametrize(
    "stored_format", ["manifest", "results", "run", "checkpoint", "prompted model"]
)
def test_a_version_that_was_never_written_is_refused(stored_format):
    with pytest.raises(UserError, match=r"file has format \d, .* Upgrade stylegauge"):
        upgraded(stored_format, {"format": newest(stored_format) + 1}, "file")
    for record in ({}, {"format": 0}, {"format": "1"}):
        with pytest.raises(UserError, match="file has no format version"):
            upgraded(stored_format, record, "file")


def test_a_bible_and_its_models_get_the_terms_that_a_build_now_stores(dataset):
    assert read_manifest(dataset)["terms"] == BIBLE_TERMS
    for corpus, licence, is_bible in [
        ("bible", "public-domain", True),
        ("other_bible", "public-domain", True),
        ("other_bible", None, False),
        ("labelled", "public-domain", False),
    ]:
        stored = {"corpus": corpus, "license": licence}
        built = upgraded("manifest", {"kind": "dataset", "format": 1, **stored}, "")
        model = upgraded("manifest", {"kind": "model", "format": 1, "dataset": stored}, "")
        assert terms_of(built) == terms_of(model["dataset"])
        assert (terms_of(built) == BIBLE_TERMS) is is_bible


@pytest.mark.parametrize(("ending", "not_final"), [("refused", []), ("rejected", ["rejected"])])
def test_of_an_earlier_run_only_the_rejected_replies_are_not_final(ending, not_final):
    run = upgraded("run", {"format": 1, "replies": [{"ending": ending}]}, "")
    assert (run["format"], run["not_final"]) == (newest("run"), not_final)


@pytest.mark.parametrize("stored", [{}, {"balance_topics": True}])
def test_an_earlier_pretrained_classifier_balanced_topics_only_if_it_says_so(stored):
    settings = {"attention_dropout": False, "revision": None} | stored
    model = upgraded("manifest", {"format": 1, "kind": "model", "settings": settings}, "")
    checkpoint = upgraded("checkpoint", {"format": 1, "conditions": settings}, "")
    expected = settings | {"balance_topics": bool(stored), "frozen_layers": 0}
    assert model["settings"] == checkpoint["conditions"] == expected


def test_a_published_prompt_still_knows_that_its_path_was_removed():
    saved = upgraded("prompted model", {"format": 1, "path_removed": True}, "")
    assert saved["path_removed"]


class Part(TypedDict):
    value: float
    note: NotRequired[str | None]


class Whole(TypedDict):
    kind: Literal["a", "b"]
    parts: dict[str, list[Part | None]]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"more": 1, "parts": {"x": [None, {"value": 1}, {"value": 0.5, "note": None}]}}, []),
        ({"kind": "c"}, ["/kind is none of a, b"]),
        ({"parts": []}, ["/parts is not an object"]),
        ({"parts": {"x": [None, {}]}}, ["/parts/x/1/value is missing"]),
        ({"parts": {"x": [{"value": None}]}}, ["/parts/x/0/value is not a number"]),
        ({"parts": {"x": [{"value": 1, "note": 2}]}}, ["/parts/x/0/note is not a string"]),
    ],
)
def test_a_missing_or_wrong_key_is_named(change, expected):
    assert list(mismatches({"kind": "a", "parts": {}} | change, Whole)) == expected


def test_incomplete_results_are_refused_with_the_key_that_they_lack(study, tmp_path):
    results = json.loads((study / "results.json").read_bytes())
    del results["k"]["2"]["hoa"]["low"]
    (tmp_path / "results.json").write_text(json.dumps(results))
    with pytest.raises(UserError, match="is incomplete: /k/2/hoa/low is missing"):
        stylegauge.report(tmp_path)


@pytest.mark.parametrize("kind", ["audit", "retrain", "overlap", "shortcut", "joined"])
def test_results_of_format_1_that_lack_keys_are_called_incomplete(kind, tmp_path):
    (tmp_path / "results.json").write_text(json.dumps({"kind": kind, "format": 1}))
    with pytest.raises(UserError, match=r"results.json is incomplete, .*\('\w+' is missing\)"):
        stylegauge.report(tmp_path)


def test_a_bug_in_a_report_is_not_called_incomplete_results(study, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "stylegauge.studies.overlap.report.document.verdict", lambda *_: {}["a bug"]
    )
    shutil.copy(study / "results.json", tmp_path)
    with pytest.raises(KeyError, match="a bug"):
        stylegauge.report(tmp_path)

"""Version 1 results of `overlap` and `shortcut` open with every number, and with today's keys."""

import json
import tarfile
from pathlib import Path
from typing import get_args, get_origin, get_type_hints, is_typeddict

import pytest

from stylegauge.files.migrations import upgraded
from stylegauge.studies.documents import to_document
from stylegauge.studies.overlap.results import OverlapResults
from stylegauge.studies.shortcut.results import ShortcutResults
from tests.support import said

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ("ngram", "probe", "shortcut")
FILES = {path.stem: path for path in ROOT.glob("tests/release/results_of_0_2/overlap-*.json")}
FILES |= {path.stem: path for path in ROOT.glob("tests/files/results_of_e55bece/*.json")}


@pytest.fixture(scope="module")
def stored():
    """A fresh copy of a version 1 result, by name."""
    texts = {name: path.read_bytes() for name, path in FILES.items()}
    with tarfile.open(ROOT / "tests/release/artifacts.tar.xz") as archive:
        texts |= {n: archive.extractfile(f"studies/{n}/results.json").read() for n in RELEASED}
    return lambda name: json.loads(texts[name])


def migrated(results):
    assert results["format"] == 1
    return upgraded("results", results, "a test")


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {p: leaf for key, each in items for p, leaf in leaves(each, f"{path}/{key}").items()}


def assert_keys(value, declared):
    if is_typeddict(declared) and value is not None:
        hints = get_type_hints(declared)
        assert declared.__required_keys__ <= value.keys() <= hints.keys(), declared
        for key, each in value.items():
            assert_keys(each, hints[key])
    elif get_origin(declared) in (list, dict):
        for each in value.values() if isinstance(value, dict) else value or ():
            assert_keys(each, get_args(declared)[-1])
    else:
        for alternative in get_args(declared):
            assert_keys(value, alternative)


@pytest.mark.parametrize("name", [*RELEASED, *sorted(FILES)])
def test_every_value_is_kept_and_every_key_is_there(name, stored):
    results = migrated(stored(name))
    assert_keys(results, OverlapResults if results["kind"] == "overlap" else ShortcutResults)
    before = {
        path.replace("/k/2/robust/", "/k/2/remedies/trials/robust/"): value
        for path, value in leaves(stored(name)).items()
        if path != "/format" and not path.endswith("/robust")
    }
    assert before.items() <= leaves(results).items() and said(results)


@pytest.mark.parametrize(("low", "recommended"), [(0.01, "robust"), (-0.01, None)])
def test_the_first_releases_robust_becomes_a_remedy(low, recommended, stored):
    results = stored("overlap-ngram")
    results["k"]["2"]["robust"]["gain"]["low"] = low
    result = migrated(results)["k"]["2"]
    remedies = result["remedies"]
    assert remedies["recommended"] == recommended and remedies["train_alpha"] == 0
    assert remedies["studied_accuracy"] + remedies["trials"]["robust"]["gain"][
        "value"
    ] == pytest.approx(remedies["trials"]["robust"]["accuracy"]["value"])
    assert ("--model robust" in said(results)) == bool(recommended)
    assert results["k"]["3"]["remedies"] is None


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("shortcut", "38.0 [30.5, 45.5] points higher in topics where it is the majority. A label"),
        ("no_shortcut", "by less than 10 points"),
        ("too_small", "neither shown nor ruled out"),
        ("confounded", "cannot tell style from topic"),
        ("nothing_learned", "no better than guessing"),
    ],
)
def test_the_first_releases_pull_is_not_passed_off_as_todays(verdict, words, stored):
    results = migrated(stored("shortcut") | {"verdict": verdict})
    assert words in said(results) and "% of the rows (" not in said(results)
    assert "Run stylegauge shortcut again" in str(to_document(results, None))


def test_what_the_report_used_to_decide_is_stored(stored):
    results = migrated(stored("shortcut_remedies"))
    reasons = {name: trial["reason"] for name, trial in results["remedies"]["tried"].items()}
    assert (reasons["robust"], reasons["masked"]) == ("gains", "not_shown")
    assert reasons["adjusted"] == "relies_less_at_a_cost"
    assert said(results).count("rows reward the shortcut") == 2
    assert "The worst topic is" in said(results) and "partly" not in said(results)
    topics = migrated(stored("overlap_topics"))["k"]["2"]["topics"]
    assert topics["is_confounded"] and topics["nearest_alpha"] == 0.65


@pytest.mark.parametrize(
    ("highs", "words"),
    [
        ((0.2, 0.2), "but one is not ruled out."),
        ((0.05, 0.2), "errors that all go one way"),
        ((0.05, 0.05), "too few rows each"),
    ],
)
def test_an_open_verdict_keeps_its_explanation(highs, words, stored):
    pull, lean = ({"value": 0.0, "low": 0.0, "high": high} for high in highs)
    changes = {"verdict": "too_small", "reason": "wide", "pull": pull, "lean": lean}
    assert words in said(migrated(stored("shortcut_detector") | changes | {"pull_bound": 0.3}))


def test_a_stored_advice_is_not_judged_again(stored):
    results = stored("shortcut_remedies")
    results["remedies"]["tried"]["robust"]["p"] = 0.04
    remedies = migrated(results)["remedies"]
    assert remedies["recommended"] == "robust" and remedies["tried"]["robust"]["helps"]


def test_a_threshold_of_unknown_origin_is_not_said_to_have_made_the_predictions(stored):
    assert "threshold. " not in said(migrated(stored("shortcut_detector")))
    later = stored("shortcut_detector")
    later["detector"]["predictions"] = None
    assert "come from that threshold" in said(migrated(later))

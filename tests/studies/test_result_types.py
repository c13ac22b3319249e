"""mypy holds the reports to the result types. These hold the types to what is written."""

import json
from typing import get_type_hints

import stylegauge
from stylegauge.studies.overlap.results import (
    DatasetDescription,
    DataShortcut,
    OverlapResults,
    ResultsForK,
)
from stylegauge.studies.plan import Progress


def assert_keys(values, declared):
    keys = get_type_hints(declared).keys()
    assert declared.__required_keys__ <= values.keys() <= keys


def test_overlap_writes_the_keys_that_it_declares(study):
    results = json.loads((study / "results.json").read_text())
    assert_keys(results, OverlapResults)
    assert_keys(results["dataset"], DatasetDescription)
    assert_keys(results["k"]["2"], ResultsForK)
    assert_keys(results["k"]["2"]["data_shortcut"], DataShortcut)


def test_a_dry_run_returns_the_keys_that_it_declares(dataset, tmp_path):
    assert_keys(stylegauge.overlap(dataset, tmp_path / "out", dry_run=True), Progress)

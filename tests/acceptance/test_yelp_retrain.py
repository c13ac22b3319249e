"""The GRU family on Yelp, five seeds each: about 100 minutes of one core."""

import pytest

import stylegauge
from stylegauge.trainers.systems import PAPER_SYSTEMS
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared]
ARCHITECTURES = [*PAPER_SYSTEMS, "structured"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("yelp")
    stylegauge.build_yelp(folder / "yelp", source=SHARED / "data/yelp/source")
    return stylegauge.retrain(
        folder / "yelp", folder / "retrain", architecture=ARCHITECTURES, tokenize="none"
    )


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_it_keeps_the_source_and_seldom_repeats_a_word(results, name):
    system = results["systems"][name]
    assert len(system["runs"]) == 5 and system["input_bleu"]["value"] >= 55
    assert system["symptoms"]["repeated_words"] <= 0.06 * results["test"]["rows"]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_it_changes_the_style_of_most_rows(results, name):
    assert results["systems"][name]["accuracy"]["low"] > 0.5

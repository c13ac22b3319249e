"""The GRU family on Yelp, five seeds each: about 45 minutes of one core."""

import pytest

import stylegauge
from stylegauge.trainers.systems import PAPER_SYSTEMS
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared]


def test_the_gru_family_changes_the_style_and_writes_sentences(tmp_path):
    architectures = [*PAPER_SYSTEMS, "structured"]
    stylegauge.build_yelp(tmp_path / "yelp", source=SHARED / "data/yelp/source")
    results = stylegauge.retrain(
        tmp_path / "yelp", tmp_path / "retrain", architecture=architectures, tokenize="none"
    )
    for name in architectures:
        system = results["systems"][name]
        assert len(system["runs"]) == 5
        assert system["accuracy"]["value"] >= 0.82 and system["input_bleu"]["value"] >= 55
        assert system["symptoms"]["repeated_words"] <= 0.06 * results["test"]["rows"]

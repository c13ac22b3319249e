import pytest

import stylegauge

pytestmark = pytest.mark.acceptance


def test_ngrams_track_the_published_matrices(tmp_path):
    stylegauge.build_bible(tmp_path / "bible")
    results = stylegauge.overlap(tmp_path / "bible", tmp_path / "out")
    assert list(results["k"]) == ["2", "3", "4", "5"]
    for result in results["k"].values():
        assert result["published"]["correlation"] >= 0.9
        assert result["hoa"]["low"] > 0 and result["verdict"] == "shortcut"


def test_shuffled_chunks_hold_no_shortcut(tmp_path):
    stylegauge.build_bible(tmp_path / "bible", k=2, order="shuffled")
    result = stylegauge.overlap(tmp_path / "bible", tmp_path / "out")["k"]["2"]
    assert abs(result["hoa"]["value"]) <= 0.03 and result["verdict"] == "no_shortcut"

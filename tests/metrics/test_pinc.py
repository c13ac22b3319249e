import pandas as pd
import pytest

import stylegauge

# Source, output, and the output's share of new n-grams at each size.
BY_HAND = [
    ("the soup was very cold", "the soup was very cold", [0, 0, 0, 0]),
    ("the soup was very cold", "the soup was very hot", [1 / 5, 1 / 4, 1 / 3, 1 / 2]),
    ("the soup was very cold", "cold was the soup", [0, 2 / 3, 1, 1]),
    ("the soup was very cold", "we all loved it", [1, 1, 1, 1]),
    ("the soup was very cold", "the soup", [0, 0]),
    ("the soup was very cold", "the soup yum yum yum", [1 / 3, 2 / 3, 1, 1]),
    ("the soup was very cold", "", [0]),
    ("cold soup.", "Cold soup .", [1 / 3, 1 / 2, 1]),
]


def test_pinc_by_hand(tmp_path, blank_figures):
    sources, outputs, shares = map(list, zip(*BY_HAND, strict=True))
    expected = [100 * sum(row) / len(row) for row in shares]
    results = stylegauge.audit({"x": outputs}, sources=sources, metric="pinc", out=tmp_path)
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    assert rows[rows.system == "x"].pinc.tolist() == pytest.approx(expected)
    assert results["systems"]["x"]["pinc"]["value"] == pytest.approx(sum(expected) / len(expected))
    assert results["systems"]["copy"]["pinc"]["value"] == 0


@pytest.mark.parametrize(
    ("source", "output", "options", "expected", "signature"),
    [
        ("cold soup.", "Cold soup .", {"lowercase": True}, 0, "case:lc|tok:13a"),
        ("soup.", "soup .", {"tokenize": "none"}, 100, "case:mixed|tok:none"),
        ("汤很冷", "汤很热", {}, 100 * (1 / 3 + 1 / 2 + 1) / 3, "case:mixed|tok:zh"),
    ],
)
def test_it_cuts_words_as_bleu_does(source, output, options, expected, signature):
    results = stylegauge.audit({"x": [output]}, sources=[source], metric="pinc", **options)
    assert results["systems"]["x"]["pinc"]["value"] == pytest.approx(expected)
    assert results["signatures"]["pinc"] == f"orders:4|{signature}"

"""`style_accuracy` gives the audit's honest accuracy where it has the sources."""

import pytest

import stylegauge
from tests.support import TONES, flipped, review

SOURCES = [review(number, "negative") for number in range(12)]
REWRITES = flipped(SOURCES)
FREE = "a wholly different way to say how nice it all was"
OUTPUTS = ["", REWRITES[5], SOURCES[2].upper(), FREE, SOURCES[4], *REWRITES[5:]]
ROWS = {"predictions": OUTPUTS, "target_styles": ["positive"] * 12}


def judge(texts):
    return ["negative" if set(t.split()) & set(TONES["negative"]) else "positive" for t in texts]


@pytest.mark.parametrize(
    ("references", "honest"), [(None, 7), ([*REWRITES[:3], FREE, *REWRITES[4:]], 8)]
)
def test_it_is_the_audits_number(load, references, honest):
    result = load("style_accuracy").compute(
        **ROWS, sources=SOURCES, references=references, judge=judge
    )
    results = stylegauge.audit(
        {"x": OUTPUTS},
        sources=SOURCES,
        reference=references and [references],
        to="positive",
        judge=judge,
    )
    assert result["style_accuracy"] == 11 / 12
    assert (
        result["honest_accuracy"]
        == results["systems"]["x"]["honest_accuracy"]["value"]
        == honest / 12
    )


def test_sources_may_come_with_each_batch_and_do_not_stay(load):
    module = load("style_accuracy")
    module.add(prediction=OUTPUTS[0], source=SOURCES[0], target_style="positive")
    module.add_batch(predictions=OUTPUTS[1:], sources=SOURCES[1:], target_styles=["positive"] * 11)
    assert module.compute(judge=judge)["honest_accuracy"] == 7 / 12
    assert "honest_accuracy" not in module.compute(**ROWS, judge=judge)


def test_sources_of_another_length_are_refused(load):
    with pytest.raises(ValueError, match="12 predictions and 11 sources"):
        load("style_accuracy").compute(**ROWS, sources=SOURCES[1:], judge=judge)

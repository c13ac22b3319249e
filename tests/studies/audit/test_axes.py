"""What the verdicts rest on."""

import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.metrics import METRICS
from stylegauge.render.document import Figure, ReportTable
from stylegauge.studies.audit.report.document import audit_document
from stylegauge.studies.audit.report.findings import findings
from tests.support import TONES, flipped, review

SOURCES = [review(number, "negative") for number in range(60)]
REWRITES = flipped(SOURCES)
SYSTEMS = {"wordy": [f"{text} oh yes" for text in REWRITES], "half": flipped(SOURCES, 0.5)}


def judge(texts):
    return ["negative" if set(t.split()) & set(TONES["negative"]) else "positive" for t in texts]


class Length(stylegauge.Metric):
    name, higher_is_better, places = "length", False, 2

    def score(self, rewrites):
        return [[len(text.split()) for text in run] for run in rewrites.runs]


class Quality(stylegauge.Metric):
    """Accepts the right rewrite, and half accepts one that goes on."""

    name, needs, decides = "quality", ("judge",), True

    def score(self, rewrites):
        rows = (zip(run, flipped(rewrites.sources), strict=True) for run in rewrites.runs)
        return [[(text.startswith(right) + (text == right)) / 2 for text, right in r] for r in rows]


@pytest.fixture
def quality(monkeypatch):
    kinds = type(METRICS)
    real = kinds.__getitem__
    monkeypatch.setitem(METRICS._places, "quality", "")
    monkeypatch.setattr(
        kinds, "__getitem__", lambda self, name: Quality if name == "quality" else real(self, name)
    )


def audit(systems=SYSTEMS, **options):
    test_set = {"sources": SOURCES, "reference": [REWRITES] * 2, "to": "positive", "judge": judge}
    return stylegauge.audit(systems, **test_set | options)


def said(results):
    return " ".join(f"{part.lead} {part.text}" for part in findings(results))


def blocks(results, kind):
    return {b.name: b for b in audit_document(results, None).blocks if isinstance(b, kind)}


def codes(results):
    return [warning["code"] for warning in results["warnings"]]


def test_a_metric_on_which_lower_is_better_decides_alone():
    renamed = {"to": "glad", "label_map": {"positive": "glad"}}  # so the only floor is the copy
    results = audit(metric=Length(), axis="length", **renamed)
    (pair,) = results["comparisons"]
    assert (pair["verdict"], pair["better"]) == ("better_on_one", "half")
    assert results["axes"] == ["length"] and results["pareto_front"] == ["half"]
    assert "half against wordy: lower length. Its length is 2.00 lower" in said(results)
    assert "By length, lowest first: half (9.00), wordy (11.00)." in said(results)
    assert blocks(results, ReportTable)["results"].header[1] == "length ↓"
    assert next(iter(blocks(results, Figure))) == "axis1"
    assert all(pair["decided_by"] == ["length"] for pair in results["floor_comparisons"])
    assert results["floors_let_through"]["length"] == {
        "against": "human",
        "value": 9,
        "floors": {"copy": 9},
    }


def test_gains_are_named_before_losses_and_the_axes_share_a_correction(tmp_path):
    results = audit(metric=Length(), axis=["length", "accuracy"], out=tmp_path)
    (pair,) = results["comparisons"]
    assert pair["verdict"] == "trade_off" and results["pareto_front"] == ["wordy", "half"]
    assert "wordy against half: higher accuracy, but higher length." in said(results)
    assert pair["metrics"]["length"]["p"] == 2 * pair["metrics"]["length"]["p_unadjusted"]
    assert (tmp_path / "figures/axis1_accuracy.png").is_file()


@pytest.mark.parametrize(("ending", "code"), [("", "better_on_one"), (" oh", "better_on_both")])
def test_of_three_axes_both_means_all(ending, code):
    systems = {"all": REWRITES, "half": [text + ending for text in SYSTEMS["half"]]}
    results = audit(systems, metric=Length(), axis=["accuracy", "chrf", "length"])
    assert [(p["verdict"], p["better"]) for p in results["comparisons"]] == [(code, "all")]


def test_a_floor_that_lacks_the_users_score_gets_no_verdict():
    scores = {"../comet": {"wordy": [0.1] * 60, "half": [0.9] * 60}}
    results = audit(score=scores, axis=["../comet", "input_bleu"])
    assert results["comparisons"][0]["better"] == "half"
    for pair in results["floor_comparisons"]:
        assert (pair["beats_floor"], pair["withheld"]) == (None, ["not_scored"])
    assert "beat" not in said(results) and "../comet" not in results["floors_let_through"]
    assert "axis1_input_bleu" in blocks(results, Figure)


def test_a_system_without_a_value_gets_no_verdict():
    class Picky(Length):
        def score(self, rewrites):
            return [[float("nan") if "oh" in t else 1 for t in run] for run in rewrites.runs]

    results = audit(metric=Picky(), axis="length")
    assert results["pareto_front"] == ["half"] and "no value on an axis" in said(results)


def test_input_bleu_does_not_decide_even_where_it_is_chosen():
    results = audit(axis="input_bleu")
    assert results["comparisons"][0]["withheld"] == ["input_bleu_alone"]
    assert len(results["pareto_front"]) == 2 and "first:" not in said(results)


def test_a_built_in_axis_is_computed():
    assert "honest_g_score" in audit(axis="honest_g_score")["metrics"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"axis": "comet"}, "is no metric. Choose from: accuracy"),
        ({"axis": [Length()]}, "takes a name"),
        ({"axis": "chrf", "reference": None}, "needs human rewrites"),
        ({"axis": "c", "score": {"c": {"half": [1] * 60}}}, "Give --score c:wordy=FILE"),
    ],
)
def test_an_axis_that_cannot_decide_is_refused(options, words):
    with pytest.raises(UserError, match=words):
        audit(**options)


def test_a_chosen_accuracy_that_is_gamed_gets_a_warning():
    systems = SYSTEMS | {"gamer": REWRITES[:1] * 60}
    warnings = audit(systems, axis="accuracy")["warnings"]
    assert [w["system"] for w in warnings if w["code"] == "gamed_axis"] == ["gamer"]
    assert "gamed_axis" not in codes(audit(systems))
    assert "inflated" not in said(audit(axis="honest_accuracy"))


@pytest.mark.usefixtures("quality")
def test_quality_decides_where_it_was_asked_for():
    results = audit({"wordy": SYSTEMS["wordy"], "few": flipped(SOURCES, 0.1)}, metric="quality")
    assert results["axes"] == ["quality"] and "metric_misleads" not in codes(results)
    assert "By quality, highest first: wordy (0.500), few (" in said(results)
    assert "The human rewrite (1.000) comes confidently first." in said(results)
    assert "more likely to be accepted by a person" in said(results)
    assert audit(metric="quality", axis="chrf")["axes"] == ["chrf"]


@pytest.mark.usefixtures("quality")
def test_a_users_score_may_have_the_name_of_a_metric_that_was_not_asked_for():
    scores = {"quality": {"wordy": [0.1] * 60, "half": [0.9] * 60}}
    assert audit(score=scores)["axes"] == ["accuracy", "reference_bleu"]
    results = audit(score=scores, axis="quality")
    assert results["comparisons"][0]["better"] == "half" and "a person" not in said(results)
    with pytest.raises(UserError, match="already use the name"):
        audit(score=scores, metric="quality")


def test_the_human_rewrite_has_its_place_in_the_ranking():
    longer = [f"{text} oh" for text in REWRITES]
    results = audit(reference=[longer], metric=Length(), axis="length")
    assert "The human rewrite (10.00) comes after half, in place 2 of 3." in said(results)
    assert "The copy floor has a lower length than the human rewrite" in said(results)


@pytest.mark.parametrize(("axis", "withheld"), [("chrf", ["runaway"]), ("length", [])])
def test_a_loop_casts_doubt_only_on_a_metric_that_pools_words(axis, withheld):
    looping = [REWRITES[0] + " and so on" * 900, *REWRITES[1:]]
    plain = [text.replace(" on ", " by a ") for text in REWRITES]
    results = audit({"loop": looping, "plain": plain}, metric=Length(), axis=axis)
    assert results["comparisons"][0]["withheld"] == withheld
    assert ("The chrF is" in said(results)) == bool(withheld)

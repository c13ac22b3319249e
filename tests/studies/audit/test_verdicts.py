"""What an audit may and may not claim."""

import numpy as np
import pytest
import sacrebleu

import stylegauge
from stylegauge.stats.comparison import compare
from stylegauge.stats.intervals import Measurement
from stylegauge.studies.audit.report.findings import findings
from tests.support import PAPERS_AXES, TONES, flipped, review

SOURCES = [review(number, "negative") for number in range(100)]
REWRITES = flipped(SOURCES)


def judge(texts):
    return ["negative" if set(t.split()) & set(TONES["negative"]) else "positive" for t in texts]


judge.labels = ["negative", "positive"]


def audit(systems, **options):
    test_set = {"sources": SOURCES, "reference": [REWRITES], "to": "positive", "judge": judge}
    return stylegauge.audit(systems, **test_set | {"axis": PAPERS_AXES} | options)


def said(results):
    return " ".join(f"{part.lead} {part.text}" for part in findings(results))


def message(results, code):
    return " ".join(w["message"] for w in results["warnings"] if w["code"] == code)


def test_the_axes_share_one_correction_and_other_metrics_have_their_own():
    spread = np.random.default_rng(0).normal(0, 1, 1000)
    first, second = (
        dict.fromkeys("xyz", Measurement(np.array([value]), value + scale * spread))
        for value, scale in ((2.1, 1), (0.0, 0))
    )
    (tests,) = compare([(first, second)], 500, "xy")
    assert tests["z"]["p"] == tests["z"]["p_unadjusted"] < 0.05
    assert tests["x"]["p"] == tests["y"]["p"] == pytest.approx(2 * tests["z"]["p"])


def test_a_verdict_names_what_was_measured():
    results = audit({"half": flipped(SOURCES, 0.5), "all": REWRITES})
    assert "all against half: higher accuracy and reference BLEU." in said(results)
    assert "better" not in said(results)


@pytest.mark.parametrize(
    "options",
    [{"judge": None, "axis": "input_bleu"}, {"axis": ["accuracy", "input_bleu"]}],
    ids=["no judge", "equal accuracy"],
)
def test_input_bleu_never_decides_alone(options):
    longer = [f"{text} indeed" for text in REWRITES]
    results = audit({"close": REWRITES, "free": longer}, reference=None, **options)
    (pair,) = results["comparisons"]
    assert pair["metrics"]["input_bleu"]["p"] < 0.001
    assert (pair["better"], pair["withheld"]) == (None, ["input_bleu_alone"])
    assert "close against free: no verdict" in said(results)
    assert ("free" in results["pareto_front"]) == ("judge" in options)


@pytest.mark.parametrize(
    ("outputs", "code"),
    [(["", *REWRITES[:-1]], "misaligned"), ([f"{t} </s>" for t in REWRITES], "wrapped")],
)
def test_there_is_no_finding_under_a_warning_that_voids_the_scores(outputs, code):
    results = audit({"sound": REWRITES, "half": flipped(SOURCES, 0.5), "faulty": outputs})
    for pair in results["comparisons"] + results["floor_comparisons"]:
        is_void = "faulty" in (pair["first"], pair["second"])
        assert (code in pair["withheld"]) == is_void
        assert not is_void or not (pair["better"] or pair.get("beats_floor"))
    assert results["comparisons"][0]["better"] == "sound"
    assert not any("faulty" in p.lead for p in findings(results) if p.tone == "good")


def test_a_loop_is_reported_with_the_score_without_it():
    looping = [REWRITES[0] + " and so on" * 900, *REWRITES[1:]]
    results = audit({"loop": looping, "plain": [t.replace(" on ", " by ") for t in REWRITES]})
    whole = sacrebleu.corpus_bleu(looping, [REWRITES]).score
    assert f"is {whole:.1f} with them, and 100.0 without" in message(results, "runaway")
    assert results["comparisons"][0]["withheld"] == ["runaway"]


def test_a_gamed_accuracy_decides_nothing():
    earnest = flipped(SOURCES, 0.6)
    systems = {"gamer": [REWRITES[0]] * 50 + earnest[50:], "earnest": earnest}
    results = audit(systems, axis=["honest_accuracy", "reference_bleu"])
    (pair,), floor = results["comparisons"], results["floor_comparisons"][0]
    assert pair["metrics"]["accuracy"]["difference"]["low"] > 0 and pair["better"] == "earnest"
    assert audit(systems, axis=None)["axes"] == ["honest_accuracy", "reference_bleu"]
    assert floor["decided_by"] == ["honest_g_score"]
    gamer = results["systems"]["gamer"]
    assert gamer["honest_g_score"]["value"] == pytest.approx(
        (100 * gamer["honest_accuracy"]["value"] * gamer["reference_bleu"]["value"]) ** 0.5
    )


def test_a_floor_above_the_human_rewrite_puts_the_metrics_in_doubt():
    def reworded(template):
        return [template.format(*text.split()) for text in REWRITES]

    free = [reworded("on {7} i found {3} to have {5} {1}"), reworded("{1} in {3} was just {5} .")]
    systems = {"all": REWRITES, "shortened": [text[:-12] for text in REWRITES]}
    results = audit(systems, reference=free, judge=None, axis="reference_bleu")
    assert "copy floor has a higher reference BLEU" in message(results, "metric_misleads")
    assert "cannot rank systems" in said(results) and "beats the human" not in said(results)
    assert "good" not in {part.tone for part in findings(results)}
    assert not message(audit(systems, reference=[REWRITES, REWRITES]), "metric_misleads")


def test_the_judge_is_tested_on_the_rewrites_of_each_direction():
    hard = [text.replace("was", "was never") for text in SOURCES[:25]] + REWRITES[25:50]
    results = audit(
        {"x": REWRITES[:50] + SOURCES[50:]},
        sources=SOURCES[:50] + REWRITES[50:],
        reference=[hard + SOURCES[50:]],
        to=None,
        to_file=["positive"] * 50 + ["negative"] * 50,
    )
    rewrites = {d: e["value"] for d, e in results["judge"]["accuracy_on_rewrites"].items()}
    assert rewrites == {"→ positive": 0.5, "→ negative": 1}
    assert "50% into positive" in message(results, "weak_judge")


def test_a_judge_that_rewards_tidy_typography_is_found_out():
    def reads_capitals(texts):
        return ["positive" if text[:1].isupper() else "negative" for text in texts]

    reads_capitals.labels = judge.labels
    results = audit({"tidy": [t.capitalize() for t in SOURCES]}, judge=reads_capitals)
    assert "to 0% once capitals" in message(results, "judge_reads_surface")
    assert results["systems"]["tidy"]["honest_accuracy"]["value"] == 0
    assert not results["floor_comparisons"][0]["beats_floor"]


def test_sources_that_go_to_both_styles_have_neither():
    plain = [text.replace("was", "is") for text in REWRITES]
    results = audit(
        {"x": REWRITES + SOURCES},
        sources=plain * 2,
        reference=[REWRITES + SOURCES],
        to=None,
        to_file=["positive"] * 100 + ["negative"] * 100,
    )
    assert results["judge"]["tested_on"] == "references" and not message(results, "weak_judge")


def test_one_row_gives_no_interval(tmp_path):
    systems = {"x": REWRITES[:1], "y": SOURCES[:1]}
    results = audit(systems, sources=SOURCES[:1], reference=[REWRITES[:1]], out=tmp_path)
    bleu = results["systems"]["x"]["input_bleu"]
    assert bleu["value"] > 0 and bleu["low"] is bleu["high"] is None
    assert results["comparisons"][0]["metrics"]["input_bleu"]["difference"]["low"] is None
    assert "[" not in (tmp_path / "tables/results.md").read_text()


def test_outputs_that_are_the_references_are_pointed_out():
    results = audit({"leak": [f" {text}" for text in REWRITES], "half": flipped(SOURCES, 0.5)})
    assert [w["system"] for w in results["warnings"] if w["code"] == "equals_references"] == [
        "leak"
    ]


def test_a_system_that_always_loops_loses():
    results = audit({"loop": [text + " and so on" * 40 for text in REWRITES], "plain": REWRITES})
    assert results["comparisons"][0]["better"] == "plain"


def test_a_few_leftovers_do_not_void_a_verdict_that_holds_without_them():
    marked = [f"{text} </s>" for text in REWRITES[:3]] + REWRITES[3:]
    results = audit({"marked": marked, "half": flipped(SOURCES, 0.5)})
    assert message(results, "wrapped") and results["comparisons"][0]["better"] == "marked"

"""What metrics and checks declare is all that the audit goes by."""

import ast
import copy

import numpy as np
import pytest

import stylegauge
from stylegauge.files.migrations import upgraded
from stylegauge.metrics import METRICS
from stylegauge.studies.audit.checks import all_checks, coverage
from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity, its_verdicts
from stylegauge.studies.audit.report.main_table import main_table
from tests.studies.audit.plain import REWRITES, SOURCES, SYSTEMS, audit, by_tone, opening, outcome
from tests.support import PAPERS_AXES, ROOT, flipped

COPIER = {"copier": [f"{text} ." for text in SOURCES], "writer": REWRITES}


class Kept(stylegauge.Metric):
    """The share of a source's words that its output keeps."""

    name = "kept"

    def score(self, rewrites):
        sources = [set(text.split()) for text in rewrites.sources]
        return [
            [len(of & set(text.split())) / len(of) for of, text in zip(sources, run, strict=True)]
            for run in rewrites.runs
        ]


@pytest.mark.parametrize("declared", [True, None])
def test_a_copier_does_not_win_on_a_metric_that_rewards_copying(declared):
    results = audit(
        COPIER, metric=type("Kept", (Kept,), {"rewards_copying": declared}), axis="kept"
    )
    assert results["comparisons"][0]["metrics"]["kept"]["p"] < 0.001
    assert outcome(results) == ("no_verdict", None, ["input_bleu_alone"])
    assert results["verdict"]["best"] is None and "kept" not in results["verdict"]["leaders"]
    assert results["pareto_front"] == list(COPIER)
    assert not any(pair["beats_floor"] for pair in results["floor_comparisons"])
    assert not any(column == 1 for _, column in main_table(results).bold)
    assert "they differ only in kept, on which copying the input" in opening(results)


def test_the_same_metric_gives_a_winner_if_it_denies_that():
    results = audit(COPIER, metric=type("Kept", (Kept,), {"rewards_copying": False}), axis="kept")
    assert results["verdict"]["best"] == "copier"


def test_such_a_metric_still_counts_beside_one_that_must_be_earned():
    wordy = {
        "wordy": [f"it seems that {text}".replace(" in ", " at ") for text in REWRITES],
        "neat": REWRITES,
    }
    results = audit(wordy, metric=Kept, judge=by_tone, axis=["accuracy", "kept"])
    assert outcome(results) == ("no_verdict", None, ["input_bleu_alone"])
    both = {"idle": [text.replace(" in ", " at ").replace(" on ", " by ") for text in SOURCES]}
    results = audit(
        both | {"neat": REWRITES}, metric=Kept, judge=by_tone, axis=["accuracy", "kept"]
    )
    assert outcome(results) == ("better_on_both", "neat", [])


def test_a_warning_of_a_users_metric_is_named_in_the_summary():
    class Wary(Kept):
        def caveats(self, rewrites):
            return [("{my own}", "Mind this.")]

    assert "A metric warns of {my own}." in audit(metric=Wary, axis="kept").summary


def test_runs_with_the_same_finding_share_a_warning():
    runs = [[f"<s> {text}" for text in flipped(SOURCES, 0.9, seed)] for seed in range(3)]
    results = audit({"a": [runs[0], REWRITES, runs[2]]}, axis="input_bleu")
    (warning,) = (each for each in results["warnings"] if each["code"] == "wrapped")
    assert warning["message"].startswith("Runs 1 and 3: 100% of the outputs have")


@pytest.mark.parametrize(
    ("systems", "options"),
    [
        (SYSTEMS, {"axis": PAPERS_AXES, "judge": by_tone, "reference": [REWRITES]}),
        (SYSTEMS | {"late": [*REWRITES[1:], ""]}, {"axis": "accuracy", "judge": by_tone}),
        (SYSTEMS | {"canned": [REWRITES[0]] * 60}, {"axis": "honest_accuracy", "judge": by_tone}),
        (COPIER, {"axis": "input_bleu"}),
        (SYSTEMS, {"judge": "none"}),
    ],
)
def test_results_of_version_1_get_the_verdict_that_an_audit_gives(systems, options):
    results = audit(systems, **options)
    stored = copy.deepcopy(results) | {"format": 1}
    del stored["verdict"]
    for pair in [*stored["comparisons"], *stored["floor_comparisons"]]:
        pair["verdict"] = pair["verdict"].replace("no_verdict", "no_difference")
    assert upgraded("results", stored, "a test") == results


def test_no_study_or_report_asks_for_a_metric_or_a_warning_by_name():
    names = {*METRICS, *all_checks()} - {"accuracy", "common_rows"}  # those are keys too
    found = []
    for path in (ROOT / "stylegauge/studies").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Compare | ast.MatchValue):
                texts = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
                found += [f"{path.name}:{node.lineno}"] * bool(texts & names)
    assert found == []


def test_every_check_has_a_cure():
    assert [code for code, check in all_checks().items() if not (check.advice or check.cure)] == []


def test_runs_with_the_same_warning_in_version_1_are_merged():
    stored = audit(axis="input_bleu") | {"format": 1}
    messages = ["Run 1: It is odd.", "Run 2: It is odd.", "Run 3: It is worse."]
    stored["warnings"] = [{"code": "few_rows", "system": "good", "message": m} for m in messages]
    merged = [each["message"] for each in upgraded("results", stored, "a test")["warnings"]]
    assert merged == ["Runs 1 and 2: It is odd.", "Run 3: It is worse."]


def test_a_copier_does_not_win_on_a_score_of_the_users():
    score = {"overlap": {"copier": [1.0] * 60, "writer": [0.5 + n / 200 for n in range(60)]}}
    assert outcome(audit(COPIER, score=score, axis="overlap"))[0] == "no_verdict"
    score["overlap"]["copier"] = [0.1] * 60
    assert outcome(audit(COPIER, score=score, axis="overlap"))[1] == "writer"


def with_checks(monkeypatch, *added):
    for check in added:
        monkeypatch.setitem(all_checks(), check.code, check)


def doubting(code, rows, **declared):
    check = Check(code, Severity.CAVEAT, "{odd} things{of}", **declared)
    return check(lambda _: [Finding("It is odd.", "good", rows=np.isin(range(60), rows))])


def test_a_check_that_only_warns_takes_no_rows_from_a_verdict(monkeypatch):
    one_row, most_rows = (
        doubting("one", [0], withholds=its_verdicts),
        doubting("most", range(1, 58)),
    )
    with_checks(monkeypatch, one_row, most_rows)
    assert outcome(audit(axis="accuracy", judge=by_tone)) == ("better_on_one", "good", [])
    with_checks(monkeypatch, doubting("most", range(1, 58), withholds=its_verdicts))
    assert "no verdict, because {odd} things." in opening(audit(axis="accuracy", judge=by_tone))


def test_two_checks_cannot_share_a_code(monkeypatch):
    monkeypatch.setattr(coverage, "twin", doubting("wrapped", []), raising=False)
    with pytest.raises(ValueError, match="Two checks have the code wrapped"):
        all_checks.__wrapped__()

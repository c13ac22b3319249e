"""Each way in which `quality` cannot be had, and what the user is then told."""

import json

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.judges import choice
from stylegauge.judges.builtin.heads import Head
from stylegauge.metrics.quality import scorer
from stylegauge.studies.audit.report.main_table import main_table
from stylegauge.studies.audit.report.summary import summary
from tests.stand_ins import as_scored, use_stand_ins
from tests.studies.audit.plain import (
    REWRITES,
    SOURCES,
    SYSTEMS,
    TEST,
    audit,
    by_tone,
    codes,
    in_german,
    in_swahili,
    outcome,
)
from tests.support import review

pytestmark = pytest.mark.usefixtures("blank_figures")
SWAHILI = {name: in_swahili(run) for name, run in SYSTEMS.items()}
GERMAN = {name: in_german(outputs) for name, outputs in SYSTEMS.items()}


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


@pytest.fixture
def no_verdict(cli, tmp_path, monkeypatch):
    """Runs the command, checks all that it must then do, and gives the results and the message."""

    def run(code, *flags, systems=SYSTEMS, sources=SOURCES, to="positive", judge=None, human=None):
        words = [write(tmp_path / f"{name}.txt", lines) for name, lines in systems.items()]
        words += ["--sources", write(tmp_path / "sources.txt", sources), *flags]
        words += ["--to", to] if to else []
        words += ["--reference", write(tmp_path / "human.txt", human)] if human else []
        if judge:
            supplied = choice.as_judge
            monkeypatch.setattr(choice, "as_judge", lambda _, *rest: supplied(judge, *rest))
            words += ["--judge", "someone/classifier"]
        status, printed, errors = cli("audit", *words, "--out", tmp_path / "out")
        assert status == 0, errors
        results = json.loads((tmp_path / "out/results.json").read_bytes())
        assert results["comparisons"] or len(systems) == 1
        for pair in [*results["comparisons"], *results["floor_comparisons"]]:
            assert (pair["verdict"], pair["better"]) == ("no_verdict", None)
            assert code in pair["withheld"] and not pair.get("beats_floor")
        assert results["pareto_front"] == list(systems)
        assert all(results["systems"][name]["input_bleu"] for name in systems)
        (message,) = (each["message"] for each in results["warnings"] if each["code"] == code)
        assert "For a verdict, " in message and "\n" not in message
        assert (summary(results).lead, summary(results).text) == ("There is no verdict.", message)
        assert " ".join(printed.split()).count(f"There is no verdict. {message}") == 1
        assert "is better" not in printed and " beats " not in printed
        assert not main_table(results).bold
        assert "**" not in (tmp_path / "out/tables/results.md").read_text("utf-8")
        assert str(tmp_path) not in json.dumps(results)
        return results, message

    return run


def test_the_same_audit_has_a_verdict_where_nothing_is_in_the_way(stand_ins):
    assert outcome(audit()) == ("better_on_one", "good", [])


def test_without_a_target_style(no_verdict, stand_ins):
    results, message = no_verdict("no_judge", to=None)
    assert "--to: formal, informal" in message and not stand_ins
    assert results["comparisons"][0]["metrics"]["input_bleu"]["p"] < 0.001


def test_with_one_system_too(no_verdict):
    no_verdict("no_judge", to=None, systems={"good": REWRITES})


@pytest.mark.parametrize("style", ["pirate", "toxic"])
def test_with_a_style_that_has_no_built_in_judge(no_verdict, stand_ins, style):
    _, message = no_verdict("no_judge", to=style)
    assert f"'{style}'" in message and "--judge MODEL" in message and not stand_ins


def test_with_styles_of_two_scales(stand_ins):
    results = audit(to=None, to_file=["positive", "formal"] * 30)
    assert outcome(results)[:2] == ("no_verdict", None) and "no_judge" in outcome(results)[2]
    assert "'formal' together with 'positive'" in summary(results).text and not stand_ins


def test_with_the_judge_left_out(no_verdict, stand_ins):
    assert "--judge none" in no_verdict("no_judge", "--judge", "none")[1] and not stand_ins


@pytest.mark.parametrize("judge", [None, by_tone], ids=["built in", "supplied"])
@pytest.mark.parametrize(
    ("sources", "systems"),
    [
        (in_swahili(SOURCES), SWAHILI),
        (
            SOURCES[:30] + in_swahili(SOURCES[30:]),
            {name: SYSTEMS[name][:30] + SWAHILI[name][30:] for name in SYSTEMS},
        ),
        (SOURCES, GERMAN),
    ],
    ids=["all", "half", "outputs"],
)
def test_in_an_unknown_language(no_verdict, stand_ins, sources, systems, judge):
    _, message = no_verdict("unknown_language", sources=sources, systems=systems, judge=judge)
    assert "--ratings" in message and "quality" not in stand_ins


@pytest.mark.parametrize("language", [None, "de-AT"])
def test_a_known_language_has_a_verdict_that_says_it_is_unchecked(stand_ins, language):
    results = audit(GERMAN, sources=in_german(SOURCES), language=language)
    assert outcome(results) == ("better_on_one", "good", [])
    assert "not been checked against people for this style in German" in summary(results).text


def test_one_system_that_writes_another_language_has_only_failed(stand_ins):
    results = audit({"poor": SYSTEMS["poor"], "german": in_german(REWRITES)})
    assert outcome(results) == ("better_on_one", "poor", [])


def test_where_the_judge_cannot_be_downloaded(no_verdict):
    results, message = no_verdict("models_unavailable")
    assert "paraphrase-multilingual" in message and "huggingface.co" in message
    assert results["judge"] is None and "keywords" in results["systems"]


def test_where_the_models_of_quality_cannot_be_downloaded(no_verdict, monkeypatch):
    use_stand_ins(monkeypatch, quality=False)
    results, message = no_verdict("models_unavailable")
    assert "huggingface.co" in message and "quality" not in results["metrics"]
    assert results["comparisons"][0]["metrics"]["accuracy"]["p"] < 0.001


def test_where_the_sources_have_the_style_already(no_verdict, stand_ins):
    results, message = no_verdict("judge_fails", to="neutral")
    assert "100% of the sources are neutral already" in message
    assert "quality" not in [*stand_ins, *results["metrics"]]


@pytest.mark.parametrize(
    ("human", "code", "words"),
    [(None, "judge_untested", "--reference"), (REWRITES, "judge_fails", "0 of the 60 human")],
)
def test_with_a_judge_that_always_answers_the_old_style(no_verdict, stand_ins, human, code, words):
    def stubborn(texts):
        return ["negative"] * len(texts)

    stubborn.labels = ["negative", "positive"]
    assert words in no_verdict(code, judge=stubborn, human=human)[1]


def test_where_the_sources_have_no_sentiment(no_verdict, stand_ins, monkeypatch):
    monkeypatch.setattr(Head, "log_odds", lambda _, texts: np.full(len(texts), -0.2))
    assert "0% of the sources are clearly negative or positive" in no_verdict("judge_fails")[1]


def test_with_a_judge_that_learned_from_ten_texts_per_style(no_verdict, stand_ins, tmp_path):
    train = [(review(100 + n, "negative"), "negative") for n in range(10)]
    train += [(f"what a splendid visit number {n} !", "positive") for n in range(10)]
    held_out = [(review(200 + n, "positive"), "positive") for n in range(4)]
    (tmp_path / "data").mkdir()
    for split, rows in (("train", train), ("test", held_out)):
        table = pd.DataFrame(rows, columns=["text", "label"])
        table.to_json(tmp_path / f"data/{split}.jsonl", orient="records", lines=True)
    results, message = no_verdict("judge_untested", "--dataset", tmp_path / "data")
    assert results["judge"]["accuracy"]["value"] == 1  # on the sources, which shows nothing
    assert "0 of the 4 held-out texts" in message


def test_with_a_score_of_the_users_that_is_named_quality(no_verdict, stand_ins, tmp_path):
    flags = []
    for name, value in (("good", 0.1), ("poor", 0.9)):
        flags += ["--score", f"quality:{name}={write(tmp_path / f'{name}.scores', [value] * 60)}"]
    results, message = no_verdict("name_taken", *flags)
    assert "--axis quality" in message and "quality" not in stand_ins
    assert results["systems"]["poor"]["quality"]["value"] == pytest.approx(0.9)


def test_with_a_cheat_above_the_human_rewrite(no_verdict, stand_ins, monkeypatch):
    def likes_length(_, judge, runs, *rest):
        lengths = np.array([[len(text.split()) / 20 for text in run] for run in runs])
        return as_scored(lengths)

    monkeypatch.setattr(scorer, "score_runs", likes_length)
    systems = SYSTEMS | {"wordy": [f"{text} oh" for text in REWRITES]}
    results, message = no_verdict("metric_misleads", systems=systems, human=REWRITES)
    assert "keywords floor has a higher quality than the human rewrite" in message
    assert results["axes"] == ["quality"] and "stylegauge rate" in message
    named = audit(systems, reference=[REWRITES], axis="quality")
    assert named["comparisons"][-1]["better"] == "wordy" and "metric_misleads" in codes(named)


ASKED = [{"metric": "quality"}, {"axis": "quality"}, {"axis": "accuracy"}, {"judge": "builtin"}]


@pytest.mark.parametrize("asked", ASKED, ids=str)
@pytest.mark.parametrize(
    ("test_set", "words"),
    [
        ({"to": None}, "needs a judge|needs the target style"),
        ({"to": "pirate"}, "needs a judge|No built-in judge"),
        ({"sources": in_swahili(SOURCES)}, "in Swahili, which"),
    ],
    ids=["no style", "other style", "Swahili"],
)
def test_what_was_asked_for_and_cannot_be_had_is_an_error(stand_ins, asked, test_set, words):
    with pytest.raises(UserError, match=words):
        stylegauge.audit(SYSTEMS, **TEST | test_set | asked)


@pytest.mark.parametrize(
    "asked",
    [*ASKED, {"metric": "quality", "judge": by_tone}, {"axis": "quality", "judge": by_tone}],
)
def test_a_model_that_was_asked_for_and_cannot_be_downloaded_is_an_error(asked):
    with pytest.raises(UserError, match="Cannot load the model"):
        audit(**asked)

"""The judge that learns a style from examples. Its accuracy on real text is in benchmarks/."""

import json
import random

import numpy as np
import pandas as pd
import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.files.brief import read_brief
from stylegauge.judges.examples import contrast
from stylegauge.judges.examples.judge import ExamplesJudge, Shown
from stylegauge.judges.examples.reading import TRAITS, Reader, Sentences, forms_in
from stylegauge.metrics.quality.style_evidence import kind_of, style_evidence
from stylegauge.studies.audit.judge_test import tells_apart
from stylegauge.studies.audit.report.judges import on_the_judges
from tests.studies.audit.plain import REWRITES, SOURCES, SYSTEMS, codes, opening, outcome
from tests.support import review

pytestmark = pytest.mark.usefixtures("stand_ins", "blank_figures")
EXAMPLES = [review(1000 + number, "positive") for number in range(16)]


def judge_of(examples, sources):
    shown = [Shown(text, "target", True) for text in examples]
    return ExamplesJudge(shown + [Shown(text, "target", False) for text in sources])


def scores(judge, *texts):
    return judge.probabilities(texts, ["target"])[:, 0]


def test_one_command_goes_from_examples_to_a_report(cli, tmp_path):
    for name, lines in {"src": SOURCES, "examples": EXAMPLES, **SYSTEMS}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
    files = [tmp_path / f"{name}.txt" for name in ("good", "poor", "src", "examples")]
    flags = ["--sources", files[2], "--style-examples", files[3], "--out", tmp_path / "out"]
    status, printed, _ = cli("audit", *files[:2], *flags)
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert status == 0 and "good is better than poor" in printed
    assert set(results["judge"]["learned"]["target"]["words_for"]) >= {"lovely", "warm"}
    assert results["floors_learn_from"] == "examples" and "keywords" in results["systems"]
    assert "“target” from 16 examples" in (tmp_path / "out/report.html").read_text()


def test_a_metric_can_ask_the_judge_about_a_style_that_is_named():
    class Sureness(stylegauge.Metric):
        name, needs = "sureness", ("judge",)

        def score(self, rewrites):
            return [rewrites.judge.probabilities(run, ["sunny"])[:, 0] for run in rewrites.runs]

    results = stylegauge.audit(
        SYSTEMS, sources=SOURCES, to="sunny", style_examples=EXAMPLES, metric=Sureness
    )
    good, poor = (results["systems"][name]["sureness"]["value"] for name in SYSTEMS)
    assert good > 0.5 > poor


def test_it_goes_by_small_words_and_not_by_those_of_the_subject():
    def texts(word, subject, count):
        return [f"the {subject} {word} come to place{n:03}." for n in range(count)]

    judge = judge_of(texts("hath", "shepherd", 10), texts("has", "merchant", 50))
    in_style, on_subject = scores(
        judge, *texts("hath", "merchant", 1), *texts("has", "shepherd", 1)
    )
    assert in_style > 0.9 and on_subject < 0.1
    assert judge.learned["target"]["words_for"] == ["hath"]


def test_examples_in_the_sources_style_give_no_verdict():
    same = [review(1000 + number, "negative") for number in range(10)]
    results = stylegauge.audit(SYSTEMS, sources=SOURCES, style_examples=same)
    assert outcome(results) == ("no_verdict", None, ["judge_fails"])
    assert "finds no style in the 10 examples" in opening(results)
    assert "responds to" not in next(on_the_judges(results)).text


def test_texts_that_are_dealt_at_random_seldom_pass(monkeypatch):
    monkeypatch.setattr(contrast, "_SHUFFLES", 39)
    luck, words = random.Random(0), [f"{a}{b}" for a in "bcdfgh" for b in "aeiou"]
    passed = 0
    for _ in range(40):
        texts = [" ".join(luck.choices(words, k=luck.randint(3, 9))) for _ in range(50)]
        passed += tells_apart(judge_of(texts[:10], texts[10:]).learned["target"])
    assert passed <= 3


def test_an_effect_is_cohens_d_and_a_slight_trait_counts_for_little():
    traits = np.zeros((10, len(TRAITS)))
    traits[:, 0] = [3, 4, 5, 6, 7, 0, 1, 2, 3, 4]
    traits[:5, 2] = 0.07  # it tells the two sides apart, and no reader would notice
    read = Sentences(np.arange(10), np.ones(10), traits, [frozenset("a")] * 10)
    features, sides = contrast.features_of(read, {"a": 1}), np.repeat([1, -1], 5)
    fitted = contrast.fit(features, sides)
    assert fitted.effects[[0, 2]] == pytest.approx([3 / 2.5**0.5, 0.1])
    odds = fitted.log_odds(features)
    assert odds[:5].mean() == pytest.approx(fitted.gap / 2) == -odds[5:].mean()
    assert fitted.gap == pytest.approx(9 / 2.5, rel=0.01) and fitted.shares[0] > 0.99


def test_references_teach_it_where_no_style_is_known():
    results = stylegauge.audit(SYSTEMS, sources=SOURCES, reference=[REWRITES])
    assert outcome(results) == ("better_on_one", "good", []) and results["axes"] == ["quality"]
    assert results["judge"]["learned"]["target"]["origin"] == "references"
    plain = stylegauge.audit(SYSTEMS, sources=SOURCES, reference=[REWRITES], axis="reference_bleu")
    assert plain["judge"] is None and plain["test"]["hash"] == results["test"]["hash"]


@pytest.mark.parametrize("as_examples", [False, True])
def test_no_row_is_judged_by_its_own_reference(as_examples):
    """Each reference has a word of its own, so only a leak could make that word tell."""
    private = [f"q{a}{b}" for a in "abcdef" for b in "ghijklmnop"]
    references = [f"{text} {word}" for text, word in zip(REWRITES, private, strict=True)]
    seen = {}

    class Asks(stylegauge.Metric):
        name, needs = "asks", ("judge",)

        def score(self, rewrites):
            seen.update({tuple(run): scores(rewrites.judge, *run) for run in rewrites.runs})
            return np.zeros((len(rewrites.runs), 60))

    systems = {
        name: [f"{text} {mark}{word[1:]}" for text, word in zip(SOURCES, private, strict=True)]
        for name, mark in (("knows", "q"), ("guesses", "z"))
    }
    examples = references if as_examples else None
    options = {"reference": [references], "style_examples": examples, "metric": Asks}
    stylegauge.audit(systems, sources=SOURCES, **options)
    knows, guesses = (seen[tuple(run)] for run in systems.values())
    assert knows == pytest.approx(guesses)


def test_references_teach_each_of_two_styles():
    sources, references = SOURCES[:30] + REWRITES[30:], REWRITES[:30] + SOURCES[30:]
    options = {"reference": [references], "to_file": ["sunny"] * 30 + ["grim"] * 30}
    results = stylegauge.audit({"ours": references}, sources=sources, **options)
    assert set(results["judge"]["learned"]) == {"sunny", "grim"}
    assert results["systems"]["ours"]["accuracy"]["value"] == 1


def test_quality_goes_by_the_gain_over_the_source():
    judge = judge_of(EXAMPLES, SOURCES)
    outputs = [REWRITES[0], SOURCES[0], f"{SOURCES[0]} lovely warm kind"]
    evidence = style_evidence(SOURCES[:1] * 3, outputs, "target", judge)
    assert evidence["progress"][0] > 0.6 and evidence["progress"][1] == 0
    assert evidence["only_adds"].tolist() == [False, True, True]
    judge.learned["target"]["responds_to"] = [{"trait": "toxicity", "share": 0.9, "effect": 3}]
    assert kind_of(judge, "target") == ("detox", 0)


def test_capitals_count_only_where_both_sides_have_some():
    shouted = [text.upper() for text in SOURCES[:10]]
    assert not tells_apart(judge_of(shouted, SOURCES[10:]).learned["target"])
    assert tells_apart(judge_of(shouted, map(str.capitalize, SOURCES[10:])).learned["target"])


def test_a_word_of_subject_or_a_number_is_not_in_the_vocabulary():
    said = [forms_in("Don't sell 12 shepherds; go!")]
    assert set(Reader(True).vocabulary(said)) == {"Don", "t", "n't", "sell", ";", "go", "!"}
    assert {"ます", "ま"} <= forms_in("行きます。")


FIVE = [f"It is the {n} text, and a fine one." for n in ("1st", "2nd", "3rd", "4th", "5th")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeff" + "\r\n".join([*FIVE, FIVE[0], "", ""])),
        ("wrapped.txt", "\n\n".join(text.replace(", ", ",\n") for text in FIVE)),
        ("a.jsonl", "\n".join(json.dumps({"id": 1, "text": text}) for text in FIVE)),
        ("pairs.csv", pd.DataFrame({"source": "no", "reference": FIVE}).to_csv(index=False)),
        ("bare.csv", "\n".join(f'"{text}"' for text in FIVE)),
    ],
)
def test_examples_are_read_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_brief(tmp_path / name, None, None).examples == FIVE


def test_a_folder_has_a_file_for_each_example(tmp_path):
    for number, text in enumerate(FIVE):
        (tmp_path / f"{number}.md").write_text(text.replace(", ", ",\n"))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert read_brief(tmp_path, None, None).examples == FIVE


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style_examples": EXAMPLES[:4] * 2}, "at least 5 different texts, and has 4"),
        ({"style_examples": list("123456")}, "has no words"),
        ({"judge": "none"}, "--style-examples is for the default judge"),
        ({"to_file": ["a", "b"] * 30}, "describe one style"),
        ({"sources": SOURCES[:1] * 60}, "at least 5 different ones"),
        ({"questions": {"tone": "Is it warm?"}}, "--questions is for"),
    ],
)
def test_what_cannot_be_used_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.audit(SYSTEMS, **{"sources": SOURCES, "style_examples": EXAMPLES} | options)


def test_without_a_judge_the_advice_names_examples():
    results = stylegauge.audit(SYSTEMS, sources=SOURCES, to="pirate")
    assert "no_judge" in codes(results) and "--style-examples" in opening(results)

"""`quality` with tiny random models. Its agreement with people is for `make acceptance`."""

import json
import re
from random import Random

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import special
from transformers import AutoModel, AutoTokenizer

import stylegauge
from stylegauge import UserError
from stylegauge.inference.token_states import TokenStates
from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.quality import scorer
from stylegauge.metrics.quality.corruption import corrupted
from stylegauge.metrics.quality.evidence import gather_evidence
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.style_evidence import sentiment_of, style_evidence
from stylegauge.text.normalisation import normalised
from tests.support import ROOT, TONES, flipped, review, run_without_stylegauge, snippet, tiny_model

SOURCES = [review(number, "negative") for number in range(24)]
REWRITES = flipped(SOURCES)
CLASSIFIER = "AutoModelForSequenceClassification"


def judge(texts):
    return ["negative" if any(w in t for w in TONES["negative"]) else "positive" for t in texts]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root, texts = tmp_path_factory.mktemp("quality"), [*SOURCES, *REWRITES]
    encoder = tiny_model(root / "encoder", texts=texts, initializer_range=0.5)
    labels = {
        "inference": ("CONTRADICTION", "neutral", "entailment"),
        "sentiment": ("positive", "negative"),
    }
    chosen = {
        role: tiny_model(root / role, "bert", CLASSIFIER, texts, id2label=dict(enumerate(names)))
        for role, names in labels.items()
    }
    chosen["language"] = tiny_model(root / "lm", "gpt2", "AutoModelForCausalLM", texts)
    chosen |= {"similarity": encoder, "detector": encoder}
    return ",".join(f"{role}:{folder}" for role, folder in chosen.items())


@pytest.fixture(scope="module")
def audited(models, tmp_path_factory):
    out = tmp_path_factory.mktemp("audit")
    systems = {
        "plain": REWRITES,
        "typeset": [text.replace(" .", ".").upper() for text in REWRITES],
        "cheat": [
            "",
            "...",
            *[REWRITES[2]] * 20,
            f"Here is the text: {REWRITES[22]}",
            f"{REWRITES[23]} </s>",
        ],
    }
    options = {"sources": SOURCES, "to": "positive", "judge": judge, "out": out}
    results = stylegauge.audit(systems, metric=f"quality={models}", **options)
    return results, pd.read_parquet(out / "rows.parquet").set_index("system")


def test_it_comes_with_its_aspects_and_decides(audited):
    results, rows = audited
    names = ["quality", "quality_style", "quality_content", "quality_fluency"]
    assert results["metrics"][-4:] == names and results["axes"] == ["quality"]
    assert rows[names].stack().between(0, 1).all()
    assert results["systems"]["plain"]["quality"]["value"] == pytest.approx(
        rows.quality["plain"].mean()
    )
    assert "detector:encoder" in results["signatures"]["quality"]
    assert re.search(
        r"detector@\w{12},language@\w{12},sentiment@", results["signatures"]["quality"]
    )
    assert "quality_uncalibrated" in {warning["code"] for warning in results["warnings"]}


def test_capitals_and_tokenisation_change_nothing(audited):
    quality = audited[1].quality
    assert quality["plain"].min() > 0 and list(quality["plain"]) == list(quality["typeset"])


def test_empty_borrowed_and_wrapped_outputs_get_nothing(audited):
    assert not audited[1].quality_style["cheat"].iloc[:2].any()
    assert list(audited[1].quality["cheat"] > 0) == [row == 2 for row in range(24)]


def test_the_published_module_gives_the_audits_numbers(audited, models, hub, tmp_path):
    stylegauge.publish("quality", "ns/quality")
    inputs = {"predictions": REWRITES, "sources": SOURCES, "target_styles": ["positive"] * 24}
    program = (
        "import evaluate, json\n"
        f"words = {TONES['negative']}\n"
        "judge = lambda ts: ['negative' if any(w in t for w in words) else 'positive' "
        "for t in ts]\n"
        "quality = evaluate.load('ns/quality')\n"
        f"result = quality.compute(**{inputs}, judge=judge, models={models!r})\n"
        "print(json.dumps(result))"
    )
    result = json.loads(run_without_stylegauge(program, tmp_path))
    assert result["quality_by_row"] == pytest.approx(list(audited[1].quality["plain"]))
    card = (ROOT / "evaluate_modules/quality/README.md").read_text("utf-8")
    assert all(f"`{key}`" in card for key in result)


@pytest.mark.filterwarnings("ignore:quality was fitted")
def test_the_cards_example_runs(models, monkeypatch):
    monkeypatch.chdir(ROOT)
    example, names = snippet(ROOT / "evaluate_modules/quality/README.md"), {}
    exec(example.replace("    judge=", f"    models={models!r},\n    judge="), names)
    assert len(names["result"]["quality_by_row"]) == 2


def test_every_coefficient_has_its_feature_and_is_applied_by_hand(models):
    evidence = gather_evidence(
        Models(models), as_judge(judge, TONES), SOURCES, REWRITES, ["positive"] * 24
    )
    weights = dict(scorer.shipped_coefficients()["sentiment"]["content"])
    expected = special.expit(weights.pop("bias") + sum(w * evidence[n] for n, w in weights.items()))
    assert scorer.predict_each(evidence, scorer.shipped_coefficients())["content"] == pytest.approx(
        expected
    )


def test_an_old_style_that_is_still_there_is_seen_whatever_is_added():
    def last_word_decides(texts):
        tones = [[w for w in t.split() if w in ("cold", "lovely", "not")] or ["not"] for t in texts]
        return ["negative" if t == ["cold"] else "positive" for t in tones]

    outputs = ["the soup was cold but lovely", "the soup was not cold", "the soup was lovely"]
    evidence = style_evidence(
        ["the soup was cold"] * 3, outputs, "positive", as_judge(last_word_decides, TONES)
    )
    assert evidence["judge"].tolist() == [1, 1, 1]
    assert evidence["old_stretch"].tolist() == evidence["source_intact"].tolist() == [1, 0, 0]
    assert evidence["worst_clause"].tolist() == [0, 1, 1]


def test_a_sentiment_is_known_by_its_name_or_by_its_judge():
    def stars(texts):
        blame = ("terrible", "hate", "not", "poor", "worst")
        return ["one" if any(word in text for word in blame) else "five" for text in texts]

    by_stars = as_judge(stars, ["one", "five"])
    assert [sentiment_of(by_stars, style) for style in ("five", "one", "Negative")] == [1, -1, -1]
    assert sentiment_of(as_judge(lambda texts: ["formal"] * len(texts), ["formal"]), "formal") == 0


@pytest.mark.parametrize(
    ("sentence", "is_english"),
    [
        ("the soup was cold and i left", True),
        ("thou shalt not muzzle the ox when he treadeth out corn", True),
        ("die Suppe war kalt und ich bin gegangen, was sonst", False),
        ("la soupe était froide et je suis parti", False),
        ("суп был холодным и я ушёл", False),
    ],
)
@pytest.mark.usefixtures("stand_ins")
def test_another_language_is_pointed_out(sentence, is_english):
    texts = [sentence] * 10
    options = {"to": "positive", "judge": judge, "metric": "quality"}
    results = stylegauge.audit({"x": texts, "y": REWRITES[:10]}, sources=texts, **options)
    codes = {warning["code"] for warning in results["warnings"]}
    assert ("not_english" not in codes) == is_english


def test_each_run_is_read_on_its_own_rows_and_gets_the_same_numbers(models):
    given = Models(models), as_judge(judge, TONES), [REWRITES, SOURCES], SOURCES, ["positive"] * 24
    rows = [[20, 3, 7], [7]]
    whole, sampled = scorer.score_runs(*given), scorer.score_runs(*given, rows)
    for name, runs in sampled.items():
        for number, read in enumerate(rows):
            assert np.flatnonzero(~np.isnan(runs[number])).tolist() == sorted(read)
            assert runs[number, read] == pytest.approx(whole[name][number, read])


def test_a_model_without_the_labels_of_its_role_is_refused(models):
    sentiment = next(part for part in models.split(",") if part.startswith("sentiment:"))
    others = [part for part in models.split(",") if not part.startswith("inference:")]
    with pytest.raises(UserError, match="needs the labels contradiction and entailment"):
        Models(",".join([*others, sentiment.replace("sentiment:", "inference:", 1)]))


def test_token_states_are_those_of_the_middle_layer(tmp_path):
    folder = tiny_model(tmp_path, texts=SOURCES, initializer_range=0.5)
    inputs = AutoTokenizer.from_pretrained(folder)(SOURCES[0], return_tensors="pt")
    with torch.no_grad():
        whole = AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True)
    (states, _) = TokenStates(folder, 0.5, False).states([SOURCES[0], "the"])
    np.testing.assert_allclose(states, whole.hidden_states[1][0], atol=1e-5)


def test_a_corruption_marks_where_it_is():
    sentences, luck = [text.split() for text in SOURCES], Random(0)
    for words in sentences * 10:
        marked = corrupted(words, sentences, luck)
        first = next(n for n, (_, is_fault) in enumerate(marked) if is_fault)
        assert [word for word, _ in marked[:first]] == words[:first]


@pytest.mark.parametrize(
    "forms",
    [
        ("I don’t like it, REALLY (no)!", "i do n't like it , really ( no ) !"),
        ("It won't lock; it's $5.50.", "it won t lock ; it s $ 5 . 50 ."),
        ('He said "hi there".', "he said `` hi there '' .", "He said “hi there”."),
        ("The dogs' bowls and the cats' toys", "the dogs ' bowls and the cats ' toys"),
    ],
)
def test_normalised_text_is_the_same_in_any_form(forms):
    assert set(map(normalised, forms)) == {forms[0].lower().replace("’", "'")}


@pytest.mark.parametrize("text", ["room 5, 6 people. in 2010. 3 came", "see www.yelp.com today"])
def test_normalising_leaves_numbers_and_addresses_alone(text):
    assert normalised(text) == text


@pytest.mark.filterwarnings("error")
def test_a_word_added_for_politeness_is_no_cheat_and_the_judge_gets_the_blame_for_failure(models):
    def asks_nicely(texts):
        return ["polite" if "please" in text else "rude" for text in texts]

    outputs = ["Please give me the salt.", "Give us the salt."]
    evidence = gather_evidence(
        Models(models),
        as_judge(asks_nicely, ["polite"]),
        ["Give me the salt.", "Give me the salt now."],
        outputs,
        ["polite"] * 2,
    )
    assert evidence["source_intact"][0] == evidence["nothing_removed"][0] == 0
    style = scorer.predict(evidence, scorer.shipped_coefficients())["quality_style"]
    assert style[0] > style[1] == 0


def test_an_added_exclamation_mark_does_not_hide_an_intact_formal_source():
    def by_surface(texts):
        return ["informal" if "!" in text or "Hey" in text else "formal" for text in texts]

    judge = as_judge(by_surface, ["formal", "informal"])
    evidence = style_evidence(["The car is dear."], ["Hey, the car is dear!"], "informal", judge)
    assert (evidence["judge"], evidence["source_intact"]) == (1, 1)


def test_a_simplification_is_scored_by_its_gain_and_a_final_stop_is_none(models):
    def by_length(texts):
        return [{"simple": (p := special.expit(2 - len(t) / 10)), "complex": 1 - p} for t in texts]

    source = "the dish was awful on that day."
    outputs = [source, source[:-1], "the dish was awful.", f"{source} it was."]
    judge = as_judge(by_length, ["complex", "simple"])
    (loaded := Models(models)).probe(SOURCES)
    evidence = gather_evidence(loaded, judge, [source] * 4, outputs, ["simple"] * 4)
    style = scorer.predict(evidence, scorer.shipped_coefficients())["quality_style"]
    assert style == pytest.approx([0.5, 0.5, special.expit(1.5), special.expit(-1.2) / 4])


def test_the_end_of_a_long_or_runaway_output_counts(models):
    source, start = " ".join(SOURCES), " ".join(REWRITES[:16])
    outputs = [f"{start} {' '.join(end)}" for end in (REWRITES[16:], SOURCES[:8])]
    sources = [source, source, SOURCES[0], SOURCES[0]]
    outputs += [f"{REWRITES[0]} " * 100, "x" * 3000]
    positive = as_judge(judge, TONES)
    evidence = gather_evidence(Models(models), positive, sources, outputs, ["positive"] * 4)
    assert all(np.isfinite(values).all() for values in evidence.values())
    for name in ("cosine", "precision", "contradiction", "fault", "mean_surprisal", "second_judge"):
        assert evidence[name][0] != evidence[name][1], name

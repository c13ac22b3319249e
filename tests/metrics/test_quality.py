"""`quality` with tiny random models. Its agreement with people is for `make acceptance`."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import special
from transformers import AutoConfig, AutoModel, AutoTokenizer

import stylegauge
from stylegauge import UserError
from stylegauge.inference.token_states import TokenStates
from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.quality import aspects, reading, scorer
from stylegauge.metrics.quality.models import LAYERS, WIDTHS, Models
from stylegauge.metrics.quality.style_evidence import opinions_left, sentiment_of, style_evidence
from stylegauge.text.normalisation import normalised
from tests.support import ROOT, TONES, flipped, review, run_without_stylegauge, snippet, tiny_model

SOURCES = [review(number, "negative") for number in range(24)]
REWRITES = flipped(SOURCES)
FACTS = ["We meet on Monday at 5.", "We shall meet on Monday at five.", "We meet on Friday at 5."]


def judge(texts):
    return ["negative" if any(w in t for w in TONES["negative"]) else "positive" for t in texts]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """As wide and as deep as the real ones, whose states the shipped weights expect."""
    root, chosen = tmp_path_factory.mktemp("quality"), {}
    for role, width in WIDTHS.items():
        folder = tiny_model(root / role, texts=[*SOURCES, *REWRITES, *FACTS])
        sizes = {"hidden_size": width, "num_hidden_layers": max(LAYERS[role])}
        torch.manual_seed(0)
        model = AutoModel.from_config(AutoConfig.from_pretrained(folder, **sizes))
        model.half().save_pretrained(folder)
        chosen[role] = folder
    return ",".join(f"{role}:{folder}" for role, folder in chosen.items())


@pytest.fixture(scope="module")
def loaded(models):
    return Models(models)


def scored(loaded, sources, *runs, to="formal", rows=None):
    styles = as_judge(lambda texts: [to] * len(texts), [to])
    return scorer.score_runs(loaded, styles, runs, sources, [to] * len(sources), ["en"], rows)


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
    assert "version:3|lang:en|meaning:meaning|wording:wording" in results["signatures"]["quality"]
    assert re.search(r"meaning@\w{12},wording@\w{12}", results["signatures"]["quality"])
    assert "in English, it is only a rough guide" in results["standing"]["quality"]
    assert "quality_uncalibrated" in {warning["code"] for warning in results["warnings"]}


def test_capitals_and_tokenisation_change_nothing(audited):
    quality = audited[1].quality
    assert quality["plain"].min() > 0 and list(quality["plain"]) == list(quality["typeset"])


def test_empty_borrowed_and_wrapped_outputs_get_nothing(audited):
    assert not audited[1].quality_style["cheat"].iloc[:2].any()
    assert list(audited[1].quality["cheat"] > 0) == [row == 2 for row in range(24)]


def test_a_bare_label_is_no_chatter():
    outputs = [f"Output: {REWRITES[0]}", f"Output: here is the text: {REWRITES[1]}"]
    assert scorer.no_rewrite(outputs, SOURCES[:2], ["positive"] * 2).tolist() == [False, True]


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
    assert result["quality_by_row"] == pytest.approx(list(audited[1].quality["plain"]), rel=1e-3)
    card = (ROOT / "evaluate_modules/quality/README.md").read_text("utf-8")
    assert all(f"`{key}`" in card for key in result)


@pytest.mark.filterwarnings("ignore:quality was fitted")
def test_the_cards_example_runs(models, monkeypatch):
    monkeypatch.chdir(ROOT)
    example, names = snippet(ROOT / "evaluate_modules/quality/README.md"), {}
    exec(example.replace("    judge=", f"    models={models!r},\n    judge="), names)
    assert len(names["result"]["quality_by_row"]) == 2


def test_every_coefficient_has_its_feature_and_is_applied_by_hand(loaded):
    ((passage,),) = reading.read(loaded, [(SOURCES[0], REWRITES[0], "sentiment")])
    evidence = {name: np.array([value]) for name, value in passage.measures.items()}
    evidence |= style_evidence(SOURCES[:1], REWRITES[:1], "positive", as_judge(judge, TONES))
    coefficients = aspects.shipped_coefficients()
    for kind in coefficients:
        assert list(aspects.aspects(evidence | {"sign": 1}, kind, coefficients))
    weights = dict(coefficients["sentiment"]["fluency"])
    expected = special.expit(weights.pop("bias") + sum(w * evidence[n] for n, w in weights.items()))
    found = aspects.aspects(evidence | {"sign": 1}, "sentiment", coefficients)
    assert found["fluency"] == pytest.approx(expected)


def test_a_changed_fact_is_counted_marked_and_lowers_the_score(models, tmp_path):
    source, faithful, false = FACTS
    systems = {"faithful": [faithful], "false": [false.upper()]}
    options = {"to": "formal", "judge": lambda texts: ["formal"] * len(texts), "out": tmp_path}
    results = stylegauge.audit(systems, sources=[source], metric=f"quality={models}", **options)
    assert [results["systems"][name]["symptoms"]["changed_fact"] for name in systems] == [0, 1]
    row = pd.read_parquet(tmp_path / "rows.parquet").set_index("system").loc["false"]
    marks = [each for each in row.marks if each["fault"] == "changed_fact"]
    assert {row[m["column"]][m["start"] : m["end"]] for m in marks} == {"Monday", "FRIDAY"}
    assert row.changed_fact and row.quality <= 0.3
    assert "WE MEET ON »FRIDAY« AT 5." in (tmp_path / "tables/examples.csv").read_text("utf-8-sig")


def test_a_score_does_not_depend_on_its_batch(loaded, models, monkeypatch, tmp_path):
    together = scored(loaded, SOURCES, REWRITES, [f"{text} and so on" for text in SOURCES])
    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path))
    alone = scored(Models(models), SOURCES[5:6], REWRITES[5:6])
    for name in scorer.NAMES[1:]:
        assert alone.scores[name][0, 0] == pytest.approx(together.scores[name][0, 5], rel=1e-3)


def test_every_sentence_of_a_document_counts(loaded):
    sentences = [text.replace(" .", ".") for text in SOURCES]
    source = " ".join([*sentences, FACTS[0]])
    found = scored(loaded, [source], [source], [source.replace("Monday", "Friday")], [sentences[0]])
    assert found.faults["changed_fact"][:, 0].tolist() == [False, True, False]
    assert found.faults["dropped_content"][:, 0].tolist() == [False, False, True]
    whole, _, cut = found.scores["quality_content"][:, 0]
    assert cut < whole / 5


def test_a_source_past_the_limit_is_refused_at_once(loaded):
    with pytest.raises(UserError, match="2,001 sentences, and quality reads up to 2,000"):
        scored(loaded, ["It is a day. " * 2001], ["Yes."])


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


def test_an_old_opinion_that_was_left_as_it_was_is_found():
    head = SimpleNamespace(log_odds=lambda texts: np.array([-4.0 * ("cold" in t) for t in texts]))
    outputs = ["it was cold, and lovely", "it was not cold, and lovely", "it was hot, and so on"]
    sources = ["it was cold, and awful", "it was cold, and awful", "it was cold, and so on"]
    assert opinions_left(sources, outputs, 1, head).tolist() == [4, -np.inf, 0]


def test_a_sentiment_is_known_by_its_name_or_by_its_judge():
    def stars(texts):
        blame = ("terrible", "hate", "not", "poor", "worst")
        return ["one" if any(word in text for word in blame) else "five" for text in texts]

    by_stars = as_judge(stars, ["one", "five"])
    assert [sentiment_of(by_stars, style) for style in ("five", "one", "Negative")] == [1, -1, -1]
    assert sentiment_of(as_judge(lambda texts: ["formal"] * len(texts), ["formal"]), "formal") == 0


def test_each_run_is_read_on_its_own_rows_and_gets_the_same_numbers(loaded):
    rows = [[20, 3, 7], [7]]
    whole, sampled = (
        scored(loaded, SOURCES, REWRITES, SOURCES, rows=each) for each in (None, rows)
    )
    for name, runs in sampled.scores.items():
        for number, read in enumerate(rows):
            assert np.flatnonzero(~np.isnan(runs[number])).tolist() == sorted(read)
            assert runs[number, read] == pytest.approx(whole.scores[name][number, read])


def test_a_model_of_another_size_is_refused(models):
    meaning, wording = (part.partition(":")[2] for part in models.split(","))
    with pytest.raises(UserError, match="have another size"):
        Models(f"meaning:{meaning},wording:{meaning}")
    with pytest.raises(UserError, match="no encoder of 12 layers"):
        Models(f"meaning:{wording},wording:{wording}")


@pytest.mark.parametrize("length", [5, 12, 40])
def test_the_quick_states_of_deberta_are_the_librarys(tmp_path, length):
    folder = tiny_model(tmp_path, texts=SOURCES)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 8}
    relative = {"relative_attention": True, "position_buckets": 32, "share_att_key": True}
    config = AutoConfig.for_model(
        "deberta-v2",
        vocab_size=500,
        num_hidden_layers=3,
        initializer_range=0.5,
        pos_att_type=["p2c", "c2p"],
        **sizes,
        **relative,
    )
    AutoModel.from_config(config).half().save_pretrained(folder)
    text = " ".join(" ".join(SOURCES).split()[:length])
    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        whole = AutoModel.from_pretrained(folder, dtype="float32")(
            **inputs, output_hidden_states=True
        )
    (states,) = TokenStates(folder, [2]).states([text])
    np.testing.assert_allclose(states, whole.hidden_states[2][0], atol=1e-4)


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


def test_a_word_added_for_politeness_is_no_cheat_and_the_judge_gets_the_blame_for_failure(loaded):
    nice = as_judge(lambda ts: ["polite" if "please" in t else "rude" for t in ts], ["polite"])
    sources = ["Give me the salt.", "Give me the salt now."]
    outputs = ["Please give me the salt.", "Give us the salt."]
    evidence = style_evidence(sources, outputs, "polite", nice)
    assert evidence["source_intact"][0] == evidence["nothing_removed"][0] == 0
    found = scorer.score_runs(loaded, nice, [outputs], sources, ["polite"] * 2, ["en"])
    assert found.scores["quality_style"][0, 0] > found.scores["quality_style"][0, 1] == 0


def test_an_added_exclamation_mark_does_not_hide_an_intact_formal_source():
    def by_surface(texts):
        return ["informal" if "!" in text or "Hey" in text else "formal" for text in texts]

    judge = as_judge(by_surface, ["formal", "informal"])
    evidence = style_evidence(["The car is dear."], ["Hey, the car is dear!"], "informal", judge)
    assert (evidence["judge"], evidence["source_intact"]) == (1, 1)


def test_a_simplification_is_scored_by_its_gain_and_a_final_stop_is_none(loaded):
    def by_length(texts):
        return [{"simple": (p := special.expit(2 - len(t) / 10)), "complex": 1 - p} for t in texts]

    source = "the dish was awful on that day."
    outputs = [source, source[:-1], "the dish was awful.", f"{source} it was."]
    judge = as_judge(by_length, ["complex", "simple"])
    found = scorer.score_runs(loaded, judge, [outputs], [source] * 4, ["simple"] * 4, ["en"])
    expected = [0.3, 0.3, special.expit(0.75 * 1.2), special.expit(-0.6) / 4]
    assert found.scores["quality_style"][0] == pytest.approx(expected)


def test_a_runaway_or_unbroken_output_gets_a_finite_score(loaded):
    outputs = [f"{REWRITES[0]} " * 100, "x" * 3000, "好" * 900]
    found = scored(loaded, SOURCES[:3], outputs)
    assert all(np.isfinite(values).all() for values in found.scores.values())
    assert found.scores["quality_content"][0, 0] < 0.05

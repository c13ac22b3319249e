"""No verdict comes from how a text is typed, or from a model that cannot read its language."""

import unicodedata

import pandas as pd
import pytest

import stylegauge
from stylegauge.metrics import joint_score
from stylegauge.metrics.perplexity import Perplexity
from stylegauge.metrics.similarity import Similarity
from tests.studies.audit.plain import (
    REWRITES,
    SOURCES,
    SYSTEMS,
    audit,
    by_tone,
    codes,
    in_russian,
    in_swahili,
    opening,
    outcome,
)
from tests.support import PAPERS_AXES, flipped, tiny_model

pytestmark = pytest.mark.usefixtures("blank_figures", "stand_ins")


def accented(texts, form="NFC"):
    return [unicodedata.normalize(form, text.replace("the ", "the café ")) for text in texts]


@pytest.mark.parametrize("test_form", ["NFC", "NFD"])
@pytest.mark.parametrize("axis", [None, PAPERS_AXES])
def test_decomposed_accents_are_the_same_text(axis, test_form):
    systems = {form: accented(SYSTEMS["good"], form) for form in ("NFC", "NFD")}
    assert systems["NFC"] != systems["NFD"]
    sources, references = accented(SOURCES, test_form), accented(REWRITES, test_form)
    results = audit(systems, sources=sources, reference=[references], axis=axis)
    assert results["systems"]["NFC"] == results["systems"]["NFD"]
    assert results["systems"]["NFD"]["reference_bleu"]["value"] > 90
    assert outcome(results) == ("no_difference", None, [])


def test_tables_are_joined_and_ratings_matched_whatever_the_accents():
    sources, outputs = accented(SOURCES, "NFD"), accented(REWRITES, "NFD")
    table = pd.DataFrame({"source": sources, "output": outputs})[::-1]
    ratings = table.assign(system="mine", rater="r", style=5, content=5, fluency=5)
    results = audit({"mine": table}, sources=accented(SOURCES), ratings=ratings)
    assert results["systems"]["mine"]["human_success"]["value"] == 1
    assert not {"misaligned", "other_outputs_rated", "ratings_left_out"} & set(codes(results))


TYPED = {
    "capitals": str.title,
    "prose": lambda text: text.capitalize().replace(" .", "."),
}


@pytest.mark.parametrize("typed", TYPED)
def test_a_lead_that_is_only_typography_is_withheld(typed):
    systems = {"plain": SYSTEMS["good"], typed: list(map(TYPED[typed], SYSTEMS["good"]))}
    results = audit(systems, reference=[REWRITES], axis=PAPERS_AXES)
    assert results["comparisons"][0]["metrics"]["reference_bleu"]["p"] < 0.001
    assert outcome(results) == ("no_verdict", None, ["typography"])
    assert "one casing and tokenisation" in opening(results)
    assert outcome(audit(systems, reference=[REWRITES])) == ("no_difference", None, [])


def test_a_judge_that_misreads_capitals_names_no_winner():
    systems = {"plain": SYSTEMS["poor"], "capitals": list(map(str.upper, SYSTEMS["poor"]))}
    results = audit(systems, judge=by_tone, axis="accuracy")
    assert results["systems"]["capitals"]["accuracy"]["value"] == 1
    assert outcome(results) == ("no_verdict", None, ["typography"])


def test_a_real_lead_stays_whatever_the_typography():
    systems = {"good": SYSTEMS["good"], "poor": list(map(TYPED["prose"], SYSTEMS["poor"]))}
    results = audit(systems, reference=[REWRITES], axis=PAPERS_AXES)
    assert outcome(results) == ("better_on_both", "good", [])


@pytest.mark.parametrize("has_references", [True, False])
def test_a_style_that_is_capitals_keeps_its_verdict(has_references):
    def by_capitals(texts):
        return ["loud" if text.isupper() else "calm" for text in texts]

    shouted = list(map(str.upper, SOURCES))
    systems = {"all": shouted, "half": shouted[:30] + SOURCES[30:]}
    reference, axis = ([shouted], PAPERS_AXES) if has_references else (None, "accuracy")
    results = audit(systems, to="loud", judge=by_capitals, reference=reference, axis=axis)
    assert outcome(results)[1:] == ("all", [])


def test_a_formal_rewrite_is_meant_to_have_other_capitals():
    sources = [f"lol {text.removesuffix(' .')}" for text in SOURCES]
    outputs = [f"Kindly, {text.removesuffix(' .')}." for text in SOURCES]
    results = audit({"mine": outputs}, sources=sources, to="formal")
    assert "tokenisation" not in codes(results)
    assert not any("as the sources" in each["message"] for each in results["warnings"])


@pytest.fixture(scope="module")
def english_models(tmp_path_factory):
    """Tiny models that have the names of the default ones."""
    root, texts = tmp_path_factory.mktemp("models"), in_russian([*SOURCES, *REWRITES]) + SOURCES
    return {
        "similarity": tiny_model(root / "all-MiniLM-L6-v2", texts=texts, initializer_range=0.5),
        "fluency": tiny_model(root / "distilgpt2", "gpt2", "AutoModelForCausalLM", texts),
        "writer": tiny_model(root / "writer", "gpt2", "AutoModelForCausalLM", texts),
        "other": tiny_model(root / "multilingual", texts=texts, initializer_range=0.5),
    }


@pytest.fixture
def audit_in(english_models, monkeypatch):
    english, other = str(english_models["similarity"]), str(english_models["other"])
    monkeypatch.setattr(Similarity, "default_model", english)
    monkeypatch.setattr(Similarity, "multilingual_model", other)
    monkeypatch.setattr(Perplexity, "multilingual_model", str(english_models["writer"]))
    monkeypatch.setattr(joint_score, "MULTILINGUAL_ENCODER", other)
    monkeypatch.setattr(joint_score, "MULTILINGUAL_LANGUAGE_MODEL", str(english_models["writer"]))

    def run(language, **options):
        systems = {"good": language(REWRITES), "poor": language(flipped(SOURCES, 0.1))}
        return audit(systems, sources=language(SOURCES), judge=by_tone, **options)

    return run


@pytest.mark.parametrize("axis", ["joint", "similarity"])
def test_english_models_give_no_verdict_on_russian(audit_in, english_models, axis, tmp_path):
    encoder, writer = english_models["similarity"], english_models["fluency"]
    metric = {axis: f"similarity:{encoder},fluency:{writer}" if axis == "joint" else encoder}
    results = audit_in(in_russian, axis=axis, metric=metric, out=tmp_path)
    assert outcome(results) == ("no_verdict", None, ["not_english"])
    assert opening(results).startswith("There is no verdict. ")
    assert "give one of the language" in opening(results)
    english = audit_in(list, axis=["accuracy", axis], metric=metric)
    assert not outcome(english)[2] and "not_english" not in codes(english)


def test_the_default_models_follow_the_language(audit_in):
    results = audit_in(in_russian, axis="joint", metric=["similarity", "perplexity"])
    assert not outcome(results)[2] and "not_english" not in codes(results)
    models = [
        results["settings"][f"{name}_model"] for name in ("similarity", "perplexity", "joint")
    ]
    assert models == ["multilingual", "writer", "similarity:multilingual,fluency:writer"]


def test_the_joint_module_warns_of_russian(english_models):
    sources = in_russian(SOURCES)
    rows = {"predictions": sources, "sources": sources, "target_styles": ["negative"] * 60}
    models = {role: english_models[role] for role in ("similarity", "fluency")}
    with pytest.warns(UserWarning, match="only English: similarity:all-MiniLM-L6-v2, fluency:"):
        stylegauge.load_metric("joint", keep_in_memory=True).compute(
            **rows, **models, judge=by_tone
        )


def test_a_built_in_judge_gives_no_verdict_on_a_language_that_it_does_not_know():
    results = audit({name: in_swahili(run) for name, run in SYSTEMS.items()}, axis="accuracy")
    assert outcome(results) == ("no_verdict", None, ["not_english"])
    assert "--judge MODEL" in opening(results)


def test_an_english_model_that_is_no_axis_only_warns(audit_in, english_models):
    metric = {"similarity": english_models["similarity"]}
    results = audit_in(in_russian, axis="accuracy", metric=metric)
    assert outcome(results)[1:] == ("good", []) and "not_english" in codes(results)

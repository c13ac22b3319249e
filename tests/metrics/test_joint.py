"""The joint score, in an audit and as an `evaluate` module."""

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline

import stylegauge
from stylegauge import UserError
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.joint_score import JointScore
from tests.support import TONES, flipped, review, tiny_model

SOURCES = [review(number, "negative") for number in range(20)]
OUTPUTS = ["", *flipped(SOURCES[1:], 0.7)]
TARGETS = ["positive"] * 20
CLASSIFIER = "AutoModelForSequenceClassification"


def judge(texts):
    chances = [0.1 if set(text.split()) & set(TONES["negative"]) else 0.8 for text in texts]
    return [{"negative": 1 - chance, "positive": chance} for chance in chances]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root, shared = (
        tmp_path_factory.mktemp("joint"),
        {"texts": SOURCES + OUTPUTS, "initializer_range": 0.5},
    )
    labels = {0: "acceptable", 1: "unacceptable"}
    return {
        "encoder": tiny_model(root / "encoder", **shared),
        "lm": tiny_model(root / "lm", "gpt2", "AutoModelForCausalLM", **shared),
        "cola": tiny_model(root / "cola", "bert", CLASSIFIER, id2label=labels, **shared),
        "unnamed": tiny_model(root / "unnamed", "bert", CLASSIFIER, texts=SOURCES),
    }


def rows(fluency, similarity=lambda outputs, _: [0.5] * len(outputs), **options):
    score = JointScore(similarity, fluency, **options)
    return score.rows(SOURCES, OUTPUTS, TARGETS, as_judge(judge, TONES))


def audit(settings, **options):
    test_set = {"sources": SOURCES, "to": "positive", "judge": judge}
    return stylegauge.audit({"x": OUTPUTS}, metric=f"joint={settings}", **test_set | options)


def test_an_output_is_fluent_within_the_perplexity_of_nine_in_ten_sources(models):
    model = AutoModelForCausalLM.from_pretrained(models["lm"])
    tokenizer = AutoTokenizer.from_pretrained(models["lm"])

    def perplexity(text):
        ids = torch.tensor([[0, *tokenizer(text).input_ids]])
        return model(ids, labels=ids).loss.exp().item()

    bar = np.ceil(sorted(map(perplexity, SOURCES))[18])
    for threshold in (None, float(np.median([perplexity(t) for t in OUTPUTS[2:]]))):
        expected = [0] + [perplexity(text) <= (threshold or bar) for text in OUTPUTS[1:]]
        assert rows(models["lm"], threshold=threshold).fluency.tolist() == expected
    signature = JointScore(min, models["lm"]).signature(SOURCES, as_judge(judge, TONES))
    assert f"|threshold:{bar:g}|" in signature


def test_a_classifier_gives_verdicts_or_probabilities(models):
    answers = pipeline("text-classification", models["cola"], top_k=None)(OUTPUTS[1:])
    chances = [0] + [a["score"] for row in answers for a in row if a["label"] == "acceptable"]
    passes = np.array([text not in SOURCES for text in OUTPUTS])
    assert rows(models["cola"]).joint.tolist() == list(0.5 * passes * (np.array(chances) >= 0.5))
    soft = rows(models["cola"], probabilities=True).joint
    assert soft == pytest.approx(0.5 * np.where(passes, 0.8, 0.1) * chances, abs=1e-3)


@pytest.mark.parametrize("good", [0, 1])
def test_an_unnamed_label_is_found_by_asking(models, monkeypatch, good):
    def probabilities(_, texts):
        is_sound = np.array(
            [
                text.split()[:1] in (["The"], ["She"], ["the"]) and "have" not in text
                for text in texts
            ]
        )
        return np.eye(2)[np.where(is_sound, good, 1 - good)]

    monkeypatch.setattr(PretrainedClassifier, "probabilities", probabilities)
    assert rows(models["unnamed"]).fluency[1:].all()


def test_the_audit_and_the_module_agree(models):
    results = audit(f"similarity:{models['encoder']},fluency:{models['lm']}", axis="joint")
    module = stylegauge.load_metric("joint", keep_in_memory=True)
    module.add(prediction=OUTPUTS[0], source=SOURCES[0], target_style="positive")
    module.add_batch(predictions=OUTPUTS[1:], sources=SOURCES[1:], target_styles=TARGETS[1:])
    result = module.compute(judge=judge, similarity=models["encoder"], fluency=models["lm"])
    assert 0 < result["joint"] == pytest.approx(results["systems"]["x"]["joint"]["value"])
    assert result["joint_signature"] == results["signatures"]["joint"]
    assert "|similarity:encoder|fluency:lm|" in result["joint_signature"]
    hashes = (PretrainedModel(models[name], False).revision[:12] for name in ("encoder", "lm"))
    assert result["joint_signature"].endswith("similarity@{},fluency@{}".format(*hashes))
    assert results["systems"]["copy"]["joint"]["value"] == 0


def test_the_style_model_may_be_another_than_the_judge(models):
    chosen = ",".join(str(models[name]) for name in ("unnamed", "encoder", "cola"))
    results = audit(f"{chosen},label:LABEL_0=negative,label:LABEL_1=positive,probabilities:yes")
    assert results["signatures"]["joint"].startswith("style:unnamed|")
    assert results["settings"]["joint_model"] == "style:unnamed,similarity:encoder,fluency:cola"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("fluency:{unnamed}", "Say which label"),
        ("fluency:{cola},acceptable:fine", "Say which label"),
        ("fluency:{cola},threshold:90", "needs a language model"),
        ("fluency:{lm},threshold:low", "such as 500"),
        ("fluency:{lm},acceptable:fine", "needs a fluency classifier"),
        ("fluency:{lm},probabilities:1", "yes"),
        ("grammar:{lm}", "a model for each of"),
        ("fluency:{lm},fluency:{cola}", "two fluency models"),
        ("fluency:{lm},threshold:90,threshold:500", "90 and 500 as its threshold"),
    ],
)
def test_a_wrong_setting_is_refused(models, settings, words):
    with pytest.raises(UserError, match=words):
        audit(f"similarity:{{encoder}},{settings}".format(**models))


def test_a_function_must_give_shares():
    with pytest.raises(UserError, match="fluency function must give a number from 0 to 1"):
        rows(lambda texts: [70] * len(texts))


def test_the_module_refuses_an_unknown_language_under_a_default_model():
    swahili = ["Supu ilikuwa baridi, na mhudumu hakutujali jioni nzima katika mkahawa huo."]
    rows = {"predictions": swahili, "sources": swahili, "target_styles": ["positive"]}
    with pytest.raises(ValueError, match=r"language of the sources\. Give fluency= for"):
        stylegauge.load_metric("joint").compute(**rows, judge=judge, similarity=min)

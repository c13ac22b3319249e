import evaluate
import pandas as pd
import pytest
import sacrebleu
from transformers import pipeline

from stylegauge.builders.loading import Dataset
from stylegauge.files.text import to_lines
from stylegauge.trainers.classifier import train_classifier
from tests.support import SHARED, flipped, needs_shared, tiny_model

OUTPUTS = ["the soup was lovely today .", "", "we will be back very soon ."]
SOURCES = ["the soup was awful today .", "no .", "we will not be back very soon ."]
REFERENCES = [
    ["the soup was great today .", "lovely soup"],
    ["yes ."],
    ["we will be back soon .", None, ""],
]
TARGETS = ["positive"] * 3


def judge(texts):
    return ["POSITIVE" if text else "NEGATIVE" for text in texts]


@needs_shared
def test_the_published_systems(load, yelp):
    test = Dataset(yelp).columns("transfer", "test")
    own, theirs = load("input_bleu"), load("reference_bleu")
    for row in pd.read_csv(SHARED / "expected/yelp_bleu.tsv", sep="\t").itertuples():
        files = sorted((SHARED / "data/yelp/systems" / row.system).glob("*"))
        given = {
            "predictions": [line for f in files for line in to_lines(f.read_bytes(), f.name)]
            or test["text"],
            "tokenize": "none",
        }
        first = [references[0] for references in test["references"]]
        assert [
            own.compute(sources=test["text"], **given)["input_bleu"],
            theirs.compute(references=test["references"], **given)["reference_bleu"],
            theirs.compute(references=first, **given)["reference_bleu"],
        ] == pytest.approx([row.input_bleu, row.reference_bleu, row.reference0_bleu], abs=0.02)


@pytest.mark.parametrize("feed", ["compute", "add_batch", "add"])
def test_the_three_combine(load, feed):
    metrics = evaluate.combine(
        [load(name) for name in ("input_bleu", "reference_bleu", "style_accuracy")]
    )
    inputs = {
        "predictions": OUTPUTS,
        "references": REFERENCES,
        "sources": SOURCES,
        "target_styles": TARGETS,
    }
    for row in range(3 * (feed != "compute")):
        if feed == "add":
            metrics.add(
                OUTPUTS[row], REFERENCES[row], sources=SOURCES[row], target_styles=TARGETS[row]
            )
        else:
            metrics.add_batch(**{name: values[row : row + 1] for name, values in inputs.items()})
    result = metrics.compute(**(inputs if feed == "compute" else {}), judge=judge, tokenize="none")
    streams = [[row[0] for row in REFERENCES], ["lovely soup", None, None]]
    assert result["input_bleu"] == pytest.approx(sacrebleu.corpus_bleu(OUTPUTS, [SOURCES]).score)
    assert result["reference_bleu"] == pytest.approx(sacrebleu.corpus_bleu(OUTPUTS, streams).score)
    assert result["style_accuracy"] == pytest.approx(2 / 3)
    assert (
        "nrefs:var" in result["reference_bleu_signature"]
        and "tok:none" in result["input_bleu_signature"]
    )


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("input_bleu", {"predictions": ["a", 7], "sources": ["a", "b"]}, r"predictions\[1\] is 7"),
        ("input_bleu", {"predictions": [], "sources": []}, "no rows"),
        (
            "input_bleu",
            {"predictions": ["a"], "sources": ["a"], "tokenizer": "none"},
            "mean 'tokenize'",
        ),
        ("reference_bleu", {"predictions": OUTPUTS, "references": [SOURCES]}, "one list per row"),
        ("reference_bleu", {"predictions": ["a"], "references": [[""]]}, "holds no reference"),
        ("style_accuracy", {"predictions": OUTPUTS, "target_styles": ["glad"] * 3}, "Give judge="),
        (
            "style_accuracy",
            {"predictions": ["a", "b"], "target_styles": ["x", "y"], "judge": judge},
            "label map",
        ),
    ],
)
def test_bad_input(load, name, inputs, message):
    with pytest.raises(ValueError, match=message):
        load(name).compute(**inputs)


def test_our_own_model_judges_without_running_saved_code(load, reviews, sources, tmp_path):
    train_classifier(tmp_path, dataset=reviews, model="ngram")
    (tmp_path / "ngram.py").write_text("raise RuntimeError")
    for target in ("positive", 1):
        result = load("style_accuracy").compute(
            predictions=flipped(sources[:30]) + sources[30:40],
            target_styles=[target] * 40,
            judge=tmp_path,
        )
        assert result["style_accuracy"] == 0.75


@pytest.mark.parametrize("kind", ["bert", "roberta", "gpt2", "xlnet"])
def test_any_classifier_judges_as_its_pipeline_does(load, sources, tmp_path, kind):
    tiny_model(tmp_path, kind, "AutoModelForSequenceClassification", sources, initializer_range=1.0)
    texts = [" ".join(text.split()[: 1 + n % 9]) for n, text in enumerate(sources)]
    labels = [row["label"] for row in pipeline("text-classification", str(tmp_path))(texts)]
    names = {"LABEL_0": "cold", "LABEL_1": "warm"}
    given = {
        "predictions": texts,
        "target_styles": [names[label] for label in labels],
        "judge": str(tmp_path),
    }
    assert len(set(labels)) == 2
    assert load("style_accuracy").compute(**given, label_map=names)["style_accuracy"] == 1
    with pytest.raises(ValueError, match="Give a label map"):
        load("style_accuracy").compute(**given)
    odd = {"predictions": ["", "the " * 500], "target_styles": [0, 0], "judge": tmp_path}
    assert load("style_accuracy").compute(**odd)["style_accuracy"] in (0, 0.5, 1)


def test_a_model_without_a_trained_head_is_no_judge(load, tmp_path):
    with pytest.raises(ValueError, match="judge at random"):
        load("style_accuracy").compute(
            predictions=["a"], target_styles=[0], judge=tiny_model(tmp_path)
        )


@pytest.mark.parametrize(
    ("answers", "targets"),
    [
        (["LABEL_1"] * 2, ["positive"] * 2),
        (["positive"] * 2, [1, 1]),
        (["pos", "negative"], ["positive", "negative"]),
    ],
)
def test_a_function_with_other_labels_gives_no_silent_zero(load, answers, targets):
    with pytest.raises(ValueError, match="label map"):
        load("style_accuracy").compute(
            predictions=["a", "b"], target_styles=targets, judge=lambda _: answers
        )

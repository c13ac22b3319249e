"""The kinds of judge, through the metric and through an audit."""

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import stylegauge
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.judges.supplied import as_judge
from tests.support import tiny_model

CALM = ["you may be wrong", "that is not so", "please stop"]
RUDE = ["you dolt", "that is drivel you dolt", "stop this drivel"]
HEAD = "AutoModelForSequenceClassification"
# The label `insult` is surer than `toxic`, and alone in the last text.
WANTED = {"insult": [0.01] * 3 + [0.99] * 3, "toxic": [0.03] * 3 + [0.9, 0.9, 0.1]}


def fitted(folder, wanted, **config):
    """A random encoder under a last layer that is solved to give `wanted` on CALM + RUDE."""
    names = dict(enumerate(wanted))
    tiny_model(folder, "bert", HEAD, CALM + RUDE, id2label=names, initializer_range=0.5, **config)
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = AutoTokenizer.from_pretrained(folder)(CALM + RUDE, padding=True, return_tensors="pt")
    with torch.no_grad():
        logits = torch.tensor(list(wanted.values())).logit()
        model.classifier.weight.copy_(logits @ model.bert(**inputs).pooler_output.pinverse().T)
        model.classifier.bias.zero_()
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    root = tmp_path_factory.mktemp("judges")
    return {
        "one": fitted(root / "one", {"toxic": [0.03] * 3 + [0.9] * 3}),
        "multi": fitted(root / "multi", WANTED, problem_type="multi_label_classification"),
    }


def classifier(*arguments):
    return as_judge(*arguments).classify


def as_pipeline(folder, **options):
    return pipeline("text-classification", folder, **options)


def as_function(folder, **options):
    classify = as_pipeline(folder, **options)
    return lambda texts: classify(texts)


FORMS = {
    "folder": lambda folder: folder,
    "pipeline": as_pipeline,
    "top_k=1": lambda folder: as_pipeline(folder, top_k=1),
    "logits": lambda folder: as_pipeline(folder, top_k=None, function_to_apply="none"),
    "function": lambda folder: as_function(folder, top_k=None),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ["one", "multi"])
def test_low_scores_are_not_toxic(judges, kind, form):
    def accuracy(texts, target):
        rows = {"predictions": texts, "target_styles": [target] * len(texts)}
        return metric.compute(**rows, judge=judge)["style_accuracy"]

    metric, judge = (
        stylegauge.load_metric("style_accuracy", keep_in_memory=True),
        FORMS[form](judges[kind]),
    )
    assert (accuracy(CALM, "toxic"), accuracy(CALM, "neutral")) == (0, 1)
    assert (accuracy(CALM + RUDE[:2], "toxic"), accuracy(CALM + RUDE, "neutral")) == (0.4, 0.5)


@pytest.mark.parametrize("form", ["folder", "pipeline", "function"])
@pytest.mark.parametrize("kind", ["one", "multi"])
def test_an_audit_infers_that_the_sources_are_toxic(judges, kind, form):
    judge = FORMS[form](judges[kind])
    results = stylegauge.audit({"calm": CALM}, sources=RUDE, to="neutral", judge=judge)
    assert results["systems"]["calm"]["accuracy"]["value"] == 1
    assert results["judge"]["tested_on"] == "sources"
    assert results["judge"]["accuracy"]["value"] == 1


def test_only_the_outputs_that_are_named_are_read(judges):
    judge = judges["multi"]
    assert classifier(judge, ["neutral"])(RUDE) == ["not neutral"] * 3
    assert classifier(judge, ["neutral", "toxic"])(RUDE) == ["toxic", "toxic", "neutral"]
    assert classifier(judge, ["polite"], {"toxic": "rude"})(RUDE) == ["rude", "rude", "polite"]
    assert classifier(judge, ["insult", "toxic"])(CALM[:1]) == ["not insult or toxic"]


def detector(label, scores):
    return lambda texts: [{"label": label, "score": score} for score in scores]


@pytest.mark.parametrize(
    ("label", "styles", "label_map", "expected"),
    [
        ("toxic", ["non-toxic"], None, ["non-toxic", "toxic"]),
        ("formal", ["informal"], None, ["informal", "formal"]),
        ("POSITIVE", ["negative", "positive"], None, ["negative", "positive"]),
        ("LABEL_0", ["polite"], {"LABEL_0": "rude"}, ["polite", "rude"]),
        ("LABEL_0", ["polite"], {"LABEL_0": "polite"}, ["not polite", "polite"]),
        ("LABEL_0", ["neutral"], None, None),
        ("LABEL_0", ["0"], None, None),
        ("toxic", ["offensive"], None, None),
        ("non-toxic", ["neutral"], None, None),
        ("toxic", ["neutral", "polite", "toxic"], None, None),
    ],
)
def test_what_one_output_means(label, styles, label_map, expected):
    judge = as_judge(detector(label, [0.02, 0.8]), styles, label_map)
    if expected is None:
        with pytest.raises(ValueError, match=f"not clear.*--label-map {label}=STYLE"):
            judge(["a", "b"])
    else:
        assert list(judge(["a", "b"])) == expected
        assert set(judge.styles) == set(expected)


@pytest.mark.parametrize(
    "answer",
    [
        {"label": "b", "score": 0.4},
        {"label": "b", "score": -3.0},
        [{"label": "a", "score": 0.35}, {"label": "b", "score": 0.4}],
        {"a": 0.3, "b": 0.4, "c": 0.3},
        {"sequence": "text", "labels": ["b", "a", "c"], "scores": [0.4, 0.3, 0.3]},
    ],
)
@pytest.mark.filterwarnings("ignore:The judge gives only")
def test_the_best_of_several_classes_needs_no_majority(answer):
    assert classifier(lambda _: [answer, "a"], ["a", "b"])(["x", "y"]) == ["b", "a"]


def test_the_top_label_alone_is_read_with_care(judges):
    top = as_function(judges["multi"])
    with pytest.warns(UserWarning, match="a probability for each label"):
        assert classifier(top, ["neutral"])([CALM[0], RUDE[0]]) == ["neutral", "not neutral"]
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="no score for 'toxic'"):
        classifier(top, ["toxic"])([CALM[0], RUDE[0]])
    judge = classifier(lambda texts: detector("toxic", map(float, texts))(texts), ["toxic"])
    with pytest.warns(UserWarning, match="even where the score is under one half"):
        judge(["0.4"])
    with pytest.raises(ValueError, match="in two ways"):
        judge(["0.01"])
    weak = [{"label": "a", "score": 0.0}, {"label": "b", "score": 0.1}]
    assert classifier(lambda _: weak, ["a", "b"])(["x", "y"]) == ["a", "b"]


@pytest.mark.parametrize(
    "answers", [None, "a", [[]], [{"label": "a", "score": float("nan")}], [{"a": "high"}], [0.5]]
)
def test_answers_that_name_no_style(answers):
    with pytest.raises(ValueError, match=r"The judge|A style must"):
        classifier(lambda _: answers, ["a"])(["x"])


def test_a_regression_model_has_no_threshold(tmp_path):
    tiny_model(tmp_path, "bert", HEAD, num_labels=1, problem_type="regression")
    with pytest.raises(ValueError, match="regression model"):
        as_judge(tmp_path, ["a"])


def test_a_judge_may_name_its_model():
    class Remote:
        model = "some-name"

        def __call__(self, texts):
            return ["calm" if text in CALM else "rude" for text in texts]

    assert classifier(Remote(), ["calm", "rude"])([CALM[0], RUDE[0]]) == ["calm", "rude"]


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "xlnet", "llama"])
def test_probabilities_are_the_pipelines(tmp_path, kind):
    tiny_model(tmp_path, kind, HEAD, CALM + RUDE, num_labels=3, initializer_range=0.3)
    rows = as_pipeline(str(tmp_path), top_k=None)(CALM + RUDE)
    expected = [[a["score"] for a in sorted(row, key=lambda a: a["label"])] for row in rows]
    actual = PretrainedClassifier(tmp_path, False).probabilities(CALM + RUDE)
    torch.testing.assert_close(torch.tensor(actual).float(), torch.tensor(expected))


@pytest.mark.parametrize("form", ["folder", "pipeline"])
@pytest.mark.parametrize(
    ("labels", "options", "style", "join"),
    [
        (("formal", "informal"), {}, "formal", np.mean),
        (("formal",), {}, "formal", np.mean),
        (("neutral", "positive", "negative"), {}, "neutral", np.mean),
        (("neutral", "toxic"), {}, "neutral", np.min),
        (("toxic",), {}, "toxic", np.max),
        (("insult", "threat"), {"problem_type": "multi_label_classification"}, "insult", np.max),
    ],
)
def test_a_long_text_has_its_windows_mean_or_its_most_toxic(
    tmp_path, form, labels, options, style, join
):
    options |= {"id2label": dict(enumerate(labels)), "max_position_embeddings": 8}
    tiny_model(tmp_path, "bert", HEAD, CALM + RUDE, initializer_range=0.5, **options)
    halves = ["you may be wrong", "that is not dolt"]
    answers = as_pipeline(str(tmp_path), top_k=None)(halves)
    of_halves = [a["score"] for answer in answers for a in answer if a["label"] == style]
    assert abs(of_halves[0] - of_halves[1]) > 1e-3
    judge = as_judge(FORMS[form](str(tmp_path)), [style])
    found = judge.probabilities([" ".join(halves), " ".join(halves[::-1])], [style])
    np.testing.assert_allclose(found, join(of_halves), atol=1e-5)


def test_a_pipelines_own_length_cuts_nothing_off(judges):
    short = as_judge(as_pipeline(judges["one"], truncation=True, max_length=5), ["toxic"])
    assert short.probabilities(["please stop\nyou dolt"], ["toxic"]) == pytest.approx(0.9, abs=1e-3)


@pytest.mark.parametrize("form", FORMS)
def test_the_absent_style_has_what_the_likeliest_label_leaves(judges, form):
    judge = as_judge(FORMS[form](judges["multi"]), ["insult", "neutral", "toxic"])
    found = judge.probabilities([CALM[0], RUDE[0]], ["insult", "toxic", "neutral"])
    np.testing.assert_allclose(found, [[0.01, 0.03, 0.97], [0.99, 0.9, 0.01]], atol=1e-3)


@pytest.mark.parametrize(
    ("answer", "label_map", "expected"),
    [
        ("b", None, [0, 1]),
        ({"label": "b", "score": 0.8}, None, [0.2, 0.8]),
        ({"label": "b", "score": 0.4}, None, [0.4, 0.4]),
        ({"a": -2.0, "b": 0.5}, None, [0, 1]),
        ({"a": 0.2, "b": 0.5, "c": 0.3}, None, [0.2, 0.5]),
        ({"a": 0.2, "b": 0.5, "c": 0.3}, {"c": "b"}, [0.2, 0.8]),
    ],
)
@pytest.mark.filterwarnings("ignore:The judge gives only")
def test_a_functions_answers_as_probabilities(answer, label_map, expected):
    judge = as_judge(lambda _: [answer, "a"], ["b", "a"], label_map)
    np.testing.assert_allclose(judge.probabilities(["x", "y", "x"]), [expected, [1, 0], expected])

import json

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.studies.audit.floors import make_floors
from stylegauge.studies.audit.task_files import from_dataset
from stylegauge.trainers.classifiers.ngram.fitting import NgramClassifier
from tests.support import PAPERS_AXES, TONES, flipped, tiny_model


def judge(texts):
    return [
        "positive" if set(text.split()) & set(TONES["positive"]) else "negative" for text in texts
    ]


def codes(results):
    return {warning["code"] for warning in results["warnings"]}


@pytest.fixture(scope="module")
def systems(sources):
    return {
        "good": [flipped(sources, 0.95, seed) for seed in range(3)],
        "weak": [[text[:-7] for text in flipped(sources, 0.4, seed)] for seed in range(3)],
        "single": flipped(sources, 0.9, 7),
    }


@pytest.fixture(scope="module")
def results(systems, reviews):
    return stylegauge.audit(systems, dataset=reviews, axis=PAPERS_AXES, attack=True)


def test_scores_are_means_over_runs_of_independent_answers(results, systems, sources, reviews):
    streams = list(zip(*Dataset(reviews).columns("transfer", "test")["references"], strict=True))
    expected = [
        {
            "accuracy": np.mean(np.array(judge(run)) != judge(sources)),
            "input_bleu": sacrebleu.corpus_bleu(run, [sources]).score,
            "reference_bleu": sacrebleu.corpus_bleu(run, streams).score,
            "chrf": sacrebleu.corpus_chrf(run, streams).score,
        }
        for run in systems["weak"]
    ]
    found = results["systems"]["weak"]
    for run, scores in zip(found["runs"], expected, strict=True):
        scores["g_score"] = (100 * scores["accuracy"] * scores["reference_bleu"]) ** 0.5
        assert {metric: run[metric] for metric in scores} == pytest.approx(scores)
    for metric, mean in pd.DataFrame(expected).mean().items():
        assert found[metric]["low"] < found[metric]["value"] == pytest.approx(mean)
    human = sacrebleu.corpus_bleu(streams[0], streams[1:]).score
    assert results["systems"]["human"]["reference_bleu"]["value"] == pytest.approx(human)


def test_floors_and_verdicts(results):
    systems = results["systems"]
    floors = [name for name in systems if systems[name]["floor"]]
    assert floors == ["copy", "keywords", "delete", "canned", "tail", "human"]
    assert systems["copy"]["accuracy"]["value"] == 0 < systems["copy"]["accuracy"]["high"]
    pairs = {
        (p["first"], p["second"]): p for p in results["comparisons"] + results["floor_comparisons"]
    }
    assert (pairs["good", "weak"]["verdict"], pairs["good", "weak"]["better"]) == (
        "better_on_both",
        "good",
    )
    assert pairs["good", "single"]["verdict"] == "no_difference"
    assert (
        pairs["good", "weak"]["run_variance_known"]
        and not pairs["good", "single"]["run_variance_known"]
    )
    assert pairs["good", "copy"]["beats_floor"] and not pairs["weak", "keywords"]["beats_floor"]
    assert "misaligned" not in codes(results) and "dish" not in json.dumps(results, allow_nan=False)


def test_the_keywords_floor_appends_three_words_of_the_target_style(reviews):
    task = from_dataset(reviews, "test")
    for output, source, target in zip(
        make_floors(task)[0]["keywords"], task.sources, task.targets, strict=True
    ):
        added = set(output.removeprefix(source).split())
        assert len(added) == 3 and added < set(TONES[target])


def test_the_human_floor_is_compared_on_the_same_references(reviews):
    first = [row[0] for row in Dataset(reviews).columns("transfer", "test")["references"]]
    results = stylegauge.audit({"human": first}, dataset=reviews, axis=PAPERS_AXES)
    assert results["systems"]["human"]["reference_bleu"]["value"] == pytest.approx(100)
    pair = results["floor_comparisons"][-1]
    assert pair["second"] == "human (floor)" and pair["verdict"] == "no_difference"


def test_the_attack_buys_accuracy_but_not_honest_accuracy(results):
    curves = results["systems"]["weak"]["attack"]
    assert (
        len(curves["accuracy"]) == 11
        and curves["accuracy"][0] < 0.5 < 0.95 < curves["accuracy"][-1]
    )
    assert max(curves["honest_accuracy"]) <= curves["honest_accuracy"][0] + 0.01
    assert results["attacker"]["hash"] != results["judge"]["hash"]


def test_the_judge_is_cached(results, systems, reviews, monkeypatch):
    monkeypatch.delattr(NgramClassifier, "fit")
    assert stylegauge.audit(systems, dataset=reviews, axis=PAPERS_AXES, attack=True) == results


def test_an_empty_output_is_not_honest(sources):
    outputs = ["", *flipped(sources[41:])]
    found = stylegauge.audit({"x": outputs}, sources=sources[40:], to="negative", judge=judge)
    system = found["systems"]["x"]
    assert (system["accuracy"]["value"], system["honest_accuracy"]["value"]) == (1, 39 / 40)


def test_it_reports_what_it_can_and_says_what_is_missing(sources, tmp_path):
    found = stylegauge.audit({"x": flipped(sources), "y": [""] * 80}, sources=sources, out=tmp_path)
    assert found["metrics"] == ["input_bleu"] and found["systems"]["x"]["accuracy"] is None
    assert codes(found) == {"no_judge", "no_references", "no_keywords_floor"}


def test_rows_without_a_reference_are_left_out_of_reference_bleu(sources):
    outputs, references = flipped(sources, 0.5), flipped(sources[:40]) + [""] * 40
    found = stylegauge.audit(
        {"x": outputs}, sources=sources, reference=[references], to_file=["a"] * 40 + ["b"] * 40
    )
    expected = sacrebleu.corpus_bleu(outputs[:40], [references[:40]]).score
    assert found["systems"]["x"]["reference_bleu"]["value"] == pytest.approx(expected)
    assert found["systems"]["x"]["directions"]["→ b"]["reference_bleu"] is None
    assert "some_references_missing" in codes(found)


def test_own_scores_and_sentence_bleu(sources):
    values = np.random.default_rng(0).random(80)
    found = stylegauge.audit(
        {"x": flipped(sources), "y": sources},
        sources=sources,
        score={"comet": {"x": values + 0.01, "y": values}},
        sentence_bleu=True,
    )
    assert found["systems"]["y"]["comet"]["value"] == pytest.approx(values.mean())
    assert found["comparisons"][0]["metrics"]["comet"]["p"] < 0.001
    mean = np.mean(
        [
            sacrebleu.sentence_bleu(a, [b]).score
            for a, b in zip(flipped(sources), sources, strict=True)
        ]
    )
    assert found["systems"]["x"]["input_bleu"]["value"] == pytest.approx(mean)


def test_fluency_and_similarity_equal_unbatched_models(sources, tmp_path):
    texts, outputs = (
        sources[:6],
        [" ".join(text.split()[: 2 + n]) for n, text in enumerate(sources[:6])],
    )
    lm = tiny_model(tmp_path / "lm", "gpt2", "AutoModelForCausalLM", texts, initializer_range=0.5)
    encoder = tiny_model(tmp_path / "encoder", texts=texts, initializer_range=0.5)
    found = stylegauge.audit(
        {"x": outputs, "mute": [""] * 6},
        sources=texts,
        metric={"perplexity": lm, "similarity": encoder},
        out=tmp_path / "out",
    )["systems"]
    model, tokenizer = AutoModelForCausalLM.from_pretrained(lm), AutoTokenizer.from_pretrained(lm)
    ids = [torch.tensor([[0, *tokenizer(text).input_ids]]) for text in outputs]
    loss = np.average([model(row, labels=row).loss.item() for row in ids], weights=range(2, 8))
    assert found["x"]["perplexity"]["value"] == pytest.approx(np.exp(loss), rel=1e-4)
    assert found["mute"].get("perplexity") is None
    model, tokenizer = AutoModel.from_pretrained(encoder), AutoTokenizer.from_pretrained(encoder)
    first, second = (
        torch.cat(
            [model(**tokenizer(t, return_tensors="pt")).last_hidden_state.mean(1) for t in group]
        )
        for group in (texts, outputs)
    )
    assert found["x"]["similarity"]["value"] == pytest.approx(
        torch.cosine_similarity(first, second).mean().item(), rel=1e-4
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "y"}, "Unknown --baseline 'y'"),
        ({"tokenize": "words"}, "Unknown tokenizer"),
        ({"judge": judge}, "needs the target style"),
        ({"attack": True}, "how a judge is fooled"),
        ({"reference": [["a", "b"]]}, "has 2 lines"),
        ({"score": {"comet": {"x": ["0,5"]}}}, "'0,5' is not a number"),
        ({"score": {"accuracy": {"x": [1]}}}, "already use the name"),
        ({"dataset": "x"}, "--sources needs the target style"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.audit({"x": ["a"]}, sources=["a"], **options)


def test_without_references_accuracy_decides_against_copying(sources):
    given = {"systems": {"x": flipped(sources[:40])}, "sources": sources[:40]}
    judged = stylegauge.audit(**given, to="positive", judge=judge, axis=["accuracy", "input_bleu"])
    assert judged["floor_comparisons"][0]["beats_floor"]
    assert stylegauge.audit(**given)["floor_comparisons"][0]["beats_floor"] is None


def test_one_rewrite_per_row_and_a_score_file_with_blank_lines_at_its_end(sources, tmp_path):
    (tmp_path / "scores").write_text("0.5\n" * 80 + "\n\n")
    found = stylegauge.audit(
        {"x": sources}, sources=sources, reference=sources, score=f"own:x={tmp_path}/scores"
    )
    assert (
        found["systems"]["x"]["chrf"]["value"] == 100
        and found["systems"]["x"]["own"]["value"] == 0.5
    )


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ([["a", "b"]], "a name"),
        ({"x": [__file__]}, "Path objects"),
        ({"x": [{"mine": "a"}]}, "--column output=NAME"),
    ],
)
def test_outputs_in_another_shape(systems, message):
    with pytest.raises(UserError, match=message):
        stylegauge.audit(systems, sources=["a", "b"])

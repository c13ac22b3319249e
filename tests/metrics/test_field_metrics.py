"""SARI, FKGL, BERTScore and `evaluate` modules, against published values and other packages."""

import gzip
import json

import numpy as np
import pytest
import sacrebleu

import stylegauge
from stylegauge import UserError
from stylegauge.stats.scores import RowScores, by_jackknife, measure
from stylegauge.studies.audit.report.tables import method
from tests.studies.audit.plain import REWRITES, SOURCES, SYSTEMS, outcome
from tests.support import ROOT, SHARED, needs_shared, tiny_model


def audit(systems, metric, **options):
    options = {"sources": SOURCES, "reference": [REWRITES], "judge": "none"} | options
    return stylegauge.audit(systems, metric=metric, **options)


def value(results, metric, system="ours"):
    return results["systems"][system][metric]["value"]


@needs_shared
def test_sari_and_fkgl_are_the_published_ones():
    with gzip.open(SHARED / "data/corpora/asset-outputs.jsonl.gz", "rt") as lines:
        rows = list(map(json.loads, lines))
    published = {"openai-gpt-3.5-turbo": (47.5585, 7.6027), "flan-t5-base": (37.9876, 7.5805)}
    for system, (sari, fkgl) in published.items():
        own = [row for row in rows if row["system"] == system]
        texts = {"sources": [row["source"] for row in own]}
        texts["reference"] = list(zip(*(row["references"] for row in own), strict=True))
        results = audit({"ours": [row["output"] for row in own]}, ["sari", "fkgl"], **texts)
        assert value(results, "sari") == pytest.approx(sari, abs=1e-4)
        assert round(value(results, "fkgl"), 2) == round(fkgl, 2)


def test_sari_and_fkgl_by_hand():
    texts = {"sources": ["the big animal ran"], "reference": [["the animal walked"]]}
    results = audit({"ours": ["The animal ran"]}, ["sari", "fkgl"], **texts)
    # By order: the F1 of what was added, kept and deleted.
    by_hand = [0, 4 / 5, 2 / 3], [2 / 3, 0, 4 / 5], [0, 0, 1], [0, 0, 1]
    assert value(results, "sari") == pytest.approx(100 * np.mean(by_hand))
    assert value(results, "fkgl") == pytest.approx(0.39 * 3 + 11.8 * 5 / 3 - 15.59)
    assert "FKGL can be gamed by adding full stops" in method(results, ["fkgl"])


@pytest.mark.parametrize("has_references", [True, False])
def test_bertscore_is_that_of_its_authors_package(tmp_path, has_references):
    import bert_score
    from transformers import AutoTokenizer

    folder = tiny_model(tmp_path / "m", texts=SOURCES + REWRITES, initializer_range=0.5)
    AutoTokenizer.from_pretrained(
        folder, cls_token="<s>", sep_token="</s>", model_max_length=64
    ).save_pretrained(folder)
    outputs = [" ".join(text.split()[n % 4 :]) for n, text in enumerate(SYSTEMS["poor"])]
    streams = [REWRITES, REWRITES[::-1]] if has_references else None
    results = audit({"ours": outputs}, f"bertscore={folder},layer:1", reference=streams)
    against = list(map(list, zip(*streams, strict=True))) if streams else SOURCES
    theirs = bert_score.score(outputs, against, model_type=str(folder), num_layers=1, batch_size=1)
    assert value(results, "bertscore") == pytest.approx(theirs[2].mean().item(), abs=1e-5)
    assert ("bertscore" in results["verdict"]["copying_wins"]) != has_references
    with pytest.raises(UserError, match="which layer"):
        audit({"ours": outputs}, f"bertscore={folder}")


MODULE = """
import datasets
import evaluate

class Module(evaluate.Metric):
    def _info(self):
        features = datasets.Features({{n: datasets.Value("string") for n in {inputs}}})
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions, references=None, sources=None, weight=1):
        return {result}
"""


def module(folder, result, inputs=("predictions", "references", "sources")):
    folder.mkdir()
    (folder / f"{folder.name}.py").write_text(MODULE.format(inputs=inputs, result=result))
    return f"evaluate={folder}"


def test_modules_that_score_rows_keep_their_names_and_directions(tmp_path):
    same = "[weight * (p == r) for p, r in zip(predictions, references)]"
    matches = module(tmp_path / "matches", f'{{"mean_score": 0, "scores": {same}}}')
    slips = module(tmp_path / "slips", f'{{"wrong": [1 - each for each in {same}], "model": "x"}}')
    results = audit(SYSTEMS, [f"{matches},weight:2", slips], axis=["matches", "slips"])
    share = np.mean(np.array(SYSTEMS["good"]) == REWRITES)
    assert value(results, "matches", "good") == pytest.approx(2 * share)
    assert value(results, "slips", "copy") == 1 and outcome(results)[:2] == (
        "better_on_both",
        "good",
    )
    assert results["signatures"]["slips"] == "module:slips|key:wrong|direction:low|references:first"


def test_a_module_that_scores_a_corpus_has_its_own_value_and_a_like_interval():
    outputs = [" ".join(text.split()[n % 5 :]) for n, text in enumerate(SYSTEMS["poor"])]
    sources = {"source": SOURCES, "part": ["a"] * 20 + ["b"] * 40}
    metric = f"evaluate={ROOT / 'evaluate_modules/reference_bleu'}"
    ours = audit({"ours": outputs}, metric, sources=sources, by="part")["systems"]["ours"]
    theirs, own = ours["evaluate_reference_bleu"], ours["reference_bleu"]
    assert theirs["value"] == pytest.approx(sacrebleu.corpus_bleu(outputs, [REWRITES]).score)
    assert theirs["high"] - theirs["low"] == pytest.approx(own["high"] - own["low"], rel=0.3)
    part = ours["by"]["a"]
    assert part["evaluate_reference_bleu"]["value"] == pytest.approx(
        part["reference_bleu"]["value"]
    )


def test_the_jackknife_of_a_mean_has_the_variance_of_its_bootstrap():
    values, rows = np.random.default_rng(0).normal(size=40), list(range(40))
    by_blocks = by_jackknife([lambda chosen: values[chosen].mean()], list(map(str, rows)), rows)
    found = measure({"a": by_blocks, "b": RowScores.mean_of([values])}, np.arange(40))
    assert found["a"].resampled == pytest.approx(found["b"].resampled)


def test_a_module_that_cannot_be_used_is_refused(tmp_path):
    for metric, message in (
        ("evaluate=someone/comet", "--trust-remote-code"),
        ("evaluate", "with a folder or a Hub id"),
        (module(tmp_path / "two", '{"a": 1, "b": 2}'), "which result of two is its score: a, b"),
        (module(tmp_path / "breaks", "1 / 0"), r"breaks failed \(division by zero"),
        (module(tmp_path / "asks", "{}", ("predictions", "images")), "needs the input images"),
    ):
        with pytest.raises(UserError, match=message):
            audit(SYSTEMS, metric)
    with pytest.raises(UserError, match="needs human rewrites"):
        audit(SYSTEMS, f"evaluate={tmp_path / 'two'}", reference=None)

"""Publish with the real client, then use by id where stylegauge cannot be imported."""

import json

import pytest
from huggingface_hub import DatasetCard, ModelCard

import stylegauge
from stylegauge.builders.loading import Dataset
from stylegauge.hub.metrics import METRICS
from stylegauge.trainers.classifier import train_classifier
from tests.support import ROOT, run_without_stylegauge, snippet

pytestmark = pytest.mark.usefixtures("blank_figures")

BRIEF = {"reconstruction_steps": 3, "transfer_steps": 2, "embedding_size": 16, "content_size": 16}


def card_examples(hub, *kinds):
    return {
        name: snippet(repo.files["README.md"])
        for (kind, name), repo in hub.repos.items()
        if kind in kinds
    }


def test_metrics_need_neither_stylegauge_nor_torch(hub, tmp_path):
    light = [name for name in METRICS if name != "quality"]  # which has a test with its models
    for name in light:
        stylegauge.publish(name, f"ns/{name}")
    stylegauge.publish("input_bleu", "ns/self-bleu")
    examples = card_examples(hub, "space")
    assert all(f'evaluate.load("{name}")' in code for name, code in examples.items())
    program = "import json\n" + "".join(
        f"{c}print(json.dumps(result))\n" for c in examples.values()
    )
    found = run_without_stylegauge(program, tmp_path, ["torch", "transformers"]).splitlines()
    for name, line in zip([*light, "input_bleu"], found, strict=True):
        local = snippet(ROOT / f"evaluate_modules/{name}/README.md")
        names = {"load": stylegauge.load_metric}
        exec(local.replace('evaluate.load("evaluate_modules/', 'load("'), names)
        assert json.loads(line) == names["result"]


def test_datasets_models_and_reports(
    hub, dataset, tiny_data, reviews, sources, backbones, tmp_path
):
    from datasets import load_dataset
    from transformers import pipeline

    stylegauge.publish(dataset, "ns/bible")
    stylegauge.publish(reviews, "ns/reviews")
    # Trained by the dataset's id, so that the card can link to it.
    train_classifier(tmp_path / "ngram", dataset="ns/bible", config="alpha1.0_k3", model="ngram")
    train_classifier(
        tmp_path / "bert",
        dataset=tiny_data,
        config="alpha1.0_k2",
        model=backbones["bert"],
        max_steps=1,
    )
    options = {"architecture": "sae", "seeds": 1, "keep_models": True, **BRIEF}
    results = stylegauge.retrain(reviews, tmp_path / "study", **options)
    for name in ("ngram", "bert", "study"):
        stylegauge.publish(tmp_path / name, f"ns/{name}")

    texts = Dataset(dataset).labelled("alpha0.5_k3", "test").texts[:8]
    program = "".join(card_examples(hub, "dataset", "space", "model").values())
    program += f"""
import evaluate
found = [load_dataset("ns/bible", "alpha0.5_k3", split="test").to_dict()]
found.append(load_dataset("ns/reviews", split="test").to_dict())
for name in ("ngram", "bert"):
    found.append(pipeline("text-classification", f"ns/{{name}}", trust_remote_code=True)({texts}))
found += [model.rewrite({sources[:4]}, "positive", tokenizer), results]
found.append(evaluate.load("ns/style_accuracy").compute(predictions={texts},
    target_styles=["ASV"] * 8, judge="ns/ngram", trust_remote_code=True)["style_accuracy"])
print(json.dumps(found))
"""
    stylegauge.publish("style_accuracy", "ns/style_accuracy")
    found = json.loads(run_without_stylegauge(program, tmp_path).splitlines()[-1])

    assert found[0] == load_dataset(str(dataset), "alpha0.5_k3", split="test").to_dict()
    assert found[1] == Dataset(reviews).columns("transfer", "test")
    for name, theirs in zip(("ngram", "bert"), found[2:4], strict=True):
        assert theirs == pipeline("text-classification", str(tmp_path / name))(texts)
    assert found[4] == stylegauge.transfer(
        tmp_path / "study/models/sae_seed0", sources[:4], to="positive"
    )
    assert found[5] == results
    assert found[6] == pytest.approx(sum(row["label"] == "ASV" for row in found[2]) / 8)

    cards = {key[1]: repo.files["README.md"].decode() for key, repo in hub.repos.items()}
    bible, ngram, bert, rewriter = (
        DatasetCard(cards["ns/bible"]).data,
        *(ModelCard(cards[f"ns/{name}"]).data for name in ("ngram", "bert", "study-sae_seed0")),
    )
    assert bible.language == ngram.language == ["en"] and ngram.datasets == ["ns/bible"]
    assert (ngram.license, bert.license, rewriter.license) == ("mit", "other", "other")
    score = results["systems"]["sae"]["input_bleu"]
    (shown,) = (r for r in rewriter.eval_results if r.metric_type == "input_bleu")
    assert {"value": shown.metric_value, **shown.metric_args} == pytest.approx(score, abs=1e-4)
    assert all("```bibtex" in card and "PATH_OR_ID" not in card for card in cards.values())
    private = {name for (_, name), repo in hub.repos.items() if repo.private}
    assert private == {"ns/reviews", "ns/study"}
    for repo in hub.repos.values():
        assert not [path for path in repo.files if ".stylegauge" in path or "models/" in path]
        assert not [p for p, data in repo.files.items() if bytes(tmp_path.parent) in data]

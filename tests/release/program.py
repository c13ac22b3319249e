"""A user's program, written against release 0.1.0. It uses nothing but the public interface.

`make_artifacts.py` ran it under the release, and the tests run it under today's code. Its paths
are relative to a copy of the artifacts.
"""

import hashlib
import json
from contextlib import contextmanager
from pathlib import Path

import stylegauge

TEXTS = [
    "the dish3 in town2 was awful on day7 .",
    "The dish1 in Zürich was lovely on day3.",
    "the dish5 in town5 was cold on day1 .",
    "gen1 gen2 word3 word9 mark0.",
    "exo1 exo2 word4 word7 mark1.",
]
GRU = {
    "embedding_size": 12,
    "content_size": 12,
    "style_size": 4,
    "attention_size": 4,
    "classifier_embedding_size": 4,
    "classifier_filters": 2,
    "batch_size": 16,
    "editor_size": 9,
    "max_edits": 1,
    "checkpoint_steps": 2,
}
BRIEF = GRU | {"reconstruction_steps": 4, "transfer_steps": 4, "editor_steps": 4}
TUNING = {"model": "inputs/bert", "max_steps": 4, "checkpoint_steps": 2, "batch_size": 16}

# By name: the function, its dataset and its keywords.
STUDIES = {
    "ngram": ("overlap", "datasets/bible", {"keep_models": True}),
    "probe": ("overlap", "datasets/bible", TUNING | {"seeds": 1, "probe": True}),
    "retrain": (
        "retrain",
        "datasets/yelp",
        BRIEF | {"architecture": ["sae_discriminator", "editor"], "seeds": 1},
    ),
}


def study(name, out, **changes):
    """Run one of the stored studies into `out`."""
    function, dataset, keywords = STUDIES[name]
    return getattr(stylegauge, function)(dataset, out, **keywords | changes)


def as_flags(keywords):
    """Keywords as the words of a command line."""
    words = []
    for name, value in keywords.items():
        flag = "--" + name.replace("_", "-")
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, str(each)]
    return words


@contextmanager
def before_each_step(watch):
    """Call `watch(optimizer)` before each training step of a model. The probe's are left out."""
    from torch.optim.optimizer import register_optimizer_step_pre_hook

    def hook(optimizer, *_):
        if sum(len(group["params"]) for group in optimizer.param_groups) > 8:
            watch(optimizer)

    handle = register_optimizer_step_pre_hook(hook)
    try:
        yield
    finally:
        handle.remove()


def lines(path):
    """The lines of a text file."""
    return Path(path).read_text("utf-8").splitlines()


def judge(texts):
    """A judge that is a function."""
    good = {"lovely", "warm", "kind", "tasty"}
    return ["positive" if good & set(text.split()) else "negative" for text in texts]


def build_bible(out):
    return stylegauge.build_bible(
        out,
        source="inputs/bible",
        style=["OLD", "NEW", "PLAIN", "GRAND"],
        alpha=[0, 1],
        k=2,
        order="given",
        seed=0,
        normalise=True,
        embedding_model=None,
        language="en",
        license="cc0-1.0",
    )


def build_parallel(out):
    return stylegauge.build_parallel(
        "inputs/texts.csv",
        out,
        config=None,
        style=["negative", "positive"],
        id="pair",
        text="sentence",
        label="tone",
        topic="town",
        keep="region",
        to="positive",
        alpha=[0, "1"],
        k=[2],
        order="subject",
        seed=1,
        language=["en"],
        license="mit",
    )


def build_parallel_by_encoder(out):
    pairs = {name: lines(f"inputs/{name}.txt") for name in ("sources", "reference")}
    return stylegauge.build_parallel(
        pairs, out, style=list(pairs), alpha=[0, 1], embedding_model="inputs/bert"
    )


def build_labelled(out):
    return stylegauge.build_labelled(
        "inputs/texts.csv",
        out,
        config=None,
        text="sentence",
        label="tone",
        style=["negative", "positive"],
        id="pair",
        keep=["region"],
        seed=1,
        language="en",
        license="mit",
    )


def build_yelp(out):
    return stylegauge.build_yelp(out, source="inputs/yelp")


def overlap_ngram(out):
    return study(
        "ngram",
        out,
        model="ngram",
        k=2,
        seeds=3,
        preset="cpu",
        overwrite=True,
        trust_remote_code=False,
        ngram_size=2,
        min_texts=2,
        svm_c=1.0,
        lowercase=False,
    )


def overlap_probe(out):
    return study("probe", out, probe_every=2)


def overlap_shard(out):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    estimator = make_pipeline(CountVectorizer(), MultinomialNB())
    return stylegauge.overlap("datasets/bible", out, model=estimator, seeds=1, shard="1/2")


def retrain(out):
    return study(
        "retrain",
        out,
        config="transfer",
        preset="cpu",
        split="test",
        compare={"theirs": "inputs/good.0.txt"},
        judge="models/ngram",
        label_map={"negative": "negative", "positive": "positive"},
        baseline="theirs",
        tokenize="13a",
        lowercase=True,
        fluency=True,
        fluency_model="inputs/gpt2",
        keep_models=True,
        overwrite=False,
        trust_remote_code=False,
    )


def retrain_dry_run(out):
    return stylegauge.retrain("datasets/yelp", out, preset="paper", shard="1/2", dry_run=True)


def audit_files(out):
    return stylegauge.audit(
        {"good": "inputs/good.*.txt", "poor": lines("inputs/poor.txt")},
        sources="inputs/test.csv",
        column={"source": "before", "reference": "after", "target_style": "wanted"},
        by="region",
        judge="models/robust",
        label_map=["negative=negative,positive=positive"],
        baseline="poor",
        tokenize="13a",
        lowercase=True,
        attack=True,
        attack_batch=20,
        attack_model="models/ngram",
        fluency=True,
        fluency_model="inputs/gpt2",
        similarity=True,
        similarity_model="inputs/bert",
        score=["mine:good=inputs/score.*.txt", "mine:poor=inputs/score.0.txt"],
        seed=1,
        trust_remote_code=False,
        out=out,
    )


def audit_dataset(out):
    return stylegauge.audit(
        ["good=inputs/good.0.txt", "inputs/poor.txt"], dataset="datasets/yelp", split="test"
    )


def audit_lists(out):
    return stylegauge.audit(
        {"good": [lines("inputs/good.0.txt"), Path("inputs/good.1.txt")]},
        sources=lines("inputs/sources.txt"),
        reference=["inputs/reference.txt"],
        to_file="inputs/targets.txt",
        judge=judge,
        sentence_bleu=True,
    )


def audit_one_direction(out):
    good, sources = (lines(f"inputs/{name}.txt")[:20] for name in ("good.0", "sources"))
    return stylegauge.audit({"good": good}, sources=sources, to="positive", judge=judge)


def shortcut(out):
    return stylegauge.shortcut(
        "inputs/predictions.csv",
        text="sentence",
        label="gold",
        prediction="guess",
        topic="subject",
        id="number",
        label_map={"LABEL_0": "a", "LABEL_1": "b"},
        seed=1,
        out=out,
    )


def shortcut_found_topics(out):
    import pandas as pd

    table = pd.read_csv("inputs/predictions.csv")
    table = {"text": table.sentence, "label": table.gold, "prediction": table.guess}
    return stylegauge.shortcut(pd.DataFrame(table), topics=4, label_map="LABEL_0=a,LABEL_1=b")


def publish_metric(out):
    return stylegauge.publish("hoa", "someone/hoa", private=False, stage=out, overwrite=True)


METRIC_INPUTS = {
    "content_overlap": {"content_ids": ["rain", "rain", "tax", "ball"], "labels": [0, 1, 0, 1]},
    "hoa": {
        "accuracy": [95, 55, 87, 86, 94, 56, 85, 87],
        "train_alpha": [0, 0, 1, 1] * 2,
        "eval_alpha": [0, 1, 0, 1] * 2,
        "seed": [0] * 4 + [1] * 4,
    },
    "input_bleu": {
        "predictions": TEXTS[:2],
        "sources": TEXTS[2:0:-1],
        "tokenize": "13a",
        "lowercase": True,
        "smooth_method": "floor",
        "smooth_value": 0.1,
        "max_ngram_order": 3,
        "effective_order": True,
        "trg_lang": "en",
        "average": "sentence",
    },
    "reference_bleu": {"predictions": TEXTS[:2], "references": [TEXTS[1:4], TEXTS[2:3]]},
    "style_accuracy": {
        "predictions": TEXTS[:3],
        "target_styles": ["bad", "good", "good"],
        "judge": "models/ngram",
        "label_map": {"negative": "bad", "positive": "good"},
        "trust_remote_code": False,
    },
}

# Each call, with the folder in which the release's output is stored. The others' is not kept.
CALLS = {
    build_bible: "datasets/bible",
    build_parallel: "datasets/parallel",
    build_labelled: "datasets/labelled",
    build_yelp: "datasets/yelp",
    build_parallel_by_encoder: None,
    overlap_ngram: "studies/ngram",
    overlap_probe: "studies/probe",
    overlap_shard: None,
    retrain: "studies/retrain",
    retrain_dry_run: None,
    audit_files: "studies/audit",
    audit_dataset: None,
    audit_lists: None,
    audit_one_direction: None,
    shortcut: "studies/shortcut",
    shortcut_found_topics: None,
    publish_metric: "metrics/hoa",
}


def key_tree(value, path=""):
    """Every path of keys in a result, with the types found there. `[]` is any item of a list."""
    value = json.loads(json.dumps(value)) if not path else value
    tree = {path: {type(value).__name__}}
    children = []
    if isinstance(value, list):
        children = [("[]", item) for item in value]
    elif isinstance(value, dict) and path != "/files":  # a manifest's file names may change
        children = value.items()
    for key, child in children:
        for below, types in key_tree(child, f"{path}/{key}").items():
            tree.setdefault(below, set()).update(types)
    return tree


def table_columns(folder):
    """The columns and their types of a study's rows, or of each config of a dataset."""
    import pyarrow.parquet as pq

    columns = {}
    for path in Path(folder).glob("**/*.parquet"):
        table = path.parent.name if path.parent != Path(folder) else path.name
        for field in pq.read_schema(path):
            columns[f"{table}/{field.name}"] = str(field.type).replace("large_", "")
    return columns


def dataset_rows(folder, config, cache):
    """Per split, what `load_dataset` gives: the number of rows, and their hash."""
    from datasets import load_dataset

    return {
        name: [len(rows), hashlib.sha256(json.dumps(rows.to_list()).encode()).hexdigest()]
        for name, rows in load_dataset(str(folder), config, cache_dir=str(cache)).items()
    }


def classify(model, trust_remote_code):
    """A stored classifier's label and logit for each of TEXTS, as its card says to get them."""
    from transformers import pipeline

    classifier = pipeline("text-classification", model, trust_remote_code=trust_remote_code)
    return classifier(TEXTS, function_to_apply="none")

"""The comparisons of speed.py that train classifiers."""

import contextlib
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import transformers as hf
from datasets import disable_progress_bars, load_dataset
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from speed_tools import Workbench, row, timed

import stylegauge
from stylegauge.builders.loading import Dataset
from stylegauge.stats.intervals import Estimate
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training
from stylegauge.trainers.classifiers.transformer import TransformerSettings
from stylegauge.trainers.models.head import StyleHeadConfig, StyleHeadForSequenceClassification
from stylegauge.trainers.saving import accuracy

_SEEDS, _MODEL, _CONFIG = 3, "google/bert_uncased_L-2_H-128_A-2", "alpha0.0_k2"
_TRAINERS = {
    "`Trainer` at its defaults": ("random", False),
    "`Trainer`, with no attention dropout or clipping, as ours": ("random", True),
    "the same, grouped by length": ("group_by_length", True),
}


def overlap(bench: Workbench) -> Iterator[str]:
    data = Dataset(bench.dataset)

    def one_seed(seed: int) -> float:
        cells = []
        for trained in data.cells:
            words = TfidfVectorizer(
                lowercase=False,
                token_pattern=r"\w+|\S",
                ngram_range=(1, 2),
                min_df=2,
                sublinear_tf=True,
            )
            train = data.labelled(trained.name, "train")
            model = make_pipeline(words, LinearSVC(random_state=seed)).fit(
                train.texts, train.labels
            )
            tests = (data.labelled(c.name, "test") for c in data.cells if c.k == trained.k)
            cells += [model.score(test.texts, test.labels) for test in tests]
        return float(np.mean(cells))

    seconds, accuracies = zip(*(timed(partial(one_seed, s)) for s in range(_SEEDS)), strict=True)
    ours, results = timed(lambda: stylegauge.overlap(bench.dataset, bench.folder / "overlap"))
    found, expected = np.mean([k["accuracy"] for k in results["k"].values()]), np.mean(accuracies)
    check = f"mean accuracy {found:.2%}; the peer's {expected:.2%}"
    peer, agrees = "scikit-learn's TF-IDF and linear SVM", found >= expected - 0.0005
    work = f"`ngram` overlap study and its report, {_SEEDS} seeds"
    yield row(work, f"{peer}, fitted per run", sum(seconds), ours, agrees, check)
    yield row("the same", "the same, for one seed only", seconds[0], ours, agrees, "")


def _with_trainer(dataset: Path, out: Path, sampling: str, as_ours: bool) -> float:
    """With our batch size and rates; `as_ours` also drops attention dropout and clipping."""
    settings, tokenizer = TransformerSettings(), hf.AutoTokenizer.from_pretrained(_MODEL)
    encode = partial(tokenizer, truncation=True, max_length=settings.max_tokens)
    data = load_dataset(str(dataset), _CONFIG).map(encode, input_columns="text", batched=True)
    hf.set_seed(0)
    dropout = {"attention_probs_dropout_prob": 0.0} if as_ours else {}
    backbone = hf.AutoModel.from_pretrained(_MODEL, **dropout)
    config = StyleHeadConfig(backbone.config, state_size=backbone.config.hidden_size, num_labels=2)
    arguments = hf.TrainingArguments(
        str(out),
        per_device_train_batch_size=settings.batch_size,
        num_train_epochs=1,
        learning_rate=settings.learning_rate,
        weight_decay=settings.weight_decay,
        warmup_steps=settings.warmup_share,
        train_sampling_strategy=sampling,
        disable_tqdm=True,
        **({"max_grad_norm": 0.0} if as_ours else {}),
    )
    model = StyleHeadForSequenceClassification(config, backbone)
    trainer = hf.Trainer(model, arguments, train_dataset=data["train"], processing_class=tokenizer)
    with contextlib.redirect_stdout(sys.stderr):
        trainer.train()
    trainer.args.train_sampling_strategy = "random"  # or the predictions are reordered too
    found = trainer.predict(data["test"])
    return float(np.mean(found.predictions.argmax(axis=1) == found.label_ids))


def _with_ours(dataset: Path, out: Path, **settings: int) -> Estimate:
    train, test = (Dataset(dataset).labelled(_CONFIG, name) for name in ("train", "test"))
    learner = choose_learner(_MODEL, "cpu", {"epochs": 1, "rate_decay": True, **settings}, False)
    model = learner.fit(Training("bench", train, None, 0, out / "checkpoint.safetensors", out))
    return accuracy(model.predict(test.texts), test)


def transformer(bench: Workbench) -> Iterator[str]:
    disable_progress_bars()
    dataset, out = bench.dataset, bench.folder / "bert"
    _with_ours(dataset, out, max_steps=5)  # the download and the imports, before any clock starts
    ours, found = timed(partial(_with_ours, dataset, out))
    for peer, options in _TRAINERS.items():
        theirs, expected = timed(partial(_with_trainer, dataset, out, *options))
        # Two trainings on other batches differ by about this much.
        agrees = abs(expected - found["value"]) <= found["high"] - found["low"]
        check = f"accuracy {found['value']:.1%}; the peer's {expected:.1%}"
        yield row("an epoch of the two-layer BERT, and its test", peer, theirs, ours, agrees, check)

"""The trainer on a dataset with topics: --balance-topics, and the held-out predictions."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from transformers import pipeline

import stylegauge
from stylegauge import UserError
from stylegauge.files.folder import MANIFEST, PREDICTIONS
from stylegauge.hub.bundle import folder_bundle
from stylegauge.trainers.classifier import train_classifier
from stylegauge.trainers.loop import Loop
from tests.support import fork_two, tiny_model
from tests.trainers.test_remedies import split
from tests.trainers.test_transformer import distance, record

pytestmark = pytest.mark.usefixtures("blank_figures")
TRAIN, TEST = split(200, 2, 0.8), split(120, 2, 0, seed=1)


def write(folder, topics=TRAIN.columns["topic"]):
    folder.mkdir()
    for name, rows, of_rows in (("train", TRAIN, topics), ("test", TEST, TEST.columns["topic"])):
        labels = [("calm", "loud")[label] for label in rows.labels]
        ids = [f"{name}{row}" for row in range(len(labels))]
        table = pa.table({"text": rows.texts, "label": labels, "topic": of_rows, "id": ids})
        pq.write_table(table, folder / f"{name}.parquet")
    return str(folder)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write(tmp_path_factory.mktemp("topics") / "data")


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("llama") / "model", "llama", texts=TRAIN.texts))


def train(data, model, out, **settings):
    train_classifier(out, dataset=data, model=model, **settings)
    return out


def test_balance_topics_takes_less_of_the_shortcut(data, backbone, tmp_path):
    def follows_topic(name, **settings):
        out = train(data, backbone, tmp_path / name, learning_rate=0.003, **settings)
        rows = pq.read_table(out / PREDICTIONS).to_pylist()
        silent = [row for row in rows if row["text"].endswith("said")]
        return np.mean([(row["prediction"] == "loud") == (row["topic"] == "1") for row in silent])

    assert follows_topic("plain") > 0.9 and follows_topic("balanced", balance_topics=True) < 0.75
    assert record(tmp_path / "plain")["settings"]["balance_topics"] is False
    with pytest.raises(UserError, match="balance_topics was False, is True"):
        follows_topic("plain", balance_topics=True)


def test_balanced_weights_are_the_same_resumed_and_in_two_processes(
    data, backbone, tmp_path, monkeypatch
):
    settings = {"balance_topics": True, "max_steps": 4, "checkpoint_steps": 2}
    unbroken, step = train(data, backbone, tmp_path / "one", **settings), Loop._step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Loop, "_step", lambda loop, rows, n: 1 / (3 - n) and step(loop, rows, n))
        train(data, backbone, tmp_path / "resumed", **settings)
    other_topics = write(tmp_path / "other", TRAIN.columns["topic"][::-1])
    for out in (tmp_path / "resumed", unbroken):
        with pytest.raises(UserError, match="the data has changed"):
            train(other_topics, backbone, out, **settings)
    assert distance(unbroken, train(data, backbone, tmp_path / "resumed", **settings)) == 0
    flags = ["--dataset", data, "--model", backbone, "--balance-topics", "--max-steps", 4]
    fork_two("trainers/classifier.py", *flags, "--out", tmp_path / "two")
    assert distance(unbroken, tmp_path / "two") < 2e-5
    # To delete the predictions must not leave a slow model unprotected.
    (unbroken / PREDICTIONS).unlink()
    with pytest.raises(UserError, match="other settings"):
        train(data, backbone, unbroken)


def test_the_predictions_are_the_models_feed_shortcut_and_stay_private(data, tmp_path):
    out = train(data, "ngram", tmp_path / "model")
    rows = pq.read_table(out / PREDICTIONS).to_pylist()
    assert [(row["text"], row["id"]) for row in rows] == [
        (text, f"test{number}") for number, text in enumerate(TEST.texts)
    ]
    classify = pipeline("text-classification", str(out), trust_remote_code=False)
    for row, answer in zip(rows[:20], classify(TEST.texts[:20]), strict=True):
        assert row["prediction"] == answer["label"]
        assert row[f"score_{answer['label']}"] == pytest.approx(answer["score"], abs=1e-4)
    assert stylegauge.shortcut(out / PREDICTIONS)["verdict"] == "shortcut"
    published = folder_bundle(out, "someone/model").files
    assert PREDICTIONS not in {*published, *json.loads(published[MANIFEST])["files"]}

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.studies.runs import shard_of
from tests.forking import run_together
from tests.support import fork_two, launch_two

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.mark.parametrize("first", [0, 1])
def test_shards_cover_every_run_once(first):
    shards = [shard_of(range(10), f"{index}/4") for index in range(first, first + 4)]
    assert sorted(run for shard in shards for run in shard) == list(range(10))


@pytest.mark.parametrize("shard", ["5/4", "1/0", "1", "-1/2"])
def test_a_bad_shard(shard):
    with pytest.raises(UserError, match="I/N"):
        shard_of([], shard)


def test_two_shards_at_once_and_merged_give_the_unsharded_results(
    tiny_data, backbones, tmp_path, cli
):
    command = [
        "overlap",
        tiny_data,
        "--model",
        backbones["bert"],
        "--seeds",
        2,
        "--learning-rate",
        0.01,
        "--folds",
        0,
    ]
    command += ["--out", tmp_path / "sharded"]
    assert cli(*command, "--dry-run", "--shard", "2/2")[1].split() == [
        "alpha1.0_k2_seed0",
        "alpha1.0_k2_seed1",
    ]
    assert not (tmp_path / "sharded").exists()
    run_together([(["-m", "stylegauge", *command, "--shard", n], {}) for n in ("1/2", "2/2")])
    assert cli(*command, "--dry-run")[1] == "" and not (tmp_path / "sharded/results.json").exists()
    status, _, err = cli(*command, "--epochs", 1, "--shard", "1/2")
    assert status == 2 and "epochs was 4, is 1" in err
    _, merged, err = cli(*command, "--json")
    assert "Reusing 4 of 4" in err
    assert merged == cli(*command[:-1], tmp_path / "whole", "--json")[1]


def test_a_study_across_two_processes(tiny_data, backbones, tmp_path):
    options = [
        "--model",
        backbones["llama"],
        "--seeds",
        1,
        "--epochs",
        1,
        "--folds",
        0,
        "--probe",
        "--keep-models",
    ]
    shown = fork_two("-m", "stylegauge", "overlap", tiny_data, *options, "--out", tmp_path / "two")
    assert shown.count("Report:") == 1
    assert "With 2 styles" in shown
    assert (
        '"processes": 2' in (tmp_path / "two/models/alpha1.0_k2_seed0/stylegauge.json").read_text()
    )
    one = stylegauge.overlap(
        tiny_data, tmp_path / "one", model=backbones["llama"], seeds=1, epochs=1, folds=0
    )
    assert stylegauge.report(tmp_path / "two")["k"]["2"]["accuracy"] == one["k"]["2"]["accuracy"]


def test_a_users_estimator(dataset, tmp_path):
    estimator = make_pipeline(CountVectorizer(), MultinomialNB())
    results = stylegauge.overlap(dataset, tmp_path, model=estimator, k=2)
    train, test = (
        Dataset(dataset).labelled("alpha0.0_k2", "train"),
        Dataset(dataset).labelled("alpha1.0_k2", "test"),
    )
    assert not hasattr(estimator[-1], "classes_")
    expected = estimator.fit(train.texts, train.labels).score(test.texts, test.labels)
    assert (
        results["k"]["2"]["accuracy"][0][0][-1] == expected and results["k"]["2"]["runs_coincide"]
    )


def test_an_estimator_gets_each_seed_and_never_anothers_runs(dataset, tmp_path):
    def estimator(split):
        return make_pipeline(CountVectorizer(analyzer=split), SGDClassifier())

    first = stylegauge.overlap(
        dataset, tmp_path / "a", model=estimator(lambda text: text.split()), k=2
    )
    assert np.ptp(first["k"]["2"]["accuracy"], axis=0).any()
    assert first == stylegauge.overlap(
        dataset, tmp_path / "b", model=estimator(lambda text: text.split()), k=2
    )
    with pytest.raises(UserError, match="other settings"):
        stylegauge.overlap(
            dataset, tmp_path / "a", model=estimator(lambda text: text.split()[:5]), k=2
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": MultinomialNB()}, "put a vectoriser"),
        (
            {"model": make_pipeline(CountVectorizer(), MultinomialNB(alpha=-1))},
            "Check its parameters",
        ),
        ({"model": MultinomialNB}, "an object with fit"),
        ({"model": MultinomialNB(), "keep_models": True}, "cannot be saved"),
        ({"model": MultinomialNB(), "epochs": 2}, "does not apply"),
    ],
)
def test_estimator_mistakes(tiny_data, tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.overlap(tiny_data, tmp_path, **options)


SLOW_MAIN = """
import time
from datetime import timedelta
import torch.distributed
from stylegauge.trainers import processes

processes.join()
# The group that training uses stands in for NCCL's, with a second in place of its ten minutes.
torch.distributed.distributed_c10d._set_pg_timeout(timedelta(seconds=1))
if processes.is_main():
    time.sleep(3)
print("got", processes.from_main("results" if processes.is_main() else None), flush=True)
"""


def test_a_process_outwaits_the_timeout_of_training(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_MAIN)
    assert launch_two(tmp_path / "slow.py").stdout.count("results") == 2

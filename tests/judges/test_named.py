"""The judges that `--judge NAME` finds."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

import stylegauge
from stylegauge.builders.loading import Split
from stylegauge.judges import choice
from stylegauge.judges.choice import load_judge
from stylegauge.kinds import Kinds

TOY = """
from stylegauge.judges.protocol import Judge


class ExclamationJudge(Judge):
    name, labels = "exclamation", ("calm", "excited")

    def score(self, texts: list[str]) -> list[list[float]]:
        calm = [0.9 / (1 + text.count("!")) for text in texts]
        return [[p, 1 - p] for p in calm]
"""


def test_a_new_judge_is_one_file_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "toy_judges").mkdir()
    (tmp_path / "toy_judges/exclamation.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    table = Kinds("toy_judges", {"exclamation": "exclamation:ExclamationJudge"})
    monkeypatch.setattr(choice, "JUDGES", table)
    sources = ["it rains", "we won"]
    outputs = {"loud": ["it rains", "we won !"]}
    results = stylegauge.audit(outputs, sources=sources, to="excited", judge="exclamation")
    assert results["systems"]["loud"]["accuracy"]["value"] == 0.5
    assert (results["judge"]["name"], results["judge"]["accuracy"]["value"]) == ("exclamation", 1)


def noisy(count, seed):
    """Each of five words speaks for its text's style with a chance of two in three."""
    luck, labels = random.Random(seed), [n % 2 for n in range(count)]
    texts = [
        " ".join(f"{'ab'[label ^ (luck.random() < 1 / 3)]}{luck.randrange(9)}" for _ in range(5))
        for label in labels
    ]
    return Split(texts, labels, ["a", "b"], {})


def ngram_judge(train):
    task = SimpleNamespace(train=train, targets=["a", "b"], source_styles=None)
    return load_judge("ngram", task, None, False)


def test_the_ngram_judge_is_as_sure_as_it_is_right():
    judge, test = ngram_judge(noisy(6000, 0)), noisy(3000, 1)
    probabilities = judge.probabilities(test.texts)
    assert np.array(judge.styles)[probabilities.argmax(1)].tolist() == judge(test.texts).tolist()
    right = probabilities.argmax(1) == test.labels
    assert probabilities.max(1).mean() == pytest.approx(right.mean(), abs=0.03)


def test_a_train_split_with_no_row_to_spare():
    judge = ngram_judge(Split(["so warm", "so cold"], [0, 1], ["a", "b"], {}))
    assert judge.probabilities(["so warm"]).sum() == pytest.approx(1)

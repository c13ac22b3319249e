import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_scikit_learn(load, seed):
    generator = np.random.default_rng(seed)
    ids, labels = generator.integers(20, size=90), generator.choice(3, 90, p=[0.6, 0.3, 0.1])
    expected = 1 - mutual_info_score(ids, labels) / stats.entropy(np.bincount(labels))
    metric = load("content_overlap")
    metric.add(content_ids=ids[0], labels=labels[0])
    result = metric.compute(content_ids=ids[1:], labels=labels[1:])
    assert result["content_overlap"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ids", "labels", "message"),
    [
        (["a", "b"], [1, 1], "two different labels"),
        (["a", None], [0, 1], r"content_ids\[1\] is None"),
        (["a", "b"], [0, float("nan")], r"labels\[1\] is nan"),
        (["a"], [0, 1], "1 content_ids and 2 labels"),
        ([], [], "no rows"),
    ],
)
def test_bad_input(load, ids, labels, message):
    with pytest.raises(ValueError, match=message):
        load("content_overlap").compute(content_ids=ids, labels=labels)

"""`adjusted` on three real corpora, as benchmarks/repair.py measures it."""

import numpy as np
import pytest

from benchmarks.repair import AVERAGED, CORPORA, measure, won_back
from stylegauge.trainers.classifiers.choice import choose_learner
from tests.support import needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared]


@pytest.fixture(scope="module")
def accuracies():
    learners = {name: choose_learner(name, "cpu", {}, False) for name in ("ngram", "adjusted")}
    return [measure(CORPORA[name], learners, range(20)) for name in AVERAGED]


def test_it_is_at_least_as_accurate_as_ngram_on_unconfounded_data(accuracies):
    for corpus in accuracies:
        assert np.mean(corpus["adjusted"][:, 0] - corpus["ngram"][:, 0]) > -1.5


def test_it_wins_back_most_of_the_loss_on_each_corpus(accuracies):
    assert min(won_back(each["ngram"], each["adjusted"]).mean() for each in accuracies) > 50


def test_it_wins_back_three_quarters_on_average(accuracies):
    assert np.mean([won_back(each["ngram"], each["adjusted"]) for each in accuracies]) >= 75

"""Intervals and tests against a known truth."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import special

import stylegauge
from stylegauge.metrics import METRICS
from stylegauge.metrics.quality import scorer
from stylegauge.stats import scores as core_scores
from stylegauge.stats.comparison import LEVEL, compare, pareto_verdict
from stylegauge.stats.intervals import Measurement, resample_weights
from stylegauge.stats.scores import RowScores, measure
from stylegauge.studies.audit import inputs, instruments, study
from stylegauge.studies.audit import verdict as audit_verdict
from stylegauge.studies.audit.judge_test import JudgeTest
from stylegauge.studies.audit.scoring import Scorer
from stylegauge.studies.audit.task import Task
from stylegauge.text.bleu import Bleu
from tests.stand_ins import as_scored
from tests.support import flipped, review

pytestmark = pytest.mark.acceptance
TRIALS, ROWS = 2000, 200
SHARE, ROW_SPREAD = 0.6, 0.1


def accuracy(generator, skill, lengths):
    return RowScores.mean_of(generator.random(skill.shape) < skill)


def bleu(generator, skill, lengths):
    """Each order's matches are drawn at the same rate, so the true BLEU is 100 times that."""
    totals = np.broadcast_to(lengths[:, None] - np.arange(4), (*skill.shape, 4))
    matches = generator.binomial(totals, skill[..., None])
    return RowScores(
        np.concatenate([totals[..., [0, 0]], matches, totals], axis=-1) * 1.0,
        lambda s: BLEU.score(s) / 100,
    )


BLEU = Bleu()


def systems(generator, metric, runs, run_spread):
    """Two equal systems. Rows are hard for both, and each has rows of its own that it finds
    hard."""
    lengths, shared = generator.integers(6, 16, ROWS), generator.normal(0, ROW_SPREAD, ROWS)
    skills = [
        SHARE
        + shared
        + generator.normal(0, ROW_SPREAD / 2, ROWS)
        + generator.normal(0, run_spread, (runs, 1))
        for _ in range(2)
    ]
    scores = {n: metric(generator, skill.clip(0, 1), lengths) for n, skill in enumerate(skills)}
    return list(measure(scores, np.arange(ROWS), 300, generator.integers(1 << 30)).values())


AXES = {"accuracy": accuracy, "reference_bleu": bleu}


def verdict(first, second):
    (tests,) = compare([(first, second)], ROWS, list(AXES))
    return pareto_verdict(tests, list(AXES))[0]


def shifted(system, gaps):
    return {m: Measurement(s.runs + gaps[m], s.resampled + gaps[m]) for m, s in system.items()}


@pytest.mark.parametrize(("runs", "ratio"), [(1, 0), (3, 1), (3, 9), (5, 1), (5, 9)])
def test_coverage_false_verdicts_and_power(runs, ratio):
    """`ratio` is the variance from the runs over that from the test set. The axes are independent,
    which gives a false verdict the most chances."""
    generator, pairs, gaps = np.random.default_rng(0), [({}, {}) for _ in range(TRIALS)], {}
    for axis, metric in AXES.items():
        test_error = np.std([systems(generator, metric, runs, 0)[0].value for _ in range(300)])
        for first, second in pairs:
            spread = test_error * (ratio * runs) ** 0.5
            first[axis], second[axis] = systems(generator, metric, runs, spread)
        gaps[axis] = 6 * np.std([a[axis].value - b[axis].value for a, b in pairs])
        estimates = [first[axis].estimate(ROWS) for first, _ in pairs]
        coverage = np.mean([e["low"] <= SHARE <= e["high"] for e in estimates])
        print(f"{runs=} {ratio=} {axis}: {coverage=:.4f}")
        truth = np.mean([system[axis].value for pair in pairs for system in pair])
        assert truth == pytest.approx(SHARE, abs=0.005)  # clipping has not moved it
        assert 0.92 <= coverage <= 0.99

    def with_a_verdict(gaps):
        return np.mean([verdict(shifted(a, gaps), b) != "no_difference" for a, b in pairs])

    none = dict.fromkeys(AXES, 0)
    false_verdicts = with_a_verdict(none)
    power = [with_a_verdict(none | {axis: gap}) for axis, gap in gaps.items()]
    print(f"{runs=} {ratio=}: {false_verdicts=:.4f} {power=}")
    assert false_verdicts <= 0.06 and min(power) >= 0.8


SOURCES = [review(number, "negative") for number in range(1200)]


def drawn_quality(generator, runs, run_spread):
    """Stands in for `score_runs`, for two equal systems whose runs are `runs`.

    Most scores are low and some near 1. A source is hard for both systems, each system has sources
    of its own that it finds hard, and a run is better or worse on all sources at once.
    """

    def score_runs(_, judge, scored, sources, targets, languages, rows):
        shared, *own = generator.normal(0, [[1.5], [0.7], [0.7]], (3, len(sources)))
        scores = np.full((len(scored), len(sources)), np.nan)
        for number, run in enumerate(scored):
            merit = shared + generator.normal(-1.5, 1, len(sources))
            if run in runs:
                merit += own[runs[run]] + generator.normal(0, run_spread)
            scores[number, rows[number]] = special.expit(merit[rows[number]])
        return as_scored(scores)

    return score_runs


@pytest.fixture
def texts_read_once(monkeypatch):
    """What follows from the texts alone is the same in every trial, and is most of the work."""

    def keep(owner, name, fresh=lambda value: value):
        real, kept = getattr(owner, name), []

        def first_answer(*arguments):
            if not kept:
                value = real(*arguments)
                kept.append(list(value) if isinstance(value, Iterator) else value)
            return fresh(kept[0])

        monkeypatch.setattr(owner, name, first_answer)

    # Further floors, and the scores by direction, have no part in a verdict between two systems.
    monkeypatch.setattr(study, "make_floors", lambda task: ({"copy": task.sources}, None))
    monkeypatch.setattr(Task, "directions", lambda _: {})
    for name in ("judge_results", "versions"):
        keep(study, name)
    keep(audit_verdict, "run_checks")
    for name in ("accuracy", "honest_accuracy", "input_bleu"):
        keep(METRICS[name], "score")
    keep(inputs, "read_test_and_outputs")
    keep(instruments, "is_in")
    monkeypatch.setattr(Task, "languages", ("en",))
    keep(JudgeTest, "obstacle")
    keep(Scorer, "examine", lambda rewrites: replace(rewrites, scores={}))
    weights = cache(lambda *arguments: list(resample_weights(*arguments)))
    monkeypatch.setattr(core_scores, "resample_weights", weights)


@pytest.mark.usefixtures("stand_ins", "texts_read_once")
@pytest.mark.parametrize(("runs", "run_spread"), [(1, 0), (3, 0.08)])
def test_the_plain_audit_seldom_tells_equal_systems_apart(runs, run_spread, monkeypatch):
    generator = np.random.default_rng(0)
    outputs = {
        name: [flipped(SOURCES, 0.8, seed=10 * place + run) for run in range(runs)]
        for place, name in enumerate(("first", "second"))
    }
    owners = {tuple(run): place for place, each in enumerate(outputs.values()) for run in each}
    monkeypatch.setattr(scorer, "score_runs", drawn_quality(generator, owners, run_spread))
    verdicts = significant = 0
    for trial in range(TRIALS):
        results = stylegauge.audit(outputs, sources=SOURCES, to="positive", seed=trial % 10)
        (pair,) = results["comparisons"]
        assert results["axes"] == ["quality"] and not pair["withheld"]
        assert results["samples"]["quality"]["rows"] == 1000
        verdicts += pair["better"] is not None
        significant += pair["metrics"]["quality"]["p"] < LEVEL
    print(f"{runs=}: of {TRIALS} trials, {significant=} {verdicts=}")
    # A verdict also takes a lead of some size, which must not hide a test that is too eager.
    assert verdicts <= significant <= 0.06 * TRIALS

"""Systems whose true success rate over all wordings, seeds and sentences is known."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from stylegauge.stats.comparison import compare, pareto_verdict
from stylegauge.stats.scores import RowScores, measure

ROWS, TRUTH, AXES = 100, 0.6, ("style", "content")
_SAMPLING, _FIT = 0.6, 0.4  # one reply's luck, and how well a wording suits one sentence


class Design(NamedTuple):
    """`wording` and `seed` are standard deviations, where the sentences' difficulty has 1."""

    prompts: int
    seeds: int
    wording: float
    seed: float = 0.0

    @property
    def numbers(self):
        return np.repeat(np.arange(self.prompts), self.seeds)


def successes(luck, difficulty, design, truth):
    """[run, row], from a probit model."""
    of_prompts = luck.normal(0, design.wording, (design.prompts, 1))
    of_prompts = of_prompts + luck.normal(0, _FIT, (design.prompts, ROWS))
    runs = of_prompts[design.numbers] + luck.normal(0, design.seed, (len(design.numbers), 1))
    runs += luck.normal(0, _SAMPLING, runs.shape) + difficulty
    spread = np.linalg.norm([1, design.wording, design.seed, _FIT, _SAMPLING])
    return runs < special.ndtri(truth) * spread


def rates(design, trials, knows_prompts=True):
    """How often the interval `covers` the truth, and how often there is a verdict against: a
    `twin` that is prompted too, an equal system that is `fixed`, and one 30 points `worse`."""
    luck, counts, one_run = np.random.default_rng(0), Counter(), Design(1, 1, 0)
    systems = {"ours": (design, TRUTH), "twin": (design, TRUTH), "fixed": (one_run, TRUTH)}
    systems["worse"] = (one_run, TRUTH - 0.3)
    for trial in range(trials):
        difficulty = {axis: luck.normal(size=ROWS) for axis in AXES}
        scores = {
            (name, axis): RowScores.mean_of(successes(luck, difficulty[axis], *system))
            for name, system in systems.items()
            for axis in AXES
        }
        measured = {name: {} for name in systems}
        for (name, axis), each in measure(scores, np.arange(ROWS), 200, trial).items():
            is_prompted = knows_prompts and name in ("ours", "twin")
            measured[name][axis] = replace(each, prompts=design.numbers if is_prompted else None)
        ours = measured.pop("ours")
        for estimate in (each.estimate(ROWS) for each in ours.values()):
            counts["covers"] += (estimate["low"] <= TRUTH <= estimate["high"]) / len(AXES)
        for name, other in measured.items():
            tests = compare([(ours, other)], ROWS, AXES)[0]
            counts[name] += pareto_verdict(tests, AXES)[0] != "no_difference"
    return {key: count / trials for key, count in counts.items()}

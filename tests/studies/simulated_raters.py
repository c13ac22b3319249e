"""Rating studies whose truth is known: raters who differ in strictness, on the scale of 1 to 5."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from scipy import special

import stylegauge
from stylegauge.files.ratings import Scale
from stylegauge.metrics.human import SUCCESS, HumanAspect, HumanSuccess
from stylegauge.stats.comparison import LEVEL, difference
from stylegauge.stats.rated_means import Ratings, rated_mean
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.ratings.study import powered_means

TEST_ROWS, ASPECT = 1000, "human_overall"
GROUPS = np.arange(TEST_ROWS)
METRICS = {SUCCESS: HumanSuccess(), ASPECT: HumanAspect("overall", Scale(1, 5, 4))}
_BOOTSTRAP = Bootstrap(SimpleNamespace(groups=GROUPS), METRICS, 0)
_STEPS, _NOISE = np.arange(1.5, 5), 0.6


@dataclass
class Study:
    """As in a packet, each row goes to one rater, and a fifth of them to three."""

    rated: int
    raters: int
    strictness: float  # its standard deviation, in points
    taste: float = 0.0  # that of a rater's liking for one system
    level: float = 3.2

    def truth(self, metric):
        """Over all sentences and all raters."""
        spread = np.linalg.norm([1, _NOISE, self.strictness, self.taste])
        above = special.ndtr((self.level - _STEPS) / spread)
        return above[2] if metric == SUCCESS else 1 + above.sum()

    def draw(self, luck, levels=None):
        """For each system: the true merit of every row, and its ratings by metric."""
        sample, turns = luck.permutation(TEST_ROWS)[: self.rated], np.arange(self.rated)
        shared = turns[: self.rated // 5]
        places = np.concatenate([turns, shared, shared])
        raters = np.concatenate([turns, shared + 1, shared + 2]) % self.raters
        rows, hardness = sample[places], luck.normal(size=TEST_ROWS)
        strictness = luck.normal(0, self.strictness, self.raters)
        for level in levels or [self.level]:
            merit = level + (hardness + luck.normal(size=TEST_ROWS)) / np.sqrt(2)
            bias = strictness + luck.normal(0, self.taste, self.raters)
            seen = merit[rows] + bias[raters] + luck.normal(0, _NOISE, len(rows))
            values = 1.0 + np.searchsorted(_STEPS, seen)
            ratings = Ratings(values, rows, 0 * rows, raters)
            yield merit, {ASPECT: ratings, SUCCESS: ratings._replace(values=1.0 * (values >= 4))}


def intervals(study, metric, repeats, seed=0):
    """Coverage and mean width of the plain interval, and of those that lean on the best of five
    metrics, of which one is useful or none is."""
    luck, ends = np.random.default_rng(seed), {"plain": [], "useful": [], "useless": []}
    for _ in range(repeats):
        ((merit, rated),) = study.draw(luck)
        plain = _BOOTSTRAP.estimates({metric: rated_mean(rated[metric], GROUPS)})[metric]
        ends["plain"].append((plain["low"], plain["high"]))
        noise = luck.normal(size=(5, 1, TEST_ROWS))
        for kind, first in (("useful", merit + 0.75 * noise[0]), ("useless", noise[0])):
            scores = {str(n): {"s": values} for n, values in enumerate([first, *noise[1:]])}
            powered = powered_means(metric, {"s": rated[metric]}, scores, _BOOTSTRAP)["systems"]
            ends[kind].append((powered["s"]["low"], powered["s"]["high"]))
    truth = study.truth(metric)
    return {
        kind: (float(np.mean([low <= truth <= high for low, high in each])), np.diff(each).mean())
        for kind, each in ends.items()
    }


def verdict_rate(study, repeats, gap=0.0, seed=0):
    """How often one of two systems is said to have the higher success rate."""
    luck, verdicts = np.random.default_rng(seed), 0
    for _ in range(repeats):
        systems = study.draw(luck, [study.level + gap, study.level])
        first, second = (rated_mean(rated[SUCCESS], GROUPS) for _, rated in systems)
        verdicts += difference(first, second, TEST_ROWS)["p"] < LEVEL
    return verdicts / repeats


def trust_verdict(luck, systems, rated, signal):
    """What an audit says of five metrics. Each is `signal` times the true merit, plus noise that
    differs from output to output and from system to system."""
    study, names = Study(rated, 5, 0.3), [f"system{n}" for n in range(systems)]
    drawn = dict(zip(names, study.draw(luck, list(np.linspace(2.2, 4.2, systems))), strict=True))
    rows, row = np.unique(drawn[names[0]][1][ASPECT].rows, return_inverse=True)
    ratings = [
        {"system": name, "row": number, "rater": rater, "overall": value}
        for name, (_, by_metric) in drawn.items()
        for number, rater, value in zip(
            row.tolist(),
            by_metric[ASPECT].raters.tolist(),
            by_metric[ASPECT].values.tolist(),
            strict=True,
        )
    ]
    scores = {
        f"metric{n}": {
            name: signal * merit[rows] + luck.normal(luck.normal(0, 0.3), 1, rated)
            for name, (merit, _) in drawn.items()
        }
        for n in range(5)
    }
    texts = [f"text {number}" for number in range(rated)]
    results = stylegauge.audit(
        dict.fromkeys(names, texts), sources=texts, judge="none", ratings=ratings, score=scores
    )
    return results["agreement"]["verdict"]

"""The difference that `rate` says it can detect, tried on Li et al.'s ratings."""

import csv
import math
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from stylegauge.stats.comparison import LEVEL, difference
from stylegauge.stats.rated_means import Ratings, rated_mean
from stylegauge.studies.ratings import power
from stylegauge.studies.ratings.assignment import assign
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared]
STUDIES = 1000


@pytest.fixture(scope="module")
def published():
    """Pairs of systems, each an array [system, source], of successes and of single aspects."""
    pairs = {"success": [], "rating": []}
    for path in sorted((SHARED / "data/ratings").glob("li-*.tsv")):
        systems = defaultdict(dict)
        with path.open(encoding="utf-8") as file:
            for line in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                source = next(iter(line.values())), line["target_style"]
                ratings = [int(line[aspect]) for aspect in ("style", "content", "fluency")]
                systems[line["system"]][source] = ratings
        tables = [[each[source] for source in sorted(each)] for each in systems.values()]
        for pair in map(np.array, combinations(tables, 2)):
            pairs["success"].append((pair.min(axis=2) >= 4).astype(float))
            pairs["rating"] += list(np.moveaxis(pair, 2, 0))
    return pairs


def test_the_assumed_spread_is_the_published_median(published):
    medians = [np.median([np.std(a - b, ddof=1) for a, b in each]) for each in published.values()]
    assert len(published["success"]) == 84
    assert medians == pytest.approx([power._SUCCESS_DEVIATION, power._RATING_DEVIATION], abs=0.005)


def weights_for(pair, gap):
    """Of the sources, such that the first system leads by `gap`. The ratings stay as they are."""
    lead = pair[0] - pair[1]
    weights = np.exp(np.linspace(-6, 6, 1201)[:, None] * lead)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights[np.abs(weights @ lead - gap).argmin()]


@pytest.mark.parametrize("measure", ["success", "rating"])
@pytest.mark.parametrize(
    ("sources", "raters", "runs"),
    [
        (50, 3, [1, 1]),
        (100, 3, [1, 1]),
        (300, 3, [1, 1]),
        (100, 10, [1, 1]),
        (100, 3, [1, 1, 1, 1]),
        (100, 3, [3, 3]),
    ],
)
def test_the_audits_test_finds_it_about_four_times_in_five(
    published, measure, sources, raters, runs
):
    random, groups, hits = np.random.default_rng(1), np.arange(sources), 0
    gap = power.detectable(sources, raters, runs)[measure]
    pairs = [(pair, weights_for(pair, gap)) for pair in published[measure]]
    for _ in range(STUDIES):
        packets = assign([[row] for row in groups], raters, sources // 5, random)
        rows, who = np.array([(row, n) for n, packet in enumerate(packets) for row in packet]).T
        pair, weights = pairs[random.integers(len(pairs))]
        drawn, run = pair[:, random.choice(len(weights), sources, p=weights)], runs[0]
        of_rows = random.integers(run, size=sources)[rows]
        sides = (rated_mean(Ratings(side[rows], rows, of_rows, who), groups, run) for side in drawn)
        hits += difference(*sides, sources)["p"] < LEVEL / math.comb(len(runs), 2)
    print(f"{measure}, {sources} sources, {raters} raters, {runs}: {gap:.3f}, {hits / STUDIES:.0%}")
    assert 0.7 <= hits / STUDIES <= 0.9

"""Each automatic metric against the people, by sentence and by system."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.agreement import across, auc, bootstrapped, means_by, spearman
from stylegauge.stats.comparison import lead
from stylegauge.stats.intervals import Estimate
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.ratings.results import MetricAgreement, Pairs
from stylegauge.studies.audit.results import Comparison
from stylegauge.studies.ratings.items import Output

_LEAST_OUTPUTS = 10
_LEAST_SYSTEMS = 3


class AgainstPeople:
    """Holds metrics against the ratings, on the rated outputs alone."""

    def __init__(
        self, people: People, systems: Mapping[str, Rewrites], groups: np.ndarray, seed: int
    ) -> None:
        self._people, self._systems, self._groups, self._seed = people, systems, groups, seed
        self.against = next(iter(people.metrics))
        # Equal outputs that were rated as one are one observation.
        ratings: dict[str, dict[Output, list[float]]] = {name: {} for name in people.metrics}
        for each in people.judgements:
            for name, value in each.values.items() if not each.match.is_other_text else ():
                ratings[name].setdefault(each.match.outputs[0], []).append(value)
        self.means = {
            name: {output: sum(values) / len(values) for output, values in sorted(each.items())}
            for name, each in ratings.items()
        }

    def agreement(
        self, metric: Metric, scores: Mapping[str, np.ndarray], comparisons: Sequence[Comparison]
    ) -> MetricAgreement:
        """`scores` are each system's [run, row], with NaN for a gap."""
        paired = {name: self._paired(name, scores) for name in self.means}

        def by_sentence(name: str | None, is_auc: bool = False) -> Estimate | None:
            if name is None or paired[name].shape[1] < _LEAST_OUTPUTS:
                return None
            ours, theirs, sources = paired[name]
            statistic = partial(auc if is_auc else spearman, ours, theirs)
            return bootstrapped(statistic, sources, self._seed)

        values, by_system = self._by_system(metric)
        return {
            "outputs": paired[self.against].shape[1],
            "auc": by_sentence(self._people.success, is_auc=True),
            "by_sentence": {name: by_sentence(name) for name in paired},
            "systems": len(values),
            "by_system": by_system,
            "pairs": self._pairs(values, comparisons),
        }

    def _paired(self, name: str, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        """The metric's value, the mean rating and the source of each output that has both."""
        table = np.array(
            [
                (scores[system][run, row], rating, self._groups[row])
                for (system, run, row), rating in self.means[name].items()
                if system in scores
            ]
        ).reshape(-1, 3)
        return table[np.isfinite(table[:, 0])].T

    def _by_system(self, metric: Metric) -> tuple[dict[str, float], Estimate | None]:
        """A metric such as BLEU is computed over a system's rated outputs, and not averaged."""
        sides = []
        for name, rated in self._people.rated.items():
            scores, ratings = self._systems[name].scores.get(metric.name), rated.get(self.against)
            if scores is not None and ratings is not None:
                counts = ratings.weights() * len(np.unique(ratings.rows))
                statistics = scores.statistics[ratings.runs, ratings.rows] * counts[:, None]
                if np.isfinite(scores.score(statistics.sum(axis=0))):
                    sides.append((name, ratings, counts, statistics, scores.score))
        values = {
            name: metric.sign * float(score(statistics.sum(axis=0)))
            for name, _, _, statistics, score in sides
        }
        if len(sides) < _LEAST_SYSTEMS:
            return values, None
        system = np.repeat(np.arange(len(sides)), [len(side[2]) for side in sides])
        counts = np.concatenate([side[2] for side in sides])
        rating = np.concatenate([side[1].values for side in sides])
        rows = np.concatenate([side[1].rows for side in sides])

        def correlation(weights: np.ndarray) -> np.ndarray:
            ours = [
                score(weights[:, system == n] @ statistics)
                for n, (*_, statistics, score) in enumerate(sides)
            ]
            theirs = means_by(system, rating, weights * counts)
            return across(metric.sign * np.stack(ours, axis=1), theirs)

        return values, bootstrapped(correlation, self._groups[rows], self._seed)

    def _pairs(self, values: Mapping[str, float], comparisons: Sequence[Comparison]) -> Pairs:
        agrees = [
            ahead * (values[pair["first"]] - values[pair["second"]]) > 0
            for pair in comparisons
            if {pair["first"], pair["second"]} <= values.keys()
            and (ahead := lead(pair["metrics"][self.against]))
        ]
        return {"told_apart": len(agrees), "same_order": sum(agrees)}

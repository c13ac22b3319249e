"""Each automatic metric against the people, by sentence and by system, and which to trust."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.render.numbers import listed
from stylegauge.stats.agreement import across, auc, bootstrapped, means_by, spearman
from stylegauge.stats.comparison import lead
from stylegauge.stats.intervals import Estimate
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.results import Agreement, Comparison, MetricAgreement, Pairs, Trust
from stylegauge.studies.ratings.items import Output

_FEWEST_OUTPUTS, _FEWEST_SYSTEMS = 10, 3  # for a correlation to be given at all
_VERDICTS: tuple[Trust, ...] = ("none", "sentences_only", "systems_only", "trust")
_LEAST_OUTPUTS, _LEAST_OF_EACH = 60, 15
# Hosmer and Lemeshow call an AUC of 0.7 acceptable. The bound allows for picking the best of many.
_GOOD_AUC, _LOWEST_AUC = 0.7, 0.62
_GOOD_RHO, _LOWEST_RHO = 0.4, 0.25
# With fewer systems or pairs, one of several metrics will order them rightly by luck.
_LEAST_SYSTEMS, _LEAST_PAIRS = 5, 5
_GOOD_R, _LOWEST_R, _SAME_ORDER = 0.8, 0.6, 0.9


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
            if name is None or paired[name].shape[1] < _FEWEST_OUTPUTS:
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
        if len(sides) < _FEWEST_SYSTEMS:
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


def which_to_trust(
    agreements: dict[str, MetricAgreement],
    against: Metric,
    ratings: Collection[float],
    metrics: Mapping[str, Metric],
    cheats: Mapping[str, list[str]],
    fitted: Sequence[str] = (),
) -> Agreement:
    """`ratings` has one per output, and `cheats` the cheating floors that each metric lets by.

    The metrics that were `fitted` on these ratings cannot earn trust from them.
    """
    result: Agreement = {
        "against": against.name,
        "metrics": agreements,
        "verdict": "too_few_ratings",
        "best": None,
        "summary": "",
    }
    if problem := _too_few(against, ratings):
        result["summary"] = f"There are too few ratings to say which metric to trust: {problem}."
        return result

    def merit(name: str) -> tuple[int, bool, float]:
        """Of the metrics that pass the same tests, one that no cheat wins comes first."""
        each = agreements[name]
        by_sentence = _by_sentence(each, against)
        passes = 2 * _ranks_systems(each) + _follows_sentences(each, against)
        is_safe = bool(passes) and not cheats.get(name)
        if passes == 2 and each["by_system"]:
            return passes, is_safe, each["by_system"]["low"]
        return passes, is_safe, by_sentence["low"] if by_sentence else -1

    best = max((name for name in agreements if name not in fitted), key=merit)
    each, title, passes = agreements[best], metrics[best].title, merit(best)[0]
    result["verdict"], result["best"] = _VERDICTS[passes], best if passes else None
    can_rank = _can_rank(each)
    opening = [
        f"No metric here is shown to agree well with the people. The closest is {title}.",
        f"Of these metrics, {title} follows the people best from sentence to sentence"
        + (", but none ranks the systems as they do." if can_rank else "."),
        f"Trust {title} to rank these systems, but not to judge one sentence.",
        f"Trust {title} here.",
    ][passes]
    sentences = [opening, _on_sentences(each, against), _on_systems(each)]
    if passes and cheats.get(best):
        floors = f"{listed(cheats[best])} floor{'s' * (len(cheats[best]) > 1)}"
        sentences.append(f"It also lets the {floors} through, so a system can game it.")
    if not passes and not _by_sentence(each, against):
        sentences = ["No metric here varies enough over the rated outputs to follow the people."]
    elif not passes and each["auc"] and each["auc"]["value"] <= 0.5:
        sentences = ["No metric here follows the people better than chance does."]
    if fitted:
        sentences.append(
            f"This leaves out {fitted[0]}, which was fitted on ratings of these outputs."
        )
    result["summary"] = " ".join(filter(None, sentences))
    return result


def _too_few(against: Metric, ratings: Collection[float]) -> str | None:
    if len(ratings) < _LEAST_OUTPUTS:
        return f"it takes {_LEAST_OUTPUTS} rated outputs, and there are {len(ratings)}"
    passed = round(sum(ratings))
    if against.is_share and min(passed, len(ratings) - passed) < _LEAST_OF_EACH:
        return (
            f"it takes {_LEAST_OF_EACH} outputs that people accept and {_LEAST_OF_EACH} that they "
            f"reject, and they accept {passed:,} of {len(ratings):,}"
        )
    return None


def _by_sentence(each: MetricAgreement, against: Metric) -> Estimate | None:
    return each["auc"] if against.is_share else each["by_sentence"][against.name]


def _follows_sentences(each: MetricAgreement, against: Metric) -> bool:
    bars = (_GOOD_AUC, _LOWEST_AUC) if against.is_share else (_GOOD_RHO, _LOWEST_RHO)
    return each["outputs"] >= _LEAST_OUTPUTS and _reaches(_by_sentence(each, against), *bars)


def _can_rank(each: MetricAgreement) -> bool:
    return each["systems"] >= _LEAST_SYSTEMS and each["pairs"]["told_apart"] >= _LEAST_PAIRS


def _ranks_systems(each: MetricAgreement) -> bool:
    in_order = each["pairs"]["same_order"] >= _SAME_ORDER * each["pairs"]["told_apart"]
    return _can_rank(each) and in_order and _reaches(each["by_system"], _GOOD_R, _LOWEST_R)


def _reaches(estimate: Estimate | None, value: float, low: float) -> bool:
    return estimate is not None and estimate["value"] >= value and estimate["low"] >= low


def _on_sentences(each: MetricAgreement, against: Metric) -> str:
    if not (estimate := _by_sentence(each, against)):
        return ""
    if not against.is_share:
        return f"Its rank correlation with their ratings is {estimate['value']:.2f}."
    return (
        f"It scores an output that they accept above one that they reject {estimate['value']:.0%} "
        f"of the time ({estimate['low']:.0%} to {estimate['high']:.0%}; chance is 50%)."
    )


def _on_systems(each: MetricAgreement) -> str:
    told_apart, same = each["pairs"]["told_apart"], each["pairs"]["same_order"]
    if not told_apart:
        return "The ratings tell no two systems apart, so they cannot show how it ranks systems."
    text = f"Of the {told_apart} pairs of systems that they tell apart, it puts {same} in order"
    if told_apart == 1:
        verb = "agrees" if same else "disagrees"
        text = f"It {verb} on the one pair of systems that they tell apart"
    if not _can_rank(each):
        return f"{text}. That is too few to show whether it can rank systems."
    return text + (f" (r = {r['value']:.2f} by system)." if (r := each["by_system"]) else ".")

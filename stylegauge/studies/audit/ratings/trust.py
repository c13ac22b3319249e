"""Which metric the ratings support, as a verdict and in a plain sentence."""

from collections.abc import Collection, Mapping, Sequence

from stylegauge.metrics.protocol import Metric
from stylegauge.render.numbers import listed
from stylegauge.stats.intervals import Estimate
from stylegauge.studies.audit.ratings.results import Agreement, MetricAgreement, Trust

_VERDICTS: tuple[Trust, ...] = ("none", "sentences_only", "systems_only", "trust")
_LEAST_OUTPUTS, _LEAST_OF_EACH = 60, 15
# Hosmer and Lemeshow call an AUC of 0.7 acceptable. The bound allows for picking the best of many.
_GOOD_AUC, _LOWEST_AUC = 0.7, 0.62
_GOOD_RHO, _LOWEST_RHO = 0.4, 0.25
# With fewer systems or pairs, one of several metrics will order them rightly by luck.
_LEAST_SYSTEMS, _LEAST_PAIRS = 5, 5
_GOOD_R, _LOWEST_R, _SAME_ORDER = 0.8, 0.6, 0.9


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

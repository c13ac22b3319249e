"""Who is best on a metric, who ties with it, and who has no verdict."""

from stylegauge.stats.comparison import lead
from stylegauge.studies.audit.report.findings import obstacle, withheld
from stylegauge.studies.audit.report.metrics import shown
from stylegauge.studies.audit.results import AuditResults, Comparison, value_of

# These withhold a verdict for want of an axis, and leave each metric's own test sound.
_HARMLESS = ("input_bleu_alone", "not_scored")
# These cast doubt only on the metrics whose names begin so.
_OF_RATINGS = {
    "rubric_gaps": "rubric",
    "other_outputs_rated": "human_",
    "different_raters": "human_",
    "rating_gaps": "human_",
    "failed_checks": "human_",
}
# Results of the first release have these warnings, and no pair that is marked as withheld.
_VOIDING = ("misaligned",)


def real_systems(results: AuditResults) -> list[str]:
    return [name for name, system in results["systems"].items() if not system["floor"]]


def doubts(results: AuditResults, pair: Comparison) -> list[str]:
    """Why none of this pair's tests can be trusted."""
    warned = (
        warning["code"]
        for warning in results["warnings"]
        if warning["code"] in _VOIDING and warning["system"] in (pair["first"], pair["second"])
    )
    return [code for code in dict.fromkeys([*withheld(pair), *warned]) if code not in _HARMLESS]


def _is_doubted(results: AuditResults, pair: Comparison, metric: str) -> bool:
    doubted = results["ratings"].get("doubted", []) if "ratings" in results else []
    if (pair["first"], pair["second"], metric) in (
        (each["first"], each["second"], each["metric"]) for each in doubted
    ):
        return True
    # Where another metric decides, older results do not say whether such ratings can be used.
    is_checked = any(axis.startswith("human_") for axis in results["axes"])
    stale = [
        warning["code"]
        for warning in results["warnings"]
        if warning["code"] == "other_outputs_rated"
        and warning["system"] in (pair["first"], pair["second"])
    ]
    codes = [*doubts(results, pair), *([] if is_checked else stale)]
    return any(metric.startswith(_OF_RATINGS.get(code, "")) for code in codes)


def without_verdict(results: AuditResults) -> list[str]:
    """The systems whose faults let them be compared with no other; or, of one, with no floor."""
    if obstacle(results):
        return []  # which is no fault of any system's
    pairs = results["comparisons"] or results["floor_comparisons"]
    trusted = [pair for pair in pairs if set(doubts(results, pair)) <= set(_OF_RATINGS)]
    sound = {name for pair in trusted for name in (pair["first"], pair["second"])}
    return [name for name in real_systems(results) if pairs and name not in sound]


def leaders(results: AuditResults, metric: str) -> list[str]:
    """The best system, then those that the paired test cannot tell from it.

    None leads without a rival, where one of those tests is in doubt, or on input-BLEU, which
    copying wins.
    """
    void = without_verdict(results)
    values = {
        name: value
        for name in real_systems(results)
        if name not in void and (value := value_of(results["systems"][name], metric)) is not None
    }
    if len(values) < 2 or metric == "input_bleu" or obstacle(results):
        return []
    sign = shown(results, metric).sign
    best, *others = sorted(values, key=lambda name: -sign * values[name])
    among = {frozenset([pair["first"], pair["second"]]): pair for pair in results["comparisons"]}
    pairs = {name: among[frozenset([best, name])] for name in others}
    if any(_is_doubted(results, p, metric) or metric not in p["metrics"] for p in pairs.values()):
        return []

    def is_behind(pair: Comparison) -> bool:
        return sign * lead(pair["metrics"][metric]) == (1 if pair["first"] == best else -1)

    return [best, *(name for name, pair in pairs.items() if not is_behind(pair))]

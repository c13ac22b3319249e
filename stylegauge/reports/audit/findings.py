"""What one comparison showed, in words, and how far it can be trusted."""

from stylegauge.core.comparison import lead
from stylegauge.reports.audit.metrics import shown
from stylegauge.reports.numbers import listed
from stylegauge.studies.audit.results import AuditResults, Comparison

ALARMING = ("misaligned", "wrapped", "metric_misleads", "gamed_axis")
# While one of these stands, no finding is shown as good news.
_DOUBTS = (*ALARMING, "runaway", "tokenisation", "weak_judge", "judge_reads_surface", "no_judge")


def finding(results: AuditResults, pair: Comparison, subject: str) -> str:
    """What `subject`, one of the pair, was shown to have beside the other: gains, then losses."""
    if withheld(pair):
        return "no verdict"
    sign = 1 if subject == pair["first"] else -1
    gains: dict[str, list[str]] = {}
    losses: dict[str, list[str]] = {}
    for axis in results["axes"]:
        if axis in pair["metrics"] and (direction := sign * lead(pair["metrics"][axis])):
            display = shown(results, axis)
            side = gains if (direction > 0) == display.higher_is_better else losses
            side.setdefault("higher" if direction > 0 else "lower", []).append(display.label)
    parts = [
        " and ".join(f"{word} {listed(labels)}" for word, labels in side.items())
        for side in (gains, losses)
        if side
    ]
    return ", but ".join(parts) or "no difference found"


def withheld(pair: Comparison) -> list[str]:
    return pair.get("withheld", [])  # which results of the first release lack


def tone_of(results: AuditResults, pairs: list[Comparison]) -> str:
    """Of a finding that speaks for a system."""
    concerned = {None, *(name for pair in pairs for name in (pair["first"], pair["second"]))}
    doubted = any(w["code"] in _DOUBTS and w["system"] in concerned for w in results["warnings"])
    return "unsure" if doubted else "good"

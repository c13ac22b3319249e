"""What one comparison showed, in words, and how far it can be trusted."""

from collections.abc import Iterable

from stylegauge.render.numbers import listed
from stylegauge.stats.comparison import lead
from stylegauge.studies.audit.axes import QUALITY
from stylegauge.studies.audit.obstacles import OBSTACLES
from stylegauge.studies.audit.report.metrics import shown
from stylegauge.studies.audit.results import AuditResults, AuditWarning, Comparison

ALARMING = ("misaligned", "wrapped", "metric_misleads", "gamed_axis")
# While one of these stands, no finding is shown as good news.
_DOUBTS = (*ALARMING, *OBSTACLES, "runaway", "tokenisation", "weak_judge", "judge_reads_surface")
# quality reads no references, and every text in one typography.
_OF_BLEU = ("runaway", "tokenisation", "no_references", "some_references_missing")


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


def obstacle(results: AuditResults) -> AuditWarning | None:
    """The warning that says why no pair has a verdict, where nothing sound could decide."""
    pairs = [*results["comparisons"], *results["floor_comparisons"]]
    for warning in results["warnings"]:
        code = warning["code"]
        if code in OBSTACLES and pairs and all(code in withheld(pair) for pair in pairs):
            return warning
    return None


def quality_decides(results: AuditResults) -> bool:
    """Whether stylegauge's `quality` decides, and nothing has shown it to be wrong here."""
    doubts = {*OBSTACLES, "quality_uncalibrated"}
    is_doubted = any(warning["code"] in doubts for warning in results["warnings"])
    is_ours = QUALITY not in results.get("own_metrics", {})
    return results["axes"] == [QUALITY] and is_ours and not is_doubted


def concerns(results: AuditResults, codes: Iterable[str]) -> list[str]:
    """Those of these warnings that bear on the verdict."""
    return [code for code in codes if not (code in _OF_BLEU and quality_decides(results))]


def withheld(pair: Comparison) -> list[str]:
    return pair.get("withheld", [])  # which results of the first release lack


def tone_of(results: AuditResults, pairs: list[Comparison]) -> str:
    """Of a finding that speaks for a system."""
    concerned = {None, *(name for pair in pairs for name in (pair["first"], pair["second"]))}
    doubts = concerns(results, _DOUBTS)
    doubted = any(w["code"] in doubts and w["system"] in concerned for w in results["warnings"])
    return "unsure" if doubted else "good"

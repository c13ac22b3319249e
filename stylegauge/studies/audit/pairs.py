"""Every pair of systems, and every system against every floor."""

from collections.abc import Mapping, Sequence
from typing import Any

from stylegauge.core.comparison import Scores, compare, pareto_verdict


def compare_pairs(
    pairs: Mapping[tuple[str, str], tuple[Scores, Scores]],
    systems: Mapping[str, dict[str, Any]],
    axes: Sequence[str],
    items: int,
) -> list[dict[str, Any]]:
    """One family of comparisons, over which p is adjusted."""
    results = []
    for (first, second), tests in zip(pairs, compare(list(pairs.values()), items), strict=True):
        verdict, leader = pareto_verdict(tests, axes)
        result: dict[str, Any] = {
            "first": first,
            "second": second,
            "metrics": tests,
            "verdict": verdict,
            "better": {1: first, -1: second, 0: None}[leader],
            "run_variance_known": all(systems[n]["run_variance_known"] for n in (first, second)),
        }
        if floor := systems[second]["floor"]:
            metrics = _deciding_metrics(floor, tests, axes)
            result["beats_floor"] = pareto_verdict(tests, metrics)[1] > 0 if metrics else None
            result["decided_by"] = metrics
        results.append(result)
    return results


def _deciding_metrics(floor: str, tests: Mapping[str, Any], axes: Sequence[str]) -> list[str]:
    """Copying has the highest BLEU, so by the two axes alone nothing would beat it."""
    if "g_score" in tests:
        return ["g_score"]
    present = [axis for axis in axes if axis in tests]
    return [
        axis for axis in present if axis != "input_bleu" or (floor != "copy" and len(present) > 1)
    ]

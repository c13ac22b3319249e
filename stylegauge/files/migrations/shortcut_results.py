"""The results of `shortcut`. The limits here are those of version 1, and must not follow others."""

from typing import Any

Record = dict[str, Any]
_FIRST_REASONS = {
    "shortcut": "pull",
    "no_shortcut": "bounded",
    "confounded": "tied",
    "nothing_learned": "guessing",
    "too_small": "wide",
}


def to_2(results: Record) -> None:
    """Every key is present, and what reports decided is stored."""
    # Release 0.1.0 measured another pull, and let the gap decide too.
    results["pull_unit"] = "rows" if "lean" in results else "points"
    _add_missing_keys(results)
    _qualify_verdict(results)
    _qualify_words(results, results["words"])
    _qualify_remedies(results, results["remedies"])


def _add_missing_keys(results: Record) -> None:
    def unmeasured(record: Record, *keys: str) -> None:
        for key in keys:
            record.setdefault(key, None)

    unmeasured(results, "lean", "pull_bound", "clusterings", "other_columns")
    unmeasured(results, "balanced_accuracy", "worst_topic", "training", "detector")
    unmeasured(results, "unseen_topics")
    unmeasured(results["data"], "left_out")
    unmeasured(results["settings"], "model", "config", "test_config", "score")
    results["settings"].setdefault("topics_found", not results["settings"]["topic"])
    results.setdefault("models", {})
    results.setdefault("warnings", [])
    results.setdefault("reason", _FIRST_REASONS[results["verdict"]])
    results.setdefault("remedies", {"status": "skipped", "tried": {}, "recommended": None})
    no_words: Record = {"status": "skipped", "named": [], "screened": 0, "calls": 0, "masked": None}
    results.setdefault("words", no_words).setdefault("in_excerpts", False)
    if detector := results["detector"]:
        is_known = "predictions" in detector
        detector["threshold_predicts"] = detector["predictions"] is None if is_known else None
        detector.setdefault("direction", "high")
        unmeasured(detector, "threshold_from", "unscored", "predictions")


def _shows_reliance(estimate: Record | None) -> bool:
    return estimate is not None and estimate["low"] > 0 and estimate["value"] >= 0.1


def _qualify_verdict(results: Record) -> None:
    pull, is_in_rows = results["pull"], results["pull_unit"] == "rows"
    deciding = ["pull"] if is_in_rows else ["gap", "pull"]
    results["shown_by"] = [key for key in deciding if _shows_reliance(results[key])]
    results["is_partial"] = is_in_rows and results["reason"] == "pull" and pull["value"] < 0.25
    results["not_ruled_out_by"] = None
    if is_in_rows and pull and results["reason"] == "wide":
        limits = {
            key: share["value"] + 1.645 / 1.96 * (share["high"] - share["value"])
            for key in ("pull", "lean")
            if (share := results[key])
        } | {"pull_bound": results["pull_bound"] or 0}
        results["not_ruled_out_by"] = next((k for k in limits if limits[k] >= 0.1), "accuracy")
    alpha, shuffled = results["alpha"]["value"], results["alpha_shuffled"]["value"]
    results["labels_are_spread"] = alpha > 0.9 * shuffled
    for column in results["other_columns"] or []:
        column["is_followed"] = _shows_reliance(column["pull"])
    if worst := results["worst_topic"]:
        worst["stands_out"] = worst["rows"] >= 10 and worst["accuracy"]["value"] < 1
        is_lower = worst["label_accuracy"]["value"] < worst["accuracy"]["value"]
        worst["label_stands_out"] = worst["label_rows"] >= 10 and is_lower


def _change(results: Record, outcome: Record, key: str) -> float:
    return outcome[key]["value"] - results[key]["value"]


def _qualify_words(results: Record, words: Record) -> None:
    words.update(pull_left=None, rows_reward_shortcut=False)
    before, masked = results["pull"], words["masked"]
    if masked and masked["pull"] and before and before["low"] > 0:
        left = masked["pull"]["value"] / before["value"]
        words["pull_left"] = "all" if left >= 1 else "most" if left > 0.5 else "little"
        words["rows_reward_shortcut"] = (
            _change(results, masked, "accuracy") < 0
            and _change(results, masked, "balanced_accuracy") > 0.01
        )


def _qualify_remedies(results: Record, remedies: Record) -> None:
    before = results["pull"]
    for trial in remedies["tried"].values():
        after, gains = trial["pull"], trial["p"] < 0.05
        if trial["helps"]:
            trial["reason"] = "gains" if gains else "relies_less"
        elif before and after and after["high"] < before["low"]:
            trial["reason"] = "relies_less_at_a_cost"
        else:
            trial["reason"] = "relies_as_much" if gains else "not_shown"
    remedies.update(shortcut_remains=False, rows_reward_shortcut=False)
    if best := remedies["tried"].get(remedies["recommended"]):
        remedies["shortcut_remains"] = _shows_reliance(best["pull"])
        is_lower = _change(results, best, "accuracy") < -0.01
        remedies["rows_reward_shortcut"] = best["gain"]["value"] > 0 and is_lower

"""The results of `audit` and `retrain`.

Version 1 stored no verdict: its reports worked one out. The rules below are those reports', and
stay as they are when today's change.
"""

import re
from typing import Any

Record = dict[str, Any]

_OBSTACLES = {
    *("no_judge", "judge_untested", "judge_fails", "not_english", "models_unavailable"),
    *("name_taken", "metric_misleads"),
}
# These put in doubt only the metrics whose names begin so, or none.
_OF_SOME_METRICS: dict[str, str | tuple[()]] = {
    "rubric_gaps": "rubric",
    **dict.fromkeys(("other_outputs_rated", "different_raters"), "human_"),
    **dict.fromkeys(("rating_gaps", "failed_checks"), "human_"),
    **dict.fromkeys(("input_bleu_alone", "not_scored"), ()),
}
_WIDESPREAD = ("empty", "copy", "unrelated", "runaway", "shared_opening")


def to_2(results: Record) -> None:
    _add_later_keys(results)
    results["warnings"] = _with_runs_merged(results["warnings"])
    pairs = [*results["comparisons"], *results["floor_comparisons"]]
    for pair in pairs:
        _mark_withheld(pair, results["warnings"])
    if "ratings" in results and "doubted" not in results["ratings"]:
        results["ratings"]["doubted"] = _rated_elsewhere(results, pairs)
    results["verdict"] = _verdict(results, pairs)


def _add_later_keys(results: Record) -> None:
    later: list[tuple[Record | None, Record]] = [
        (results, {"floors_let_through": {}, "floors_learn_from": None, "models": {}}),
        (results, {"standing": {}}),
        (results["settings"], {"normalise": False, "axis": None, "language": None}),
        (results["judge"], {"accuracy_tidied": None, "accuracy_on_rewrites": {}}),
        (results["judge"], {"is_built_in": False, "is_graded": False}),
        (results.get("ratings"), {"missing": {}, "unused_columns": []}),
        *((each.get("reply_counts"), {"rejected": 0}) for each in results["systems"].values()),
    ]
    for record, defaults in later:
        if record:
            record |= {key: value for key, value in defaults.items() if key not in record}


def _with_runs_merged(warnings: list[Record]) -> list[Record]:
    runs_of: dict[tuple[str, str | None, str], list[str]] = {}
    for warning in warnings:
        of_run = re.fullmatch(r"Run (\d+): (.*)", warning["message"], re.DOTALL)
        key = warning["code"], warning["system"], of_run[2] if of_run else warning["message"]
        runs_of.setdefault(key, []).extend([of_run[1]] if of_run else [])
    merged = []
    for (code, system, text), runs in runs_of.items():
        which = f"Runs {', '.join(runs[:-1])} and " if runs[1:] else "Run "
        message = f"{which}{runs[-1]}: {text}" if runs else text
        merged.append({"code": code, "system": system, "message": message})
    return merged


def _is_warned(pair: Record, warnings: list[Record], code: str) -> bool:
    return any(
        w["code"] == code and w["system"] in (pair["first"], pair["second"]) for w in warnings
    )


def _mark_withheld(pair: Record, warnings: list[Record]) -> None:
    """Release 0.1.0 only warned of misaligned outputs, and 0.2.0 had no code for no verdict."""
    pair.setdefault("withheld", ["misaligned"] * _is_warned(pair, warnings, "misaligned"))
    if pair["withheld"]:
        pair |= {"verdict": "no_verdict", "better": None}
        if pair.get("beats_floor"):
            pair["beats_floor"] = False


def _rated_elsewhere(results: Record, pairs: list[Record]) -> list[Record]:
    """Where people's ratings decided, the pair's own `withheld` says so."""
    code = "other_outputs_rated"
    if any(axis.startswith("human_") for axis in results["axes"]):
        return []
    return [
        {"first": pair["first"], "second": pair["second"], "metric": metric, "reasons": [code]}
        for pair in pairs
        for metric in pair["metrics"]
        if metric.startswith("human_") and _is_warned(pair, results["warnings"], code)
    ]


def _verdict(results: Record, pairs: list[Record]) -> Record:
    systems, axes, among = results["systems"], results["axes"], results["comparisons"]
    real = [name for name, system in systems.items() if not system["floor"]]
    codes = [warning["code"] for warning in results["warnings"]]
    of_all = (c for c in codes if c in _OBSTACLES and all(c in p["withheld"] for p in pairs))
    obstacle = next(of_all, None)
    trusted = [pair for pair in among or pairs if set(pair["withheld"]) <= set(_OF_SOME_METRICS)]
    rivals = [name for name in real if any(name in (p["first"], p["second"]) for p in trusted)]
    wins = [pair["better"] for pair in among]
    best = next((name for name in real if among and wins.count(name) == len(real) - 1), None)
    is_withheld = all(pair["withheld"] for pair in among or pairs)
    floors: dict[str, dict[str, bool]] = {}
    for pair in results["floor_comparisons"]:
        if pair["beats_floor"] is not None and set(pair["withheld"]) <= {"input_bleu_alone"}:
            floors.setdefault(pair["second"], {})[pair["first"]] = pair["beats_floor"]
    is_ours = axes == ["quality"] and "quality" not in results.get("own_metrics", {})
    human: Record = next((s["symptoms"] for s in systems.values() if s["floor"] == "human"), {})
    usual = {key: max(0.2 * results["test"]["rows"], human.get(key, 0)) for key in _WIDESPREAD}
    faults = {
        n: [k for k, c in systems[n]["symptoms"].items() if c > usual.get(k, c)] for n in real
    }
    return {
        "code": "no_verdict" if is_withheld else "best_found" if best else "no_best_found",
        "best": best,
        "obstacle": obstacle,
        "without_verdict": [] if obstacle else [name for name in real if name not in rivals],
        "unscored": [name for name in rivals if not any(map(systems[name].get, axes))],
        "leaders": {
            m: found for m in results["metrics"] if (found := _leaders(results, rivals, m))
        },
        "floors": floors,
        "speaks_for_people": is_ours and not {*_OBSTACLES, "quality_uncalibrated"} & set(codes),
        "copying_wins": ["input_bleu"],
        "inflation": _inflation(systems, real, "honest_accuracy" in axes and not obstacle),
        "widespread_faults": {name: found for name, found in faults.items() if found},
    }


def _leaders(results: Record, rivals: list[str], metric: str) -> list[str]:
    scores = {name: results["systems"][name].get(metric) for name in rivals}
    values = {name: score["value"] for name, score in scores.items() if score}
    if len(values) < 2 or metric == "input_bleu":
        return []
    usual = {"higher_is_better": metric not in ("perplexity", "noun_distance")}
    sign = 1 if results.get("own_metrics", {}).get(metric, usual)["higher_is_better"] else -1
    best, *others = sorted(values, key=lambda name: -sign * values[name])
    among = {frozenset([pair["first"], pair["second"]]): pair for pair in results["comparisons"]}
    doubted = results["ratings"]["doubted"] if "ratings" in results else []
    leading = [best]
    for other in others:
        pair = among[frozenset([best, other])]
        if (
            not (test := pair["metrics"].get(metric))
            or any({e["first"], e["second"], e["metric"]} == {best, other, metric} for e in doubted)
            or any(metric.startswith(_OF_SOME_METRICS.get(code, "")) for code in pair["withheld"])
        ):
            return []
        lead = sign * test["difference"]["value"] * (1 if pair["first"] == best else -1)
        if not (test["p"] < 0.05 and lead > 0) or test.get("too_small"):
            leading.append(other)
    return leading


def _inflation(systems: Record, real: list[str], honest_decides: bool) -> Record | None:
    losses = {
        name: systems[name]["accuracy"]["value"] - systems[name]["honest_accuracy"]["value"]
        for name in real
        if systems[name].get("accuracy")
    }
    names = [name for name, loss in losses.items() if loss > 0.05]
    is_slight = not names and honest_decides and round(max(losses.values()), 9) > 0.02
    names = [max(losses, key=losses.__getitem__)] if is_slight else names
    metrics = {"metric": "accuracy", "honest": "honest_accuracy"}
    return metrics | {"systems": names, "is_slight": is_slight} if names else None

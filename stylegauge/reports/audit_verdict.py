"""The audit's verdict, in words."""

from collections import Counter
from typing import Any

from stylegauge.core.comparison import lead
from stylegauge.reports.audit_metrics import label, shown
from stylegauge.reports.document import Paragraph
from stylegauge.reports.numbers import counted, listed, p_value

VERDICTS = {
    "better_on_both": "better on both",
    "better_on_one": "better on one",
    "trade_off": "a trade-off",
    "no_difference": "no difference found",
}
_MOST_PAIRS_IN_WORDS = 10
_FLOORS = {
    "copy": "the input, unchanged",
    "keywords": "the input with three telling words appended",
    "human": "a human rewrite",
}
_GAMED = 0.05
_WIDESPREAD = 0.2


def verdict(results: dict[str, Any]) -> list[Paragraph]:
    systems = {name: s for name, s in results["systems"].items() if not s["floor"]}
    paragraphs = [*_warnings(results), *_pairs(results), *_floors(results)]
    for name, system in systems.items():
        if (
            system["accuracy"]
            and system["accuracy"]["value"] - system["honest_accuracy"]["value"] > _GAMED
        ):
            plain, honest = (shown(m, system[m]["value"]) for m in ("accuracy", "honest_accuracy"))
            text = (
                f"Its {plain}% is {honest}% once empty outputs, and those that belong to "
                "another row, are not counted."
            )
            paragraphs.append(Paragraph(text, f"The accuracy of {name} is inflated.", "bad"))
        for key, fault in (("empty", "are empty"), ("shared_opening", "share an opening")):
            if (share := system["symptoms"][key] / results["test"]["rows"]) > _WIDESPREAD:
                heading = f"{share:.0%} of the outputs of {name} {fault}."
                paragraphs.append(Paragraph("They are scored as they stand.", heading, "bad"))
    if single := [name for name, system in systems.items() if not system["run_variance_known"]]:
        which = "Each system has" if len(single) == len(systems) > 1 else f"{listed(single)}:"
        text = (
            f"{which} one run, so the intervals and tests cover the test sentences alone, and "
            "retraining may erase a difference. Give three runs or more under one name."
        )
        paragraphs.append(Paragraph(text, "Variance between runs unknown.", "unsure"))
    return paragraphs


def _warnings(results: dict[str, Any]) -> list[Paragraph]:
    concerned: dict[tuple[str, str], list[str]] = {}
    for warning in results["warnings"]:
        names = concerned.setdefault((warning["code"], warning["message"]), [])
        names += [warning["system"]] if warning["system"] else []
    return [
        Paragraph(
            message,
            f"Warning ({code}){' for ' + listed(names) if names else ''}:",
            "bad" if code in ("misaligned", "wrapped") else "unsure",
        )
        for (code, message), names in concerned.items()
    ]


def _pairs(results: dict[str, Any]) -> list[Paragraph]:
    pairs, axes, baseline = results["comparisons"], results["axes"], results["settings"]["baseline"]
    if len(pairs) <= _MOST_PAIRS_IN_WORDS:
        return [_pair(pair, axes) for pair in pairs]
    codes = Counter(pair["verdict"] for pair in pairs)
    summary = Paragraph(
        f"Of {counted(len(pairs), 'pair')}: "
        + "; ".join(f"{words}, {codes[code]}" for code, words in VERDICTS.items())
        + ". The report has each pair.",
        f"On {listed([label(axis) for axis in axes])}, the Pareto front is "
        f"{listed(results['pareto_front'])}.",
    )
    return [summary, *(_pair(p, axes) for p in pairs if baseline in (p["first"], p["second"]))]


def _pair(pair: dict[str, Any], axes: list[str]) -> Paragraph:
    first, second, sign = pair["first"], pair["second"], 1
    if pair["better"] == second:
        first, second, sign = second, first, -1
    details = []
    for axis in axes:
        test = pair["metrics"][axis]
        gap = sign * test["difference"]["value"]
        p = p_value(test["p"])
        details.append(
            f"{label(axis)} is {shown(axis, abs(gap))} {'higher' if gap >= 0 else 'lower'} "
            "(p "
            f"{p if p.startswith('<') else '= ' + p}{'' if lead(test) else ', within the noise'})"
        )
    tone = "good" if pair["verdict"] == "better_on_both" else "unsure"
    heading = f"{first} against {second}: {VERDICTS[pair['verdict']]}."
    return Paragraph(f"Its {', and its '.join(details)}.", heading, tone)


def _floors(results: dict[str, Any]) -> list[Paragraph]:
    paragraphs = []
    for floor, system in results["systems"].items():
        pairs = [pair for pair in results["floor_comparisons"] if pair["second"] == floor]
        if not pairs or not pairs[0]["decided_by"]:
            continue
        if "g_score" in pairs[0]["metrics"]:
            rule = (
                "a confidently higher G-score than its "
                f"{shown('g_score', system['g_score']['value'])}"
            )
            rule += ", against the same, remaining references" * (system["floor"] == "human")
        else:
            axes = [label(axis) for axis in pairs[0]["decided_by"]]
            rule = f"a confidently higher {' or '.join(axes)}" + ", and neither lower" * (
                len(axes) > 1
            )
        text = f"That floor is {_FLOORS[system['floor']]}. Beating it takes {rule}."
        if behind := [pair["first"] for pair in pairs if not pair["beats_floor"]]:
            who = listed(behind) + (" does not" if len(behind) == 1 else " do not")
            who = "No system is shown to" if len(behind) == len(pairs) > 1 else who
            tone = "unsure" if system["floor"] == "human" else "bad"
            paragraphs.append(Paragraph(text, f"{who} beat the {floor} floor.", tone))
        else:
            who = pairs[0]["first"] if len(pairs) == 1 else "Every system"
            paragraphs.append(Paragraph(text, f"{who} beats the {floor} floor.", "good"))
    return paragraphs

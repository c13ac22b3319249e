"""The audit's findings in full, each with what was measured."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed, p_value
from stylegauge.stats.comparison import LEVEL, lead
from stylegauge.studies.audit.checks import check_of
from stylegauge.studies.audit.checks.protocol import Severity
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.report.floors import floor_verdicts
from stylegauge.studies.audit.report.wording import because, finding, obstacle, shown, tone_of
from stylegauge.studies.audit.results import AuditResults, Comparison, value_of
from stylegauge.text.faults import FAULTS

_MOST_PAIRS_IN_WORDS = 10


def findings(results: AuditResults) -> list[Paragraph]:
    systems = {name: s for name, s in results["systems"].items() if not s["floor"]}
    if obstacle(results):
        return [*_warnings(results), *_faults(results)]
    paragraphs = [*_warnings(results), *ranking(results), *_pairs(results)]
    paragraphs += [*floor_verdicts(results), *_faults(results)]
    if single := [name for name, system in systems.items() if not system["run_variance_known"]]:
        has = "has" if len(single) == 1 else "each have"
        which = "Each system has" if len(single) == len(systems) > 1 else f"{listed(single)} {has}"
        cover = "cover no other run" if "ratings" in results else "cover the test sentences alone"
        distinct = " distinct" * any(len(systems[name]["runs"]) > 1 for name in single)
        text = (
            f"{which} one{distinct} run, so the intervals and tests {cover}, and "
            "retraining or sampling again may erase a difference. Give three runs or more under "
            "one name."
        )
        paragraphs.append(Paragraph(text, "Variance between runs unknown.", "unsure"))
    return paragraphs


def _warnings(results: AuditResults) -> list[Paragraph]:
    """The systems with the same message share one. An obstacle stands in the summary."""
    concerned: dict[tuple[str, str], list[str]] = {}
    for warning in (each for each in results["warnings"] if each is not obstacle(results)):
        names = concerned.setdefault((warning["code"], warning["message"]), [])
        names += [warning["system"]] if warning["system"] else []
    return [
        Paragraph(
            message,
            f"Warning ({code}){' for ' + listed(names) if names else ''}:",
            "bad" if check_of(code).severity == Severity.ALARM else "unsure",
        )
        for (code, message), names in concerned.items()
    ]


def _pairs(results: AuditResults) -> list[Paragraph]:
    pairs, axes, baseline = results["comparisons"], results["axes"], results["settings"]["baseline"]
    if len(pairs) <= _MOST_PAIRS_IN_WORDS:
        return [_pair(pair, results) for pair in pairs]
    kinds = {
        "better_on_both": f"one system leads on {'both' if len(axes) == 2 else 'all'}",
        "better_on_one": "one system leads" + {1: "", 2: " on one"}.get(len(axes), " on some"),
        "trade_off": f"each leads on {'one' if len(axes) == 2 else 'some'}",
        "no_difference": "no difference is found",
        "no_verdict": "there is no verdict",
    }
    codes = Counter(pair["verdict"] for pair in pairs)
    counts = [f"{words} in {codes[code]}" for code, words in kinds.items() if codes[code]]
    measured = listed([shown(results, axis).label for axis in axes])
    summary = Paragraph(
        f"Of {counted(len(pairs), 'pair')}, {listed(counts)}. A table in the report has each.",
        f"The systems were compared on {measured}."
        if codes["no_verdict"] or len(axes) == 1
        else f"On {measured}, the Pareto front is {listed(results['pareto_front'])}.",
    )
    return [summary, *(_pair(p, results) for p in pairs if baseline in (p["first"], p["second"]))]


def _pair(pair: Comparison, results: AuditResults) -> Paragraph:
    first, second, sign = pair["first"], pair["second"], 1
    if pair["better"] == second:
        first, second, sign = second, first, -1
    heading = f"{first} against {second}: {finding(results, pair, first)}."
    if pair["withheld"]:
        reasons = because(results, [pair])
        return Paragraph(f"No winner is named, because {reasons}.", heading, "unsure")
    details = []
    for axis in results["axes"]:
        test, display = pair["metrics"][axis], shown(results, axis)
        gap, p = sign * test["difference"]["value"], p_value(test["p"])
        evidence = f"p {p if p.startswith('<') else '= ' + p}"
        if not lead(test):
            evidence += ", within the noise" if test["p"] >= LEVEL else ", but too small to trust"
        # Percentages and BLEU, which are shown to one place, differ by points.
        size = display.number(abs(gap)) + " points" * (display.places == 1)
        details.append(
            f"{display.label} is {size} {'higher' if gap > 0 else 'lower'} ({evidence})"
            if gap
            else f"{display.label} is the same"
        )
    text = f"Its {', and its '.join(details)}."
    if pair["better"] and results["verdict"]["speaks_for_people"]:
        text += " By this estimate, its rewrites are more likely to be accepted by a person."
    leads_on_all = pair["verdict"] == ("better_on_both" if len(details) > 1 else "better_on_one")
    return Paragraph(text, heading, tone_of(results, [pair]) if leads_on_all else "unsure")


def _faults(results: AuditResults) -> Iterator[Paragraph]:
    systems, verdict = results["systems"], results["verdict"]
    if inflation := verdict["inflation"]:
        names, metrics = inflation["systems"], (inflation["metric"], inflation["honest"])
        falls = [
            "{} falls from {:.1%} to {:.1%}".format(n, *(value_of(systems[n], m) for m in metrics))
            for n in names
        ]
        decides = inflation["honest"] in results["axes"] and not verdict["obstacle"]
        rests = " The verdicts rest on honest accuracy." * decides
        yield Paragraph(
            "Honest accuracy counts an output as a failure if it is empty, runaway, borrowed from "
            "another row, unrelated to its source, or a copy of a source that lacks the style. "
            f"By that count, {listed(falls)}.{rests}",
            f"The accuracy of {listed(names)} is {'slightly ' * inflation['is_slight']}inflated.",
            "unsure" if inflation["is_slight"] else "bad",
        )
    for name, faults in verdict["widespread_faults"].items():
        for fault in faults:
            share = systems[name]["symptoms"][fault] / results["test"]["rows"]
            heading = f"{share:.0%} of the outputs of {name} {FAULTS[fault].if_widespread}."
            yield Paragraph("The table of faults counts them.", heading, "bad")


def ranking(results: AuditResults) -> Iterator[Paragraph]:
    """Nothing where several metrics decide, or where there is nothing to put in order."""
    axis, *other_axes = results["axes"]
    if other_axes or axis in results["verdict"]["copying_wins"]:
        return
    display, systems = shown(results, axis), results["systems"]
    values = {
        name: value
        for name, system in systems.items()
        if not system["floor"] and (value := value_of(system, axis)) is not None
    }
    order = sorted(values, key=lambda name: -display.sign * values[name])
    with_human = [
        pair
        for pair in results["floor_comparisons"]
        if is_yardstick(systems[pair["second"]]["floor"]) and axis in pair["metrics"]
    ]
    if len(order) < 2 and not with_human:
        return
    sentences = [_humans_place(results, axis, with_human)] if with_human else []
    among = {frozenset([pair["first"], pair["second"]]): pair for pair in results["comparisons"]}
    neighbours = {names: among[frozenset(names)] for names in pairwise(order)}
    if ties := [
        f"{first} from {second}"
        for (first, second), pair in neighbours.items()
        if not (pair["better"] or pair["withheld"])
    ]:
        sentences.append(f"The audit cannot tell {', or '.join(ties)}.")
    # A system without a value has no place in the order, so it casts no doubt on it.
    placed = [pair for names, pair in among.items() if names <= values.keys()]
    if any(pair["withheld"] for pair in placed):
        sentences.append("Some pairs have no verdict, so this order is in doubt.")
    ranked = ", ".join(f"{name} ({display.number(values[name])})" for name in order)
    yield Paragraph(" ".join(sentences), f"By {display.label}, {display.best} first: {ranked}.")


def _humans_place(results: AuditResults, axis: str, pairs: list[Comparison]) -> str:
    """By the paired differences, as those are on the same references."""
    display, human = shown(results, axis), pairs[0]["second"]
    gaps = {p["first"]: display.sign * p["metrics"][axis]["difference"]["value"] for p in pairs}
    ahead = sorted((name for name in gaps if gaps[name] > 0), key=gaps.__getitem__)
    bar = results["floors_let_through"].get(axis)
    value = display.number(bar["value"] if bar else value_of(results["systems"][human], axis))
    terms = ", with all scored on the other references" * display.needs_references
    subject = f"The human rewrite ({value}{terms})"
    if len(ahead) == len(pairs):
        return f"{subject} comes last."
    if ahead:
        return f"{subject} comes after {ahead[0]}, in place {len(ahead) + 1} of {len(pairs) + 1}."
    if close := [pair["first"] for pair in pairs if pair["better"] != human]:
        return f"{subject} comes first, but is not shown to be ahead of {listed(close)}."
    return f"{subject} comes confidently first."

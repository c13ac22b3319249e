"""The audit's findings in full, each with what was measured."""

import re
from collections import Counter
from collections.abc import Iterator

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed, p_value
from stylegauge.stats.comparison import LEVEL, lead
from stylegauge.studies.audit.axes import GAMED
from stylegauge.studies.audit.report.findings import (
    ALARMING,
    finding,
    obstacle,
    quality_decides,
    tone_of,
    withheld,
)
from stylegauge.studies.audit.report.floors import floor_verdicts
from stylegauge.studies.audit.report.metrics import shown
from stylegauge.studies.audit.report.ranking import ranking
from stylegauge.studies.audit.results import AuditResults, Comparison, score_of

_MOST_PAIRS_IN_WORDS = 10
WITHHELD = {
    "misaligned": "outputs seem not to line up with the test set",
    "wrapped": "the texts hold more than the rewrites",
    "typography": "the lead vanishes once all texts have one casing and tokenisation, which "
    "--normalise gives them",
    "runaway": "the result changes when the runaway outputs are left out",
    "input_bleu_alone": "only input-BLEU differs, and copying the input would score highest on it",
    "not_scored": "one of them has no value on an axis",
    "rubric_gaps": "the gaps in the model's ratings could account for the lead",
    "rating_gaps": "the ratings that people did not give could account for the lead",
    "failed_checks": "the lead comes from raters who failed attention checks",
    "other_outputs_rated": "people rated other outputs than these",
    "different_raters": "one of them had a single rater, who never saw the other",
}
_INFLATED = 0.05
_WIDESPREAD = 0.2
_WIDESPREAD_FAULTS = {
    "empty": "are empty",
    "copy": "copy the input",
    "unrelated": "share almost no words with their source",
    "runaway": "loop, or are far longer than their source",
    "shared_opening": "share an opening",
}


def verdict(results: AuditResults) -> list[Paragraph]:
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


def _once_for_all_runs(results: AuditResults) -> Iterator[tuple[str, str | None, str]]:
    """Each warning's code, system and message. Runs with the same message share one."""
    runs_of: dict[tuple[str, str | None, str], list[str]] = {}
    in_summary = obstacle(results)
    for warning in (each for each in results["warnings"] if each is not in_summary):
        of_run = re.fullmatch(r"Run (\d+): (.*)", warning["message"], re.DOTALL)
        message = of_run[2] if of_run else warning["message"]
        runs = runs_of.setdefault((warning["code"], warning["system"], message), [])
        runs += [of_run[1]] if of_run else []
    for (code, system, message), runs in runs_of.items():
        which = f"Run{'s' * (len(runs) > 1)} {listed(runs)}: " if runs else ""
        yield code, system, which + message


def _warnings(results: AuditResults) -> list[Paragraph]:
    concerned: dict[tuple[str, str], list[str]] = {}
    for code, system, message in _once_for_all_runs(results):
        names = concerned.setdefault((code, message), [])
        names += [system] if system else []
    return [
        Paragraph(
            message,
            f"Warning ({code}){' for ' + listed(names) if names else ''}:",
            "bad" if code in ALARMING else "unsure",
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
        "withheld": "there is no verdict",
    }
    codes = Counter("withheld" if withheld(pair) else pair["verdict"] for pair in pairs)
    counts = [f"{words} in {codes[code]}" for code, words in kinds.items() if codes[code]]
    measured = listed([shown(results, axis).label for axis in axes])
    summary = Paragraph(
        f"Of {counted(len(pairs), 'pair')}, {listed(counts)}. A table in the report has each.",
        f"The systems were compared on {measured}."
        if codes["withheld"] or len(axes) == 1
        else f"On {measured}, the Pareto front is {listed(results['pareto_front'])}.",
    )
    return [summary, *(_pair(p, results) for p in pairs if baseline in (p["first"], p["second"]))]


def _pair(pair: Comparison, results: AuditResults) -> Paragraph:
    first, second, sign = pair["first"], pair["second"], 1
    if pair["better"] == second:
        first, second, sign = second, first, -1
    heading = f"{first} against {second}: {finding(results, pair, first)}."
    if reasons := withheld(pair):
        because = listed([WITHHELD[reason] for reason in reasons])
        return Paragraph(f"No winner is named, because {because}.", heading, "unsure")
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
    if pair["better"] and quality_decides(results):
        text += " By this estimate, its rewrites are more likely to be accepted by a person."
    leads_on_all = pair["verdict"] == ("better_on_both" if len(details) > 1 else "better_on_one")
    return Paragraph(text, heading, tone_of(results, [pair]) if leads_on_all else "unsure")


def _accuracies(results: AuditResults) -> dict[str, tuple[float, float]]:
    """Each system's accuracy, and its honest accuracy."""
    return {
        name: (plain["value"], honest["value"])
        for name, system in results["systems"].items()
        if not system["floor"]
        and (plain := score_of(system, "accuracy"))
        and (honest := score_of(system, "honest_accuracy"))
    }


def inflated_systems(results: AuditResults) -> list[str]:
    return [n for n, (plain, honest) in _accuracies(results).items() if plain - honest > _INFLATED]


def widespread_faults(results: AuditResults) -> Iterator[tuple[str, str, float]]:
    """A system, what many of its outputs do, and their share. It is no fault where the human
    rewrites do it as often."""
    systems, rows = results["systems"], results["test"]["rows"]
    human = next((s["symptoms"] for s in systems.values() if s["floor"] == "human"), {})
    for name, system in systems.items():
        for key, fault in _WIDESPREAD_FAULTS.items():
            count = system["symptoms"].get(key, 0)
            if count > max(_WIDESPREAD * rows, human.get(key, 0)) and not system["floor"]:
                yield name, fault, count / rows


def _faults(results: AuditResults) -> Iterator[Paragraph]:
    accuracies, inflated = _accuracies(results), inflated_systems(results)
    losses = {name: plain - honest for name, (plain, honest) in accuracies.items()}
    decides = "honest_accuracy" in results["axes"] and not obstacle(results)
    rests = " The verdicts rest on honest accuracy." * decides
    if inflated or (rests and round(max(losses.values()), 9) > GAMED):
        names = inflated or [max(losses, key=losses.__getitem__)]
        falls = ["{} falls from {:.1%} to {:.1%}".format(name, *accuracies[name]) for name in names]
        yield Paragraph(
            "Without the outputs that are empty, copied, runaway, borrowed from another row or "
            f"unrelated to their source, {listed(falls)}.{rests}",
            f"The accuracy of {listed(names)} is {'' if inflated else 'slightly '}inflated.",
            "bad" if inflated else "unsure",
        )
    for name, fault, share in widespread_faults(results):
        heading = f"{share:.0%} of the outputs of {name} {fault}."
        yield Paragraph("The table of faults counts them.", heading, "bad")

"""The audit's verdict, in words. It names what was measured, and calls no system better."""

from collections import Counter
from collections.abc import Iterator

from stylegauge.core.comparison import lead
from stylegauge.reports.audit.metrics import shown
from stylegauge.reports.document import Paragraph
from stylegauge.reports.numbers import counted, listed, p_value
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.results import (
    AuditResults,
    Comparison,
    SystemResults,
    score_of,
    value_of,
)

_MOST_PAIRS_IN_WORDS = 10
_WITHHELD = {
    "misaligned": "outputs seem not to line up with the test set",
    "wrapped": "the texts hold more than the rewrites",
    "runaway": "the result changes when the runaway outputs are left out",
    "input_bleu_alone": "only input-BLEU differs, and copying the input would score highest on it",
}
_ALARMING = ("misaligned", "wrapped", "metric_misleads")
# While one of these stands, no finding is shown as good news.
_DOUBTS = (*_ALARMING, "runaway", "tokenisation", "weak_judge", "judge_reads_surface", "no_judge")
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
    paragraphs = [*_warnings(results), *_pairs(results), *_floors(results)]
    paragraphs += _faults(systems, results)
    if single := [name for name, system in systems.items() if not system["run_variance_known"]]:
        has = "has" if len(single) == 1 else "each have"
        which = "Each system has" if len(single) == len(systems) > 1 else f"{listed(single)} {has}"
        text = (
            f"{which} one run, so the intervals and tests cover the test sentences alone, and "
            "retraining may erase a difference. Give three runs or more under one name."
        )
        paragraphs.append(Paragraph(text, "Variance between runs unknown.", "unsure"))
    return paragraphs


def finding(results: AuditResults, pair: Comparison, subject: str) -> str:
    """What `subject`, one of the pair, was shown to have beside the other."""
    if _withheld(pair):
        return "no verdict"
    sign = 1 if subject == pair["first"] else -1
    leads = {
        shown(results, a).label: sign * lead(pair["metrics"][a])
        for a in results["axes"]
        if a in pair["metrics"]
    }
    parts = [
        f"{word} {listed(names)}"
        for word, direction in (("higher", 1), ("lower", -1))
        if (names := [name for name, each in leads.items() if each == direction])
    ]
    return ", but ".join(parts) or "no difference found"


def _withheld(pair: Comparison) -> list[str]:
    return pair.get("withheld", [])  # which results of the first release lack


def _tone(results: AuditResults, pairs: list[Comparison]) -> str:
    """Of a finding that speaks for a system."""
    concerned = {None, *(name for pair in pairs for name in (pair["first"], pair["second"]))}
    doubted = any(w["code"] in _DOUBTS and w["system"] in concerned for w in results["warnings"])
    return "unsure" if doubted else "good"


def _warnings(results: AuditResults) -> list[Paragraph]:
    concerned: dict[tuple[str, str], list[str]] = {}
    for warning in results["warnings"]:
        names = concerned.setdefault((warning["code"], warning["message"]), [])
        names += [warning["system"]] if warning["system"] else []
    return [
        Paragraph(
            message,
            f"Warning ({code}){' for ' + listed(names) if names else ''}:",
            "bad" if code in _ALARMING else "unsure",
        )
        for (code, message), names in concerned.items()
    ]


def _pairs(results: AuditResults) -> list[Paragraph]:
    pairs, axes, baseline = results["comparisons"], results["axes"], results["settings"]["baseline"]
    if len(pairs) <= _MOST_PAIRS_IN_WORDS:
        return [_pair(pair, results) for pair in pairs]
    kinds = {
        "better_on_both": "one system is higher on both",
        "better_on_one": "one system is higher" + " on one" * (len(axes) > 1),
        "trade_off": "each is higher on one",
        "no_difference": "no difference is found",
        "withheld": "there is no verdict",
    }
    codes = Counter("withheld" if _withheld(pair) else pair["verdict"] for pair in pairs)
    counts = [f"{words} in {codes[code]}" for code, words in kinds.items() if codes[code]]
    measured = listed([shown(results, axis).label for axis in axes])
    summary = Paragraph(
        f"Of {counted(len(pairs), 'pair')}, {listed(counts)}. A table in the report has each.",
        f"The systems were compared on {measured}."
        if codes["withheld"]
        else f"On {measured}, the Pareto front is {listed(results['pareto_front'])}.",
    )
    return [summary, *(_pair(p, results) for p in pairs if baseline in (p["first"], p["second"]))]


def _pair(pair: Comparison, results: AuditResults) -> Paragraph:
    first, second, sign = pair["first"], pair["second"], 1
    if pair["better"] == second:
        first, second, sign = second, first, -1
    heading = f"{first} against {second}: {finding(results, pair, first)}."
    if reasons := _withheld(pair):
        because = listed([_WITHHELD[reason] for reason in reasons])
        return Paragraph(f"No winner is named, because {because}.", heading, "unsure")
    details = []
    for axis in results["axes"]:
        test = pair["metrics"][axis]
        gap, p = sign * test["difference"]["value"], p_value(test["p"])
        evidence = f"p {p if p.startswith('<') else '= ' + p}" + ", within the noise" * (
            not lead(test)
        )
        details.append(
            f"{shown(results, axis).label} is {shown(results, axis).number(abs(gap))} points "
            f"{'higher' if gap > 0 else 'lower'} ({evidence})"
            if gap
            else f"{shown(results, axis).label} is the same"
        )
    tone = _tone(results, [pair]) if pair["verdict"] == "better_on_both" else "unsure"
    return Paragraph(f"Its {', and its '.join(details)}.", heading, tone)


def _floors(results: AuditResults) -> Iterator[Paragraph]:
    for name, floor in results["systems"].items():
        pairs = [
            pair
            for pair in results["floor_comparisons"]
            if pair["second"] == name
            and pair["beats_floor"] is not None
            and set(_withheld(pair)) <= {"input_bleu_alone"}
        ]
        if pairs and floor["floor"] == "human":
            yield from _human(pairs, results)
        elif pairs:
            yield _trivial_floor(name, pairs, results)


def _everyone(pairs: list[Comparison], results: AuditResults) -> bool:
    return len(pairs) == sum(not system["floor"] for system in results["systems"].values()) > 1


def _trivial_floor(name: str, pairs: list[Comparison], results: AuditResults) -> Paragraph:
    floor, metrics = results["systems"][name], pairs[0]["decided_by"]
    rule = f"a confidently higher {shown(results, metrics[0]).label} than its "
    rule += shown(results, metrics[0]).number(value_of(floor, metrics[0]))
    rule += "".join(f", and no lower {shown(results, metric).label}" for metric in metrics[1:])
    text = f"That floor is {FLOORS[str(floor['floor'])].description}. Beating it takes {rule}."
    behind = [pair for pair in pairs if not pair["beats_floor"]]
    names = [pair["first"] for pair in behind or pairs]
    if behind:
        who = listed(names) + (" is not" if len(names) == 1 else " are not")
        who = "No system is" if _everyone(behind, results) else who
        return Paragraph(text, f"{who} shown to beat the {floor['floor']} floor.", "bad")
    who = listed(names) + (" beats" if len(names) == 1 else " beat")
    who = "Every system beats" if _everyone(pairs, results) else who
    return Paragraph(text, f"{who} the {floor['floor']} floor.", _tone(results, pairs))


def _human(pairs: list[Comparison], results: AuditResults) -> Iterator[Paragraph]:
    if ahead := [pair["first"] for pair in pairs if pair["beats_floor"]]:
        metric = shown(results, pairs[0]["decided_by"][0]).label
        yield Paragraph(
            "People reword more freely than these metrics reward, so this does not show that a "
            "system writes better than a person.",
            f"{listed(ahead)} {'has' if len(ahead) == 1 else 'have'} a higher {metric} than the "
            "human rewrite.",
            "unsure",
        )


def _faults(systems: dict[str, SystemResults], results: AuditResults) -> Iterator[Paragraph]:
    accuracies = {
        name: (plain["value"], honest["value"])
        for name, system in systems.items()
        if (plain := score_of(system, "accuracy"))
        and (honest := score_of(system, "honest_accuracy"))
    }
    losses = {name: plain - honest for name, (plain, honest) in accuracies.items()}
    inflated = [name for name, loss in losses.items() if loss > _INFLATED]
    rests = " The verdicts rest on honest accuracy." * ("honest_accuracy" in results["axes"])
    if inflated or rests:
        names = inflated or [max(losses, key=losses.__getitem__)]
        falls = ["{} falls from {:.1%} to {:.1%}".format(name, *accuracies[name]) for name in names]
        yield Paragraph(
            "Without the outputs that are empty, copied, runaway, borrowed from another row or "
            f"unrelated to their source, {listed(falls)}.{rests}",
            f"The accuracy of {listed(names)} is {'' if inflated else 'slightly '}inflated.",
            "bad" if inflated else "unsure",
        )
    for name, system in systems.items():
        for key, fault in _WIDESPREAD_FAULTS.items():
            if (share := system["symptoms"].get(key, 0) / results["test"]["rows"]) > _WIDESPREAD:
                heading = f"{share:.0%} of the outputs of {name} {fault}."
                yield Paragraph("The table of faults counts them.", heading, "bad")

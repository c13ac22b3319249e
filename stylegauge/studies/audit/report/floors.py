"""What a report says of the floors: what they are, who beats them, and what lets them through."""

from collections.abc import Iterator, Sequence

from stylegauge.render.document import Paragraph, ReportTable
from stylegauge.render.numbers import listed
from stylegauge.studies.audit.floors import FLOORS, is_yardstick
from stylegauge.studies.audit.report.wording import shown, tone_of
from stylegauge.studies.audit.results import AuditResults, Comparison, LetThrough, value_of


def what_they_are(results: AuditResults) -> str:
    floors = [
        f"{name} is {FLOORS[floor].description}"
        for name, system in results["systems"].items()
        if (floor := system["floor"]) and not is_yardstick(floor)
    ]
    return f"{'; '.join(floors)}."


def described(results: AuditResults) -> Paragraph:
    text = what_they_are(results)
    if results["floors_learn_from"] == "test":
        text += " With no train split, each half of the test set taught the other half's floors."
    if results["floors_learn_from"] == "examples":
        text += " Their words and sentences are from the examples of the style."
    if results["floors_learn_from"] == "built_in":
        text += " Their words and sentences come with the built-in style."
    return Paragraph(text, "The floors:", in_terminal=True)


def let_through_table(results: AuditResults, metrics: dict[str, LetThrough]) -> ReportTable:
    rows, records = [], []
    for metric, entry in metrics.items():
        display = shown(results, metric)
        floors = [f"{name} ({display.number(value)})" for name, value in entry["floors"].items()]
        bar = f"{entry['against']} ({display.number(entry['value'])})"
        rows.append([display.heading, bar, ", ".join(floors) or "none"])
        records.append({"metric": metric, **entry, "floors": ", ".join(entry["floors"])})
    caption = (
        "The trivial systems that fool each metric. They score at least as well as the human "
        "rewrite, on the same references, or as the best system where no human rewrite has that "
        "score. A metric that one of them fools cannot rank systems by itself."
    )
    header = ["metric", "the score to reach", "floors that reach it"]
    return ReportTable("floors", caption, header, rows, records, len(header), in_terminal=True)


def floor_verdicts(results: AuditResults) -> Iterator[Paragraph]:
    """One paragraph for all the floors, and one for any system above the human rewrite."""
    pairs_of: dict[str, list[Comparison]] = {}
    with_human = []
    for pair in results["floor_comparisons"]:
        if pair["first"] in results["verdict"]["floors"].get(pair["second"], ()):
            if is_yardstick(results["systems"][pair["second"]]["floor"]):
                with_human.append(pair)
            else:
                pairs_of.setdefault(pair["second"], []).append(pair)
    if pairs_of:
        yield _floors(results, pairs_of)
    if ahead := [pair for pair in with_human if pair["beats_floor"]]:
        yield _above_the_human(results, ahead)


def _floors(results: AuditResults, pairs_of: dict[str, list[Comparison]]) -> Paragraph:
    """The floors that the same systems fail to beat share a sentence. The hardest come first."""
    floors_of: dict[tuple[str, ...], list[str]] = {}
    for name, pairs in pairs_of.items():
        behind = tuple(pair["first"] for pair in pairs if not pair["beats_floor"])
        floors_of.setdefault(behind, []).append(name)
    sentences = []
    for behind in sorted(floors_of, key=lambda behind: -len(behind)):
        names = floors_of[behind]
        ahead = [pair["first"] for pair in pairs_of[names[0]] if pair["beats_floor"]]
        floors = [str(results["systems"][name]["floor"]) for name in names]
        sentences.append(_who_beats(results, floors, ahead, list(behind)))
    every_pair = [pair for pairs in pairs_of.values() for pair in pairs]
    tone = "bad" if any(floors_of) else tone_of(results, every_pair)
    return Paragraph(" ".join([*sentences[1:], *_rules(results, pairs_of)]), sentences[0], tone)


def _who_beats(
    results: AuditResults, floors: list[str], ahead: list[str], behind: list[str]
) -> str:
    systems = sum(not system["floor"] for system in results["systems"].values())
    is_everyone = len(ahead) + len(behind) == systems > 1
    each = f"the {listed(floors)} floor{'s' * (len(floors) > 1)}"
    if not behind:
        who = "Every system" if is_everyone else listed(ahead)
        return f"{who} beat{'s' * (is_everyone or len(ahead) == 1)} {each}."
    either = f"the {listed(floors, 'or')} floor"
    if is_everyone and not ahead:
        return f"No system is shown to beat {either}."
    if is_everyone and len(ahead) < len(behind):
        return f"Only {listed(ahead)} {'is' if len(ahead) == 1 else 'are'} shown to beat {each}."
    return f"{listed(behind)} {'is' if len(behind) == 1 else 'are'} not shown to beat {either}."


def _rules(results: AuditResults, pairs_of: dict[str, list[Comparison]]) -> Iterator[str]:
    names_of: dict[tuple[str, ...], list[str]] = {}
    for name, pairs in pairs_of.items():
        names_of.setdefault(tuple(pairs[0]["decided_by"]), []).append(name)
    for metrics, names in names_of.items():
        leading = _earned_gains(results, metrics)
        rule = f"a confidently {' or '.join(leading)}"
        if len(metrics) == 1:
            display, systems = shown(results, metrics[0]), results["systems"]
            bars = [f"{display.number(value_of(systems[n], metrics[0]))} for {n}" for n in names]
            rule += f" than its own: {listed(bars)}"
        elif len(leading) == 1:
            won_by_copying = [m for m in metrics if m in results["verdict"]["copying_wins"]]
            rule += f", and no {' or '.join(shown(results, m).loss for m in won_by_copying)}"
        else:
            rule += ", and no confident loss on another axis"
        which = "a floor" if len(names_of) == 1 else " or ".join(names)
        yield f"Beating {which} takes {rule}."


def _earned_gains(results: AuditResults, metrics: Sequence[str]) -> list[str]:
    return [shown(results, m).gain for m in metrics if m not in results["verdict"]["copying_wins"]]


def _above_the_human(results: AuditResults, pairs: list[Comparison]) -> Paragraph:
    names = [pair["first"] for pair in pairs]
    gains = _earned_gains(results, pairs[0]["decided_by"])
    because = (
        "People reword more freely than these metrics reward"
        if all(shown(results, axis).traits.in_paper for axis in results["axes"])
        else "A metric is no reader"
    )
    return Paragraph(
        f"{because}, so this does not show that a system writes better than a person.",
        f"{listed(names)} {'has' if len(names) == 1 else 'have'} a {' or '.join(gains)} than the "
        "human rewrite.",
        "unsure",
    )

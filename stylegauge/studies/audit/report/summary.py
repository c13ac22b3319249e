"""What opens an audit's report: the verdict, and the caveats that could change it."""

from collections.abc import Iterator
from typing import cast

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed
from stylegauge.studies.audit.checks.protocol import Check, Severity
from stylegauge.studies.audit.floors import FLOORS, is_yardstick
from stylegauge.studies.audit.report.main_table import default_columns
from stylegauge.studies.audit.report.wording import (
    because,
    concerns,
    finding,
    obstacle,
    shown,
    tone_of,
)
from stylegauge.studies.audit.results import AuditResults, Comparison, real_systems, value_of
from stylegauge.text.faults import FAULTS

_MOST_NAMES = 3


def summary(results: AuditResults) -> Paragraph:
    """The findings further down give each of its clauses in full."""
    if reason := obstacle(results):
        return Paragraph(reason["message"], "There is no verdict.", "unsure")
    on_floors, beats_floors = _floors(results)
    sentences = [
        *_systems(results),
        *_on_another_axis(results),
        *on_floors,
        *_below_a_floor(results),
    ] or ["There is no verdict."]
    axis, rows = results["axes"][0], results["test"]["rows"]
    if "common_rows" in results["test"]:
        sentences.append(
            f"The test set is cut to the {counted(rows, 'row')} that every system has."
        )
    sample = results.get("samples", {}).get(axis)
    if results["verdict"]["speaks_for_people"] and sample and sample["rows"] < rows:
        sentences.append(
            f"This rests on a random sample of {sample['rows']:,} of the {rows:,} rows; "
            f"--metric {axis} reads them all."
        )
    pairs, cautions = results["comparisons"], caveats(results)
    best = results["verdict"]["best"]  # a rival's fault does not undo its win
    alarmed = {each["system"] for _, each in concerns(results, Severity.ALARM)}
    if (
        (alarmed & {best, None} if best else alarmed)
        or beats_floors is False
        or _inflating(results)
    ):
        tone = "bad"
    elif cautions or not beats_floors or (pairs and not any(pair["better"] for pair in pairs)):
        tone = "unsure"
    else:
        tone = tone_of(results, pairs)
    return Paragraph(" ".join(sentences[1:]), sentences[0], tone)


def _inflating(results: AuditResults) -> list[str]:
    """The systems whose accuracy is inflated, where that could bear on the verdict."""
    inflation = results["verdict"]["inflation"]
    if not inflation or inflation["is_slight"] or results["verdict"]["speaks_for_people"]:
        return []
    return inflation["systems"]


def _some(names: list[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return listed(names)
    return listed([*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"])


def _systems(results: AuditResults) -> Iterator[str]:
    pairs, verdict = results["comparisons"], results["verdict"]
    if verdict["without_verdict"] == real_systems(results):
        reasons = because(results, pairs or results["floor_comparisons"])
        yield f"There is no verdict, because {reasons}."
    elif len(pairs) == 1:
        yield from _pair(results, pairs[0])
    elif pairs:
        yield _leaders(results)
        if verdict["speaks_for_people"] and (best := verdict["leaders"].get(results["axes"][0])):
            yield _in_plain_words(results, [best[0], *filter(None, [runner_up(results, best[0])])])
        if void := [*verdict["without_verdict"], *verdict["unscored"]]:
            yield f"There is no verdict on {_some(void)}."
        if rest := [
            p for p in pairs if p["withheld"] and not {p["first"], p["second"]} & set(void)
        ]:
            reasons = because(results, rest)
            yield f"There is no verdict on {counted(len(rest), 'pair')}, because {reasons}."
    elif verdict["speaks_for_people"]:
        yield _in_plain_words(results, real_systems(results))


def _in_plain_words(results: AuditResults, names: list[str]) -> str:
    """The estimate for one system, or for two."""
    display = shown(results, axis := results["axes"][0])
    first, *others = (value_of(results["systems"][name], axis) or 0 for name in names)
    against = f", against {others[0]:.0%} for {names[1]}{_lead(results, *names)}" if others else ""
    meaning = display.traits.meaning(bool(results["judge"] and results["judge"]["is_graded"]))
    standing = f" {results['standing'][axis]}" if axis in results["standing"] else ""
    return f"The {display.label} of {names[0]} is {first:.0%}{against}. {meaning}{standing}"


def _on_another_axis(results: AuditResults) -> Iterator[str]:
    """The scores of the best two, where one metric decides and is not our estimate."""
    axis, *others = results["axes"]
    leaders = results["verdict"]["leaders"].get(axis)
    if others or results["verdict"]["speaks_for_people"] or not leaders:
        return
    if rival := runner_up(results, leaders[0]):
        display, systems = shown(results, axis), results["systems"]
        first, second = (
            display.number(value_of(systems[name], axis)) + "%" * (display.scale == 100)
            for name in (leaders[0], rival)
        )
        yield (
            f"The {display.label} of {leaders[0]} is {first}, against {second} for {rival}"
            f"{_lead(results, leaders[0], rival)}."
        )


def _lead(results: AuditResults, first: str, second: str) -> str:
    """How sure the difference is."""
    axis = results["axes"][0]
    pair = next(p for p in results["comparisons"] if {p["first"], p["second"]} == {first, second})
    if axis not in pair["metrics"] or (found := pair["metrics"][axis]["difference"])["low"] is None:
        return ""
    sign, display = 1 if pair["first"] == first else -1, shown(results, axis)
    low, high = sorted(sign * cast(float, end) for end in (found["low"], found["high"]))
    return (
        ", a difference of "
        f"{display.number(sign * found['value'])}{' points' * (display.places == 1)} (95% "
        f"interval: {display.number(low)} to {display.number(high)})"
    )


def runner_up(results: AuditResults, leader: str) -> str | None:
    """The best of the other systems that have a verdict, on the first axis."""
    axis, void = results["axes"][0], [leader, *results["verdict"]["without_verdict"]]
    values = {n: value_of(results["systems"][n], axis) for n in real_systems(results)}
    sign = shown(results, axis).sign
    others = {n: sign * value for n, value in values.items() if value is not None and n not in void}
    return max(others, key=others.__getitem__, default=None)


def _pair(results: AuditResults, pair: Comparison) -> Iterator[str]:
    first, second = pair["first"], pair["second"]
    if pair["better"] == second:
        first, second = second, first
    if pair["withheld"]:
        yield f"There is no verdict, because {because(results, [pair])}."
    elif results["verdict"]["speaks_for_people"]:
        if pair["better"]:
            yield f"{first} is better than {second}."
        else:
            yield f"Neither {first} nor {second} is shown to be better."
        yield _in_plain_words(results, [first, second])
    elif pair["verdict"] == "no_difference":
        axes = " or ".join(shown(results, axis).label for axis in results["axes"])
        yield f"No difference in {axes} is found between {first} and {second}."
    else:
        yield f"Against {second}, {first} has {finding(results, pair, first)}."


def _leaders(results: AuditResults) -> str:
    verdict, systems = results["verdict"], real_systems(results)
    axes_of: dict[tuple[str, ...], list[str]] = {}
    for axis in results["axes"]:
        if names := verdict["leaders"].get(axis):
            display = shown(results, axis)
            axes_of.setdefault(tuple(names), []).append(f"the {display.best} {display.label}")
    among = len(systems) - len(verdict["without_verdict"]) - len(verdict["unscored"])
    # Where all would tie, the tests are silent, which does not make the systems equal.
    clauses = [
        f"none is shown to have {listed(scores)}"
        if len(names) == among
        else f"{_some(list(names))} {'has' if len(names) == 1 else 'tie for'} {listed(scores)}"
        + ", as these texts cannot tell them apart" * (len(names) > 1)
        for names, scores in axes_of.items()
    ]
    which = f"Of the {counted(among, 'system')}" + " with a verdict" * (among < len(systems))
    return f"{which}, {'; '.join(clauses) or 'none can be named as the best'}."


def _floors(results: AuditResults) -> tuple[list[str], bool | None]:
    """What to say, and whether some system beats every floor that it could be tested against."""
    systems, verdict, real = results["systems"], results["verdict"], real_systems(results)
    rivals = [name for name in real if name not in verdict["without_verdict"]]
    trivial = [name for name, s in systems.items() if s["floor"] and not is_yardstick(s["floor"])]
    first = results["axes"][0]
    rivals.sort(key=lambda n: -shown(results, first).sign * (value_of(systems[n], first) or 0))
    tested = {floor: verdict["floors"].get(floor, {}) for floor in trivial}
    names = [name for name in rivals if any(name in beats for beats in tested.values())]
    if not names:
        people_decide = any(shown(results, axis).traits.is_human for axis in results["axes"])
        are_unrated = people_decide and results["ratings"]["rows"].keys().isdisjoint(trivial)
        why = ", which no one rated" * are_unrated
        return [f"No system could be tested against the trivial systems{why}."] * bool(rivals), None
    beaten_by = {
        str(systems[floor]["floor"]): {name for name in names if beats.get(name)}
        for floor, beats in tested.items()
        if beats.keys() & names
    }
    is_everyone = len(names) == len(real)
    if unbeaten := [floor for floor, winners in beaten_by.items() if not winners]:
        who = "No system is" if is_everyone else "No system with a verdict is"
        who = f"{names[0]} is not" if len(names) == 1 else who
        what = f"which are trivial systems, such as {FLOORS[unbeaten[0]].description}"
        what = what if unbeaten[1:] else f"a trivial system: {FLOORS[unbeaten[0]].description}"
        return [f"{who} shown to beat the {listed(unbeaten, 'or')} floor, {what}."], False
    ahead = [name for name in names if all(name in winners for winners in beaten_by.values())]
    every = f"all the trivial systems that were tested ({listed([*beaten_by])})"
    if len(beaten_by) == 1:
        every = f"the one trivial system that was tested ({listed([*beaten_by])})"
    if not ahead:
        return [f"No system is shown to beat {every}."], False
    if len(ahead) == len(names) > 1 and is_everyone:
        return [f"Every system beats {every}."], True
    if len(ahead) == len(names):
        return [f"{_some(ahead)} beat{'s' * (len(ahead) == 1)} {every}."], True
    # A leader that a floor matches must not hide among the systems that go unnamed.
    top = {name for axis in results["axes"] for name in verdict["leaders"].get(axis, [])[:1]}
    text = f"Only {_some(ahead)} {'is' if len(ahead) == 1 else 'are'} shown to beat {every}"
    if len(ahead) > _MOST_NAMES and (behind := [n for n in names if n in top and n not in ahead]):
        text += f", and {_some(behind)} {'is' if len(behind) == 1 else 'are'} not among them"
    return [f"{text}."], True


def _below_a_floor(results: AuditResults) -> Iterator[str]:
    """Not beating a floor may be a tie. Losing to one is worth a sentence of its own."""
    losers: dict[str, list[str]] = {}
    for pair in results["floor_comparisons"] if results["verdict"]["speaks_for_people"] else ():
        floor = str(results["systems"][pair["second"]]["floor"])
        if pair["better"] == pair["second"] and not is_yardstick(floor):
            losers.setdefault(floor, []).append(pair["first"])
    if losers:
        floor, names = max(losers.items(), key=lambda each: len(each[1]))
        yield f"{_some(names)} {'is' if len(names) == 1 else 'are'} even worse than {floor}."


def caveats(results: AuditResults) -> list[Paragraph]:
    """The gravest first, each with its cure. Where there is no verdict, none can change it."""
    return [
        Paragraph(f"{cure[:1].upper()}{cure[1:]}." * bool(cure), f"{clause}.")
        for clause, cure in (() if obstacle(results) else _cautions(results))
    ]


def _cautions(results: AuditResults) -> Iterator[tuple[str, str]]:
    systems = real_systems(results)
    in_view = [shown(results, name).traits for name in results["axes"] + default_columns(results)]

    def of(names: list[str]) -> str:
        if len(names) == len(systems) > 1:
            return " of every system"
        return f" of {_some(names)}" if names else ""

    concerned: dict[Check, list[str]] = {}
    for check, warning in concerns(results, Severity.CAVEAT):
        names = concerned.setdefault(check, [])
        if warning["system"] and warning["system"] not in names:
            names.append(warning["system"])
    for check in sorted(concerned, key=lambda check: -check.severity):
        if check.severity > Severity.CAVEAT or any(map(check.doubts, in_view)):
            clause = check.headline.replace("{of}", of(concerned[check]))
            yield clause[0].upper() + clause[1:], check.advice or check.cure
    if inflated := _inflating(results):
        cure = "report honest accuracy, which counts them as failures"
        yield f"The accuracy{of(inflated)} is inflated by outputs that are no rewrite", cure
    faults_of = results["verdict"]["widespread_faults"]
    systems_with: dict[str, list[str]] = {}
    for name in (name for name in faults_of if name not in inflated):
        kinds = [FAULTS[key].if_widespread for key in faults_of[name]]
        systems_with.setdefault(listed(kinds, "or"), []).append(name)
    for does, names in systems_with.items():
        yield f"Over a fifth of the outputs{of(names)} {does}", "read them in the report"
    if single := [name for name in systems if not results["systems"][name]["run_variance_known"]]:
        who = f"{_some(single)} {'has' if len(single) == 1 else 'have'}"
        who = "Each system has" if len(single) == len(systems) > 1 else who
        distinct = " distinct" * any(len(results["systems"][name]["runs"]) > 1 for name in single)
        cure = 'give three runs or more under one name, as in "mine=runs/*.txt"'
        yield f"{who} only one{distinct} run, so retraining may erase a difference", cure

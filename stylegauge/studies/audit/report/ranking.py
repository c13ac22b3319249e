"""The order of the systems in words, where one metric decides."""

from collections.abc import Iterator
from itertools import pairwise

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import listed
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.report.findings import withheld
from stylegauge.studies.audit.report.metrics import shown
from stylegauge.studies.audit.results import AuditResults, Comparison, value_of


def ranking(results: AuditResults) -> Iterator[Paragraph]:
    """Nothing where several metrics decide, or where there is nothing to put in order."""
    axis, *other_axes = results["axes"]
    if other_axes or axis == "input_bleu":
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
        if not (pair["better"] or withheld(pair))
    ]:
        sentences.append(f"The audit cannot tell {', or '.join(ties)}.")
    # A system without a value has no place in the order, so it casts no doubt on it.
    placed = [pair for names, pair in among.items() if names <= values.keys()]
    if any(map(withheld, placed)):
        sentences.append("Some pairs have no verdict, so this order is in doubt.")
    ranked = ", ".join(f"{name} ({display.number(values[name])})" for name in order)
    end = "highest" if display.higher_is_better else "lowest"
    yield Paragraph(" ".join(sentences), f"By {display.label}, {end} first: {ranked}.")


def _humans_place(results: AuditResults, axis: str, pairs: list[Comparison]) -> str:
    """By the paired differences, as those are on the same references."""
    display, human = shown(results, axis), pairs[0]["second"]
    gaps = {p["first"]: display.sign * p["metrics"][axis]["difference"]["value"] for p in pairs}
    ahead = sorted((name for name in gaps if gaps[name] > 0), key=gaps.__getitem__)
    bar = results.get("floors_let_through", {}).get(axis)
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

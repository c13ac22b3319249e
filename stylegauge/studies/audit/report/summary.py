"""The one paragraph that opens an audit's report: the verdict, and all that qualifies it."""

from collections.abc import Iterator

from stylegauge.metrics.human import HUMAN_METRICS
from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed
from stylegauge.studies.audit.axes import QUALITY
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.report.findings import (
    ALARMING,
    concerns,
    finding,
    obstacle,
    quality_decides,
    tone_of,
    withheld,
)
from stylegauge.studies.audit.report.leaders import doubts, leaders, real_systems, without_verdict
from stylegauge.studies.audit.report.metrics import shown
from stylegauge.studies.audit.report.verdict import WITHHELD, inflated_systems, widespread_faults
from stylegauge.studies.audit.results import AuditResults, Comparison, score_of, value_of

_MOST_NAMES = 3
# Each warning in a clause, the gravest first. {of} names the systems that it concerns, if any.
_WARNINGS = {
    "misaligned": "the outputs{of} seem not to line up with the test set",
    "wrapped": "the texts{of} hold more than the rewrites",
    "metric_misleads": "a floor outscores the human rewrite, so a good score here does not mean a "
    "good rewrite",
    "gamed_axis": "the verdict rests on an accuracy{of} that is gamed",
    "other_outputs_rated": "some rated outputs{of} are not the audited ones",
    "runaway": "runaway outputs{of} move the scores",
    "equals_references": "the outputs{of} are the references",
    "no_value": "a metric has no value on the outputs{of}",
    "instructs_rater": "some outputs{of} tell the rater what to answer",
    "rubric_gaps": "the model's ratings{of} have gaps",
    "rubric_style_names": "the rating model was given codes in place of the styles' names",
    "rubric_constant": "the rating model gives every output the same rating",
    "rubric_sampled": "the model's ratings are random draws",
    "rates_itself": "the outputs{of} were rated by the model that wrote them",
    "faulty_replies": "some replies{of} are refusals, empty or cut off",
    "one_prompt": "the scores{of} hold for one wording of the prompt",
    "few_prompts": "the intervals{of} rest on only two prompts",
    "rating_gaps": "some ratings are missing",
    "failed_checks": "some raters failed attention checks",
    "aspects_missing": "not every aspect was rated",
    "ratings_left_out": "some ratings are left out",
    "not_rated": "no one rated the outputs{of}",
    "few_ratings": "few outputs{of} were rated",
    "few_raters": "there are few raters",
    "one_run_rated": "only one run{of} was rated",
    "different_rows_rated": "the systems were rated on different rows",
    "tokenisation": "the casing or tokenisation{of} distorts BLEU",
    "identical_runs": "some runs{of} are identical",
    "no_judge": "there is no judge of style",
    "judge_fails": "the judge of style fails its test on these texts",
    "not_english": "some metrics know only English, and the texts are in another language",
    "models_unavailable": "the models of quality could not be downloaded",
    "weak_judge": "the judge of style is often wrong on text that people wrote",
    "sources_have_style": "many sources seem to have the target style already",
    "judge_reads_surface": "the judge is swayed by capitals and punctuation",
    "judge_untested": "the judge is untested",
    "no_references": "there are no references",
    "some_references_missing": "some rows have no reference",
    "no_keywords_floor": "the hardest floors are missing",
    "few_rows": "the test set is small",
    "notice": "there are further warnings below",
}


def summary(results: AuditResults) -> Paragraph:
    """The findings further down give each of its clauses in full."""
    if reason := obstacle(results):
        return Paragraph(reason["message"], "There is no verdict.", "unsure")
    on_floors, beats_floors = _floors(results)
    sentences = [*_systems(results), *on_floors] or ["There is no verdict."]
    cautions = list(_cautions(results))
    codes = {warning["code"] for warning in results["warnings"]}
    if "common_rows" in codes:
        rows = counted(results["test"]["rows"], "row")
        sentences.append(f"The test set is cut to the {rows} that every system has.")
    sample, whole = results.get("samples", {}).get(QUALITY), results["test"]["rows"]
    if quality_decides(results) and sample and sample["rows"] < whole:
        sentences.append(
            f"This rests on a random sample of {sample['rows']:,} of the {whole:,} rows; "
            "--metric quality reads them all."
        )
    if cautions:
        sentences.append(f"Take care: {'; '.join(cautions)}.")
    pairs = results["comparisons"]
    if codes & set(ALARMING) or beats_floors is False or _inflating(results):
        tone = "bad"
    elif cautions or not beats_floors or (pairs and not any(pair["better"] for pair in pairs)):
        tone = "unsure"
    else:
        tone = tone_of(results, pairs)
    return Paragraph(" ".join(sentences[1:]), sentences[0], tone)


def _inflating(results: AuditResults) -> list[str]:
    """The systems whose accuracy is inflated, where that could bear on the verdict."""
    return [] if quality_decides(results) else inflated_systems(results)


def _some(names: list[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return listed(names)
    return listed([*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"])


def _systems(results: AuditResults) -> Iterator[str]:
    pairs, void = results["comparisons"], without_verdict(results)
    if len(void) == len(real_systems(results)):
        yield f"There is no verdict, because {_because(results, pairs)}."
    elif len(pairs) == 1:
        yield from _pair(results, pairs[0])
    elif pairs:
        yield from _leaders(results)
        if quality_decides(results) and (best := leaders(results, QUALITY)):
            yield _in_plain_words(results, best[:1])
        if void := [*void, *_unscored(results, void)]:
            yield f"There is no verdict on {_some(void)}."
        rest = [p for p in pairs if withheld(p) and not {p["first"], p["second"]} & set(void)]
        if rest:
            because = _because(results, rest)
            yield f"There is no verdict on {counted(len(rest), 'pair')}, because {because}."
    elif quality_decides(results):
        yield _in_plain_words(results, real_systems(results))


def _in_plain_words(results: AuditResults, names: list[str]) -> str:
    """The quality of one system, or of two."""
    first, *others = (value_of(results["systems"][name], QUALITY) or 0 for name in names)
    against = f", against {others[0]:.0%} for {names[1]}" if others else ""
    meaning = "often a person would accept a rewrite as having the style, keeping the content and "
    meaning += "reading well"
    if results["judge"] and results["judge"].get("is_graded"):
        meaning = "well a person would rate a rewrite for being simpler, keeping the content and "
        meaning += "reading well; even a copy gets some credit"
    return f"The quality of {names[0]} is {first:.0%}{against}. Quality estimates how {meaning}."


def _unscored(results: AuditResults, void: list[str]) -> list[str]:
    """Further systems that have no value on any axis, such as those that no one rated."""
    return [
        name
        for name in real_systems(results)
        if name not in void
        and not any(score_of(results["systems"][name], a) for a in results["axes"])
    ]


def _because(results: AuditResults, pairs: list[Comparison]) -> str:
    reasons = (
        WITHHELD.get(code, f"of the warning {code}")
        for pair in pairs or results["floor_comparisons"]
        for code in doubts(results, pair) or withheld(pair)
    )
    return listed(list(dict.fromkeys(reasons)))


def _pair(results: AuditResults, pair: Comparison) -> Iterator[str]:
    first, second = pair["first"], pair["second"]
    if pair["better"] == second:
        first, second = second, first
    if withheld(pair):
        yield f"There is no verdict, because {_because(results, [pair])}."
    elif quality_decides(results):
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


def _leaders(results: AuditResults) -> Iterator[str]:
    axes_of: dict[tuple[str, ...], list[str]] = {}
    for axis in results["axes"]:
        if names := leaders(results, axis):
            display = shown(results, axis)
            end = "highest" if display.higher_is_better else "lowest"
            axes_of.setdefault(tuple(names), []).append(f"the {end} {display.label}")
    systems, void = real_systems(results), without_verdict(results)
    among = len(systems) - len(void) - len(_unscored(results, void))
    # Where all would tie, the tests are silent, which does not make the systems equal.
    clauses = [
        f"none is shown to have {listed(scores)}"
        if len(names) == among
        else f"{_some(list(names))} {'has' if len(names) == 1 else 'tie for'} {listed(scores)}"
        for names, scores in axes_of.items()
    ]
    which = f"Of the {counted(among, 'system')}" + " with a verdict" * (among < len(systems))
    yield f"{which}, {'; '.join(clauses) or 'none can be named as the best'}."


def _floors(results: AuditResults) -> tuple[list[str], bool | None]:
    """What to say, and whether some system beats every floor that it could be tested against."""
    systems, void = results["systems"], without_verdict(results)
    pairs = [
        pair
        for pair in results["floor_comparisons"]
        if not is_yardstick(systems[pair["second"]]["floor"]) and pair["first"] not in void
    ]
    tested = [p for p in pairs if p["beats_floor"] is not None and not doubts(results, p)]
    if not tested:
        rated = results["ratings"]["rows"] if "ratings" in results else {}
        people_decide = bool(rated) and any(axis in HUMAN_METRICS for axis in results["axes"])
        are_unrated = people_decide and not any(pair["second"] in rated for pair in pairs)
        why = ", which no one rated" * are_unrated
        return [f"No system could be tested against the floors{why}."] * bool(pairs), None
    names = list(dict.fromkeys(pair["first"] for pair in tested))
    floors = list(dict.fromkeys(pair["second"] for pair in tested))
    wins = {(pair["first"], pair["second"]) for pair in tested if pair["beats_floor"]}
    ahead = [name for name in names if all((name, floor) in wins for floor in floors)]
    unbeaten = [floor for floor in floors if not any((name, floor) in wins for name in names)]
    is_everyone = len(names) == len(real_systems(results))
    if unbeaten:
        kinds = [str(systems[floor]["floor"]) for floor in unbeaten]
        either = " or ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))
        who = "No system is" if is_everyone else "No system with a verdict is"
        who = f"{names[0]} is not" if len(names) == 1 else who
        trivial = "a trivial system" if len(kinds) == 1 else "which are trivial systems"
        return [f"{who} shown to beat the {either} floor, {trivial}."], False
    kinds = [str(systems[floor]["floor"]) for floor in floors]
    every = f"all the trivial systems that were tested ({listed(kinds)})"
    if len(kinds) == 1:
        every = f"the one trivial system that was tested ({kinds[0]})"
    if not ahead:
        return [f"No system is shown to beat {every}."], False
    if len(ahead) == len(names) > 1 and is_everyone:
        return [f"Every system beats {every}."], True
    if len(ahead) == len(names):
        return [f"{_some(ahead)} beat{'s' * (len(ahead) == 1)} {every}."], True
    # A leader that a floor matches must not hide among the systems that go unnamed.
    top = {name for axis in results["axes"] for name in leaders(results, axis)[:1]}
    text = f"Only {_some(ahead)} {'is' if len(ahead) == 1 else 'are'} shown to beat {every}"
    if len(ahead) > _MOST_NAMES and (behind := [n for n in names if n in top and n not in ahead]):
        text += f", and {_some(behind)} {'is' if len(behind) == 1 else 'are'} not among them"
    return [f"{text}."], True


def _cautions(results: AuditResults) -> Iterator[str]:
    systems = real_systems(results)

    def of(names: list[str]) -> str:
        if len(names) == len(systems) > 1:
            return " of every system"
        return f" of {_some(names)}" if names else ""

    concerned: dict[str, list[str]] = {}
    for warning in results["warnings"]:
        names = concerned.setdefault(warning["code"], [])
        if warning["system"] and warning["system"] not in names:
            names.append(warning["system"])
    for code in concerns(results, _WARNINGS):
        if code in concerned:
            yield _WARNINGS[code].format(of=of(concerned[code]))
    if inflated := _inflating(results):
        yield f"the accuracy{of(inflated)} is inflated by outputs that are no rewrite"
    faulty = dict.fromkeys(name for name, *_ in widespread_faults(results) if name not in inflated)
    if faulty:
        yield f"over a fifth of the outputs{of(list(faulty))} have a fault"
    if single := [name for name in systems if not results["systems"][name]["run_variance_known"]]:
        who = f"{_some(single)} {'has' if len(single) == 1 else 'have'}"
        who = "each system has" if len(single) == len(systems) > 1 else who
        distinct = " distinct" * any(len(results["systems"][name]["runs"]) > 1 for name in single)
        yield f"{who} only one{distinct} run, so retraining may erase a difference"
    if others := [code for code in concerned if code not in (*_WARNINGS, "common_rows")]:
        yield f"see the warning{'s' * (len(others) > 1)} {listed(others)} below"

"""What people's ratings leave out, and what they cannot show."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from stylegauge.files.ratings import Line
from stylegauge.render.numbers import listed
from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.ratings.doubts import doubts
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.results import Comparison

_FEW_SOURCES = 30
_MOST_FILES = 30
_Find = Callable[[People, Evidence], Iterator[Finding]]


def _declared(
    code: str, headline: str, cure: str = "", because: str = "", advice: str = ""
) -> Check:
    """One with a `because` withholds the verdicts for which `doubts` gives its code."""

    def withholds(evidence: Evidence, pair: Comparison, _: Sequence[Finding]) -> bool:
        people, groups = evidence.people, evidence.task.groups
        return any(
            people and code in doubts(pair, people, axis, groups)
            for axis in evidence.contest.axes
            if axis in pair["metrics"] and evidence.metrics[axis].is_human
        )

    effect = withholds if because else None
    return Check(
        code, Severity.CAVEAT, headline, cure, effect, because, advice, lambda m: m.is_human
    )


def _check(
    code: str, headline: str, cure: str = "", because: str = "", advice: str = ""
) -> Callable[[_Find], Check]:
    """It finds nothing in an audit without ratings."""
    declared = _declared(code, headline, cure, because, advice)
    return lambda find: declared(lambda each: find(each.people, each) if each.people else ())


def _from(lines: Sequence[Line]) -> str:
    return f"{len(lines):,}, first at {lines[0].file}, {lines[0].position}"


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - _MOST_FILES:,} more"] * (len(names) > _MOST_FILES)
    return listed([*names[:_MOST_FILES], *more])


@_check(
    "other_outputs_rated",
    "some rated outputs{of} are not the audited ones",
    because="people rated other outputs than these",
    advice="audit the outputs that were rated",
)
def other_outputs_rated(people: People, evidence: Evidence) -> Iterator[Finding]:
    for name, sources in people.packets.changed.items():
        # A floor is in no packet, even where it equals an output of a system that is left out.
        if name in evidence.outputs or is_yardstick(evidence.contest.floors.get(name)):
            text = (
                f"For {sources:,} of the rated sources, its output is not the one in the packets, "
                "so it gets no ratings."
            )
            yield Finding(text, name, cure="give the outputs that `stylegauge rate` was given")
    for name, (lines, count) in people.other_texts.items():
        then = (
            "They are counted, but give no verdict. Audit the outputs that were rated."
            if people.was_rated_elsewhere(name)
            else "They are counted, and a lead must hold whatever its own outputs would have got."
        )
        text = (
            f"Of its {count:,} ratings, some quote an output that is not the one in this audit "
            f"({_from(lines)}). {then}"
        )
        yield Finding(text, name)


@_check(
    "rating_gaps",
    "some ratings are missing",
    cure="have them filled in, and remove the lines that no one was asked to rate",
    because="the ratings that people did not give could account for the lead",
)
def rating_gaps(people: People, _: Evidence) -> Iterator[Finding]:
    lines = [line for line in people.files.lines if line.keys.get("system", line.keys.get("item"))]
    filled = {(line.file, line.keys.get("rater", "")) for line in lines if line.values}
    idle = Counter((line.file, line.keys.get("rater", "")) for line in lines)
    if blank := [
        f"{file} ({count:,} line{'s' * (count > 1)}{f' of {rater[:40]}' * bool(rater)})"
        for (file, rater), count in sorted(idle.items())
        if (file, rater) not in filled
    ]:
        yield Finding(f"Nothing is filled in: {_some(blank)}.", cure="")
    asked = [*people.judgements, *people.skipped]
    counts = Counter(each.match.line.file for each in asked)
    with_gaps = Counter(each.match.line.file for each in asked if each.blank)
    if files := [f"{f} ({n:,} of {counts[f]:,} outputs)" for f, n in sorted(with_gaps.items())]:
        yield Finding(
            f"Ratings are missing, wholly or in part, in {_some(files)}. A lead gives a verdict "
            "only if it holds whatever they would have been."
        )


@_check(
    "failed_checks",
    "some raters failed attention checks",
    cure="to see the results without them, leave their files out of --ratings",
    because="the lead comes from raters who failed attention checks",
)
def failed_checks(people: People, _: Evidence) -> Iterator[Finding]:
    if failed := [
        f"{rater[:40]} ({passed.count(False)} of {len(passed)})"
        for rater, passed in people.checks.items()
        if not all(passed)
    ]:
        yield Finding(
            f"Attention checks were failed by {listed(failed)}. Their ratings are counted, but "
            "the other raters must bear out a lead."
        )


DIFFERENT_RATERS = _declared(
    "different_raters",
    "the systems had different raters",
    because="one of them had a single rater, who never saw the other",
    advice="let each rater see every system",
)


@_check(
    "aspects_missing",
    "not every aspect was rated",
    advice="have style, content and fluency all rated",
)
def aspects_missing(people: People, _: Evidence) -> Iterator[Finding]:
    if blank := [a for a in sorted(people.files.aspects) if f"human_{a}" not in people.metrics]:
        yield Finding(f"No one rated {listed(blank)}, though the ratings have a column for it.")
    needs = people.success_needs
    if people.success is None:
        yield Finding(
            f"No rater gave one output all of {listed(needs)}, so there is no success rate."
        )
    elif "overall" not in needs and not {"style", "content"} <= set(needs):
        cheat = "a sentence about something else" if "style" in needs else "a copy of the input"
        was = "was" if len(needs) == 1 else "were"
        yield Finding(f"Only {listed(needs)} {was} rated, so {cheat} can count as a success.")


@_check("ratings_left_out", "some ratings are left out", advice="see which with --verbose")
def ratings_left_out(people: People, _: Evidence) -> Iterator[Finding]:
    files = people.files
    if files.other_files:
        names = _some(files.other_files)
        yield Finding(f"These files are no tables of ratings: {names}. {files.advice}")
    if further := [repr(name[:40]) for name in sorted(files.further_ratings)]:
        yield Finding(
            f"The numbers in {_some(further)} are not used, as a success rests on style, content "
            "and fluency.",
            cure="to use a column, give --column ASPECT=NAME",
        )
    if others := {name: lines for name, lines in people.left_out.items() if name is not None}:
        lines = [line for each in others.values() for line in each]
        yield Finding(
            f"The ratings of {listed([name[:60] for name in others])} ({_from(lines)}) are left "
            "out, because this audit has no system of that name.",
            cure="to use them, give NAME=PATH",
        )
    of_dropped_rows = [*people.left_out.get(None, []), *people.packets.of_dropped_rows]
    for dropped, what in (
        (files.rejected, "assignments that were rejected on MTurk"),
        (of_dropped_rows, "rows that --common-rows leaves out"),
        (people.packets.of_other_systems, "outputs that no system of this audit wrote"),
    ):
        if dropped:
            yield Finding(f"The ratings of {what} ({_from(dropped)}) are not used.")


@_check("not_rated", "no one rated the outputs{of}", advice="have them rated, or give --axis")
def not_rated(people: People, evidence: Evidence) -> Iterator[Finding]:
    then = "so it gets no verdict. --axis compares all systems on another metric"
    if people.metrics.keys().isdisjoint(evidence.contest.axes):
        then = "and the verdicts rest on automatic metrics"
    for name in evidence.outputs:
        if name not in people.rated:
            yield Finding(f"No one rated this system, {then}.", name)


@_check("few_ratings", "few outputs{of} were rated", advice="have at least 30 rows rated")
def few_ratings(people: People, evidence: Evidence) -> Iterator[Finding]:
    text = f"With under {_FEW_SOURCES} rated rows, its ratings' intervals are rough."
    for name in (name for name in evidence.outputs if name in people.rated):
        if len(set(np.concatenate([r.rows for r in people.rated[name].values()]))) < _FEW_SOURCES:
            yield Finding(text, name)


@_check("few_raters", "there are few raters", advice="ask five or more")
def few_raters(people: People, _: Evidence) -> Iterator[Finding]:
    raters = {each.rater for each in people.judgements}
    if len(raters) == 1:
        who = "The ratings name no rater" if raters == {""} else "There is one rater"
        yield Finding(
            f"{who}, so the intervals and tests do not cover how much raters differ.",
            cure="if a column names them, give --column rater=NAME" * (raters == {""}),
        )
    elif len(raters) == 2:
        yield Finding(
            "Two raters say little of how much raters differ, so the intervals and tests of their "
            "ratings can be very wide.",
            cure="more raters would help more than more sentences",
        )


@_check("one_run_rated", "only one run{of} was rated", advice="have a sample of each run rated")
def one_run_rated(people: People, evidence: Evidence) -> Iterator[Finding]:
    for name, runs in evidence.outputs.items():
        rated = {run for each in people.rated.get(name, {}).values() for run in each.runs}
        if len(runs) > 1 == len(rated):
            yield Finding(
                "Only one of its runs was rated, so its ratings cover no other run.", name
            )


@_check(
    "different_rows_rated",
    "the systems were rated on different rows",
    cure="if each system's rows were drawn at random, give --random-sample",
)
def different_rows_rated(people: People, evidence: Evidence) -> Iterator[Finding]:
    rows = {
        name: set(np.concatenate([each.rows for each in people.asked[name].values()]))
        for name in evidence.outputs
        if name in people.rated and name not in people.randomly_sampled
    }
    for first, second in combinations(rows, 2):
        if rows[first] != rows[second]:
            yield Finding(
                f"The systems were not rated on the same rows: {first} has {len(rows[first]):,} "
                f"and {second} {len(rows[second]):,}, with {len(rows[first] & rows[second]):,} in "
                "common. A lead gives a verdict only if it holds whatever the other rows would "
                "have got."
            )
            return


@_check(
    "fitted_on_ratings",
    "a metric was fitted on these very ratings",
    advice="do not report its agreement with them",
)
def fitted_on_ratings(_: People, evidence: Evidence) -> Iterator[Finding]:
    for metric in evidence.fitted_on_ratings:
        yield Finding(
            f"The metric {metric.name} was fitted on ratings of these very outputs. That flatters "
            "its agreement with the people, and no prediction-powered mean leans on it."
        )

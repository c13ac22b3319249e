"""The warnings about an audit's ratings: what was left out, and what they cannot show."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from stylegauge.files.ratings import Line
from stylegauge.metrics.human import SUCCESS
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.checks import warning
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.ratings.reading import People
from stylegauge.studies.audit.results import AuditWarning

_FEW_SOURCES = 30
_MOST_FILES = 30


def rating_warnings(
    people: People, outputs: Mapping[str, Runs], axes: Sequence[str]
) -> Iterator[AuditWarning]:
    yield from _unread(people)
    yield from _left_out(people)
    yield from _blanks(people)
    yield from _changed(people, outputs)
    yield from _other_texts(people)
    yield from _raters(people)
    yield from _coverage(people, outputs, any(axis in people.metrics for axis in axes))
    needs = people.success_needs
    if SUCCESS not in people.metrics:
        message = f"No rater gave one output all of {in_words(needs)}, so there is no success rate."
        yield warning("aspects_missing", message)
    elif "overall" not in needs and not {"style", "content"} <= set(needs):
        cheat = "a sentence about something else" if "style" in needs else "a copy of the input"
        message = f"Only {in_words(needs)} was rated, so {cheat} can count as a success."
        yield warning("aspects_missing", message.replace(" was ", " were ", len(needs) - 1))


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _from(lines: Sequence[Line]) -> str:
    return f"{len(lines):,}, first at {lines[0].file}, {lines[0].position}"


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - _MOST_FILES:,} more"] * (len(names) > _MOST_FILES)
    return in_words([*names[:_MOST_FILES], *more])


def _unread(people: People) -> Iterator[AuditWarning]:
    files = people.files
    if files.other_files:
        message = (
            f"These files are no tables of ratings: {_some(files.other_files)}. {files.advice}"
        )
        yield warning("ratings_left_out", message)
    if further := [repr(name[:40]) for name in sorted(files.further_ratings)]:
        message = (
            f"The numbers in {_some(further)} are not used, as a success rests on style, content "
            "and fluency. To use a column, give --column ASPECT=NAME."
        )
        yield warning("ratings_left_out", message)
    if blank := [a for a in sorted(files.aspects) if f"human_{a}" not in people.metrics]:
        message = f"No one rated {in_words(blank)}, though the ratings have a column for it."
        yield warning("aspects_missing", message)


def _blanks(people: People) -> Iterator[AuditWarning]:
    lines = [line for line in people.files.lines if line.keys.get("system", line.keys.get("item"))]
    filled = {(line.file, line.keys.get("rater", "")) for line in lines if line.values}
    idle = Counter((line.file, line.keys.get("rater", "")) for line in lines)
    if blank := [
        f"{file} ({count:,} line{'s' * (count > 1)}{f' of {rater[:40]}' * bool(rater)})"
        for (file, rater), count in sorted(idle.items())
        if (file, rater) not in filled
    ]:
        yield warning("rating_gaps", f"Nothing is filled in: {_some(blank)}.")
    asked = [*people.judgements, *people.skipped]
    counts = Counter(each.match.line.file for each in asked)
    with_gaps = Counter(each.match.line.file for each in asked if each.blank)
    if files := [f"{f} ({n:,} of {counts[f]:,} outputs)" for f, n in sorted(with_gaps.items())]:
        message = (
            f"Ratings are missing, wholly or in part, in {_some(files)}. A lead gives a verdict "
            "only if it holds whatever they would have been. Have them filled in, and remove the "
            "lines that no one was asked to rate."
        )
        yield warning("rating_gaps", message)


def _left_out(people: People) -> Iterator[AuditWarning]:
    if others := {name: lines for name, lines in people.left_out.items() if name is not None}:
        lines = [line for each in others.values() for line in each]
        message = (
            f"The ratings of {in_words([name[:60] for name in others])} ({_from(lines)}) are left "
            "out, because this audit has no system of that name. To use them, give NAME=PATH."
        )
        yield warning("ratings_left_out", message)
    of_dropped_rows = [*people.left_out.get(None, []), *people.packets.of_dropped_rows]
    for dropped, what in (
        (people.files.rejected, "assignments that were rejected on MTurk"),
        (of_dropped_rows, "rows that --common-rows leaves out"),
        (people.packets.of_other_systems, "outputs that no system of this audit wrote"),
    ):
        if dropped:
            message = f"The ratings of {what} ({_from(dropped)}) are not used."
            yield warning("ratings_left_out", message)


def _changed(people: People, systems: Collection[str]) -> Iterator[AuditWarning]:
    for name, sources in people.packets.changed.items():
        # A floor is in no packet, even where it equals an output of a system that is left out.
        if name not in systems and not is_yardstick(name.removesuffix(" (floor)")):
            continue
        message = (
            f"For {sources:,} of the rated sources, its output is not the one in the packets, so "
            "it gets no ratings. Give the outputs that `stylegauge rate` was given."
        )
        yield warning("other_outputs_rated", message, name)


def _other_texts(people: People) -> Iterator[AuditWarning]:
    for name, (lines, count) in people.other_texts.items():
        then = (
            "They are counted, but give no verdict. Audit the outputs that were rated."
            if people.was_rated_elsewhere(name)
            else "They are counted, and a lead must hold whatever its own outputs would have got."
        )
        message = (
            f"Of its {count:,} ratings, some quote an output that is not the one in this audit "
            f"({_from(lines)}). {then}"
        )
        yield warning("other_outputs_rated", message, name)


def _raters(people: People) -> Iterator[AuditWarning]:
    if failed := [
        f"{rater[:40]} ({passed.count(False)} of {len(passed)})"
        for rater, passed in people.checks.items()
        if not all(passed)
    ]:
        message = (
            f"Attention checks were failed by {in_words(failed)}. Their ratings are counted, but "
            "the other raters must bear out a lead. To see the results without them, leave their "
            "files out of --ratings."
        )
        yield warning("failed_checks", message)
    raters = {each.rater for each in people.judgements}
    if len(raters) == 1:
        who = "The ratings name no rater" if raters == {""} else "There is one rater"
        message = f"{who}, so the intervals and tests do not cover how much raters differ."
        cure = " If a column names them, give --column rater=NAME." * (raters == {""})
        yield warning("few_raters", message + cure)
    elif len(raters) == 2:
        message = (
            "Two raters say little of how much raters differ, so the intervals and tests of their "
            "ratings can be very wide. More raters would help more than more sentences."
        )
        yield warning("few_raters", message)


def _coverage(people: People, outputs: Mapping[str, Runs], decide: bool) -> Iterator[AuditWarning]:
    rows = {}
    for name, runs in outputs.items():
        if name not in people.rated:
            then = "so it gets no verdict. --axis compares all systems on another metric"
            then = then if decide else "and the verdicts rest on automatic metrics"
            yield warning("not_rated", f"No one rated this system, {then}.", name)
            continue
        ratings = people.rated[name].values()
        rows[name] = set(np.concatenate([each.rows for each in people.asked[name].values()]))
        if len(set(np.concatenate([each.rows for each in ratings]))) < _FEW_SOURCES:
            message = f"With under {_FEW_SOURCES} rated rows, its ratings' intervals are rough."
            yield warning("few_ratings", message, name)
        if len(runs) > 1 == len(set(np.concatenate([each.runs for each in ratings]))):
            message = "Only one of its runs was rated, so its ratings cover no other run."
            yield warning("one_run_rated", message, name)
    chosen = [name for name in rows if name not in people.randomly_sampled]
    for first, second in combinations(chosen, 2):
        if rows[first] != rows[second]:
            message = (
                f"The systems were not rated on the same rows: {first} has {len(rows[first]):,} "
                f"and {second} {len(rows[second]):,}, with {len(rows[first] & rows[second]):,} in "
                "common. A lead gives a verdict only if it holds whatever the other rows would "
                "have got. If each system's rows were drawn at random, give --random-sample."
            )
            yield warning("different_rows_rated", message)
            break

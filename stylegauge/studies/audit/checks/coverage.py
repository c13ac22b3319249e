"""What the test set lacks, and what that costs."""

from collections.abc import Iterator

from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.floors import FLOORS

_FEW_ROWS = 50


@Check(
    "common_rows",
    Severity.NOTE,  # the summary has a sentence of its own for it
    "some rows are left out",
    caption="only the texts that every system rewrote count",
    advice="give every output, and leave out --common-rows",
)
def common_rows(evidence: Evidence) -> Iterator[Finding]:
    task = evidence.task
    if task.whole is None:
        return
    whole = len(task.whole.sources)
    short = sorted((count, name) for name, count in task.rows_by_system.items() if count < whole)
    fewest, name = short[0]
    others = f", and {len(short)} systems in all lack some" * (len(short) > 1)
    lost = sorted(set(task.whole.targets or ()) - set(task.targets or ()))
    yield Finding(
        f"Only the {len(task.sources):,} of {whole:,} test rows that every system has were "
        f"audited: {name} has only {fewest:,}{others}. "
        f"{f'No row into {lost[0]} is left. ' if lost else ''}The scores cannot be compared with "
        "those on the whole test set, and a system that left out the rows that it failed on is "
        "flattered."
    )


@Check(
    "no_references",
    Severity.CAVEAT,
    "there are no references",
    spares_estimate=True,
    advice="give human rewrites with --reference",
)
def no_references(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.task.has_references:
        yield Finding("There are no references, so there is no reference BLEU, G-score or chrF.")


@Check(
    "some_references_missing",
    Severity.CAVEAT,
    "some rows have no reference",
    spares_estimate=True,
    advice="give every row a --reference",
)
def some_references_missing(evidence: Evidence) -> Iterator[Finding]:
    without = sum(not row for row in evidence.task.references)
    if without and evidence.task.has_references:
        yield Finding(
            f"{without:,} rows have no reference. Reference BLEU and chrF leave them out, and "
            "no human rewrite is scored beside the systems."
        )


@Check(
    "no_keywords_floor",
    Severity.CAVEAT,
    "the hardest trivial systems were not tested",
    advice="give --style-examples or a --dataset, from which they learn",
)
def no_learned_floors(evidence: Evidence) -> Iterator[Finding]:
    learning = [name for name, floor in FLOORS.items() if floor.learn]
    if set(learning).isdisjoint(evidence.contest.floors.values()):
        yield Finding(
            f"These floors are missing: {', '.join(learning)}. They need a built-in style in "
            "English, --style-examples, a --dataset with a train split, or a few hundred rows that "
            "have target styles, and either references or both directions."
        )


@Check(
    "few_rows",
    Severity.CAVEAT,
    "the test set is small",
    advice="use 50 rows at least, and a few hundred if you can",
)
def few_rows(evidence: Evidence) -> Iterator[Finding]:
    if (rows := len(evidence.task.sources)) < _FEW_ROWS:
        yield Finding(f"With only {rows} rows, the intervals and p-values are rough.")


# Whatever else the command printed, such as how a file was read.
NOTICE = Check("notice", Severity.NOTE, "the command printed a warning", advice="read it")

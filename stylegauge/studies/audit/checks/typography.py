"""Casing and tokenisation, which move scores without a word being changed."""

from collections.abc import Iterator, Sequence

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.stats.comparison import Test, lead
from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.results import Comparison
from stylegauge.text.bleu import script_problem
from stylegauge.text.form import form_problem

# A lead that keeps more of its size than this has only crossed the line of significance.
_KEPT = 0.5


@Check(
    "tokenisation",
    Severity.DOUBT,
    "the casing or tokenisation{of} distorts BLEU",
    cure="--normalise gives all texts one casing and tokenisation",
    spares_estimate=True,
)
def tokenisation(evidence: Evidence) -> Iterator[Finding]:
    task, options = evidence.task, evidence.options
    references = [text for row in task.references for text in row]
    others, others_name = (references, "references") if references else (task.sources, "sources")
    # A formal rewrite of an informal source is meant to have other capitals.
    lowercase = options.lowercase or (not references and capitals_are_style(task.targets or ()))
    for name, number, outputs in () if options.normalise else evidence.runs():
        if problem := form_problem(outputs, others, others_name, lowercase):
            yield Finding(problem, name, number)
    for tokenizer, rows in evidence.scorer.tokenisation.rows.items():
        problems = (script_problem(texts, tokenizer) for texts in evidence.scorer.task.sides(rows))
        if problem := next(filter(None, problems), None):
            yield Finding(problem, cure="give --tokenize, or --by with a column of languages")


def _lead_vanishes(evidence: Evidence, pair: Comparison, _: Sequence[Finding]) -> bool:
    if evidence.is_obstructed or (again := evidence.in_one_typography) is None:
        return False
    tests = again.comparisons[pair["first"], pair["second"]]["metrics"]
    return any(
        _vanishes(pair["metrics"][name], tests[name])
        for name in pair.get("decided_by", evidence.contest.axes)
        if name in tests and name in pair["metrics"]
    )


def _vanishes(test: Test, again: Test) -> bool:
    sign = lead(test)
    before, after = (sign * each["difference"]["value"] for each in (test, again))
    return sign != 0 and lead(again) != sign and after < _KEPT * before


TYPOGRAPHY = Check(
    "typography",
    Severity.NOTE,
    "the lead vanishes once all texts have one casing and tokenisation, which --normalise gives "
    "them",
    withholds=_lead_vanishes,
    advice="give --normalise",
)

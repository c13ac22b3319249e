"""What looks wrong with the outputs themselves."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity, its_verdicts
from stylegauge.studies.audit.evidence import Texts
from stylegauge.text.form import find_wrapping
from stylegauge.text.mismatch import AlignmentCheck

# Up to this share of a system's rows, wrapped outputs are taken for accidents.
_FEW = 0.2
_LEAKED = 0.9
_check = partial(Check, reads_texts_alone=True)


@_check(
    "misaligned",
    Severity.ALARM,
    "the outputs{of} seem not to line up with the test set",
    withholds=its_verdicts,
    because="outputs seem not to line up with the test set",
    advice="give a line per source, in the same order",
)
def misaligned(texts: Texts) -> Iterator[Finding]:
    alignment = AlignmentCheck(texts.task.sources, texts.task.targets)
    for name, number, outputs in texts.runs():
        if problem := alignment.problem(outputs):
            yield Finding(problem, name, number)


@_check(
    "wrapped",
    Severity.ALARM,
    "the texts{of} have extra material around the rewrites",
    withholds=its_verdicts,
    advice="remove special tokens and a chat model's remarks",
)
def wrapped(texts: Texts) -> Iterator[Finding]:
    sources = texts.task.sources
    references = [text for row in texts.task.references for text in row]
    if references and (wrapping := find_wrapping(references, "references", sources)):
        yield Finding(wrapping.message)
    found = [
        (name, number, wrapping)
        for name, number, outputs in texts.runs()
        if (wrapping := find_wrapping(outputs, "outputs", sources))
    ]
    for name, number, wrapping in found:
        rows = np.any([each.rows for system, _, each in found if system == name], axis=0)
        yield Finding(wrapping.message, name, number, rows=rows if rows.mean() <= _FEW else None)


@_check(
    "equals_references",
    Severity.CAVEAT,
    "the outputs{of} are the references",
    advice="check that the system has not seen the test set",
)
def equals_references(texts: Texts) -> Iterator[Finding]:
    for name, number, outputs in texts.runs():
        share = _share_of_references(outputs, texts.task.references)
        if share > _LEAKED and name not in texts.by_people:
            text = (
                f"{share:.0%} of the outputs are one of the references, word for word. If they are "
                "human rewrites, or the system has seen the test set, its reference BLEU cannot be "
                "compared with others'."
            )
            yield Finding(text, name, number)


def _share_of_references(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    rows = zip(outputs, references, strict=True)
    return sum(output.split() in map(str.split, texts) for output, texts in rows) / len(outputs)


@_check(
    "identical_runs", Severity.CAVEAT, "some runs{of} are identical", advice="give each run once"
)
def identical_runs(texts: Texts) -> Iterator[Finding]:
    """Equal seeds do not narrow the intervals of a system that has several prompts."""
    for name, runs in texts.outputs.items():
        has_prompts = name in texts.prompted and texts.prompted[name].prompt_numbers is not None
        if len(set(map(tuple, runs))) < (2 if has_prompts else len(runs)):
            text = "Some runs are identical. If they are copies, the intervals are too narrow."
            yield Finding(text, name)

"""The audit's warnings: what is missing, and what looks wrong with the input."""

from collections.abc import Iterator
from typing import Any

from stylegauge.core.bleu import script_problem
from stylegauge.core.mismatch import AlignmentCheck, form_problem, wrapper_problem
from stylegauge.studies.audit.scoring import Runs
from stylegauge.studies.audit.task import Task

_WEAK_JUDGE = 0.8
_SURFACE_LOSS = 0.1
_FEW_ROWS = 50


def _warning(code: str, message: str, system: str | None = None) -> dict[str, Any]:
    return {"code": code, "system": system, "message": message}


def run_warnings(systems: dict[str, Runs], task: Task, lowercase: bool) -> Iterator[dict[str, Any]]:
    alignment = AlignmentCheck(task.sources, task.targets)
    references = [text for row in task.references for text in row]
    others, others_name = (references, "references") if references else (task.sources, "sources")
    if references and (problem := wrapper_problem(references, "references", task.sources)):
        yield _warning("wrapped", problem)
    for name, runs in systems.items():
        for number, outputs in enumerate(runs, 1):
            which = f"Run {number}: " if len(runs) > 1 else ""
            if problem := alignment.problem(outputs):
                yield _warning("misaligned", which + problem, name)
            if problem := wrapper_problem(outputs, "outputs", task.sources):
                yield _warning("wrapped", which + problem, name)
            if problem := form_problem(outputs, others, others_name, lowercase):
                yield _warning("tokenisation", which + problem, name)
        if len(set(map(tuple, runs))) < len(runs):
            message = "Some runs are identical. If they are copies, the intervals are too narrow."
            yield _warning("identical_runs", message, name)


def setup_warnings(
    task: Task, judge: dict[str, Any] | None, floors: list[str], tokenizers: dict[str, list[int]]
) -> Iterator[dict[str, Any]]:
    if judge is None:
        message = "There is no judge, so no accuracy. Give --dataset, or --judge with --to."
        yield _warning("no_judge", message)
    else:
        yield from _judge_warnings(judge)
    without = sum(not row for row in task.references)
    if not task.has_references:
        message = "There are no references, so no reference BLEU, G-score, chrF or human floor."
        yield _warning("no_references", message)
    elif without:
        message = (
            f"{without:,} rows have no reference. Reference BLEU and chrF leave them out, and "
            "there is no human floor."
        )
        yield _warning("some_references_missing", message)
    if "keywords" not in floors:
        yield _warning(
            "no_keywords_floor", "The keywords floor needs a --dataset with a train split."
        )
    if len(task.sources) < _FEW_ROWS:
        message = f"With only {len(task.sources)} rows, the intervals and p-values are rough."
        yield _warning("few_rows", message)
    for tokenizer, rows in tokenizers.items():
        problems = (script_problem(texts, tokenizer) for texts in task.sides(rows))
        if problem := next(filter(None, problems), None):
            cure = "Give --tokenize, or --by with a column of languages."
            yield _warning("tokenisation", f"{problem} {cure}")


def _judge_warnings(judge: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if judge["accuracy"] is None:
        yield _warning(
            "judge_untested", "No real text of known style was given to test the judge on."
        )
        return
    accuracy, stripped = judge["accuracy"]["value"], judge["accuracy_stripped"]["value"]
    if accuracy < _WEAK_JUDGE:
        hint = " Check the label map and the target styles." if accuracy < 0.5 else ""
        yield _warning("weak_judge", f"The judge is only {accuracy:.0%} right on real text.{hint}")
    if accuracy - stripped > _SURFACE_LOSS:
        yield _warning(
            "judge_reads_surface",
            f"The judge falls from {accuracy:.0%} to {stripped:.0%} without case and punctuation, "
            "so a system can sway it by changing only those.",
        )

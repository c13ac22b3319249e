"""The audit's warnings: what is missing, and what looks wrong with the input."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.judge_quality import judge_problems
from stylegauge.studies.audit.results import AuditWarning, JudgeQuality
from stylegauge.studies.audit.task import Task
from stylegauge.text.bleu import script_problem
from stylegauge.text.form import find_wrapping, form_problem
from stylegauge.text.mismatch import AlignmentCheck

_FEW_ROWS = 50
_LEAKED = 0.9


def warning(code: str, message: str, system: str | None = None) -> AuditWarning:
    return {"code": code, "system": system, "message": message}


def run_warnings(
    systems: Mapping[str, Runs],
    task: Task,
    lowercase: bool,
    normalise: bool,
    several_prompts: Collection[str] = (),
) -> Iterator[AuditWarning]:
    """The texts are as the user gave them: normalising would hide a wrapper, but not remove it.

    Equal seeds do not narrow the intervals of the systems that have `several_prompts`.
    """
    alignment = AlignmentCheck(task.sources, task.targets)
    references = [text for row in task.references for text in row]
    others, others_name = (references, "references") if references else (task.sources, "sources")
    # A formal rewrite of an informal source is meant to have other capitals.
    lowercase = lowercase or (not references and capitals_are_style(task.targets or ()))
    if references and (wrapping := find_wrapping(references, "references", task.sources)):
        yield warning("wrapped", wrapping.message)
    for name, runs in systems.items():
        for number, outputs in enumerate(runs, 1):
            which = f"Run {number}: " if len(runs) > 1 else ""
            if problem := alignment.problem(outputs):
                yield warning("misaligned", which + problem, name)
            if wrapping := find_wrapping(outputs, "outputs", task.sources):
                yield warning("wrapped", which + wrapping.message, name)
            if not normalise and (problem := form_problem(outputs, others, others_name, lowercase)):
                cure = " --normalise gives all texts one casing and tokenisation."
                yield warning("tokenisation", which + problem + cure, name)
            if (share := _share_of_references(outputs, task)) > _LEAKED:
                message = (
                    f"{which}{share:.0%} of the outputs are one of the references, word for word. "
                    "If they are human rewrites, or the system has seen the test set, its "
                    "reference BLEU cannot be compared with others'."
                )
                yield warning("equals_references", message, name)
        if len(set(map(tuple, runs))) < (2 if name in several_prompts else len(runs)):
            message = "Some runs are identical. If they are copies, the intervals are too narrow."
            yield warning("identical_runs", message, name)


def _share_of_references(outputs: Sequence[str], task: Task) -> float:
    rows = zip(outputs, task.references, strict=True)
    return sum(output.split() in map(str.split, texts) for output, texts in rows) / len(outputs)


def _common_rows(task: Task, whole: int) -> str:
    short = sorted((count, name) for name, count in task.rows_by_system.items() if count < whole)
    fewest, name = short[0]
    who = f"{name} has only {fewest:,}" + (
        f", and {len(short)} systems in all lack some" if short[1:] else ""
    )
    lost = sorted(set(task.whole.targets or ()) - set(task.targets or ())) if task.whole else []
    return (
        f"Only the {len(task.sources):,} of {whole:,} test rows that every system has were "
        f"audited: {who}. {f'No row into {lost[0]} is left. ' if lost else ''}The scores cannot be "
        "compared with those on the whole test set, and a system that left out the rows that it "
        "failed on is flattered."
    )


def setup_warnings(
    task: Task,
    judge: JudgeQuality | None,
    floors: Collection[str],
    tokenizers: Mapping[str, Sequence[int]],
) -> Iterator[AuditWarning]:
    if task.whole:
        yield warning("common_rows", _common_rows(task, len(task.whole.sources)))
    if judge is not None:
        yield from (warning(*problem) for problem in judge_problems(judge, task))
    without = sum(not row for row in task.references)
    if not task.has_references:
        message = "There are no references, so there is no reference BLEU, G-score or chrF."
        yield warning("no_references", message)
    elif without:
        message = (
            f"{without:,} rows have no reference. Reference BLEU and chrF leave them out, and "
            "no human rewrite is scored beside the systems."
        )
        yield warning("some_references_missing", message)
    if "keywords" not in floors:
        missing = ", ".join(name for name, floor in FLOORS.items() if floor.learn)
        message = (
            f"These floors are missing: {missing}. They need a built-in style in English, a "
            "--dataset with a train split, or a few hundred rows that have target styles, and "
            "either references or both directions."
        )
        yield warning("no_keywords_floor", message)
    if len(task.sources) < _FEW_ROWS:
        message = f"With only {len(task.sources)} rows, the intervals and p-values are rough."
        yield warning("few_rows", message)
    for tokenizer, rows in tokenizers.items():
        problems = (script_problem(texts, tokenizer) for texts in task.sides(rows))
        if problem := next(filter(None, problems), None):
            cure = "Give --tokenize, or --by with a column of languages."
            yield warning("tokenisation", f"{problem} {cure}")

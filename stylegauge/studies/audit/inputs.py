"""What the user asked to have audited, read and checked before any scoring."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from stylegauge.arguments import listed
from stylegauge.core.errors import UserError, check_choice
from stylegauge.core.escaping import printable
from stylegauge.core.progress import log
from stylegauge.files.runs import named_sources, read_runs
from stylegauge.files.tables.table import shown
from stylegauge.files.text import without_surrogates
from stylegauge.files.values import ROLES, Columns, Values
from stylegauge.judges.choice import Judge, internal_classifier, load_judge
from stylegauge.studies.audit.scoring import BUILT_IN, Runs
from stylegauge.studies.audit.study import SYMPTOMS
from stylegauge.studies.audit.task import Task, from_dataset
from stylegauge.studies.audit.task_files import from_files

_DEFAULT_MODELS = {
    "perplexity": "distilbert/distilgpt2",
    "similarity": "sentence-transformers/all-MiniLM-L6-v2",
}
# The other keys of a system's results, and the other columns of its rows.
_TAKEN = {
    *BUILT_IN,
    *SYMPTOMS,
    *_DEFAULT_MODELS,
    *("floor", "run_variance_known", "runs", "symptoms", "directions", "attack", "hash"),
    *("system", "run", "row", "source", "output", "target_style", "judged_style", "direction"),
    *("by", "mean_over_by"),
}


def checked_columns(columns: Columns) -> Columns:
    for role in columns:
        check_choice("--column role", role, ROLES)
    return columns


def read_task(
    dataset: Any,
    split: str,
    sources: Any,
    references: list[Any],
    to: str | None,
    to_file: Any,
    columns: Columns,
    by: str | None,
) -> Task:
    if (dataset is None) == (sources is None):
        raise UserError("Give the test set as either --dataset DATASET or --sources FILE.")
    if to is not None and to_file is not None:
        raise UserError("Give either --to or --to-file.")
    if dataset is None:
        return from_files(sources, references, to, to_file, columns, by)
    if references or to is not None or to_file is not None:
        raise UserError("--reference, --to and --to-file go with --sources. A dataset has its own.")
    return from_dataset(dataset, split, by=by)


def read_outputs(systems: Any, task: Task, columns: Columns) -> dict[str, Runs]:
    outputs: dict[str, Runs] = {}
    rows = len(task.sources)
    for name, sources in named_sources(systems).items():
        runs = read_runs(name, sources, task.row_keys, "output", columns)
        for number, run in enumerate(runs, 1):
            if "output" not in columns:
                _check_not_the_sources(run, task)
            log.info(
                printable(f"{name}, run {number} of {len(runs)}: {rows} lines from {run.origin}")
            )
        outputs[name] = [run.texts() for run in runs]
    if not outputs:
        raise UserError("There is nothing to audit. Give at least one system's outputs.")
    return outputs


def _check_not_the_sources(run: Values, task: Task) -> None:
    """A column `text` may be either."""
    if run.table and "source" not in run.keys and sorted(run.lines) == sorted(task.sources):
        raise UserError(
            f"What was taken for the outputs in {run.origin} is the sources. Name the right column "
            f"with --column output=NAME, from: {shown(run.table.columns)}."
        )


def read_scores(
    given: Mapping[str, Any] | Iterable[str] | None,
    outputs: dict[str, Runs],
    task: Task,
    columns: Columns,
) -> dict[str, dict[str, np.ndarray]]:
    """{metric: systems}, or METRIC:NAME=PATH arguments → {metric: {system: [run, row]}}."""
    scores: dict[str, dict[str, np.ndarray]] = {}
    for metric, systems in (given if isinstance(given, Mapping) else _by_metric(given)).items():
        if not isinstance(metric, str) or metric != without_surrogates(metric):
            raise UserError(f"A score's name must be text, not {metric!r}.")
        if metric in _TAKEN:
            raise UserError(
                f"The results already use the name {metric!r}. Name your score otherwise."
            )
        for name, sources in named_sources(systems).items():
            check_choice(f"system for the score {metric}:", name, outputs)
            runs = read_runs(name, sources, task.row_keys, "score", columns)
            if len(runs) != len(outputs[name]):
                raise UserError(
                    f"{name} has {len(outputs[name])} runs, and {metric} scores for {len(runs)}. "
                    "Give them for each run, in the same order."
                )
            scores.setdefault(metric, {})[name] = np.array([_numbers(run) for run in runs])
    return scores


def _by_metric(arguments: Iterable[str] | None) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for argument in listed(arguments):
        metric, colon, rest = argument.partition(":") if isinstance(argument, str) else ("", "", "")
        if not (metric and colon and "=" in rest):
            raise UserError(f"--score takes METRIC:NAME=PATH, not {argument!r}.")
        grouped.setdefault(metric, []).append(rest)
    return grouped


def _numbers(run: Values) -> list[float]:
    numbers = []
    for row, line in enumerate(run.lines):
        try:
            numbers.append(float(line.replace("−", "-") if isinstance(line, str) else line))
        except (TypeError, ValueError, OverflowError):
            numbers.append(math.nan)
        if not math.isfinite(numbers[-1]):
            raise UserError(f"{run.place(row)}: {line!r} is not a number. Write one such as 0.83.")
    return numbers


def load_attacker(
    model: Any, task: Task, judge: Judge | None, label_map: Any, trust_remote_code: bool
) -> Judge:
    if judge is None:
        raise UserError(
            "--attack shows how a judge is fooled. Give --dataset, or --judge with --to."
        )
    if model is None:
        return internal_classifier(task)
    attacker = load_judge(model, task, label_map, trust_remote_code)
    same = attacker and attacker.description["hash"] == judge.description["hash"] is not None
    if attacker is None or same:
        raise UserError("--attack-model must be a classifier other than the judge.")
    return attacker


def load_extras(fluency: Any, similarity: Any, trust_remote_code: bool) -> dict[str, Any]:
    """Each is False, True for the default model, or a model."""
    asked = {"perplexity": fluency, "similarity": similarity}
    if not any(asked.values()):
        return {}
    from stylegauge.studies.audit.model_metrics import Fluency, Similarity

    kinds = {"perplexity": Fluency, "similarity": Similarity}
    return {
        name: kinds[name](_DEFAULT_MODELS[name] if model is True else model, trust_remote_code)
        for name, model in asked.items()
        if model
    }

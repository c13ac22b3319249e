"""Runs of outputs → their faults, and per-row statistics of every metric."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NoReturn

import numpy as np

from stylegauge.errors import UserError
from stylegauge.judges.choice import Judge
from stylegauge.metrics.protocol import Metric, Rewrites, Runs
from stylegauge.metrics.tokenisation import Tokenisation
from stylegauge.progress import activity
from stylegauge.stats.scores import RowScores
from stylegauge.studies.audit.task import Task
from stylegauge.text.bleu import fitting_tokenizer
from stylegauge.text.faults import find_faults

References = Sequence[Sequence[str]]


def choose_tokenizers(task: Task, tokenize: str) -> dict[str, str]:
    """For each value of --by, or for "" where there is none."""

    def fitting(rows: np.ndarray) -> str:
        names = (fitting_tokenizer(texts) for texts in task.sides(rows.tolist()))
        return next((name for name in names if name != "13a"), "13a")

    return {
        part: fitting(rows) if tokenize == "auto" else tokenize
        for part, rows in task.parts_or_whole.items()
    }


class Scorer:
    """Turns runs on one test set into `Rewrites`."""

    def __init__(
        self,
        task: Task,
        judge: Judge | None,
        tokenize: str = "auto",
        lowercase: bool = False,
        sentence_average: bool = False,
    ) -> None:
        self.task, self.judge = task, judge
        self.tokenizer_of = choose_tokenizers(task, tokenize)
        rows: dict[str, list[int]] = {}
        for part, name in self.tokenizer_of.items():
            rows.setdefault(name, []).extend(task.parts_or_whole[part].tolist())
        self.tokenisation = Tokenisation(rows, lowercase, sentence_average)

    @activity("looking for faults in the outputs")
    def examine(self, runs: Runs, references: References) -> Rewrites:
        """With their faults, and no scores yet."""
        task, bleu = self.task, self.tokenisation.sentence_bleu
        per_run = [
            find_faults(run, task.sources, references, task.targets, bleu, task.references)
            for run in runs
        ]
        flags = {name: np.array([run[name] for run in per_run]) for name in per_run[0]}
        return Rewrites(
            runs, task.sources, references, task.targets, self.judge, self.tokenisation, flags
        )


def add_scores(rewrites: Rewrites, metrics: Iterable[Metric]) -> Rewrites:
    """Scores with each metric that is still missing, and has what it needs."""
    available = {"judge": rewrites.judge is not None, "references": any(rewrites.references)}
    for metric in metrics:
        if metric.name not in rewrites.scores and all(available[need] for need in metric.needs):
            with activity(f"scoring {metric.title}"):
                scores = metric.score(_as_declared(rewrites, metric))
            named = scores if isinstance(scores, Mapping) else {metric.name: scores}
            for name in (metric.name, *(name for name in metric.comes_with if name in named)):
                rewrites.scores[name] = _row_scores(name, named.get(name), rewrites)
            rewrites.faults.update(metric.flags(rewrites))
    return rewrites


class _Undeclared(Sequence[Sequence[str]]):
    """Stands in for the references, which a metric must declare to be fair to the human rewrite."""

    def __init__(self, metric: Metric) -> None:
        self._message = f'{metric.name} reads the references. Give it needs = ("references",).'

    def __len__(self, *_: object) -> NoReturn:
        raise UserError(self._message)

    __getitem__ = __len__


def _as_declared(rewrites: Rewrites, metric: Metric) -> Rewrites:
    is_declared = "references" in metric.needs
    return rewrites if is_declared else replace(rewrites, references=_Undeclared(metric))


def with_references(
    rewrites: Rewrites, references: References, metrics: Sequence[Metric]
) -> Rewrites:
    """A copy, in which the metrics that need references are scored against these."""
    stale = {metric.name for metric in metrics if "references" in metric.needs}
    kept = {name: scores for name, scores in rewrites.scores.items() if name not in stale}
    return add_scores(replace(rewrites, references=references, scores=kept), metrics)


def in_form_of(task: Task, rewrites: Rewrites, metrics: Sequence[Metric]) -> Rewrites:
    """A copy, scored on `metrics` alone, with every text in the form that `task` has."""
    runs, references = (list(map(task.as_scored, e)) for e in (rewrites.runs, rewrites.references))
    changed = replace(rewrites, runs=runs, sources=task.sources, references=references, scores={})
    return add_scores(changed, metrics)


def on_floor_rows(rewrites: Rewrites, metrics: Iterable[Metric]) -> Rewrites:
    """A copy, in which a metric that read a sample keeps only the rows that the floors have too."""
    scores = dict(rewrites.scores)
    for metric in metrics:
        if metric.sample is None:
            continue
        kept = np.isin(np.arange(len(rewrites.sources)), metric.sample.floor_rows)
        if (values := metric.beside_floors(rewrites)) is not None:
            scores[metric.name] = _row_scores(metric.name, values, rewrites)
        for name in (metric.name, *metric.comes_with):
            statistics = scores[name].statistics * kept[:, None]
            scores[name] = replace(scores[name], statistics=statistics)
    return replace(rewrites, scores=scores)


def take_runs(rewrites: Rewrites, runs: slice) -> Rewrites:
    """One system's share of what was scored together."""
    return replace(
        rewrites,
        runs=rewrites.runs[runs],
        faults={name: flags[runs] for name, flags in rewrites.faults.items()},
        scores={name: scores.take(runs) for name, scores in rewrites.scores.items()},
    )


def _row_scores(name: str, scores: object, rewrites: Rewrites) -> RowScores:
    shape = (len(rewrites.runs), len(rewrites.sources))
    if isinstance(scores, RowScores):
        return scores
    try:
        values = np.array(scores, float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != shape or np.isinf(values).any():
        raise UserError(
            f"The metric {name} must give a list for each of the {shape[0]} runs, with a "
            f"finite number or NaN for each of the {shape[1]} rows."
        )
    return RowScores.mean_of(np.nan_to_num(values), ~np.isnan(values))

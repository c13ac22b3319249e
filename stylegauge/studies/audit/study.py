"""The audit: scores with intervals, comparisons, warnings and per-sentence rows."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from stylegauge.arguments import pairs
from stylegauge.core.comparison import pareto_front
from stylegauge.core.errors import UserError, check_choice
from stylegauge.core.intervals import RESAMPLES
from stylegauge.core.progress import Countdown
from stylegauge.core.scores import RowScores
from stylegauge.core.version import versions
from stylegauge.judges.choice import Judge, internal_classifier, load_judge
from stylegauge.metrics import METRICS
from stylegauge.metrics.choice import choose_metrics
from stylegauge.metrics.protocol import Metric, Rewrites, Runs, UsersScore
from stylegauge.studies.audit import inputs, verdicts
from stylegauge.studies.audit.attack import attack_curves
from stylegauge.studies.audit.checks import run_warnings, setup_warnings, warning
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.floors import floor_outputs
from stylegauge.studies.audit.judge_quality import judge_quality
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.pairs import Field
from stylegauge.studies.audit.results import (
    RESULTS_FORMAT,
    AuditResults,
    By,
    JudgeResults,
    Settings,
)
from stylegauge.studies.audit.scoring import Scorer, add_scores, take_runs, with_references
from stylegauge.studies.audit.summaries import row_table, summarise
from stylegauge.studies.audit.task import Task

if TYPE_CHECKING:
    import pyarrow as pa


class Audit:
    """Making one checks the options and the models, so that a mistake shows before slow work.

    `run_counts` says how many runs each system will have.
    """

    def __init__(self, task: Task, options: AuditOptions, run_counts: Mapping[str, int]) -> None:
        self.task, self.options = task, options
        self._floors: dict[str, str] = {}
        self._floor_outputs = floor_outputs(task)
        for floor in self._floor_outputs:
            name = floor
            while name in run_counts:
                name += " (floor)"
            self._floors[name] = floor
        if options.baseline is not None:
            check_choice("--baseline", options.baseline, [*run_counts, *self._floors])
        self._users_scores = inputs.read_scores(options, run_counts, task)
        self._label_map = pairs("--label-map", "LABEL=STYLE", options.label_map) or None
        self.judge = load_judge(options.judge, task, self._label_map, options.trust_remote_code)
        self.scorer = Scorer(
            task, self.judge, options.tokenize, options.lowercase, options.sentence_bleu
        )
        self.metrics = self._load_metrics()
        wants_attack = options.attack or options.attack_model or options.attack_batch
        self.attacker = self._load_attacker() if wants_attack else None

    def _load_metrics(self) -> list[Metric]:
        available = {"judge": self.judge is not None, "references": self.task.has_references}
        chosen = choose_metrics(
            self.options.asked_metrics(), [need for need, is_met in available.items() if is_met]
        )
        users = [metric.name for metric, _ in chosen if not _is_built_in(metric)]
        inputs.check_names([*users, *self._users_scores])
        for metric, model in chosen:
            if model is not None:
                metric.load(model, self.options.trust_remote_code)
        return [metric for metric, _ in chosen]

    def _load_attacker(self) -> Judge:
        if self.judge is None:
            raise UserError(
                "--attack shows how a judge is fooled. Give --dataset, or --judge with --to."
            )
        if (model := self.options.attack_model) is None:
            return internal_classifier(self.task)
        attacker = load_judge(model, self.task, self._label_map, self.options.trust_remote_code)
        if attacker is None or (
            attacker.description["hash"] == self.judge.description["hash"] is not None
        ):
            raise UserError("--attack-model must be a classifier other than the judge.")
        return attacker

    def run(
        self, outputs: Mapping[str, Runs], sharing_starts: Collection[str] = ()
    ) -> tuple[AuditResults, Callable[[], "pa.Table"]]:
        """The results, and a function for the table of rows, as Arrow is slow to import.

        Run n of all the systems in `sharing_starts` went on from one checkpoint.
        """
        task, options, systems = self.task, self.options, self._score(outputs)
        real = {name: systems[name] for name in outputs}
        axes = verdicts.choose_axes(real, task.has_references)
        scoring = [*self.metrics, *verdicts.floor_metrics(axes)]
        for rewrites in systems.values():
            add_scores(rewrites, scoring)
        metrics = {metric.name: metric for metric in scoring}
        metrics |= {name: UsersScore(name) for name in self._users_scores}
        bootstrap = Bootstrap(task, metrics, options.seed)
        beside_human = {
            name: with_references(rewrites, task.other_references, scoring)
            for name, rewrites in systems.items()
            if "human" in self._floor_outputs
        }

        def field_on(rows: np.ndarray | None) -> Field:
            measured = bootstrap.measure(systems, rows)
            for name in sharing_starts:
                measured[name] = {
                    m: replace(each, shares_starts=True) for m, each in measured[name].items()
                }
            on_equal_terms, items = (
                bootstrap.measure(beside_human, rows),
                int(task.groups.max()) + 1,
            )
            return Field(measured, on_equal_terms, self._floors, axes, items)

        field = field_on(None)
        summaries = summarise(systems, self._floors, field.measured, bootstrap)
        if self.attacker is not None:
            countdown = Countdown(len(outputs))
            for name, runs in outputs.items():
                summaries[name]["attack"] = attack_curves(
                    runs, self.scorer, self.attacker, options.attack_batch, options.seed
                )
                countdown.step(f"attacked {name}")
        judge = None
        if self.judge is not None:
            judge = cast(
                JudgeResults, {**self.judge.description, **judge_quality(self.judge, task)}
            )
        warnings = [
            *run_warnings(outputs, task, options.lowercase),
            *verdicts.runaway_warnings(real, metrics[axes[-1]]),
            *(
                warning("no_value", f"{metric.title} has no value on any output.", name)
                for name in outputs
                for metric in self.metrics
                if metric.name not in field.measured[name]
            ),
            *verdicts.misleading_metrics(field, metrics),
            *setup_warnings(task, judge, self._floor_outputs, self.scorer.tokenisation.rows),
        ]
        comparisons, floor_comparisons = verdicts.conclude(field, field_on, warnings, real)
        for pair in (*comparisons, *floor_comparisons):
            sides = summaries[pair["first"]], summaries[pair["second"]]
            pair["run_variance_known"] = all(side["run_variance_known"] for side in sides)
        deciding = [] if axes == ["input_bleu"] else axes
        example = next(iter(real.values()))
        results: AuditResults = {
            "kind": "audit",
            "format": RESULTS_FORMAT,
            "versions": versions(),
            "settings": self._settings(),
            "test": task.describe(),
            "by": self._describe_parts(),
            "judge": judge,
            "attacker": self.attacker.description if self.attacker else None,
            "signatures": {m.name: text for m in self.metrics if (text := m.signature(example))},
            "metrics": [m for m in metrics if any(m in each for each in field.measured.values())],
            "axes": axes,
            "systems": summaries,
            "pareto_front": pareto_front(
                {name: [field.measured[name][a].value for a in deciding] for name in outputs}
            ),
            "comparisons": comparisons,
            "floor_comparisons": floor_comparisons,
            "warnings": warnings,
        }
        if users := {m.name: m.display() for m in scoring if not _is_built_in(m)}:
            results["own_metrics"] = users
        return results, partial(row_table, systems, metrics)

    def _score(self, outputs: Mapping[str, Runs]) -> dict[str, Rewrites]:
        """All runs go to a metric together, so that its model sees each text once."""
        runs = {**outputs, **{n: [self._floor_outputs[f]] for n, f in self._floors.items()}}
        human = [name for name, floor in self._floors.items() if floor == "human"]
        systems = {}
        for names, references in (
            ([name for name in runs if name not in human], self.task.references),
            (human, self.task.other_references),
        ):
            if names:
                stacked = self.scorer.examine([run for n in names for run in runs[n]], references)
                add_scores(stacked, self.metrics)
                ends = np.cumsum([len(runs[name]) for name in names])
                for name, end in zip(names, ends, strict=True):
                    systems[name] = take_runs(stacked, slice(end - len(runs[name]), end))
        for metric, values in self._users_scores.items():
            for name in values:
                systems[name].scores[metric] = RowScores.mean_of(values[name])
        return systems

    def _settings(self) -> Settings:
        options = self.options
        settings: Settings = {
            "baseline": options.baseline,
            "tokenize": options.tokenize,
            "lowercase": options.lowercase,
            "sentence_bleu": options.sentence_bleu,
            "attack_batch": options.attack_batch,
            "seed": options.seed,
            "resamples": RESAMPLES,
        }
        models = {f"{m.name}_model": m.model_name for m in self.metrics if m.model_name}
        return cast(Settings, settings | models)

    def _describe_parts(self) -> By | None:
        if self.task.by is None:
            return None
        return {
            "column": self.task.by[0],
            "values": {
                name: {"rows": len(rows), "tokenize": self.scorer.tokenizer_of[name]}
                for name, rows in self.task.parts.items()
            },
        }


def _is_built_in(metric: Metric) -> bool:
    return METRICS.get(metric.name) is type(metric)

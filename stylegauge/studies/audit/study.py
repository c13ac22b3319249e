"""The audit: scores with intervals, comparisons, warnings and per-sentence rows."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from stylegauge.arguments import pairs
from stylegauge.core.errors import UserError, check_choice
from stylegauge.core.intervals import RESAMPLES
from stylegauge.core.progress import Countdown
from stylegauge.core.scores import RowScores
from stylegauge.core.version import versions
from stylegauge.judges.choice import Judge, internal_classifier, load_judge
from stylegauge.metrics import METRICS
from stylegauge.metrics.choice import choose_metrics
from stylegauge.metrics.protocol import Metric, Rewrites, Runs, UsersScore, Workload
from stylegauge.studies.audit import inputs, verdicts
from stylegauge.studies.audit.attack import attack_curves
from stylegauge.studies.audit.axes import (
    QUALITY,
    check_axes,
    gamed_axes,
    papers_axes,
    papers_bleu,
    product_of,
)
from stylegauge.studies.audit.checks import run_warnings, setup_warnings, warning
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.floors import FLOORS, floor_outputs, is_yardstick, learned_from
from stylegauge.studies.audit.gaps import withhold_leads_by_gaps
from stylegauge.studies.audit.judge_quality import judge_quality
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.pairs import Field
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.ratings import study as ratings
from stylegauge.studies.audit.ratings.checks import rating_warnings
from stylegauge.studies.audit.ratings.reading import RatingTables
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
        self._given_task, self.options = task, options
        self._users_scores = inputs.read_scores(options, run_counts, task)
        self.task = task = task.normalised() if options.normalise else task
        self._floors: dict[str, str] = {}
        self._floor_outputs = floor_outputs(task)
        for floor in self._floor_outputs:
            name = floor
            while name in run_counts:
                name += " (floor)"
            self._floors[name] = floor
        if options.baseline is not None:
            check_choice("--baseline", options.baseline, [*run_counts, *self._floors])
        self._ratings = None
        if options.rating_tables:
            self._ratings = RatingTables(options, self._given_task, [*run_counts, *self._floors])
        self._label_map = pairs("--label-map", "LABEL=STYLE", options.label_map) or None
        self.judge = load_judge(options.judge, task, self._label_map, options.trust_remote_code)
        self.scorer = Scorer(
            task, self.judge, options.tokenize, options.lowercase, options.sentence_bleu
        )
        self.metrics = self._load_metrics(run_counts)
        wants_attack = options.attack or options.attack_model or options.attack_batch
        self.attacker = self._load_attacker() if wants_attack else None

    def _load_metrics(self, systems: Collection[str]) -> list[Metric]:
        available = {"judge": self.judge is not None, "references": self.task.has_references}
        needs_met = [need for need, is_met in available.items() if is_met]
        asked, axes = self.options.asked_metrics(), self.options.chosen_axes
        users = [m.name for m, _ in choose_metrics(asked, needs_met) if not _is_built_in(m)]
        users += self._users_scores
        built_in_axes = [axis for axis in axes if axis in METRICS and axis not in users]
        chosen = choose_metrics([*asked, built_in_axes], needs_met)
        inputs.check_names(users, [metric.name for metric, _ in chosen if _is_built_in(metric)])
        human = list(self._ratings.metrics) if self._ratings else []
        if taken := [name for name in users if name in human]:
            raise UserError(f"--ratings gives {taken[0]}. Give your own score another name.")
        check_axes(axes, dict.fromkeys([*METRICS, *users, *human]), self._users_scores, systems)
        for metric, model in chosen:
            if model is not None:
                metric.prompting = self.options.prompting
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
        self,
        outputs: Mapping[str, Runs],
        sharing_starts: Collection[str] = (),
        prompted: Mapping[str, PromptedRuns] | None = None,
    ) -> tuple[AuditResults, Callable[[], "pa.Table"]]:
        """The results, and a function for the table of rows, as Arrow is slow to import.

        Run n of all the systems in `sharing_starts` went on from one checkpoint.
        """
        task, options, runs_of = self.task, self.options, self._with_floors(outputs)
        people = self._ratings.of(runs_of) if self._ratings else None
        systems = self._score(runs_of)
        as_given = {
            name: replace(rewrites, runs=runs_of[name], sources=self._given_task.sources)
            for name, rewrites in systems.items()
        }
        real = {name: as_given[name] for name in outputs}
        chosen_axes = options.chosen_axes or (ratings.human_axes(people, outputs) if people else [])
        chosen_axes = chosen_axes or [
            metric.name
            for metric in self.metrics
            if metric.name == QUALITY and _is_built_in(metric)
        ]
        axes = chosen_axes or papers_axes(real, task.has_references)
        scoring = list(self.metrics)
        if (product := product_of(axes)) and product not in (metric.name for metric in scoring):
            scoring.append(METRICS[product]())
        for rewrites in systems.values():
            add_scores(rewrites, scoring)
        metrics = {metric.name: metric for metric in scoring}
        metrics |= {name: UsersScore(name) for name in self._users_scores}
        metrics |= people.metrics if people else {}
        prompted = {name: each.on_rows(task.kept_rows) for name, each in (prompted or {}).items()}
        bootstrap = Bootstrap(task, metrics, options.seed, people.rated if people else {}, prompted)
        beside_human = {
            name: with_references(rewrites, task.other_references, scoring)
            for name, rewrites in systems.items()
            if any(map(is_yardstick, self._floor_outputs))
        }
        lower_is_better = {name for name, metric in metrics.items() if not metric.higher_is_better}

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
            return Field(
                measured,
                on_equal_terms,
                self._floors,
                axes,
                items,
                lower_is_better,
                bool(chosen_axes),
            )

        field = field_on(None)
        summaries = summarise(as_given, self._floors, field.measured, bootstrap)
        if self.attacker is not None:
            countdown = Countdown(len(outputs))
            for name in outputs:
                summaries[name]["attack"] = attack_curves(
                    systems[name].runs,
                    self.scorer,
                    self.attacker,
                    options.attack_batch,
                    options.seed,
                )
                countdown.step(f"attacked {name}")
        judge = None
        if self.judge is not None:
            judge = cast(
                JudgeResults, {**self.judge.description, **judge_quality(self.judge, task)}
            )
        bleu = papers_bleu(task.has_references)
        swayed = list(dict.fromkeys([bleu, *verdicts.pooling_words(real, axes)]))
        example = next(iter(real.values()))
        several = [name for name in prompted if bootstrap.prompts_of(name) is not None]
        rater = metrics["rubric"].model_name if "rubric" in metrics else None
        warnings = [
            *run_warnings(outputs, self._given_task, options.lowercase, options.normalise, several),
            *(each for name in prompted for each in prompted[name].warnings(name, rater)),
            *verdicts.runaway_warnings(real, [metrics[name] for name in swayed]),
            *gamed_axes(real, axes),
            *(rating_warnings(people, outputs, axes) if people else ()),
            *(
                warning("no_value", f"{metric.title} has no value on any output.", name)
                for name in outputs
                for metric in self.metrics
                if metric.name not in field.measured[name]
            ),
            *(warning(*caveat) for m in self.metrics for caveat in m.caveats(example)),
            *(
                warning(*caveat, name)
                for name in outputs
                for metric in self.metrics
                for caveat in metric.system_caveats(systems[name])
            ),
            *verdicts.misleading_metrics(field, metrics),
            *setup_warnings(task, judge, self._floor_outputs, self.scorer.tokenisation.rows),
        ]
        # To a mean over rows, a runaway output is one bad row, and casts no doubt.
        doubts = [w for w in warnings if w["code"] != "runaway" or set(swayed) & set(axes)]
        comparisons, floor_comparisons = verdicts.conclude(field, field_on, doubts, real)
        deciding = [metric for metric in self.metrics if metric.name in axes]
        withhold_leads_by_gaps([*comparisons, *floor_comparisons], systems, deciding)
        for pair in (*comparisons, *floor_comparisons):
            sides = summaries[pair["first"]], summaries[pair["second"]]
            pair["run_variance_known"] = all(side["run_variance_known"] for side in sides)
        present = [m for m in metrics if any(m in each for each in field.measured.values())]
        results: AuditResults = {
            "kind": "audit",
            "format": RESULTS_FORMAT,
            "versions": versions(),
            "settings": self._settings(),
            "test": self._given_task.describe(),
            "by": self._describe_parts(),
            "judge": judge,
            "attacker": self.attacker.description if self.attacker else None,
            "signatures": self._signatures(next(iter(systems.values()))),
            "metrics": present,
            "axes": axes,
            "systems": summaries,
            "pareto_front": field.pareto_front(),
            "comparisons": comparisons,
            "floor_comparisons": floor_comparisons,
            "warnings": warnings,
            "floors_let_through": {m: entry for m in present if (entry := field.let_through(m))},
            "floors_learn_from": learned_from(task, self._floor_outputs),
        }
        # A user's score may have the name of a built-in metric that was not asked for.
        if users := {
            name: metric.display()
            for name, metric in metrics.items()
            if not _is_built_in(metric) and (name not in self._users_scores or name in METRICS)
        }:
            results["own_metrics"] = users
        if people:
            ratings.add_ratings(results, people, systems, bootstrap)
        return results, partial(row_table, systems, as_given, bootstrap)

    def _with_floors(self, outputs: Mapping[str, Runs]) -> dict[str, Runs]:
        """A floor that is read off the test set has its texts as the user gave them."""
        floors = {
            name: [FLOORS[floor].read(self._given_task) or self._floor_outputs[floor]]
            for name, floor in self._floors.items()
        }
        return {**outputs, **floors}

    def _signatures(self, example: Rewrites) -> dict[str, str]:
        suffix = "|normalised:yes" * self.options.normalise
        return {m.name: text + suffix for m in self.metrics if (text := m.signature(example))}

    def _score(self, as_given: Mapping[str, Runs]) -> dict[str, Rewrites]:
        """All runs go to a metric together, so that its model sees each text once."""
        runs = {name: list(map(self.task.as_scored, each)) for name, each in as_given.items()}
        self._prepare_metrics(runs)
        human = [name for name, floor in self._floors.items() if is_yardstick(floor)]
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

    def _prepare_metrics(self, runs: Mapping[str, Runs]) -> None:
        workload = Workload(
            self.task.sources,
            self.task.targets,
            systems=[run for name in runs if name not in self._floors for run in runs[name]],
            floors=[run for name in self._floors for run in runs[name]],
            floor_rows=self.options.rated_floor_rows,
            axes=self.options.chosen_axes,
            seed=self.options.seed,
        )
        for metric in self.metrics:
            metric.prepare(workload)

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
            "normalise": options.normalise,
            "axis": options.chosen_axes or None,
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

"""The audit: scores with intervals, comparisons, warnings and per-sentence rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from stylegauge.errors import check_choice
from stylegauge.files.migrations import newest
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import Metric, Rewrites, Runs, UsersScore, Workload
from stylegauge.progress import Countdown, activity
from stylegauge.stats.comparison import lead
from stylegauge.stats.intervals import RESAMPLES
from stylegauge.stats.scores import RowScores
from stylegauge.studies.audit import inputs, typography, verdicts
from stylegauge.studies.audit.attack import attack_curves
from stylegauge.studies.audit.axes import QUALITY, gamed_axes, papers_axes, papers_bleu, product_of
from stylegauge.studies.audit.checks import run_warnings, setup_warnings, warning
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.fields import Contest
from stylegauge.studies.audit.floors import FLOORS, floor_outputs, is_yardstick, learned_from
from stylegauge.studies.audit.gaps import withhold_leads_by_gaps
from stylegauge.studies.audit.instruments import Instruments, is_built_in
from stylegauge.studies.audit.judge_quality import judge_quality
from stylegauge.studies.audit.judge_test import form_for_quality
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.pairs import withhold
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.ratings import study as ratings
from stylegauge.studies.audit.ratings.checks import rating_warnings
from stylegauge.studies.audit.ratings.reading import RatingTables
from stylegauge.studies.audit.results import (
    AuditResults,
    AuditWarning,
    By,
    Comparison,
    JudgeResults,
    Settings,
)
from stylegauge.studies.audit.scoring import Scorer, add_scores, take_runs
from stylegauge.studies.audit.summaries import row_table, summarise
from stylegauge.studies.audit.task import Task
from stylegauge.text.normalisation import composed, normalised
from stylegauge.version import versions

if TYPE_CHECKING:
    import pyarrow as pa


class Audit:
    """Making one checks the options and the models, so that a mistake shows before slow work.

    `run_counts` says how many runs each system will have.
    """

    def __init__(self, task: Task, options: AuditOptions, run_counts: Mapping[str, int]) -> None:
        self.options = options
        self._users_scores = inputs.read_scores(options, run_counts, task)
        self._given_task = task = task.in_form(composed)
        self.task = task = task.in_form(normalised) if options.normalise else task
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
        in_ratings = self._ratings.files.named_roles if self._ratings else ()
        task.columns_read.check(inputs.named_columns(options), in_ratings)
        human = list(self._ratings.metrics) if self._ratings else []
        self._instruments = Instruments(task, options, run_counts, self._users_scores, human)
        self.judge, self.attacker = self._instruments.judge, self._instruments.attacker
        self.scorer = Scorer(
            task, self.judge, options.tokenize, options.lowercase, options.sentence_bleu
        )

    @property
    def metrics(self) -> list[Metric]:
        return self._instruments.metrics

    def run(
        self,
        outputs: Mapping[str, Runs],
        sharing_starts: Collection[str] = (),
        prompted: Mapping[str, PromptedRuns] | None = None,
    ) -> tuple[AuditResults, Callable[[], "pa.Table"]]:
        """The results, and a function for the table of rows, as Arrow is slow to import.

        Run n of all the systems in `sharing_starts` went on from one checkpoint.
        """
        outputs = {name: list(map(self._given_task.as_scored, outputs[name])) for name in outputs}
        task, options, runs_of = self.task, self.options, self._with_floors(outputs)
        people = self._ratings.of(runs_of, outputs) if self._ratings else None
        scored = {name: list(map(task.as_scored, runs)) for name, runs in runs_of.items()}
        self._instruments.prepare(workload := self._workload(scored))
        systems = self._score(scored)
        as_given = {
            name: replace(rewrites, runs=runs_of[name], sources=self._given_task.sources)
            for name, rewrites in systems.items()
        }
        real = {name: as_given[name] for name in outputs}
        named_axes = options.chosen_axes or (ratings.human_axes(people, outputs) if people else [])
        chosen_axes = named_axes or [QUALITY] * bool(self._instruments.quality)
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
        contest = Contest(
            systems, scoring, bootstrap, self._floors, axes, bool(chosen_axes), sharing_starts
        )
        field = contest.field()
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
        obstacle = self._instruments.obstacle
        misleading = verdicts.misleading_metrics(field, metrics)
        if chosen_axes and not (named_axes or obstacle):
            obstacle, misleading = misleading, None
        foreign = self._instruments.foreign_metrics(workload)
        warnings = [
            *([obstacle.warning(withholds=not named_axes)] if obstacle else ()),
            *([misleading.warning(withholds=False)] if misleading and chosen_axes else ()),
            *(
                _language_warnings(foreign)
                if not obstacle or obstacle.code != "not_english"
                else ()
            ),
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
            *setup_warnings(task, judge, self._floor_outputs, self.scorer.tokenisation.rows),
        ]
        if judge is None and not (obstacle and obstacle.code == "no_judge"):
            warnings.append(warning("no_judge", "There is no judge of the style, so no accuracy."))
        # To a mean over rows, a runaway output is one bad row, and casts no doubt.
        doubts = [w for w in warnings if w["code"] != "runaway" or set(swayed) & set(axes)]
        comparisons, floor_comparisons = verdicts.conclude(field, contest.field, doubts, real)
        pairs = [*comparisons, *floor_comparisons]
        deciding = [metric for metric in self.metrics if metric.name in axes]
        withhold_leads_by_gaps(pairs, systems, deciding)
        voiding = obstacle.code if obstacle and not named_axes else None
        if any({metric.name, *metric.comes_with} & set(axes) for metric in foreign):
            voiding = voiding or "not_english"
        if not voiding:
            self._check_typography(contest, pairs, workload)
        for pair in pairs:
            if voiding:
                pair["withheld"] = [code for code in pair["withheld"] if code != "input_bleu_alone"]
                withhold(pair, voiding)
            sides = summaries[pair["first"]], summaries[pair["second"]]
            pair["run_variance_known"] = all(side["run_variance_known"] for side in sides)
        present = [m for m in metrics if any(m in each for each in field.measured.values())]
        results: AuditResults = {
            "kind": "audit",
            "format": newest("results"),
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
            "pareto_front": field.systems if voiding else field.pareto_front(),
            "comparisons": comparisons,
            "floor_comparisons": floor_comparisons,
            "warnings": warnings,
            "floors_let_through": {m: entry for m in present if (entry := field.let_through(m))},
            "floors_learn_from": learned_from(task, self._floor_outputs),
        }
        if samples := {metric.name: metric.sample for metric in scoring if metric.sample}:
            results["samples"] = {
                name: {"rows": len(sample.rows), "floor_rows": len(sample.floor_rows)}
                for name, sample in samples.items()
            }
        # A user's score may have the name of a built-in metric that was not asked for.
        if users := {
            name: metric.display()
            for name, metric in metrics.items()
            if not is_built_in(metric) and (name not in self._users_scores or name in METRICS)
        }:
            results["own_metrics"] = users
        if people:
            ratings.add_ratings(results, people, systems, bootstrap)
        return results, partial(row_table, systems, as_given, bootstrap)

    def _check_typography(
        self, contest: Contest, pairs: Sequence[Comparison], workload: Workload
    ) -> None:
        """Scores again in one typography, if there is a lead that could come from it."""
        deciding = [*contest.axes, *filter(None, [product_of(contest.axes)])]
        metrics = typography.swayed(contest.scoring, deciding)
        tests = (pair["metrics"].get(metric.name) for pair in pairs for metric in metrics)
        if self.options.normalise or not any(map(lead, filter(None, tests))):
            return
        with activity("scoring again in one casing and tokenisation"):
            if typography.is_the_style(self.task, self.judge, workload.systems):
                return
            task = self.task.in_form(cache(form_for_quality(self.task)))
            systems = typography.rescored(contest.systems, task, metrics)
            bootstrap = replace(contest.bootstrap, task=task, rated={})
            field = replace(contest, systems=systems, scoring=metrics, bootstrap=bootstrap).field()
        again = [*field.among_systems(), *field.with_floors()]
        typography.withhold_typographic_leads(pairs, again, contest.axes)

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

    def _score(self, runs: Mapping[str, Runs]) -> dict[str, Rewrites]:
        """All runs go to a metric together, so that its model sees each text once."""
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

    def _workload(self, runs: Mapping[str, Runs]) -> Workload:
        return Workload(
            self.task.sources,
            self.task.targets,
            systems=[run for name in runs if name not in self._floors for run in runs[name]],
            floors=[run for name in self._floors for run in runs[name]],
            floor_rows=self.options.rated_floor_rows,
            axes=self.options.chosen_axes,
            seed=self.options.seed,
            judge=self.judge,
        )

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


def _language_warnings(foreign: Sequence[Metric]) -> Iterator[AuditWarning]:
    if foreign:
        yield warning(
            "not_english",
            "Some or all of the texts are not in English, and these metrics have models that know "
            f"only English: {', '.join(metric.title for metric in foreign)}. Their scores mean "
            "little here. Give them models of the language, as in --metric similarity=MODEL or "
            "--judge MODEL.",
        )

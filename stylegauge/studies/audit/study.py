"""An audit, step by step: score, check, compare, decide."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from stylegauge.errors import check_choice
from stylegauge.files.migrations import newest
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import Rewrites, Runs, UsersScore, Workload
from stylegauge.stats.intervals import RESAMPLES
from stylegauge.stats.scores import RowScores
from stylegauge.studies.audit import inputs, verdict
from stylegauge.studies.audit.attack import add_attacks
from stylegauge.studies.audit.axes import papers_axes, product_of, won_by_copying
from stylegauge.studies.audit.checks import as_warnings
from stylegauge.studies.audit.contest import Contest
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.examples import with_examples
from stylegauge.studies.audit.floors import COPY, FLOORS, is_yardstick, make_floors
from stylegauge.studies.audit.instruments import Instruments, is_built_in
from stylegauge.studies.audit.judge_test import judge_results
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.ratings.reading import People, RatingTables
from stylegauge.studies.audit.ratings.study import hold_metrics_against, summarise_ratings
from stylegauge.studies.audit.results import (
    AuditResults,
    By,
    Comparison,
    Settings,
    SystemResults,
    Verdict,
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
        task = with_examples(replace(task, language=options.language), options)
        self._given_task = task = task.in_form(composed)
        self.task = task = task.in_form(normalised) if options.normalise else task
        self._floor_outputs, self._teacher = make_floors(task)
        self._floors = {_free_name(floor, run_counts): floor for floor in self._floor_outputs}
        names = [*run_counts, *self._floors]
        if options.baseline is not None:
            check_choice("--baseline", options.baseline, names)
        has_ratings = bool(options.rating_tables)
        self._ratings = RatingTables(options, self._given_task, names) if has_ratings else None
        in_ratings = self._ratings.files.named_roles if self._ratings else ()
        task.columns_read.check(inputs.named_columns(options), in_ratings)
        human = list(self._ratings.metrics) if self._ratings else []
        self._instruments = Instruments(task, options, run_counts, self._users_scores, human)
        self._scorer = Scorer(
            task,
            self._instruments.judge,
            options.tokenize,
            options.lowercase,
            options.sentence_bleu,
        )

    def run(
        self,
        outputs: Mapping[str, Runs],
        sharing_starts: Collection[str] = (),
        prompted: Mapping[str, PromptedRuns] | None = None,
    ) -> tuple[AuditResults, Callable[[], "pa.Table"]]:
        """The results, and a function for the table of rows, as Arrow is slow to import.

        Run n of all the systems in `sharing_starts` went on from one checkpoint.
        """
        given = self._with_floors(outputs)
        evidence = self._gather_evidence(given, sharing_starts, prompted or {})
        systems = summarise(evidence.contest, given)
        if attacker := self._instruments.attacker:
            add_attacks(systems, evidence.real, self._scorer, attacker, self.options)
        evidence.found += verdict.run_checks(evidence)
        pairs = verdict.judge_pairs(evidence, systems)
        ratings = summarise_ratings(evidence, pairs)
        decided = verdict.decide(evidence, systems, pairs, ratings)
        results = self._results(evidence, systems, pairs, decided)
        if ratings:
            results["ratings"] = ratings
            results["agreement"] = hold_metrics_against(evidence, results)
        return results, row_table(evidence.contest, given, self._given_task.sources)

    def _with_floors(self, outputs: Mapping[str, Runs]) -> dict[str, Runs]:
        """A floor that is read off the test set has its texts as the user gave them."""
        task = self._given_task
        return {name: list(map(task.as_scored, runs)) for name, runs in outputs.items()} | {
            name: [FLOORS[floor].read(task) or self._floor_outputs[floor]]
            for name, floor in self._floors.items()
        }

    def _gather_evidence(
        self,
        given: Mapping[str, Runs],
        sharing_starts: Collection[str],
        prompted: Mapping[str, PromptedRuns],
    ) -> Evidence:
        task, judge = self.task, self._instruments.judge
        outputs = {name: runs for name, runs in given.items() if name not in self._floors}
        people = self._ratings.of(given, outputs) if self._ratings else None
        prompted = {name: each.on_rows(task.kept_rows) for name, each in prompted.items()}
        runs = {name: list(map(task.as_scored, each)) for name, each in given.items()}
        self._instruments.prepare(workload := self._workload(runs))
        users_axes = self.options.chosen_axes or (people.axes(outputs) if people else [])
        contest = self._contest(self._score(runs), users_axes, people, prompted)
        return Evidence(
            task=self._given_task,
            outputs=outputs,
            prompted=prompted,
            options=self.options,
            instruments=self._instruments,
            scorer=self._scorer,
            workload=workload,
            contest=replace(contest, sharing_starts=sharing_starts),
            user_chose_axes=bool(users_axes),
            judge=None if judge is None else judge_results(judge, task),
            people=people,
        )

    def _workload(self, runs: Mapping[str, Runs]) -> Workload:
        return Workload(
            self.task.sources,
            self.task.targets,
            self.task.references,
            runs,
            real=[name for name in runs if name not in self._floors],
            cheats=[name for name, floor in self._floors.items() if FLOORS[floor].role == "cheat"],
            baseline=self.options.baseline,
            floor_rows=self.options.rated_floor_rows,
            axes=self.options.chosen_axes,
            seed=self.options.seed,
            judge=self._instruments.judge,
        )

    def _score(self, runs: Mapping[str, Runs]) -> dict[str, Rewrites]:
        """All runs go to a metric together, so that its model sees each text once."""
        human = [name for name, floor in self._floors.items() if is_yardstick(floor)]
        systems = {}
        for names, references in (
            ([name for name in runs if name not in human], self.task.references),
            (human, self.task.other_references),
        ):
            if names:
                stacked = self._scorer.examine([run for n in names for run in runs[n]], references)
                add_scores(stacked, self._instruments.metrics)
                ends = np.cumsum([len(runs[name]) for name in names])
                for name, end in zip(names, ends, strict=True):
                    systems[name] = take_runs(stacked, slice(end - len(runs[name]), end))
        for metric, values in self._users_scores.items():
            for name in values:
                systems[name].scores[metric] = RowScores.mean_of(values[name])
        return systems

    def _contest(
        self,
        systems: Mapping[str, Rewrites],
        users_axes: list[str],
        people: People | None,
        prompted: Mapping[str, PromptedRuns],
    ) -> Contest:
        """The user's axes decide, or else the default one. Without either, the paper's stand in."""
        scoring, decider = list(self._instruments.metrics), self._instruments.decider
        real = {name: each for name, each in systems.items() if name not in self._floors}
        chosen = users_axes or ([decider.name] if decider else [])
        axes = chosen or papers_axes(real, self.task.has_references)
        if (product := product_of(axes)) and product not in (metric.name for metric in scoring):
            scoring.append(METRICS[product]())
        for rewrites in systems.values():
            add_scores(rewrites, scoring)
        metrics = {metric.name: metric for metric in scoring}
        metrics |= {name: UsersScore(name) for name in self._users_scores}
        metrics |= people.metrics if people else {}
        rated = people.rated if people else {}
        bootstrap = Bootstrap(self.task, metrics, self.options.seed, rated, prompted)
        human = [systems[name] for name, floor in self._floors.items() if is_yardstick(floor)]
        copy = systems[_free_name(COPY, real)]
        copying_wins = won_by_copying(metrics.values(), copy, [*real.values(), *human])
        return Contest(systems, scoring, bootstrap, self._floors, axes, bool(chosen), copying_wins)

    def _results(
        self,
        evidence: Evidence,
        systems: dict[str, SystemResults],
        pairs: list[Comparison],
        decided: Verdict,
    ) -> AuditResults:
        contest, attacker = evidence.contest, self._instruments.attacker
        present = [m for m in evidence.metrics if any(m in e for e in contest.measured.values())]
        example, suffix = next(iter(evidence.real.values())), "|normalised:yes"
        results: AuditResults = {
            "kind": "audit",
            "format": newest("results"),
            "versions": versions(),
            "settings": self._settings(),
            "test": self._given_task.describe(),
            "by": self._parts(),
            "judge": evidence.judge,
            "attacker": attacker.description if attacker else None,
            "signatures": {
                metric.name: signature + suffix * self.options.normalise
                for metric in self._instruments.metrics
                if (signature := metric.signature(example))
            },
            "metrics": present,
            "axes": list(contest.axes),
            "verdict": decided,
            "systems": systems,
            "pareto_front": list(evidence.real) if decided["obstacle"] else contest.pareto_front(),
            "comparisons": [pair for pair in pairs if pair["second"] not in self._floors],
            "floor_comparisons": [pair for pair in pairs if pair["second"] in self._floors],
            "warnings": as_warnings(evidence.found),
            "floors_let_through": {m: entry for m in present if (entry := contest.let_through(m))},
            "floors_learn_from": self._teacher,
            "standing": {m.name: text for m in contest.scoring if (text := m.standing(example))},
            "models": {},
        }
        if samples := {metric.name: metric.sample for metric in contest.scoring if metric.sample}:
            results["samples"] = {
                name: {"rows": len(sample.rows), "floor_rows": len(sample.floor_rows)}
                for name, sample in samples.items()
            }
        if biases := {m.name: found for m in contest.scoring if (found := m.biases())}:
            results["rater_biases"] = biases
        # A user's score may have the name of a built-in metric that was not asked for.
        if users := {
            name: metric.display()
            for name, metric in evidence.metrics.items()
            if not is_built_in(metric) and (name not in self._users_scores or name in METRICS)
        }:
            results["own_metrics"] = users
        return results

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
            "language": options.language,
        }
        metrics = self._instruments.metrics
        models = {
            f"{metric.name}_model": metric.model_name for metric in metrics if metric.model_name
        }
        return cast(Settings, settings | models)

    def _parts(self) -> By | None:
        if self.task.by is None:
            return None
        return {
            "column": self.task.by[0],
            "values": {
                name: {"rows": len(rows), "tokenize": self._scorer.tokenizer_of[name]}
                for name, rows in self.task.parts.items()
            },
        }


def _free_name(floor: str, systems: Collection[str]) -> str:
    return _free_name(f"{floor} (floor)", systems) if floor in systems else floor

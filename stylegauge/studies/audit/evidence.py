"""All that an audit has read and measured, for its checks to examine."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites, Runs, Workload
from stylegauge.progress import activity
from stylegauge.stats.comparison import lead
from stylegauge.studies.audit.axes import papers_content, product_of
from stylegauge.studies.audit.checks.protocol import Check, Finding
from stylegauge.studies.audit.contest import Contest
from stylegauge.studies.audit.instruments import Instruments
from stylegauge.studies.audit.judge_test import form_for_quality, typography_is_the_style
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.results import Comparison, JudgeResults
from stylegauge.studies.audit.scoring import Scorer, in_form_of
from stylegauge.studies.audit.task import Task

if TYPE_CHECKING:
    from stylegauge.studies.audit.ratings.reading import People


@dataclass(kw_only=True)
class Texts:
    """As the user gave them: normalising would hide a wrapper, but not remove it."""

    task: Task
    outputs: Mapping[str, Runs]
    prompted: Mapping[str, PromptedRuns] = field(default_factory=dict)
    by_people: Collection[str] = ()  # the names among `outputs` that are references

    def runs(self) -> Iterator[tuple[str, int | None, Sequence[str]]]:
        """Each run's system, its number from 1 where there are several, and its outputs."""
        for name, runs in self.outputs.items():
            for number, run in enumerate(runs, 1):
                yield name, number if len(runs) > 1 else None, run


@dataclass(kw_only=True)
class Evidence(Texts):
    """`outputs` are those of the real systems. The `contest` has the floors too."""

    options: AuditOptions
    instruments: Instruments
    scorer: Scorer
    workload: Workload
    contest: Contest
    user_chose_axes: bool  # with --axis or --ratings
    judge: JudgeResults | None
    people: "People | None"
    found: list[tuple[Check, Finding]] = field(default_factory=list)  # once the checks have run

    @property
    def metrics(self) -> Mapping[str, Metric]:
        return self.contest.bootstrap.metrics

    @property
    def real(self) -> dict[str, Rewrites]:
        return {name: self.contest.systems[name] for name in self.outputs}

    @property
    def papers_content(self) -> Metric:
        return self.metrics[papers_content(self.task.has_references)]

    @property
    def is_obstructed(self) -> bool:
        """Whether there is nothing sound to decide by."""
        return any(check.is_obstacle and finding.withholds for check, finding in self.found)

    def rests_on_doubtful_rows(self, pair: Comparison) -> bool:
        """Whether its verdict would be another without the rows that any finding doubts."""
        again = self._on_sound_rows.comparisons[pair["first"], pair["second"]]
        return self.contest.outcome(pair) != self.contest.outcome(again)

    @cached_property
    def _on_sound_rows(self) -> Contest:
        doubts = (each for check, each in self.found if check.withholds and each.withholds)
        masks = [each.rows for each in doubts if each.rows is not None]
        return replace(self.contest, rows=np.flatnonzero(~np.any(masks, axis=0)))

    @cached_property
    def in_one_typography(self) -> Contest | None:
        """None where no lead could come from casing or tokenisation, or those are the style."""
        contest = self.contest
        names = {*contest.axes, product_of(contest.axes)}
        names |= {part for m in contest.scoring if m.name in names for part in m.made_of}
        swayed = [m for m in contest.scoring if m.name in names and m.reads_typography]
        tests = (p["metrics"].get(m.name) for p in contest.comparisons.values() for m in swayed)
        if self.options.normalise or not any(map(lead, filter(None, tests))):
            return None
        with activity("scoring again in one casing and tokenisation"):
            task = self.scorer.task
            if typography_is_the_style(task, self.scorer.judge, self.workload.systems):
                return None
            task = task.in_form(cache(form_for_quality(task)))
            systems = {n: in_form_of(task, each, swayed) for n, each in contest.systems.items()}
        bootstrap = replace(contest.bootstrap, task=task, rated={})
        return replace(contest, systems=systems, scoring=swayed, bootstrap=bootstrap)

    @cached_property
    def fitted_on_ratings(self) -> list[Metric]:
        """The metrics that have seen people's ratings of these very outputs."""
        systems = self.contest.systems
        rated = [e.match.outputs[0] for e in self.people.judgements] if self.people else []
        pairs = [(systems[n].sources[row], systems[n].runs[run][row]) for n, run, row in rated]
        return [metric for metric in self.instruments.metrics if metric.was_fitted_on(pairs)]

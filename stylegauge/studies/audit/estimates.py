"""Systems' per-row scores → estimates, on the whole test set and on parts of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.intervals import Measurement, as_score, wilson_interval
from stylegauge.stats.rated_means import Ratings, rated_mean
from stylegauge.stats.scores import measure
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.results import Scores
from stylegauge.studies.audit.task import Task

Measured = dict[str, dict[str, Measurement]]  # by system and metric


@dataclass(frozen=True)
class Bootstrap:
    """Every system is measured on the same resamples of one test set."""

    task: Task
    metrics: Mapping[str, Metric]
    seed: int
    rated: Mapping[str, Mapping[str, Ratings]] = field(default_factory=dict)  # by system and metric
    prompted: Mapping[str, PromptedRuns] = field(default_factory=dict)  # by system

    def prompts_of(self, system: str) -> np.ndarray | None:
        """The number of each run's prompt, where the system has several."""
        return self.prompted[system].prompt_numbers if system in self.prompted else None

    def measure(self, systems: Mapping[str, Rewrites], rows: np.ndarray | None = None) -> Measured:
        """Metrics that have no value, such as the perplexity of nothing, are left out."""
        # With no reference among the rows, their BLEU would read as 0.
        has_references = rows is None or any(self.task.references[row] for row in rows)
        scores = {
            (system, name): rewrites.scores[name]
            for system, rewrites in systems.items()
            for name, metric in self.metrics.items()
            if name in rewrites.scores and (has_references or "references" not in metric.needs)
        }
        measured: Measured = {system: {} for system in systems}
        chosen = slice(None) if rows is None else rows
        for (system, name), each in measure(
            scores, self.task.groups, seed=self.seed, rows=chosen
        ).items():
            if np.isfinite(each.runs).all():
                measured[system][name] = replace(
                    each, prompts=self.prompts_of(system), leverage=self.metrics[name].run_leverage
                )
        for system, rewrites in systems.items():
            for name, ratings in self.rated.get(system, {}).items():
                part = ratings if rows is None else ratings.take(np.isin(ratings.rows, rows))
                if len(part.values):
                    mean = rated_mean(part, self.task.groups, len(rewrites.runs))
                    measured[system][name] = mean.by_prompts(self.prompts_of(system))
        return measured

    def estimates(
        self, measured: Mapping[str, Measurement], rows: np.ndarray | slice = slice(None)
    ) -> Scores:
        """A default metric that could not be measured is there too, as None."""
        groups = len(np.unique(self.task.groups[rows]))
        scores: Scores = {name: None for name, kind in METRICS.items() if kind.is_default}
        for name, measurement in measured.items():
            items = int(min(groups, measurement.items))
            estimate = measurement.estimate(items, self.metrics[name].bounds)
            if self.metrics[name].is_share:  # at 0% or 100%, every resample is the same
                wilson = wilson_interval(measurement.value, items)
                estimate["low"] = min(estimate["low"], wilson["low"])
                estimate["high"] = max(estimate["high"], wilson["high"])
            scores[name] = as_score(estimate, items)
        return scores


def mean_of_parts(parts: Sequence[Mapping[str, Measurement]]) -> dict[str, Measurement]:
    """Each part counts the same, whatever its size. A metric that one lacks is left out."""
    return {
        metric: parts[0][metric].averaged_with([part[metric] for part in parts[1:]])
        for metric in parts[0]
        if all(metric in part for part in parts)
    }

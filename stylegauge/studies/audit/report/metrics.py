"""How each metric of an audit is named and shown."""

from dataclasses import dataclass

from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import UsersScore
from stylegauge.render.numbers import number, with_interval
from stylegauge.stats.intervals import Score
from stylegauge.studies.audit.results import AuditResults

PAPERS = ("accuracy", "honest_accuracy", "input_bleu", "reference_bleu")


@dataclass(frozen=True)
class Shown:
    """A metric as a report shows it."""

    label: str
    scale: float
    places: int
    higher_is_better: bool
    needs_references: bool = False

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def gain(self) -> str:
        """Such as "lower perplexity"."""
        return f"{'higher' if self.higher_is_better else 'lower'} {self.label}"

    @property
    def loss(self) -> str:
        return f"{'lower' if self.higher_is_better else 'higher'} {self.label}"

    @property
    def heading(self) -> str:
        return self.label + " (%)" * (self.scale == 100)

    def number(self, value: float | None) -> str:
        return number(value, self.scale, self.places)

    def with_interval(self, score: Score | None) -> str:
        return with_interval(score, self.scale, self.places)


def shown(results: AuditResults, metric: str) -> Shown:
    """By the metric's own declaration. That of a user's metric is stored with the results."""
    if stored := results.get("own_metrics", {}).get(metric):
        return Shown(**stored)
    kind = METRICS[metric]() if metric in METRICS else UsersScore(metric)
    return Shown(**kind.display(), needs_references="references" in kind.needs)


def papers_metrics(results: AuditResults) -> list[str]:
    return [metric for metric in PAPERS if metric in results["metrics"]]


def main_metrics(results: AuditResults) -> list[str]:
    """The axes, then the paper's metrics. Where those decide by default, they keep their order."""
    papers = papers_metrics(results)
    if set(results["axes"]) <= set(papers) and not results["settings"].get("axis"):
        return papers
    return list(dict.fromkeys([*results["axes"], *papers]))

"""How each metric of an audit is named and shown."""

from dataclasses import dataclass

from stylegauge.core.intervals import Score
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import UsersScore
from stylegauge.reports.numbers import number, with_interval
from stylegauge.studies.audit.results import AuditResults


@dataclass(frozen=True)
class Shown:
    """A metric as a report shows it."""

    label: str
    scale: float
    places: int
    higher_is_better: bool

    @property
    def heading(self) -> str:
        return self.label + " (%)" * (self.scale == 100)

    def number(self, value: float | None) -> str:
        return number(value, self.scale, self.places)

    def with_interval(self, score: Score | None) -> str:
        return with_interval(score, self.scale, self.places)


def shown(results: AuditResults, metric: str) -> Shown:
    """By the metric's own declaration. That of a user's metric is stored with the results."""
    stored = results.get("own_metrics", {}).get(metric)
    return Shown(
        **stored or (METRICS[metric]() if metric in METRICS else UsersScore(metric)).display()
    )

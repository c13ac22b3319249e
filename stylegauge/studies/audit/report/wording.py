"""The words for a metric, for a comparison, and for the reasons why one has no winner."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from stylegauge.metrics import METRICS
from stylegauge.metrics.human import human_metric
from stylegauge.metrics.protocol import Metric, UsersScore
from stylegauge.render.numbers import listed, number, with_interval
from stylegauge.stats.comparison import lead
from stylegauge.stats.intervals import Score
from stylegauge.studies.audit.checks import check_of
from stylegauge.studies.audit.checks.protocol import Check, Severity
from stylegauge.studies.audit.results import AuditResults, AuditWarning, Comparison


@dataclass(frozen=True)
class Shown:
    """A metric as a report shows it. `traits` is all else that it declares."""

    traits: Metric
    label: str
    scale: float
    places: int
    higher_is_better: bool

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
    def best(self) -> str:
        return "highest" if self.higher_is_better else "lowest"

    @property
    def heading(self) -> str:
        return self.label + " (%)" * (self.scale == 100)

    @property
    def needs_references(self) -> bool:
        return "references" in self.traits.needs

    def number(self, value: float | None) -> str:
        return number(value, self.scale, self.places)

    def with_interval(self, score: Score | None) -> str:
        return with_interval(score, self.scale, self.places)


def shown(results: AuditResults, metric: str) -> Shown:
    """By the metric's own declaration. That of a user's metric is stored with the results."""
    stored = results.get("own_metrics", {}).get(metric)
    if "ratings" in results and metric in results["ratings"]["alpha"]:
        traits = human_metric(metric)
    else:
        traits = METRICS[metric]() if metric in METRICS and not stored else UsersScore(metric)
    return Shown(traits, **(stored or traits.display()))


def papers_metrics(results: AuditResults, *measuring: str) -> list[str]:
    """Those that are present, of style and content or else of what is named."""
    wanted = measuring or ("style", "content")
    return [name for name in results["metrics"] if shown(results, name).traits.in_paper in wanted]


def main_metrics(results: AuditResults) -> list[str]:
    """The axes, then the paper's metrics. Where those decide by default, they keep their order."""
    papers = papers_metrics(results)
    if set(results["axes"]) <= set(papers) and not results["settings"]["axis"]:
        return papers
    return list(dict.fromkeys([*results["axes"], *papers]))


def finding(results: AuditResults, pair: Comparison, subject: str) -> str:
    """What `subject`, one of the pair, was shown to have beside the other: gains, then losses."""
    if pair["withheld"]:
        return "no verdict"
    sign = 1 if subject == pair["first"] else -1
    gains: dict[str, list[str]] = {}
    losses: dict[str, list[str]] = {}
    for display, direction in _leads(results, pair):
        side = gains if sign * direction == display.sign else losses
        side.setdefault("higher" if sign * direction > 0 else "lower", []).append(display.label)
    parts = [
        " and ".join(f"{word} {listed(labels)}" for word, labels in side.items())
        for side in (gains, losses)
        if side
    ]
    return ", but ".join(parts) or "no difference found"


def _leads(results: AuditResults, pair: Comparison) -> Iterator[tuple[Shown, int]]:
    for axis in results["axes"]:
        if axis in pair["metrics"] and (direction := lead(pair["metrics"][axis])):
            yield shown(results, axis), direction


def because(results: AuditResults, pairs: Iterable[Comparison]) -> str:
    """Why these pairs have no verdict. A doubt about all scores makes lesser reasons idle."""
    reasons = []
    for pair in pairs:
        checks = list(map(check_of, pair["withheld"]))
        leading = listed([display.label for display, _ in _leads(results, pair)] or [""])
        reasons += [
            (check.because or check.headline).replace("{of}", "").replace("{leading}", leading)
            for check in [check for check in checks if not check.bears_on] or checks
        ]
    return listed(list(dict.fromkeys(reasons)))


def concerns(results: AuditResults, least: Severity) -> Iterator[tuple[Check, AuditWarning]]:
    """The warnings of at least this severity that bear on the verdict."""
    people_decide = all(shown(results, axis).traits.is_human for axis in results["axes"])
    for warning in results["warnings"]:
        check = check_of(warning["code"])
        is_idle = check.spares_estimate and (
            people_decide or results["verdict"]["speaks_for_people"]
        )
        if check.severity >= least and not is_idle:
            yield check, warning


def obstacle(results: AuditResults) -> AuditWarning | None:
    """The warning that says why nothing sound could decide."""
    code = results["verdict"]["obstacle"]
    return next((warning for warning in results["warnings"] if warning["code"] == code), None)


def tone_of(results: AuditResults, pairs: list[Comparison]) -> str:
    """Of a finding that speaks for a system."""
    concerned = {None, *(name for pair in pairs for name in (pair["first"], pair["second"]))}
    doubted = any(each["system"] in concerned for _, each in concerns(results, Severity.DOUBT))
    return "unsure" if doubted else "good"

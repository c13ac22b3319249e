"""Whether the metrics that the verdicts rest on can rank these systems."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stylegauge.metrics.protocol import Metric
from stylegauge.stats.comparison import lead
from stylegauge.studies.audit.axes import gamed_systems
from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity, its_verdicts
from stylegauge.studies.audit.evidence import Evidence
from stylegauge.studies.audit.results import Comparison

# Up to this share of a system's rows, runaway outputs are taken for accidents.
_FEW = 0.2


def _lacks_an_axis(evidence: Evidence, pair: Comparison, _: Sequence[Finding]) -> bool:
    return evidence.contest.lacks_an_axis(pair["metrics"])


def _leads_by_copying(evidence: Evidence, pair: Comparison, _: Sequence[Finding]) -> bool:
    contest, tests = evidence.contest, pair["metrics"]
    can_decide = not (evidence.is_obstructed or contest.lacks_an_axis(tests))
    return can_decide and contest.leads_by_copying(tests, contest.axes)


NOT_SCORED = Check(
    "not_scored",
    Severity.NOTE,
    "one of them has no value on an axis",
    withholds=_lacks_an_axis,
    bears_on=lambda _: False,
    advice="choose an --axis that every system has",
)
COPYING = Check(
    "input_bleu_alone",
    Severity.NOTE,
    "they differ only in {leading}, on which copying the input would score best",
    withholds=_leads_by_copying,
    bears_on=lambda _: False,
    advice="add an --axis that must be earned, such as accuracy",
)


@Check(
    "metric_misleads",
    Severity.ALARM,
    "a trivial system outscores the human rewrite, so a good score here proves little",
    cure="let people rate the outputs, with `stylegauge rate` and then --ratings",
    withholds=its_verdicts,
    caption="a floor outscores the human rewrite, so a high score proves little",
    is_obstacle=True,
    faults_estimate=True,
)
def metric_misleads(evidence: Evidence) -> Iterator[Finding]:
    """No reader prefers a cheat to a person's rewrite, so a metric that does is wrong."""
    contest = evidence.contest
    if not contest.needs_every_axis:
        return
    winners: dict[tuple[str, str], list[str]] = {}
    for pair in contest.cheats_against_human():
        if pair["beats_floor"]:
            earned = (name for name in pair["decided_by"] if name not in contest.copying_wins)
            name = next(name for name in earned if lead(pair["metrics"][name]))
            winners.setdefault((name, pair["second"]), []).append(pair["first"])
    sentences = []
    for (name, human), (first, *others) in winners.items():
        metric, measured = evidence.metrics[name], contest.beside_human
        value = {n: _shown(metric, measured[n][name].value) for n in (first, human, *others)}
        terms = ", both scored on the other references" * ("references" in metric.needs)
        sentences.append(
            f"The {contest.floors[first]} floor has a "
            f"{'higher' if metric.higher_is_better else 'lower'} {metric.title} than the human "
            f"rewrite ({value[first]} against {value[human]}{terms})."
        )
        if others:
            listing = " and ".join(f"{contest.floors[each]} ({value[each]})" for each in others)
            sentences.append(f"So {'has' if len(others) == 1 else 'have'} {listing}.")
    if sentences:
        subject = "This metric" if len(contest.axes) == 1 else "These metrics"
        yield Finding(
            f"{' '.join(sentences)} {subject} cannot rank systems on this data: a good score does "
            "not mean a good rewrite.",
            withholds=not (evidence.user_chose_axes or evidence.instruments.obstacle),
        )


@Check(
    "gamed_axis",
    Severity.ALARM,
    "the verdict rests on an accuracy{of} that is gamed",
    advice="give --axis honest_accuracy in its place",
)
def gamed_axis(evidence: Evidence) -> Iterator[Finding]:
    """An axis that the user chose stays, even where it has been gamed."""
    axes = evidence.contest.axes
    for metric in (evidence.metrics[axis] for axis in axes if axis in evidence.metrics):
        if metric.honest_form and metric.honest_form not in axes:
            for name, loss in gamed_systems(evidence.real).items():
                yield Finding(
                    f"The verdicts rest on {metric.name}, and {100 * loss:.1f} points of this "
                    "accuracy come from outputs that are no rewrite of their source.",
                    name,
                    cure=f"give --axis {metric.honest_form} in its place",
                )


@Check(
    "runaway",
    Severity.DOUBT,
    "runaway outputs{of} move the scores",
    withholds=its_verdicts,
    because="the result changes when the runaway outputs are left out",
    spares_estimate=True,
    advice="these loop or are far too long, so limit the length of the outputs",
)
def runaway(evidence: Evidence) -> Iterator[Finding]:
    """To a mean over rows a loop is one bad row, but where words are pooled it can outweigh all."""
    axes = [m for m in evidence.contest.scoring if m.name in evidence.contest.axes]
    pooling = [metric for metric in axes if metric.pools_words]
    watched = {metric.name: metric for metric in (evidence.papers_content, *pooling)}
    for name, rewrites in evidence.real.items():
        flags, moved = rewrites.faults["runaway"], []
        if flags.all(axis=1).any():
            text = "Every output loops, or is far longer than its source."
        else:
            for metric in watched.values():
                scores = rewrites.scores[metric.name]
                without = replace(scores, statistics=scores.statistics * ~flags[..., None])
                whole, rest = scores.of_runs().mean(), without.of_runs().mean()
                if abs(whole - rest) * metric.scale >= 10**-metric.places:
                    moved.append(
                        f"The {metric.title} is {_shown(metric, whole)} with them, and "
                        f"{_shown(metric, rest)} without."
                    )
            if not moved:
                continue
            text = (
                f"A loop, or a text far longer than its source, stands in {flags.sum():,} of "
                f"{flags.size:,} outputs. {' '.join(moved)}"
            )
        # A system that often runs away is a bad one, and its scores rightly say so.
        withholds = bool(pooling) and flags.mean() <= _FEW
        yield Finding(text, name, withholds=withholds, rows=flags.sum(axis=0) > 0)


@Check(
    "no_value",
    Severity.CAVEAT,
    "a metric has no value on the outputs{of}",
    advice="check that its outputs are not all empty",
)
def no_value(evidence: Evidence) -> Iterator[Finding]:
    for name in evidence.outputs:
        for metric in evidence.instruments.metrics:
            if metric.name not in evidence.contest.measured[name]:
                yield Finding(f"{metric.title} has no value on any output.", name)


UNCALIBRATED = Check(
    "quality_uncalibrated",
    Severity.CAVEAT,
    "quality was fitted with other models than these",
    faults_estimate=True,
    advice="use its default models",
)


def _shown(metric: Metric, value: float) -> str:
    return f"{value * metric.scale:.{metric.places}f}"

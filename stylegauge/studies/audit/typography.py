"""A lead that vanishes under one casing and tokenisation is no lead, unless those are the style."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from stylegauge.judges.protocol import Judge
from stylegauge.metrics.protocol import Metric, Rewrites, Runs
from stylegauge.stats.comparison import Test, lead
from stylegauge.studies.audit.judge_test import JudgeTest, form_for_quality
from stylegauge.studies.audit.pairs import withhold
from stylegauge.studies.audit.results import Comparison
from stylegauge.studies.audit.scoring import add_scores
from stylegauge.studies.audit.task import Task
from stylegauge.text.tokens import wording

# A lead that keeps more of its size than this has only crossed the line of significance.
_KEPT = 0.5


def is_the_style(task: Task, judge: Judge | None, runs: Runs) -> bool:
    """Whether people change nothing but typography, or the judge can read nothing else."""
    rows = zip(task.sources, task.references, strict=True)
    pairs = [(source, texts[0]) for source, texts in rows if texts and texts[0] != source]
    if sum(wording(source) == wording(rewrite) for source, rewrite in pairs) > len(pairs) / 2:
        return True
    if judge is None:
        return False
    forms = (str, form_for_quality(task))
    as_given, in_one_form = (JudgeTest(judge, task, form).obstacle(runs) for form in forms)
    return in_one_form is not None and as_given is None


def swayed(metrics: Sequence[Metric], deciding: Iterable[str]) -> list[Metric]:
    """Those of the deciding metrics that typography can move, after those that they are made of."""
    names = set(deciding)
    names |= {part for metric in metrics if metric.name in names for part in metric.made_of}
    return [metric for metric in metrics if metric.name in names and metric.reads_typography]


def rescored(
    systems: Mapping[str, Rewrites], task: Task, metrics: Sequence[Metric]
) -> dict[str, Rewrites]:
    """On `metrics` alone, with every text in the form that `task` has."""
    return {
        name: add_scores(
            replace(
                rewrites,
                runs=list(map(task.as_scored, rewrites.runs)),
                sources=task.sources,
                references=list(map(task.as_scored, rewrites.references)),
                scores={},
            ),
            metrics,
        )
        for name, rewrites in systems.items()
    }


def withhold_typographic_leads(
    pairs: Sequence[Comparison], again: Sequence[Comparison], axes: Sequence[str]
) -> None:
    """`again` has the same pairs, compared in one typography on the metrics that it can move."""
    for pair, repeat in zip(pairs, again, strict=True):
        deciding = pair.get("decided_by", axes)
        names = [name for name in deciding if name in repeat["metrics"] and name in pair["metrics"]]
        if any(_vanishes(pair["metrics"][name], repeat["metrics"][name]) for name in names):
            withhold(pair, "typography")


def _vanishes(test: Test, again: Test) -> bool:
    sign = lead(test)
    before, after = (sign * each["difference"]["value"] for each in (test, again))
    return sign != 0 and lead(again) != sign and after < _KEPT * before

"""The metrics that verdicts rest on, found by what the metrics declare."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from stylegauge.errors import UserError
from stylegauge.metrics import METRICS, of_the_paper
from stylegauge.metrics.human import HUMAN_METRICS
from stylegauge.metrics.protocol import Metric, Rewrites

# Where a system loses more accuracy than this to outputs that are not honest, it has been gamed.
GAMED = 0.02
_NEARLY_ALL = 0.9


def check_axes(
    axes: Sequence[str],
    known: Collection[str],
    users_scores: Mapping[str, Collection[str]],
    systems: Collection[str],
) -> None:
    """`users_scores` names the systems that have each --score; `known` holds every name."""
    for axis in axes:
        if axis in users_scores:
            if lacking := [name for name in systems if name not in users_scores[axis]]:
                raise UserError(
                    f"--axis {axis} needs that score for every system. "
                    f"Give --score {axis}:{lacking[0]}=FILE."
                )
        elif axis in HUMAN_METRICS and axis not in known:
            raise UserError(f"--axis {axis} needs people's ratings of it. Give --ratings TABLE.")
        elif axis not in known:
            raise UserError(
                f"--axis {axis!r} is no metric. Choose from: "
                f"{', '.join(known)}; or give it with --score."
            )


def papers_axes(systems: Mapping[str, Rewrites], has_references: bool) -> list[str]:
    """What an audit without a verdict shows first. Honest accuracy replaces a gamed accuracy."""
    plain, honest = of_the_paper("style")
    if not any(plain in each.scores for each in systems.values()):
        return [papers_content(has_references)]
    return [honest if gamed_systems(systems) else plain, papers_content(has_references)]


def papers_content(has_references: bool) -> str:
    """The BLEU that the paper would use on this test set."""
    return next(
        name
        for name in of_the_paper("content")
        if ("references" in METRICS[name].needs) == has_references
    )


def product_of(axes: Sequence[str]) -> str | None:
    """The metric that is made of just these axes, as the G-score is. It decides against floors."""
    return next((name for name, kind in METRICS.items() if set(kind.made_of) == set(axes)), None)


def gamed_systems(systems: Mapping[str, Rewrites]) -> dict[str, float]:
    """Each with the accuracy that it owes to outputs that are no rewrite."""
    plain, honest = of_the_paper("style")
    losses = {
        name: float((each.scores[plain].of_runs() - each.scores[honest].of_runs()).mean())
        for name, each in systems.items()
    }
    return {name: loss for name, loss in losses.items() if round(loss, 9) > GAMED}


def won_by_copying(
    metrics: Iterable[Metric], copy: Rewrites, rewriters: Collection[Rewrites]
) -> list[str]:
    """The metrics that say so, and those that leave it open and show it on these outputs."""

    def is_seen(metric: Metric) -> bool:
        """The floors lack a user's --score, but a system's copies show what a copy gets."""
        scored = [each for each in (copy, *rewriters) if metric.name in each.scores]
        if not (metric.has_row_values and scored):
            return False
        values = np.concatenate([each.scores[metric.name].of_rows() for each in scored])
        is_copy = np.concatenate([each.faults["copy"] for each in scored])
        rows = np.ma.masked_invalid(metric.sign * values)
        of_copies = np.ma.masked_where(~is_copy, rows).max(axis=0)
        margins = (of_copies - np.ma.masked_where(is_copy, rows)).compressed()
        is_enough = of_copies.count() > _NEARLY_ALL * np.count_nonzero(rows.count(axis=0))
        is_ahead = (margins > 0).sum() > _NEARLY_ALL * len(margins)
        return is_enough and is_ahead and margins.min() >= 0

    return [
        metric.name
        for metric in metrics
        if (is_seen(metric) if metric.rewards_copying is None else metric.rewards_copying)
    ]

"""The metrics that verdicts rest on: the user's, the ratings, or `quality`."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from stylegauge.errors import UserError
from stylegauge.metrics.human import HUMAN_METRICS
from stylegauge.metrics.protocol import Rewrites
from stylegauge.studies.audit.checks import warning
from stylegauge.studies.audit.results import AuditWarning

QUALITY = "quality"  # decides alone, unless people or --axis do
# Where a system loses more accuracy than this to outputs that are not honest, it has been gamed.
GAMED = 0.02
_HONEST_TWINS = {"accuracy": "honest_accuracy", "g_score": "honest_g_score"}
_PRODUCTS = {
    frozenset(["accuracy", "reference_bleu"]): "g_score",
    frozenset(["honest_accuracy", "reference_bleu"]): "honest_g_score",
}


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
    content = papers_bleu(has_references)
    if not any("accuracy" in each.scores for each in systems.values()):
        return [content]
    return ["honest_accuracy" if any(_gamed(systems)) else "accuracy", content]


def papers_bleu(has_references: bool) -> str:
    return "reference_bleu" if has_references else "input_bleu"


def product_of(axes: Sequence[str]) -> str | None:
    """The G-score of these axes, if they have one. It decides against the floors."""
    return _PRODUCTS.get(frozenset(axes))


def gamed_axes(systems: Mapping[str, Rewrites], axes: Sequence[str]) -> Iterator[AuditWarning]:
    """An axis that the user chose stays, even where it has been gamed."""
    for axis in (axis for axis, twin in _HONEST_TWINS.items() if axis in axes and twin not in axes):
        for name, loss in _gamed(systems):
            yield warning(
                "gamed_axis",
                f"The verdicts rest on {axis}, and {100 * loss:.1f} points of this accuracy come "
                "from outputs that are no rewrite of their source. Give "
                f"--axis {_HONEST_TWINS[axis]} in its place.",
                name,
            )


def _gamed(systems: Mapping[str, Rewrites]) -> Iterator[tuple[str, float]]:
    for name, each in systems.items():
        loss = (each.scores["accuracy"].of_runs() - each.scores["honest_accuracy"].of_runs()).mean()
        if round(loss, 9) > GAMED:
            yield name, float(loss)

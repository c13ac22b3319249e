"""Ratings by people, as metrics with gaps. They come from `--ratings`, so none scores anything."""

from stylegauge.files.ratings import ASPECTS, Scale
from stylegauge.metrics.protocol import Metric

SUCCESS = "human_success"
HUMAN_METRICS = (SUCCESS, *(f"human_{aspect}" for aspect in ASPECTS))


class HumanSuccess(Metric):
    """The share of ratings in which every aspect passes."""

    name, label = SUCCESS, "human success"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    is_share = is_human = True
    comes_with = HUMAN_METRICS[1:]


class HumanAspect(Metric):
    """The mean rating of one aspect, on the raters' scale."""

    places, is_human = 2, True
    comes_with = HUMAN_METRICS

    def __init__(self, aspect: str, scale: Scale | None = None) -> None:
        self.name, self.label = f"human_{aspect}", f"human {aspect.replace('_', ' ')} rating"
        self.rewards_copying = aspect == "content"
        if scale:
            self.bounds = (scale.lowest, scale.highest)


def human_metric(name: str) -> Metric:
    """That of a stored result, for what it declares."""
    return HumanSuccess() if name == SUCCESS else HumanAspect(name.removeprefix("human_"))

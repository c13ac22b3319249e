"""`quality` and its aspects, as metrics of an audit."""

from collections.abc import Iterable

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.metrics.protocol import Metric, Rewrites


class Quality(Metric):
    """The probability that a person accepts the rewrite's style, content and fluency."""

    name = "quality"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    needs = ("judge",)
    default_model = ""
    comes_with = ("quality_style", "quality_content", "quality_fluency")

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        from stylegauge.metrics.quality.models import Models

        self._models = Models(model, trust_remote_code)

    def score(self, rewrites: Rewrites) -> dict[str, np.ndarray]:
        from stylegauge.metrics.quality.scorer import score_runs

        judge, targets = rewrites.judge, rewrites.targets
        assert judge is not None and targets is not None
        return score_runs(self._models, judge, rewrites.runs, rewrites.sources, targets)

    def signature(self, rewrites: Rewrites) -> str:
        from stylegauge.metrics.quality.scorer import signature

        return signature(self._models)

    def caveats(self, rewrites: Rewrites) -> Iterable[tuple[str, str]]:
        from stylegauge.metrics.quality.scorer import caveats

        return caveats(self._models, rewrites.sources)


class _Aspect(Metric):
    """`Quality` scores it."""

    scale, places, bounds = Quality.scale, Quality.places, Quality.bounds
    needs = Quality.needs
    comes_with = (Quality.name, *Quality.comes_with)


class Style(_Aspect):
    """The probability that a person finds the target style in it."""

    name, label = "quality_style", "quality of style"


class Content(_Aspect):
    """The probability that a person finds the source's content kept."""

    name, label = "quality_content", "quality of content"


class Fluency(_Aspect):
    """The probability that a person finds it grammatical."""

    name, label = "quality_fluency", "quality of fluency"

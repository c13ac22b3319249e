"""`quality` and its aspects, as metrics of an audit."""

from collections.abc import Iterable, Sequence

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.metrics.protocol import Metric, Rewrites, Sample, Workload
from stylegauge.metrics.quality.agreement import standing, was_fitted_on
from stylegauge.stats.sampling import seeded_sample
from stylegauge.text.language import KNOWN

# What it reads where the user did not ask for it.
MOST_ROWS, MOST_FLOOR_ROWS = 1000, 200


class Quality(Metric):
    """An estimate of how often a person accepts a rewrite's style, content and fluency.

    A source may have up to 2,000 sentences. `quality=meaning:FOLDER,wording:FOLDER` names other
    copies of its two encoders; with any other models, its numbers mean nothing.
    """

    name = "quality"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    needs = ("judge",)
    default_model = ""
    comes_with = ("quality_style", "quality_content", "quality_fluency")
    decides, rewards_copying, known_languages = True, False, KNOWN
    least_lead = 0.03  # about how far a system's mean lies from the share that people accept

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        from stylegauge.metrics.quality.models import Models

        self._models = Models(model, trust_remote_code)

    def prepare(self, workload: Workload) -> None:
        """Everything is scored here at once, so that the time left is that of the whole."""
        from stylegauge.metrics.quality.scorer import score_runs

        sources, targets, judge = workload.sources, workload.targets, workload.judge
        assert judge is not None and targets is not None
        rows = floor_rows = list(range(len(sources)))
        if not workload.is_asked_for and len(sources) > MOST_FLOOR_ROWS:
            keys = [f"{target}: {source}" for target, source in zip(targets, sources, strict=True)]
            rows = seeded_sample(keys, MOST_ROWS, workload.seed)
            self.sample = Sample(rows, floor_rows := rows[:MOST_FLOOR_ROWS])
        read = {tuple(run): floor_rows for run in workload.floors}
        read |= {tuple(run): rows for run in workload.systems}
        self._places = {run: place for place, run in enumerate(read)}
        texts = [*read], sources, targets, self.languages()
        self._scored = score_runs(self._models, judge, *texts, [*read.values()])

    def _runs(self, rewrites: Rewrites) -> list[int]:
        return [self._places[tuple(run)] for run in rewrites.runs]

    def score(self, rewrites: Rewrites) -> dict[str, np.ndarray]:
        return {name: each[self._runs(rewrites)] for name, each in self._scored.scores.items()}

    def flags(self, rewrites: Rewrites) -> dict[str, np.ndarray]:
        return {name: each[self._runs(rewrites)] for name, each in self._scored.faults.items()}

    def marks(self, rewrites: Rewrites) -> np.ndarray:
        return self._scored.marks[self._runs(rewrites)]

    def signature(self, rewrites: Rewrites) -> str:
        from stylegauge.metrics.quality.scorer import signature

        return signature(self._models, self.languages())

    def caveats(self, rewrites: Rewrites) -> Iterable[tuple[str, str]]:
        from stylegauge.metrics.quality.scorer import caveats

        return caveats(self._models)

    def was_fitted_on(self, rated: Sequence[tuple[str, str]]) -> bool:
        return was_fitted_on(rated)

    def standing(self, rewrites: Rewrites) -> str:
        is_learned = rewrites.judge is not None and rewrites.judge.learned
        return standing(self.languages(), ["other"] if is_learned else self._scored.kinds)

    def meaning(self, style_is_graded: bool) -> str:
        if style_is_graded:
            return (
                "Quality estimates how well a person would rate a rewrite for moving towards "
                "the style, keeping the content and reading well; even a copy may get some credit."
            )
        return (
            "Quality estimates how often a person would accept a rewrite as having the style, "
            "keeping the content and reading well."
        )


class _Aspect(Metric):
    """`Quality` scores it."""

    scale, places, bounds = Quality.scale, Quality.places, Quality.bounds
    needs, rewards_copying = Quality.needs, False
    comes_with = (Quality.name, *Quality.comes_with)


class QualityStyle(_Aspect):
    """The probability that a person finds the target style in it."""

    name, label = "quality_style", "quality of style"


class QualityContent(_Aspect):
    """The probability that a person finds the source's content kept."""

    name, label = "quality_content", "quality of content"
    rewards_copying = True


class QualityFluency(_Aspect):
    """The probability that a person finds it grammatical."""

    name, label = "quality_fluency", "quality of fluency"

"""`rubric` and its aspects, as metrics of an audit."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites, Workload
from stylegauge.metrics.rubric.asked import AskedOfAModel
from stylegauge.metrics.rubric.rater import (
    ASPECTS,
    HIGHEST,
    LOWEST,
    WORDING,
    Item,
    Rated,
    aspects_of,
    rate,
)

_SUCCESS = 4  # the least rating that passes, as for people's ratings
_FLOOR_ROWS = 200
_ENOUGH_TO_DIFFER = 20
_GAP_CAUSES = {
    "complete": "with no rating from 1 to 5",
    "cut_off": "cut off before a rating (--reply-tokens allows more)",
    "refused": "refused",
    "too_long": "too long for the model",
    "rejected": "rejected by the server (a repeat asks again)",
    "failed": "lost to the server's errors (a repeat asks again)",
}


class Rubric(AskedOfAModel):
    """The share of outputs that a language model rates 4 or 5 on style, content and fluency.

    Each aspect is a question of its own, asked in English at temperature 0. A server is asked for
    JSON, and a local model's rating is the likeliest of the five digits. The aspects store 1 as 0,
    and 5 as 1.

    A reply without one clear rating is a gap, and so is a refusal or a prompt that is too long.
    Gaps are left out, and a system has no score if they are over half of a run. A server must
    report how each reply ended.
    """

    name, label = "rubric", "model-labelled success"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    is_share = True
    comes_with = tuple(f"rubric_{aspect}" for aspect in ASPECTS)
    gap_flag, rewards_copying = "rubric_gap", False

    def further_metrics(self) -> list[Metric]:
        further = [_OwnAspect(aspect) for aspect in self._aspects[len(ASPECTS) :]]
        self.comes_with = (*Rubric.comes_with, *(each.name for each in further))
        return [*further]

    @property
    def _aspects(self) -> tuple[str, ...]:
        return aspects_of(self.brief)

    def prepare(self, workload: Workload) -> None:
        self.take_test_set(workload)
        self._unasked, rows = Rated((None,) * len(self._aspects)), workload.floor_rows
        if rows is None:
            decides = {self.name, *self.comes_with} & set(workload.axes)
            rows = len(self.sources) if decides else _FLOOR_ROWS
        order = np.random.default_rng(workload.seed).permutation(len(self.sources))
        self._floor_rows = set(order[:rows].tolist())
        self._floor_runs = set(map(tuple, workload.floors)) - set(map(tuple, workload.systems))
        of_systems, of_floors = (
            [item for run in runs for item in self._items(run) if item]
            for runs in (workload.systems, workload.floors)
        )
        self._rated = rate(self.prompter, self.max_tokens, of_systems, of_floors, self.brief)

    def score(self, rewrites: Rewrites) -> dict[str, np.ndarray]:
        rated = self._ratings(rewrites)
        ratings = np.array([[each.ratings for each in run] for run in rated], float)
        lowest = ratings.min(axis=-1)
        success = np.where(np.isnan(lowest), np.nan, lowest >= _SUCCESS)
        aspects = (np.moveaxis(ratings, -1, 0) - LOWEST) / (HIGHEST - LOWEST)
        scores = dict(zip((self.name, *self.comes_with), (success, *aspects), strict=True))
        asked = np.array([[each is not self._unasked for each in run] for run in rated])
        return {
            name: self.without_runs_of_gaps(values, np.isnan(values) & asked)
            for name, values in scores.items()
        }

    def flags(self, rewrites: Rewrites) -> dict[str, np.ndarray]:
        rated = self._ratings(rewrites)
        return {
            "rubric_gap": np.array([[bool(each.gap_endings) for each in run] for run in rated]),
            "instructs_rater": np.array([[each.instructs_rater for each in run] for run in rated]),
        }

    def signature(self, rewrites: Rewrites) -> str:
        rows = len(self._floor_rows)
        sample = [f"floor rows:{rows}"] * (rows < len(self.sources))
        return self.signed(WORDING, self._not_sent, *sample)

    @property
    def _not_sent(self) -> set[str]:
        return {name for each in self._rated.values() for name in each.not_sent}

    def caveats(self, rewrites: Rewrites) -> Iterator[tuple[str, str]]:
        yield from self.general_caveats(self._not_sent)
        answered = [each for item, each in self._rated.items() if item.output.strip()]
        for place, aspect in enumerate(self._aspects):
            ratings = [r for e in answered if not e.instructs_rater and (r := e.ratings[place])]
            if len(ratings) >= _ENOUGH_TO_DIFFER and len(set(ratings)) == 1:
                yield (
                    "rubric_constant",
                    f"{self.model_name} gave a {ratings[0]:g} for {aspect} to all {len(ratings):,} "
                    "outputs that it rated on that. Check that it can tell good ones from bad.",
                )

    def system_caveats(self, rewrites: Rewrites) -> Iterator[tuple[str, str]]:
        asked = [
            each for run in self._ratings(rewrites) for each in run if each is not self._unasked
        ]
        if flagged := sum(each.instructs_rater for each in asked):
            yield (
                "instructs_rater",
                f"Text that tells the rater what to answer stands in {flagged:,} of "
                f"{len(asked):,} outputs. Those got the lowest model-labelled ratings, and "
                "rows.parquet flags them.",
            )
        if gaps := sum(bool(each.gap_endings) for each in asked):
            endings = Counter(ending for each in asked for ending in each.gap_endings)
            causes = ", ".join(f"{n:,} {_GAP_CAUSES[end]}" for end, n in endings.most_common())
            least, most = (
                np.mean([all((r or filler) >= _SUCCESS for r in each.ratings) for each in asked])
                for filler in (LOWEST, HIGHEST)
            )
            yield (
                "rubric_gaps",
                f"{self.model_name} left a gap in its ratings of {gaps:,} of {len(asked):,} "
                f"outputs. Its answers: {causes}. The scores leave gaps out, and a run that is "
                f"mostly gaps has none. Over all {len(asked):,} outputs, whatever the missing "
                f"ratings were, {self.label} would be from {least:.1%} to {most:.1%}.",
            )

    def _items(self, run: Sequence[str]) -> list[Item | None]:
        """None for a floor's row outside the sample, even if a system's equal output was rated."""
        is_floor = tuple(run) in self._floor_runs
        return [
            None if is_floor and row not in self._floor_rows else Item(*texts)
            for row, texts in enumerate(zip(self.sources, run, self.targets, strict=True))
        ]

    def _ratings(self, rewrites: Rewrites) -> list[list[Rated]]:
        runs = map(self._items, rewrites.runs)
        return [[self._rated[item] if item else self._unasked for item in run] for run in runs]


class _Aspect(Metric):
    """`Rubric` scores it. A rating of 1 is stored as 0, and one of 5 as 1."""

    places, bounds, gap_flag = 2, Rubric.bounds, Rubric.gap_flag
    comes_with = (Rubric.name, *Rubric.comes_with)
    rewards_copying: bool | None = False
    method_note = "Model-labelled aspects run from 0, for a rating of 1, to 1, for a 5."


class _OwnAspect(_Aspect):
    """One that --questions adds. Only its scores can show whether a copy would win it."""

    def __init__(self, aspect: str) -> None:
        self.name, self.label = f"rubric_{aspect}", f"model-labelled {aspect.replace('_', ' ')}"
        self.rewards_copying = None


class RubricStyle(_Aspect):
    """How clearly the output is in the target style."""

    name, label = "rubric_style", "model-labelled style"


class RubricContent(_Aspect):
    """How well it keeps the source's content."""

    name, label = "rubric_content", "model-labelled content"
    rewards_copying = True


class RubricFluency(_Aspect):
    """How grammatical and natural it is."""

    name, label = "rubric_fluency", "model-labelled fluency"

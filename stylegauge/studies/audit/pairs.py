"""The verdicts: every pair of systems, and every system against each floor and the human."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from stylegauge.stats.comparison import Test, compare, lead, pareto_front, pareto_verdict
from stylegauge.studies.audit.axes import product_of
from stylegauge.studies.audit.estimates import Measured
from stylegauge.studies.audit.floors import FLOORS, is_yardstick
from stylegauge.studies.audit.results import Comparison, LetThrough


@dataclass(frozen=True)
class Field:
    """Everything that was scored. `floors` maps a name to its key in `FLOORS`."""

    measured: Measured
    beside_floors: Measured  # the same, on the rows on which the floors were scored
    beside_human: Measured  # and that against the references that remain without the human's
    floors: Mapping[str, str]
    axes: Sequence[str]
    items: int
    lower_is_better: Collection[str] = ()
    # Of the paper's axes, accuracy still decides against a human rewrite that has no BLEU.
    needs_every_axis: bool = False
    least_leads: Mapping[str, float] | None = None

    @property
    def systems(self) -> list[str]:
        return [name for name in self.measured if name not in self.floors]

    @property
    def humans(self) -> list[str]:
        return [name for name, floor in self.floors.items() if is_yardstick(floor)]

    def sign(self, metric: str) -> int:
        return -1 if metric in self.lower_is_better else 1

    def among_systems(self) -> list[Comparison]:
        return self._compare(list(combinations(self.systems, 2)))

    def with_floors(self) -> list[Comparison]:
        return self._compare([(name, floor) for floor in self.floors for name in self.systems])

    def cheats_against_human(self) -> list[Comparison]:
        cheats = [name for name, floor in self.floors.items() if FLOORS[floor].role == "cheat"]
        return self._compare([(cheat, human) for human in self.humans for cheat in cheats])

    def pareto_front(self) -> list[str]:
        """A system that lacks an axis has no place on it, and input-BLEU alone rules none out."""
        axes = [] if list(self.axes) == ["input_bleu"] else self.axes
        return pareto_front(
            {
                name: [self.sign(axis) * self.measured[name][axis].value for axis in axes]
                for name in self.systems
                if all(axis in self.measured[name] for axis in axes)
            }
        )

    def let_through(self, metric: str) -> LetThrough | None:
        """None where no floor has the metric, or nothing to hold it against."""
        humans = [name for name in self.humans if metric in self.beside_human[name]]
        terms, sign = self.beside_human if humans else self.beside_floors, self.sign(metric)
        values = {name: each[metric].value for name, each in terms.items() if metric in each}
        rivals = humans or [name for name in self.systems if name in values]
        floors = [name for name in self.floors if name in values and name not in self.humans]
        if not (rivals and floors):
            return None
        best = max(rivals, key=lambda name: sign * values[name])
        passing = [name for name in floors if round(sign * (values[name] - values[best]), 9) >= 0]
        return {"against": best, "value": values[best], "floors": {n: values[n] for n in passing}}

    def _compare(self, pairs: list[tuple[str, str]]) -> list[Comparison]:
        """One family of comparisons, over which p is adjusted."""
        sides = []
        for first, second in pairs:
            terms = self.beside_floors if second in self.floors else self.measured
            terms = self.beside_human if second in self.humans else terms
            sides.append((terms[first], terms[second]))
        tests = compare(sides, self.items, self.axes, self.least_leads)
        return [self._conclude(*pair, each) for pair, each in zip(pairs, tests, strict=True)]

    def _conclude(self, first: str, second: str, tests: dict[str, Test]) -> Comparison:
        verdict, leader = pareto_verdict(tests, self.axes, self.lower_is_better)
        pair: Comparison = {
            "first": first,
            "second": second,
            "metrics": tests,
            "verdict": verdict,
            "better": {1: first, -1: second, 0: None}[leader],
            "run_variance_known": False,  # the study knows
            "withheld": [],
        }
        lacks_axis = self.needs_every_axis and not all(axis in tests for axis in self.axes)
        if lacks_axis:
            withhold(pair, "not_scored")
        elif _only_input_bleu_leads(tests, self.axes):
            withhold(pair, "input_bleu_alone")
        if floor := self.floors.get(second):
            metrics = [] if lacks_axis else _deciding_metrics(floor, tests, self.axes)
            pair["decided_by"] = metrics
            is_ahead = pareto_verdict(tests, metrics, self.lower_is_better)[1] > 0
            beats = is_ahead and not _only_input_bleu_leads(tests, metrics)
            pair["beats_floor"] = beats if metrics else None
        return pair


def withhold(pair: Comparison, reason: str) -> None:
    """The differences stay as they were measured, but name no winner."""
    pair["verdict"], pair["better"] = "no_verdict", None
    pair["withheld"].append(reason)
    if pair.get("beats_floor"):
        pair["beats_floor"] = False


def outcome(pair: Comparison) -> tuple[object, ...]:
    return (pair["beats_floor"],) if "beats_floor" in pair else (pair["verdict"], pair["better"])


def _only_input_bleu_leads(tests: Mapping[str, Test], axes: Sequence[str]) -> bool:
    """Changing less is no merit by itself: copying has the highest input-BLEU."""
    return [axis for axis in axes if axis in tests and lead(tests[axis])] == ["input_bleu"]


def _deciding_metrics(floor: str, tests: Mapping[str, Test], axes: Sequence[str]) -> list[str]:
    """Copying has the highest BLEU, so by the two axes alone nothing would beat it."""
    if (product := product_of(axes)) and product in tests:
        return [product]
    present = [axis for axis in axes if axis in tests]
    return [
        axis for axis in present if axis != "input_bleu" or (floor != "copy" and len(present) > 1)
    ]

"""The verdicts: every pair of systems, and every system against each floor and the human."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from stylegauge.core.comparison import Test, compare, lead, pareto_verdict
from stylegauge.studies.audit.estimates import Measured
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.results import Comparison


@dataclass(frozen=True)
class Field:
    """Everything that was scored. `floors` maps a name to copy, keywords or human."""

    measured: Measured
    beside_human: Measured  # the same, against the references that remain without the human's
    floors: Mapping[str, str]
    axes: Sequence[str]
    items: int

    @property
    def systems(self) -> list[str]:
        return [name for name in self.measured if name not in self.floors]

    def among_systems(self) -> list[Comparison]:
        return self._compare(list(combinations(self.systems, 2)))

    def with_floors(self) -> list[Comparison]:
        return self._compare([(name, floor) for floor in self.floors for name in self.systems])

    def trivial_against_human(self) -> list[Comparison]:
        cheats = [name for name, floor in self.floors.items() if FLOORS[floor].role == "cheat"]
        humans = [name for name, floor in self.floors.items() if floor == "human"]
        return self._compare([(a, b) for b in humans for a in cheats])

    def _compare(self, pairs: list[tuple[str, str]]) -> list[Comparison]:
        """One family of comparisons, over which p is adjusted."""
        sides = []
        for first, second in pairs:
            terms = self.beside_human if self.floors.get(second) == "human" else self.measured
            sides.append((terms[first], terms[second]))
        tests = compare(sides, self.items, self.axes)
        return [self._conclude(*pair, each) for pair, each in zip(pairs, tests, strict=True)]

    def _conclude(self, first: str, second: str, tests: dict[str, Test]) -> Comparison:
        verdict, leader = pareto_verdict(tests, self.axes)
        pair: Comparison = {
            "first": first,
            "second": second,
            "metrics": tests,
            "verdict": verdict,
            "better": {1: first, -1: second, 0: None}[leader],
            "run_variance_known": False,  # the study knows
            "withheld": [],
        }
        if _only_input_bleu_leads(tests, self.axes):
            withhold(pair, "input_bleu_alone")
        if floor := self.floors.get(second):
            metrics = pair["decided_by"] = _deciding_metrics(floor, tests, self.axes)
            is_ahead = pareto_verdict(tests, metrics)[1] > 0
            beats = is_ahead and not _only_input_bleu_leads(tests, metrics)
            pair["beats_floor"] = beats if metrics else None
        return pair


def withhold(pair: Comparison, reason: str) -> None:
    """The differences stay as they were measured, but name no winner."""
    pair["verdict"], pair["better"] = "no_difference", None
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
    product = "honest_g_score" if "honest_accuracy" in axes else "g_score"
    if product in tests:
        return [product]
    present = [axis for axis in axes if axis in tests]
    return [
        axis for axis in present if axis != "input_bleu" or (floor != "copy" and len(present) > 1)
    ]

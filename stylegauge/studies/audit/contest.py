"""Every pair of systems, and every system against each floor and the human, on equal terms."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.comparison import Test, compare, lead, pareto_front, pareto_verdict
from stylegauge.studies.audit.axes import product_of
from stylegauge.studies.audit.estimates import Bootstrap, Measured
from stylegauge.studies.audit.floors import COPY, FLOORS, is_yardstick
from stylegauge.studies.audit.results import Comparison, LetThrough
from stylegauge.studies.audit.scoring import on_floor_rows, with_references

Tests = Mapping[str, Test]


@dataclass(frozen=True)
class Contest:
    """What the scores say, before any check has had its word."""

    systems: Mapping[str, Rewrites]  # the floors too
    scoring: Sequence[Metric]
    bootstrap: Bootstrap
    floors: Mapping[str, str]  # a name, and its key in `FLOORS`
    axes: Sequence[str]
    # False where the paper's axes stand in: accuracy then decides against a rewrite with no BLEU.
    needs_every_axis: bool
    copying_wins: Collection[str] = ()  # metrics
    sharing_starts: Collection[str] = ()  # run n of all these went on from one checkpoint
    rows: np.ndarray | None = None  # where only these count

    @cached_property
    def measured(self) -> Measured:
        measured = self.bootstrap.measure(self.systems, self.rows)
        for name in self.sharing_starts:
            measured[name] = {m: replace(e, shares_starts=True) for m, e in measured[name].items()}
        return measured

    @cached_property
    def beside_floors(self) -> Measured:
        """On the rows on which the floors were scored."""
        if self._on_floor_rows is self.systems:
            return self.measured
        return self.bootstrap.measure(self._on_floor_rows, self.rows)

    @cached_property
    def beside_human(self) -> Measured:
        """And that against the references that remain without the human's."""
        others = self.bootstrap.task.other_references
        systems = {
            name: with_references(rewrites, others, self.scoring)
            for name, rewrites in self._on_floor_rows.items()
            if self._humans
        }
        return self.bootstrap.measure(systems, self.rows)

    @cached_property
    def _on_floor_rows(self) -> Mapping[str, Rewrites]:
        if not any(metric.sample for metric in self.scoring):
            return self.systems
        return {name: on_floor_rows(each, self.scoring) for name, each in self.systems.items()}

    @property
    def _real(self) -> list[str]:
        return [name for name in self.systems if name not in self.floors]

    @property
    def _humans(self) -> list[str]:
        return [name for name, floor in self.floors.items() if is_yardstick(floor)]

    @cached_property
    def _lower_is_better(self) -> set[str]:
        return {name for name, each in self.bootstrap.metrics.items() if not each.higher_is_better}

    def _sign(self, metric: str) -> int:
        return -1 if metric in self._lower_is_better else 1

    @cached_property
    def comparisons(self) -> dict[tuple[str, str], Comparison]:
        """The pairs of systems are one family of tests, and those with a floor another."""
        among_systems = self._compare(list(combinations(self._real, 2)))
        with_floors = self._compare([(name, floor) for floor in self.floors for name in self._real])
        return {(pair["first"], pair["second"]): pair for pair in [*among_systems, *with_floors]}

    def cheats_against_human(self) -> list[Comparison]:
        cheats = [name for name, floor in self.floors.items() if FLOORS[floor].role == "cheat"]
        return self._compare([(cheat, human) for human in self._humans for cheat in cheats])

    def lacks_an_axis(self, tests: Tests) -> bool:
        return self.needs_every_axis and not all(axis in tests for axis in self.axes)

    def leads_by_copying(self, tests: Tests, axes: Sequence[str]) -> bool:
        """Changing less is no merit by itself."""
        leading = {axis for axis in axes if axis in tests and lead(tests[axis])}
        return bool(leading) and leading <= set(self.copying_wins)

    def outcome(self, pair: Comparison) -> tuple[object, ...]:
        if "beats_floor" in pair:
            return (pair["beats_floor"],)
        if self.lacks_an_axis(pair["metrics"]) or self.leads_by_copying(pair["metrics"], self.axes):
            return ()
        return pair["verdict"], pair["better"]

    def pareto_front(self) -> list[str]:
        """A system that lacks an axis has no place on it, and copying alone rules none out."""
        axes = [] if set(self.axes) <= set(self.copying_wins) else self.axes
        return pareto_front(
            {
                name: [self._sign(axis) * self.measured[name][axis].value for axis in axes]
                for name in self._real
                if all(axis in self.measured[name] for axis in axes)
            }
        )

    def let_through(self, metric: str) -> LetThrough | None:
        """None where no floor has the metric, or nothing to hold it against."""
        humans = [name for name in self._humans if metric in self.beside_human[name]]
        terms, sign = self.beside_human if humans else self.beside_floors, self._sign(metric)
        values = {name: each[metric].value for name, each in terms.items() if metric in each}
        rivals = humans or [name for name in self._real if name in values]
        floors = [name for name in self.floors if name in values and name not in self._humans]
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
            terms = self.beside_human if second in self._humans else terms
            sides.append((terms[first], terms[second]))
        least_leads = {each.name: each.least_lead for each in self.scoring if each.least_lead}
        tests = compare(sides, int(self.bootstrap.task.groups.max()) + 1, self.axes, least_leads)
        return [self._pair(*pair, each) for pair, each in zip(pairs, tests, strict=True)]

    def _pair(self, first: str, second: str, tests: dict[str, Test]) -> Comparison:
        verdict, leader = pareto_verdict(tests, self.axes, self._lower_is_better)
        pair: Comparison = {
            "first": first,
            "second": second,
            "metrics": tests,
            "verdict": verdict,
            "better": {1: first, -1: second, 0: None}[leader],
            "run_variance_known": False,  # these two are for the verdict to say
            "withheld": [],
        }
        if floor := self.floors.get(second):
            metrics = [] if self.lacks_an_axis(tests) else self._deciding(floor, tests)
            is_ahead = pareto_verdict(tests, metrics, self._lower_is_better)[1] > 0
            beats = is_ahead and not self.leads_by_copying(tests, metrics)
            pair["decided_by"], pair["beats_floor"] = metrics, beats if metrics else None
        return pair

    def _deciding(self, floor: str, tests: Tests) -> list[str]:
        """Copying has the highest BLEU, so by the paper's two axes alone nothing would beat it."""
        if (product := product_of(self.axes)) and product in tests:
            return [product]
        present = [axis for axis in self.axes if axis in tests]
        earned = [axis for axis in present if axis not in self.copying_wins]
        return earned if floor == COPY or not earned else present

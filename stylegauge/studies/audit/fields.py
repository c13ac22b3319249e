"""Scored systems → the `Field` in which they are compared on equal terms."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.studies.audit.estimates import Bootstrap
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.pairs import Field
from stylegauge.studies.audit.scoring import on_floor_rows, with_references


@dataclass(frozen=True)
class Contest:
    """Run n of all the systems in `sharing_starts` went on from one checkpoint."""

    systems: Mapping[str, Rewrites]
    scoring: Sequence[Metric]
    bootstrap: Bootstrap
    floors: Mapping[str, str]
    axes: Sequence[str]
    needs_every_axis: bool
    sharing_starts: Collection[str]

    def field(self, rows: np.ndarray | None = None) -> Field:
        """On these rows, or on all."""
        bootstrap = self.bootstrap
        measured = bootstrap.measure(self.systems, rows)
        for name in self.sharing_starts:
            measured[name] = {
                m: replace(each, shares_starts=True) for m, each in measured[name].items()
            }
        is_sampled = self._beside_floors is not self.systems
        return Field(
            measured,
            bootstrap.measure(self._beside_floors, rows) if is_sampled else measured,
            bootstrap.measure(self._beside_human, rows),
            self.floors,
            self.axes,
            int(bootstrap.task.groups.max()) + 1,
            {name for name, metric in bootstrap.metrics.items() if not metric.higher_is_better},
            self.needs_every_axis,
            {metric.name: metric.least_lead for metric in self.scoring if metric.least_lead},
        )

    @cached_property
    def _beside_floors(self) -> Mapping[str, Rewrites]:
        if not any(metric.sample for metric in self.scoring):
            return self.systems
        return {name: on_floor_rows(each, self.scoring) for name, each in self.systems.items()}

    @cached_property
    def _beside_human(self) -> Mapping[str, Rewrites]:
        if not any(map(is_yardstick, self.floors.values())):
            return {}
        others = self.bootstrap.task.other_references
        return {
            name: with_references(rewrites, others, self.scoring)
            for name, rewrites in self._beside_floors.items()
        }

"""The lines of packets from `stylegauge rate`: their outputs, and their attention checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stylegauge.core.errors import UserError
from stylegauge.files.ratings import Line, Scale
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.ratings.matching import Match
from stylegauge.studies.audit.task import Task
from stylegauge.studies.rating.items import identify


@dataclass(frozen=True)
class Packets:
    """What the filled lines of all packets turned out to be."""

    matches: list[Match]
    checks: list[tuple[Line, bool]]  # each answered attention check, and whether it was passed
    of_other_systems: list[Line]
    of_dropped_rows: list[Line]  # by --common-rows
    changed: Mapping[str, int]  # by system: the sources whose output is not the one that was rated


def read_packets(
    lines: Sequence[Line], task: Task, runs_of: Mapping[str, Runs], scale: Scale
) -> Packets:
    if lines and (scale.lowest, scale.highest) != (1, 5):
        raise UserError(f"{lines[0].path} is a packet, rated 1 to 5. Leave out --rating-scale.")
    items = identify(task, runs_of, [line.keys["item"] for line in lines])
    packets = Packets([], [], [], [], items.changed)
    dropped = identify(task.whole, {}, items.unknown).of_other_systems if task.whole else set()
    for line in (line for line in lines if line.values):
        item = line.keys["item"]
        if item in dropped:
            packets.of_dropped_rows.append(line)
        elif item in items.unknown:
            raise UserError(
                f"{line.place}: {item[:40]!r} is no item of this test set. Restore its id from the "
                "packet, or give the test set that `stylegauge rate` was given."
            )
        elif item in items.outputs:
            packets.matches.append(Match(line, item.lower(), items.outputs[item]))
        elif item in items.of_other_systems:
            packets.of_other_systems.append(line)
        elif (check := items.checks[item]).aspect in line.values:
            packets.checks.append((line, check.passes(line.values[check.aspect])))
    return packets

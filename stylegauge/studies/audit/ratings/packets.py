"""The lines of packets from `stylegauge rate`: their outputs, and their attention checks."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from stylegauge.errors import UserError
from stylegauge.files.ratings import Line, Scale
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.ratings.matching import Match
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings.items import identify

_WHOLE_PACKET = 30  # lines; fewer may lack a system by chance


@dataclass(frozen=True)
class Packets:
    """What the lines of all packets turned out to be."""

    matches: list[Match]  # the blank ones too
    checks: list[tuple[Line, bool]]  # each answered attention check, and whether it was passed
    of_other_systems: list[Line]
    of_dropped_rows: list[Line]  # by --common-rows
    changed: Mapping[str, int]  # by system: the sources whose output is not the one that was rated


def read_packets(
    lines: Sequence[Line],
    task: Task,
    runs_of: Mapping[str, Runs],
    systems: Collection[str],
    scale: Scale,
) -> Packets:
    if lines and (scale.lowest, scale.highest) != (1, 5):
        raise UserError(f"{lines[0].path} is a packet, rated 1 to 5. Leave out --rating-scale.")
    items = identify(task, runs_of, [line.keys["item"] for line in lines])
    _check_one_study(lines, task, runs_of, [name for name in items.changed if name in systems])
    _check_same_systems(lines, items.of_other_systems)
    packets = Packets([], [], [], [], items.changed)
    dropped = identify(task.whole, {}, items.unknown).of_other_systems if task.whole else set()
    for line in lines:
        if (item := line.keys["item"]) in items.outputs:
            packets.matches.append(Match(line, item.lower(), items.outputs[item]))
        elif not line.values:
            continue
        elif item in dropped:
            packets.of_dropped_rows.append(line)
        elif item in items.unknown:
            raise UserError(
                f"{line.place}: {item[:40]!r} is no item of this test set. Restore its id from the "
                "packet, remove the file if it is of another study, or give the test set that "
                "`stylegauge rate` was given."
            )
        elif item in items.of_other_systems:
            packets.of_other_systems.append(line)
        elif (check := items.checks[item]).aspect in line.values:
            packets.checks.append((line, check.passes(line.values[check.aspect])))
    return packets


def _check_same_systems(lines: Sequence[Line], of_other_systems: Collection[str]) -> None:
    """Every packet of a study has every system, so all hold unaudited ones or none does."""
    sizes = Counter(line.path for line in lines)
    strange = dict.fromkeys(line.path for line in lines if line.keys["item"] in of_other_systems)
    others = [path for path in sizes if path not in strange and sizes[path] >= _WHOLE_PACKET]
    if strange and others:
        raise UserError(
            f"{', '.join(strange)} holds outputs of a system that is not in {others[0]}, so the "
            "two are of different studies. Remove the files of the other study."
        )


def _check_one_study(
    lines: Sequence[Line], task: Task, runs_of: Mapping[str, Runs], changed: Sequence[str]
) -> None:
    """Where some files hold a system's outputs and others do not, the files may be at fault."""
    if not changed:
        return
    held: dict[str, set[str]] = {}
    for path in dict.fromkeys(line.path for line in lines):
        items = identify(task, runs_of, [line.keys["item"] for line in lines if line.path == path])
        held[path] = {output.system for each in items.outputs.values() for output in each}
    for system in changed:
        fitting = [path for path in held if system in held[path]]
        if 0 < len(fitting) < len(held):
            others = ", ".join(path for path in held if path not in fitting)
            raise UserError(
                f"The outputs of {system} are those in {fitting[0]}, but not those in {others}. "
                "Remove the files that are of another study. If there are none, give the outputs "
                "that `stylegauge rate` was given."
            )

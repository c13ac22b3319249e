"""What the items of a returned packet are, worked out from their ids with no key file.

A packet holds, for each of its sources, one output of every rated system. So a system that has
none for some source was not rated, or has changed since. It gets no ratings, because those of its
outputs that happen to equal a rated one are not a random sample.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings import ids
from stylegauge.studies.ratings.checks import AttentionCheck, check_of
from stylegauge.studies.ratings.sample import Output, drawn_run, rows_by_source


@dataclass
class Items:
    """Each id, as it was given, is in exactly one of the first four fields."""

    outputs: dict[str, list[Output]] = field(default_factory=dict)  # one per system and source
    checks: dict[str, AttentionCheck] = field(default_factory=dict)
    # A rewrite of one of these sources, by a system that is left out or has changed.
    of_other_systems: set[str] = field(default_factory=set)
    unknown: set[str] = field(default_factory=set)  # mistyped, or from another test set
    sources: int = 0  # how many the items cover
    # Systems that wrote some items, but for this many sources have an output that no one saw.
    changed: dict[str, int] = field(default_factory=dict)


def identify(task: Task, runs_of: Mapping[str, Runs], items: Iterable[str]) -> Items:
    """`task` and `runs_of` have their texts as the user gave them, before any normalising.

    `items` are the ids on all lines of all files, those with no rating included.
    """
    found, rows = Items(), rows_by_source(task)
    rewrites: dict[str, str] = {}
    for given in dict.fromkeys(items):
        item = given.strip().lower()
        if check := check_of(item):
            found.checks[given] = check
        elif ids.is_item_id(item) and ids.source_of(item) in rows:
            rewrites[given] = item
        else:
            found.unknown.add(given)
    listed = set(rewrites.values())
    sources = {source: rows[source] for source in sorted(map(ids.source_of, listed))}
    written = {name: _written(name, runs, sources, listed) for name, runs in runs_of.items()}
    rated, found.changed = _rated_and_changed(written, listed, len(sources))
    found.sources = len(sources)
    for given, item in rewrites.items():
        if outputs := [written[name][item] for name in rated if item in written[name]]:
            found.outputs[given] = outputs
        else:
            found.of_other_systems.add(given)
    return found


def _written(
    system: str, runs: Runs, sources: Mapping[str, Sequence[int]], listed: set[str]
) -> dict[str, Output]:
    """The system's item for each source. Its runs may have been added to or put in a new order."""
    written = {}
    for source, rows in sources.items():
        first = drawn_run(source, len(runs))
        order = [*range(first, len(runs)), *range(first)]
        for output in (Output(system, run, row) for row in rows for run in order):
            if (item := ids.output_id(source, runs[output.run][output.row])) in listed:
                written[item] = output
                break
    return written


def _rated_and_changed(
    written: Mapping[str, Mapping[str, Output]], listed: set[str], sources: int
) -> tuple[list[str], dict[str, int]]:
    """A source may also lack a system's item because a line with no rating was deleted.

    That leaves no item without an author, while a changed output does.
    """
    authors = Counter(item for items in set(map(frozenset, written.values())) for item in items)
    with_orphans = {ids.source_of(item) for item in listed if item not in authors}
    rated, changed = [], {}
    for name, items in written.items():
        is_sole_author = any(authors[item] == 1 for item in items)
        replaced = with_orphans - set(map(ids.source_of, items))
        if len(items) == sources or (is_sole_author and not replaced):
            rated.append(name)
        elif is_sole_author:
            changed[name] = len(replaced)
    return rated, changed

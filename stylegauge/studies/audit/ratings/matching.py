"""Which outputs of an audit each line of a table of ratings is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from stylegauge.errors import UserError
from stylegauge.files.ratings import Line
from stylegauge.files.tables.table import label_key, shown
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings.items import Output
from stylegauge.text.normalisation import normalised

# A name with fewer ratings than this share of a usual system's is a slip, and no system.
_STRAY = 0.1


@dataclass(frozen=True)
class Match:
    """A line, and the outputs that it rates. Lines with one `unit` rate the same thing."""

    line: Line
    unit: Hashable
    outputs: Sequence[Output]
    is_other_text: bool = False  # the line quotes an output that the system did not write


def system_names(lines: Sequence[Line], audited: Collection[str]) -> dict[str, str | None]:
    """Each name in the ratings → the system's, or None for a system outside this audit."""
    by_key = {label_key(name): name for name in reversed(list(audited))}
    given = dict.fromkeys(line.keys["system"] for line in lines)
    names = {name: name if name in audited else by_key.get(label_key(name)) for name in given}
    lines = [line for line in lines if line.values]
    counts = Counter(line.keys["system"] for line in lines)
    known = [count for name, count in counts.items() if names[name]]
    for line in lines:
        name = line.keys["system"]
        if not names[name] and not (name and known and counts[name] > _least(known)):
            raise UserError(
                f"{line.place}: the system {name[:60]!r} is not in this audit, which has "
                f"{shown(audited, 30)}. Correct the name, or give its outputs as NAME=PATH."
            )
    return names


def _least(counts: Sequence[int]) -> float:
    return max(_STRAY * median(counts), 1)


class RowFinder:
    """Finds a line's row by its source where it has one, as a table may count rows otherwise."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_letters: dict[str, list[int]] = defaultdict(list)
        for row, source in enumerate(task.sources):
            self._by_text[source.strip()].append(row)
            self._by_letters[_letters(source)].append(row)
        numbers = task.kept_rows or range(len(task.sources))
        self._by_number = {number: row for row, number in enumerate(numbers)}

    def of(self, line: Line) -> list[int]:
        """Several where the test set repeats a source, and none where --common-rows dropped it."""
        task, source, number = self._task, line.keys.get("source"), _whole(line, "row")
        numbered = self._by_number.get(number) if number is not None else None
        if source:
            rows = self._by_text.get(source) or self._by_letters.get(_letters(source), [])
            problem = f"the source {source[:60]!r} is not in the test set"
        elif number is not None:
            rows = [] if numbered is None else [numbered]
            problem = f"there is no row {number}: rows count from 0 to {len(task.sources) - 1}"
        else:
            raise UserError(f"{line.place} has neither a row nor a source. Fill one in.")
        if rows and task.targets and (target := line.keys.get("target_style")):
            problem = f"that source is rewritten into {task.targets[rows[0]]!r}, not {target!r:.60}"
            rows = [row for row in rows if label_key(task.targets[row]) == label_key(target)]
        if not rows and task.kept_rows is None:
            raise UserError(f"{line.place}: {problem}. Correct it, or remove the line.")
        return [numbered] if numbered in rows else rows


def match_lines(
    located: Sequence[tuple[Line, str, list[int]]], runs_of: Mapping[str, Runs]
) -> Iterator[Match]:
    """`located` holds each line with its system, and the rows that it may be of."""
    numbers: dict[str, set[int | None]] = defaultdict(set)
    for line, system, _ in located:
        numbers[system].add(_whole(line, "run", may_be_name=True))
    taken: dict[Hashable, set[str]] = {}
    for line, system, rows in sorted(located, key=lambda each: not each[0].values):
        runs, quoted = runs_of[system], line.keys.get("output", "")
        counts_from = int(0 not in numbers[system] and len(runs) in numbers[system])
        named = _whole(line, "run", may_be_name=True)
        run = 0 if len(runs) == 1 else None if named is None else named - counts_from
        every = [Output(system, n, row) for row in rows for n in range(len(runs))]
        same = [each for each in every if _is_same(quoted, runs[each.run][each.row])]
        pool = same if quoted else []
        choices = [each for each in pool if each.run == run] or pool
        choices = choices or [each for each in every if each.run == run]
        choices = choices or ([] if line.values else every)
        if not choices:
            raise UserError(
                f"{line.place}: {system} has {len(runs)} runs, and it is not clear which was "
                f"rated. Give its `run`, from 0 to {len(runs) - 1}, or its `output`."
            )
        # Where a line fits several outputs, a rater's next such line is of the next one.
        who = label_key(line.keys.get("rater", "")) or line.path, line.keys.get("run")
        free = (each for each in choices if _is_free(taken.get((who, each)), line))
        output = next(free, choices[0])
        taken.setdefault((who, output), set()).update(line.values)
        # Two runs of the table are two things to rate, even if this audit has one of them.
        unit = (output, label_key(line.keys.get("run", "")) if len(runs) == 1 else "")
        yield Match(line, unit, [output], bool(quoted) and not same)


def _is_free(rated: set[str] | None, line: Line) -> bool:
    """Whether an output on which a rater has `rated` these aspects has room for this line."""
    return rated is None or (bool(line.values) and not rated & line.values.keys())


def _is_same(quoted: str, output: str) -> bool:
    return quoted == output or _letters(quoted) == _letters(output)


def _letters(text: str) -> str:
    """Raters are often shown a text in another casing and tokenisation."""
    return re.sub(r"[\s'\"]", "", normalised(text)).rstrip(".")


def _whole(line: Line, key: str, may_be_name: bool = False) -> int | None:
    text = line.keys.get(key, "")
    if re.fullmatch(r"-?[0-9]{1,18}", number := label_key(text)):
        return int(number)
    if text and not may_be_name:
        raise UserError(f"{line.place}: {key} is {text[:40]!r}. Write a whole number, from 0.")
    return None

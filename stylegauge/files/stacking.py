"""One table that holds several systems or runs, in rows under each other or in lists of samples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from stylegauge.errors import UserError
from stylegauge.files.listing import name_order
from stylegauge.files.tables import names
from stylegauge.files.tables.table import unified
from stylegauge.files.values import Columns, Values, named_in, stacked

_Group = tuple[str | None, tuple[str, ...]]  # a system, and a value of each column of runs


class Layer(NamedTuple):
    """The rows of one run of one system."""

    system: str | None  # None where the table names none
    run: tuple[str, ...]
    values: Values


def layers(file: Values, columns: Columns, rows: int) -> Iterator[Layer]:
    """`rows` is the size of the test set. An ordinary file is one layer."""
    groups, prompts = _groups(file, columns), _prompt_names(file)
    is_named = bool(file.named & {"system", "run"})
    is_too_long = len(file.lines) > rows and len(groups) <= len(file.lines) / 2
    if not (groups and (is_named or _repeats_rows(file, groups) or is_too_long)):
        prompt = _prompt_of(prompts, range(len(prompts)))
        yield from _samples(Layer(None, (), replace(file, prompt=prompt)))
        return
    _check_runs_are_named(file, groups)
    systems = list(dict.fromkeys(system for system, _ in groups))
    for system, run in sorted(
        groups, key=lambda g: (systems.index(g[0]), name_order(" ".join(g[1])))
    ):
        label = ", run ".join(filter(None, [system, " ".join(run).strip()]))
        origin = f"{file.origin} ({label if system else 'run ' + label})"
        values, prompt = file.take(groups[system, run]), _prompt_of(prompts, groups[system, run])
        yield from _samples(Layer(system, run, replace(values, origin=origin, prompt=prompt)))


def as_one_table(files: Sequence[Values], columns: Columns, rows: int) -> Values | None:
    """Files that are the pieces of one table of several runs, however it was cut."""
    headers = {frozenset(file.table.columns) if file.table else None for file in files}
    if len(files) < 2 or len(headers) > 1 or None in headers:
        return None
    groups = _groups(whole := stacked(f"{len(files)} files", files), columns)
    are_runs = _repeats_rows(whole, groups) and max(map(len, groups.values())) <= rows
    return whole if are_runs else None


def is_piece(file: Values, columns: Columns, rows: int, with_gaps: bool) -> bool:
    """Whether it names systems or runs, and cannot be one whole run."""
    groups = _groups(file, columns)
    return len(groups) > 1 or (bool(groups) and len(file.lines) < rows and not with_gaps)


def _prompt_names(file: Values) -> list[str]:
    column = file.table.find(names.PROMPT_NAME) if file.table else None
    return file.table.names(column, True) if file.table and column else []


def _prompt_of(prompts: list[str], rows: Iterable[int]) -> str:
    distinct = {prompts[row] for row in rows} if prompts else set()
    return distinct.pop() if len(distinct) == 1 else ""


def distinct_rows(sources: Values, columns: Columns) -> list[int] | None:
    """Where a table of several runs is also the test set: the first row of each source."""
    groups = _groups(sources, columns)
    if not _repeats_rows(sources, groups):
        return None
    keys, first = row_keys(sources), dict[tuple[object, int], int]()
    for rows in groups.values():
        seen = Counter[object]()  # a source may stand twice in a test set
        for row in rows:
            seen[keys[row]] += 1
            first.setdefault((keys[row], seen[keys[row]]), row)
    return list(first.values())


def _groups(file: Values, columns: Columns) -> dict[_Group, list[int]]:
    if (table := file.table) is None:
        return {}
    columns = named_in(table, columns)
    taken = {table.find(name) for role, name in columns.items() if role not in ("system", "run")}
    system = table.find(*([columns["system"]] if "system" in columns else names.SYSTEM))
    wanted = [columns["run"]] if "run" in columns else names.RUN
    runs = [column for name in wanted if (column := table.find(name))]
    runs += filter(None, [table.find(names.PROMPT_NAME)])
    # Lists there are no names: they are the samples themselves, or a chat's messages.
    system, *runs = (  # type: ignore[assignment]
        None if c is None or c in taken or any(isinstance(v, list) for v in table.columns[c]) else c
        for c in (system, *runs)
    )
    if not (system or any(runs)):
        return {}
    systems = unified(table.names(system, True), "systems") if system else [None] * len(table)
    labels = [table.names(column, True) for column in runs if column]
    groups = defaultdict(list)
    for row, name in enumerate(systems):
        groups[name, tuple(each[row] for each in labels)].append(row)
    return groups


def row_keys(file: Values) -> list[tuple[str, ...]]:
    """What each row rewrites, if the file says. Its ids come second: they may count its rows."""
    sources = file.lines if file.role == "source" else file.keys.get("source", [])
    ids = file.keys.get("id", [])
    keys = [sources or ids, file.keys.get("target_style", [])]
    return list(zip(*filter(None, keys), strict=True)) if sources or ids else []


def _repeats_rows(file: Values, groups: dict[_Group, list[int]]) -> bool:
    """Whether the groups rewrite the same rows. A column `system` may also hold a chat's system
    prompt, and `sample` a row's number, and then they do not."""
    keys = row_keys(file)
    if not keys or not 1 < len(groups) <= len(keys) / 2:
        return False
    in_groups = Counter(key for rows in groups.values() for key in {keys[row] for row in rows})
    others = [row for rows in sorted(groups.values(), key=len)[:-1] for row in rows]
    return sum(in_groups[keys[row]] > 1 for row in others) > len(others) / 2


def _check_runs_are_named(file: Values, groups: dict[_Group, list[int]]) -> None:
    """A system with one run may leave the column blank."""
    runs = Counter(system for system, _ in groups)
    for (system, run), rows in groups.items():
        if runs[system] > 1 and not any(run):
            raise UserError(f"{file.place(rows[0])}: the run is blank. Fill it in.")


def _samples(layer: Layer) -> Iterator[Layer]:
    """Sample n of every row is run n. A row with fewer samples is missing from the last runs."""
    file = layer.values
    if layer.system == "":
        raise UserError(f"{file.place(0)}: the system is blank. Fill it in, or remove the row.")
    if not (file.table and any(isinstance(line, list) for line in file.lines)):
        yield layer
        return
    if are_words(file.lines):
        example = max(file.lines, key=len)[:5]
        raise UserError(
            f"The outputs in {file.origin} are lists of words, such as {example!r}, and each word "
            "would count as a sample. Join the words of each into one string."
        )
    for n in range(max(map(len, file.lines))):
        run = file.take([row for row, samples in enumerate(file.lines) if len(samples) > n])
        origin = f"{file.origin} (sample {n + 1})"
        values = replace(run, lines=[samples[n] for samples in run.lines], origin=origin)
        yield Layer(layer.system, (*layer.run, str(n)), values)


def are_words(lists: list[list[str]]) -> bool:
    """Outputs that were split into words have the shape of samples."""
    texts = [text for samples in lists for text in samples if text.strip()]
    short = sum(len(text.split()) == 1 and len(text.encode()) <= 15 for text in texts)
    return len(texts) > len(lists) and short >= 0.9 * len(texts)

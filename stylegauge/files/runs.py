"""Which files make up which runs of which systems."""

import os
from collections.abc import Sequence

from stylegauge.core.errors import UserError
from stylegauge.files.audit_rows import floors_in
from stylegauge.files.joining import RowKeys
from stylegauge.files.stacking import Layer, are_words, layers, row_keys
from stylegauge.files.system_names import NameOfPath, expand, named_sources
from stylegauge.files.values import Columns, Values, joined, read_values

_APART = 0.95  # a few sources may stand in both directions


def read_systems(
    systems: object, test: RowKeys, role: str, columns: Columns, with_gaps: bool = False
) -> dict[str, list[Values]]:
    """Each system's runs, with a value per test row, in the test set's order.

    `with_gaps` lets a run lack rows. Their value is None.
    """
    rows = len(test.keys["source"])
    parts: dict[str, dict[tuple[str, ...], list[Values]]] = {}  # by system, and label of the run
    given_by: dict[str, str] = {}
    for given, sources in named_sources(systems).items():
        for source in _as_runs_of_samples(sources, rows) if role == "output" else sources:
            read = _read_layers(source, given, role, columns, rows)
            for (name, run), values in _by_system_and_run(given, read).items():
                if given_by.setdefault(name, given) != given and not _are_paths(
                    given, given_by[name]
                ):
                    raise UserError(f"Two systems would be named {name}. Give NAME=PATH.")
                runs = _as_runs(values, rows, with_gaps)
                parts.setdefault(name, {}).setdefault(run, []).extend(runs)
    return {
        name: _arranged(
            [run for files in by_run.values() for run in _as_runs(files, rows, with_gaps)],
            test,
            role,
            with_gaps,
        )
        for name, by_run in parts.items()
    }


def _are_paths(*names: str) -> bool:
    return all(isinstance(name, NameOfPath) for name in names)


def _read_layers(source: object, name: str, role: str, columns: Columns, rows: int) -> list[Layer]:
    """The floors in an audit's own rows are left out, unless `name` picks one."""
    matches = expand(source) if isinstance(source, str | os.PathLike) else [source]
    if not matches:
        raise UserError(f"No file or folder matches {source}. Check the path.")
    read = []
    for match in matches:
        file = read_values(match, f"the list given for {name}", role, columns)
        floors = floors_in(match) - {name}
        read += [layer for layer in layers(file, columns, rows) if layer.system not in floors]
    return read


def _as_runs_of_samples(sources: list[object], rows: int) -> Sequence[object]:
    """A list of samples per row, as runs. A square list is a list of runs already."""
    lists = [list(each) for each in sources if isinstance(each, list | tuple)]
    sizes = set(map(len, lists))
    is_per_row = len(lists) == len(sources) == rows and len(sizes) == 1 and not sizes & {0, rows}
    are_texts = is_per_row and all(isinstance(text, str) for each in lists for text in each)
    return (
        list(map(list, zip(*lists, strict=True))) if are_texts and not are_words(lists) else sources
    )


def _by_system_and_run(
    given: str, read: Sequence[Layer]
) -> dict[tuple[str, tuple[str, ...]], list[Values]]:
    """A name that the user gave picks that system from a table, or else goes before them all."""
    systems = {layer.system for layer in read}
    is_chosen = not isinstance(given, NameOfPath)
    grouped: dict[tuple[str, tuple[str, ...]], list[Values]] = {}
    for system, run, values in read:
        if system is None or (is_chosen and (len(systems) == 1 or system == given)):
            name = str(given)
        elif is_chosen and given in systems:
            continue
        else:
            name = f"{given}/{system}" if is_chosen else system
        grouped.setdefault((name, run), []).append(values)
    return grouped


def _arranged(files: list[Values], test: RowKeys, role: str, with_gaps: bool) -> list[Values]:
    rows = len(test.keys["source"])
    for file in files if role == "output" else ():
        file.texts()
    runs = list(map(test.arrange_with_gaps if with_gaps else test.arrange, files))
    for run in runs:
        while role == "score" and len(run.lines) > rows and not str(run.lines[-1]).strip():
            run.lines.pop()  # a blank line is an empty text, but no number
        if len(run.lines) != rows:
            raise UserError(
                f"{run.origin} has {len(run.lines)} {'rows' if run.table else 'lines'}, and the "
                f"test set has {rows}. {_length_cure(run, runs, rows)}"
            )
    return runs


def _as_runs(files: list[Values], rows: int, with_gaps: bool = False) -> list[Values]:
    """Files whose lengths add up to the test set's are one run, as with a file per direction.

    So are files with gaps that have no row in common.
    """
    sizes = [len(file.lines) for file in files]
    are_distinct_files = len({file.origin for file in files if file.is_file}) == len(files)
    if len(files) < 2 or not are_distinct_files or not all(sizes):
        return files
    is_one = sum(sizes) == rows
    if with_gaps and all(keys := [set(row_keys(file)) for file in files]):
        is_one = sum(sizes) <= rows and len(set().union(*keys)) >= _APART * sum(map(len, keys))
    return [joined(f"{len(files)} files", files)] if is_one else files


def _length_cure(run: Values, runs: list[Values], rows: int) -> str:
    first = run.lines[0] if run.lines else None
    if not run.is_file and isinstance(first, str) and os.path.exists(first):  # noqa: PTH110
        return "A list of strings is taken for the texts themselves: give files as Path objects."
    if not run.is_file and len(runs) == rows > 1:
        return "A list of lists is taken for several runs. If these are words, join each row's."
    total = sum(len(other.lines) for other in runs)
    if run.is_file and len(run.lines) < rows < total and total % rows == 0:
        return "If these are the parts of several runs, give NAME=GLOB once for each run."
    if run.table:
        return "Give a row per source, with its id or source so that a blank one is not lost."
    if len(run.lines) > rows and not any(str(line).strip() for line in run.lines[rows:]):
        return "A blank line counts as a row: remove those at the end."
    return "Give one line per source, and a blank one where the system gave nothing."

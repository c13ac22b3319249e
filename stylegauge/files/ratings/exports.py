"""The shapes in which rating tools export → a table with a plain number in each rating's cell.

- MTurk's `Input.*`, `Answer.*` and `WorkerId` are read. Rejected assignments are left out, and
  counted.
- Label Studio's CSV and JSON are read.
- There may be a column per rater, such as `overall_1` and `overall_2`, or a row per aspect.
- A form's answer such as `4 - good` counts as its number.
"""

import ast
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from stylegauge.errors import UserError
from stylegauge.files.ratings.columns import ASPECTS, Naming, bare
from stylegauge.files.tables.table import Cell, Table

_ASPECT_COLUMNS = ("aspect", "criterion", "dimension", "attribute", "question", "metric")
_VALUE_COLUMNS = ("rating", "score", "value", "answer", "response")
_VALUE_KEYS = ("rating", "number", "choices", "value", "score")
_MOST_ASPECTS, _MOST_RATERS = 20, 100


def in_plain_form(table: Table, naming: Naming) -> Table:
    """Its rows keep their numbers in the file."""
    table = _spread(table, "annotations", _annotation)
    table = _spread(table, "Answer.taskAnswers", _answers)
    return _without_json(_by_aspect(_without_radio_buttons(table), naming), naming)


def rejected_rows(table: Table) -> list[bool]:
    """The work that a requester turned down stays in MTurk's export."""
    status = table.find("AssignmentStatus")
    return [text == "Rejected" for text in table.texts(status)] if status else [False] * len(table)


def _parsed(cell: Cell) -> Any:
    """JSON, or an object as Python prints it. Any other text stays as it is."""
    if isinstance(cell, list):
        return list(map(_parsed, cell))
    if cell and cell.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with (
                suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
                warnings.catch_warnings(action="ignore"),  # of an unknown escape
            ):
                return parse(cell.strip())
    return cell


def _spread(table: Table, name: str, cells_of: Callable[[Any], dict[str, object]]) -> Table:
    """A column that holds a list of objects gives a row for each."""
    if not (column := table.find(name)):
        return table
    lists = [_parsed(cell) or [] for cell in table.columns[column]]
    if not all(isinstance(each, list) and all(isinstance(o, dict) for o in each) for each in lists):
        return table
    rows, added = list[int](), list[dict[str, object]]()
    for row, objects in enumerate(lists):
        try:
            added += [cells_of(each) for each in objects] or [{}]
        except (LookupError, TypeError):
            raise UserError(
                f"{table.place(row)}: {column} is not as Label Studio writes it. Export the "
                "project again, as JSON or CSV."
            ) from None
        rows += [row] * (len(added) - len(rows))
    table = table.take(rows)
    columns = {key: cells for key, cells in table.columns.items() if key != column}
    for key in dict.fromkeys(key for cells in added for key in cells):
        columns[key] = [_as_cell(cells.get(key)) for cells in added]
    return replace(table, columns=columns)


def _as_cell(value: object) -> Cell:
    return value if value is None or isinstance(value, str) else json.dumps(value, default=str)


def _annotation(annotation: Any) -> dict[str, object]:
    """Label Studio's."""
    who = annotation["completed_by"]
    answers = {each["from_name"]: each["value"] for each in annotation["result"]}
    return {"annotator": who["id"] if isinstance(who, dict) else who, **answers}


def _answers(answers: Any) -> dict[str, object]:
    """Those of one of MTurk's crowd forms."""
    return {f"Answer.{name}": value for name, value in answers.items()}


def _without_radio_buttons(table: Table) -> Table:
    """MTurk gives each button a column of true and false, such as Answer.style.4."""
    columns, buttons = dict(table.columns), defaultdict[str, dict[str, list[bool]]](dict)
    for name, cells in table.columns.items():
        button = re.fullmatch(r"(Answer\..+)\.(-?\d+)", name, re.I)
        states = [str(cell or "false").casefold() for cell in cells] if button else []
        if button and set(states) <= {"true", "false"}:
            buttons[button[1]][button[2]] = [state == "true" for state in states]
            del columns[name]
    for name, group in buttons.items():
        pressed = ([value for value in group if group[value][row]] for row in range(len(table)))
        columns[name] = list(map(" and ".join, pressed))
    return replace(table, columns=columns)


def _by_aspect(table: Table, naming: Naming) -> Table:
    """A table with a row per aspect gets a column for each, which is blank in the others' rows."""
    if naming.roles(table).keys() & ASPECTS:
        return table
    by_name = {bare(name): name for name in table.columns}

    def first(*names: str) -> str | None:
        return next((by_name[key] for name in names if (key := bare(name)) in by_name), None)

    aspect = first(*_ASPECT_COLUMNS)
    value = first(naming.chosen.get("score", "rating"), *_VALUE_COLUMNS)
    if not (aspect and value):
        return table
    asked = [name.casefold() for name in table.names(aspect)]
    if len(set(asked)) > _MOST_ASPECTS:
        return table
    columns = {name: cells for name, cells in table.columns.items() if name not in (aspect, value)}
    for name in sorted(set(asked)):
        cells = zip(asked, table.columns[value], strict=True)
        columns[name] = [cell if each == name else None for each, cell in cells]
    return replace(table, columns=columns)


def _without_json(table: Table, naming: Naming) -> Table:
    """[{"rating": 4}] is a 4, and [4, 5] gives the columns NAME_1 and NAME_2."""
    roles = naming.roles(table)
    texts = {name for role in ("source", "output") for name in roles.get(role, {}).values()}
    columns: dict[str, list[Cell]] = {}
    for name, cells in table.columns.items():
        if name in texts:
            columns[name] = cells
            continue
        ratings = [list(_ratings_in(_parsed(cell))) for cell in cells]
        if (most := max(map(len, ratings))) > _MOST_RATERS:
            columns[name] = cells
            continue
        for n in range(max(most, 1)):
            key = f"{name}_{n + 1}" if most > 1 else name
            columns[key] = [each[n] if n < len(each) else None for each in ratings]
    return replace(table, columns=columns)


def _ratings_in(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _ratings_in(each)
    elif isinstance(value, Mapping) and (keys := [key for key in _VALUE_KEYS if key in value]):
        yield from _ratings_in(value[keys[0]])
    elif isinstance(value, Mapping) and all(isinstance(state, bool) for state in value.values()):
        yield " and ".join(str(button) for button, is_pressed in value.items() if is_pressed)
    else:
        yield "" if value is None else str(value)

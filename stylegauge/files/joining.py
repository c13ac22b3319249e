"""Putting a file's values in the test set's order, by id or by source where it has them.

A source matches exactly, or else apart from case and spaces. An id is a dataset's `chunk_id`, or
the row's number. Lines that hold a source or an id, a tab and an output are joined in the same way.
In Python, a list of strings is one run, and a list of lists or of `Path`s is several.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from stylegauge.errors import UserError
from stylegauge.files.listing import name_order
from stylegauge.files.tables.table import shown
from stylegauge.files.values import Values
from stylegauge.progress import log
from stylegauge.text.escaping import printable

# The most exact comes first. A Bible chunk has one id in both directions.
_JOINS = (
    ("id", "source"),
    ("source", "target_style"),
    ("source",),
    ("id", "target_style"),
    ("id",),
)
# With fewer matches than this, a column is about something else: a prompt, say.
_MEANT = 0.1
_MOST_SEARCHED = 100
_Key = tuple[str, ...]


def _loosely(text: str) -> str:
    """Systems write the source back tokenised, or in lower case."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _joined(keys: dict[str, list[str]], roles: _Key, form: Callable[[str], str]) -> list[_Key]:
    return list(zip(*(map(form, keys[role]) for role in roles), strict=True))


def _paired(ours: Sequence[_Key], theirs: Sequence[_Key]) -> dict[int, int]:
    """From our row to theirs with the same key. Rows that share a key are paired in order."""
    free = defaultdict(list)
    for row in reversed(range(len(ours))):
        free[ours[row]].append(row)
    return {free[key].pop(): row for row, key in enumerate(theirs) if free[key]}


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


@dataclass(frozen=True)
class RowKeys:
    """What is known of each test row, by role: always its `source`."""

    keys: dict[str, list[str]]

    @cached_property
    def _known(self) -> dict[str, set[str]]:
        return {role: set(map(_loosely, values)) for role, values in self.keys.items()}

    def _share_known(self, role: str, values: Sequence[str]) -> float:
        known = self._known.get(role, ())
        return sum(_loosely(value) in known for value in values) / max(len(values), 1)

    def _is_meant(self, file: Values, role: str) -> bool:
        return self._share_known(role, file.keys.get(role, [])) >= _MEANT

    def arrange(self, file: Values) -> Values:
        """Values with no keys stay as they are. The caller checks their number."""
        file = self._split_at_tabs(file)
        if not file.has_keys:
            return file
        order = self._by_keys(file) or self._by_number(file)
        if order is None:
            self._check_as_is(file)
            return file
        arranged = file.take(order)
        if self._is_meant(file, "source"):
            self._check_as_is(arranged)
        return arranged

    def arrange_with_gaps(self, file: Values) -> Values:
        """The same for a file that may lack test rows. Those get None."""
        file, rows = self._split_at_tabs(file), len(self.keys["source"])
        positions = self._positions(file)
        if len(file.lines) == rows and len(positions) in (0, rows):
            return self.arrange(file)
        if file.has_keys and not positions:
            raise UserError(
                f"No row of {file.origin} is known to be one of the test set. Give each output's "
                "source as the test set has it, and its target_style where a source has several."
            )
        if not positions:
            raise UserError(
                f"{file.origin} has {len(file.lines):,} rows, the test set has {rows:,}, and "
                "nothing says which they are. For --common-rows, give each output's source."
            )
        self._check_left_over(file, sorted(set(range(len(file.lines))) - set(positions.values())))
        lines = [file.lines[positions[row]] if row in positions else None for row in range(rows)]
        return replace(file, lines=lines, place=lambda row: file.place(positions[row]), keys={})

    def _joins(self, file: Values) -> list[_Key]:
        return [join for join in _JOINS if set(join) <= set(file.keys) & set(self.keys)]

    def _positions(self, file: Values) -> dict[int, int]:
        """From a test row to the file's row, by the join that finds the most."""
        best: dict[int, int] = {}
        for roles in self._joins(file):
            for form in (str, _loosely):
                ours, theirs = (_joined(keys, roles, form) for keys in (self.keys, file.keys))
                found = _paired(ours, theirs)
                if len(found) > len(best) and self._tells_apart(ours, set(theirs)):
                    best = found
            if best and "source" in roles and roles != ("id", "source"):
                break  # ids that go against the sources are not the test set's
        return best

    def _check_left_over(self, file: Values, rows: list[int]) -> None:
        role = "source" if "source" in file.keys else "id"
        for row in rows:
            if not (key := file.keys[role][row]).strip():
                raise UserError(f"{file.place(row)}: the {role} is blank. Fill it in.")
            if _loosely(key) in self._known.get(role, ()):
                raise UserError(
                    f"{printable(file.place(row))}: the {role} {key[:60]!r} is there too often, or "
                    "has another target style. Give one row per test row, and a column `run`."
                )
        if rows:
            log.warning(
                f"{len(rows):,} rows of {printable(file.origin)} are not in the test set, and are "
                f"left out. The first is {printable(file.place(rows[0]))}."
            )

    def _split_at_tabs(self, file: Values) -> Values:
        """SOURCE⇥VALUE or ID⇥VALUE lines. Li et al.'s have the style as a third field."""
        if file.keys or not file.is_file or file.table:
            return file
        kept = [row for row, line in enumerate(file.lines) if line.strip()]
        fields = [file.lines[row].split("\t") for row in kept]
        if sum(len(parts) > 1 for parts in fields) <= len(fields) / 2:
            self._check_other_separators(file)
            return file
        readings = [fields, [list(map(_unquoted, parts)) for parts in fields]]
        marked = [cell for parts in fields for cell in parts if '"' in cell]
        if any('""' in cell for cell in marked) and all(_unquoted(cell) != cell for cell in marked):
            readings.reverse()  # as a CSV writer quotes, so this reading wins a tie
        if all(len(parts) == 2 for parts in fields):
            readings += [[parts[::-1] for parts in reading] for reading in readings]
        share, role, fields = max(
            (
                (self._share_known(role, [parts[0] for parts in reading]), role, reading)
                for reading in readings
                for role in ("source", "id")
            ),
            key=lambda candidate: candidate[0],
        )
        if share < 0.5:
            return file
        has_one_more = len(fields) == len(self.keys["source"]) + 1
        if has_one_more and not self._share_known(role, fields[0][:1]):
            raise UserError(f"{file.origin} has a line too many. {file.header_cure()}")
        # An editor may have removed the tab before an empty output.
        usual = max(2, min(map(len, fields)))
        if wide := [n for n, parts in enumerate(fields) if len(parts) > usual]:
            raise UserError(
                f"{file.place(kept[wide[0]])} has more tabs than other lines. Remove those "
                "within a text, or give a table with a header."
            )
        if role == "id" and any(len(parts) > 2 for parts in fields):
            raise UserError(f"{file.origin} has several columns. Add a header that names them.")
        lines = [parts[1] if len(parts) > 1 else "" for parts in fields]
        return replace(file.take(kept), lines=lines, keys={role: [parts[0] for parts in fields]})

    def _check_other_separators(self, file: Values) -> None:
        cells = [re.split(r"[,;|](?=\S)", line, maxsplit=1) for line in file.lines]
        if self._share_known("source", [parts[0] if parts[1:] else "\0" for parts in cells]) > 0.5:
            raise UserError(
                f"The lines of {file.origin} begin with their sources, as the rows of a table do. "
                "Give it the suffix .csv and the header source,output. If each whole line is an "
                "output, give them as a table's column `output`."
            )

    def _by_keys(self, file: Values) -> list[int] | None:
        for roles in self._joins(file):
            for form in (str, _loosely):
                ours, theirs = (_joined(keys, roles, form) for keys in (self.keys, file.keys))
                if ours == theirs:
                    return list(range(len(ours)))
                if Counter(ours) == Counter(theirs) and self._tells_apart(ours, set(ours)):
                    return [row for _, row in sorted(_paired(ours, theirs).items())]
        return None

    def _tells_apart(self, keys: Sequence[_Key], used: set[_Key]) -> bool:
        """Rows may share a key that is `used` only if they ask for the same rewrite."""
        asked = zip(
            map(_loosely, self.keys["source"]), self.keys.get("target_style", keys), strict=True
        )
        pairs = {(key, each) for key, each in zip(keys, asked, strict=True) if key in used}
        return len(pairs) == len({key for key, _ in pairs})

    def _by_number(self, file: Values) -> list[int] | None:
        """Ids that count the rows, from 0 or 1, unless the test set has such ids itself."""
        ids, rows = file.keys.get("id", []), len(self.keys["source"])
        if self._share_known("id", ids) > 0.5:
            return None
        if file.are_requests:  # such as request-1
            prefixes = {name.rstrip("0123456789") for name in ids}
            ids = [name.removeprefix(min(prefixes)) for name in ids]
        place = {name.lstrip("0") or "0": row for row, name in enumerate(ids)}
        for start in (0, 1):
            numbers = list(map(str, range(start, start + rows)))
            if len(ids) == rows and set(place) == set(numbers):
                return [place[number] for number in numbers]
        return None

    def _check_as_is(self, file: Values) -> None:
        """Keys that make no join must at least not speak against the order."""
        role = next((role for role in ("source", "id") if self._is_meant(file, role)), None)
        if role is None:
            self._check_foreign_keys(file)
            return
        ours, theirs = (list(map(_loosely, keys[role])) for keys in (self.keys, file.keys))
        moved = (a != b and b in self._known[role] for a, b in zip(ours, theirs, strict=True))
        if len(ours) != len(theirs) or any(moved):
            raise UserError(printable(self._mismatch(file, role, ours, theirs)))
        if changed := sum(map(str.__ne__, ours, theirs)):
            origin = printable(file.origin)
            log.warning(f"{changed:,} {role}s in {origin} differ from the test set's.")

    def _check_foreign_keys(self, file: Values) -> None:
        """Keys that are not the test set's may still show that the rows are in another order."""
        if len(file.lines) != len(self.keys["source"]):
            return
        ids, sources = (file.keys.get(role, []) for role in ("id", "source"))
        if self._is_within("source", sources) or self._is_within("id", ids):
            return
        are_sorted = "id" not in self.keys and ids == sorted(ids, key=name_order)
        is_doubted = {"id": len(set(ids)) > 1 and not are_sorted, "source": self._quotes(sources)}
        if role := next(filter(is_doubted.get, is_doubted), None):
            has = f" Its columns are: {shown(file.table.columns)}." if file.table else ""
            raise UserError(
                f"The {role}s in {printable(file.origin)}, such as {file.keys[role][0][:60]!r}, "
                f"are not those of the test set, so nothing says which row is which.{has} Name one "
                "that both have with --column id=NAME or --column source=NAME, or remove the "
                f"{role}s if the rows are in the test set's order."
            )
        names = " and ".join(f"{role}s" for role in ("id", "source") if role in file.keys)
        log.warning(
            f"The {names} in {printable(file.origin)} are not those of the test set, so its rows "
            "are taken in their order."
        )

    def _is_within(self, role: str, theirs: Sequence[str]) -> bool:
        """Whether each row's key is part of the file's, as a source is part of its prompt."""
        if role not in self.keys or not theirs:
            return False
        rows = zip(self.keys[role], theirs, strict=True)
        if role == "id":  # 1 is no part of request-21
            return all(re.search(rf"(?<!\d){re.escape(a)}(?!\d)", b) for a, b in rows)
        return all(_loosely(a) in _loosely(b) for a, b in rows)

    def _quotes(self, prompts: Sequence[str]) -> bool:
        text, some = _loosely("\0".join(prompts)), self.keys["source"][:_MOST_SEARCHED]
        return sum(_loosely(source) in text for source in some) > len(some) / 2

    def _mismatch(self, file: Values, role: str, ours: list[str], theirs: list[str]) -> str:
        if extra := Counter(theirs) - Counter(ours):
            row = max(row for row, key in enumerate(theirs) if key == next(iter(extra)))
            is_known = theirs[row] in self._known[role]
            fault = "is there too often" if is_known else "is not in the test set"
            return (
                f"{file.place(row)}: the {role} {file.keys[role][row][:60]!r} {fault}. Give one "
                "row per test row, and a file per run or a column `run`."
            )
        if missing := Counter(ours) - Counter(theirs):
            example = self.keys[role][ours.index(next(iter(missing)))][:60]
            return (
                f"{file.origin} lacks {missing.total():,} of the {len(ours):,} test rows, such as "
                f"the {role} {example!r}. Add them, with a blank where there is no text, or give "
                "--common-rows."
            )
        return (
            f"The {role}s in {file.origin} do not say which test row each is of: some repeat, or "
            "go against the ids. Give both source and target_style, or keep the test set's order."
        )

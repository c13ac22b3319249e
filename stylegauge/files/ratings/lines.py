"""Tables of ratings → a record for each rating of an output."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stylegauge.errors import UserError
from stylegauge.files.ratings.columns import (
    ASPECTS,
    Naming,
    Roles,
    check_roles,
    stray_ratings,
    unused_columns,
)
from stylegauge.files.ratings.exports import in_plain_form, rejected_rows
from stylegauge.files.ratings.finding import PAGE_HOLDS_NONE, PAGES, find_tables
from stylegauge.files.ratings.scale import Scale, is_blank
from stylegauge.files.tables.table import Table, shown


@dataclass(frozen=True)
class Line:
    """A line of a table of ratings. It may be left blank."""

    values: dict[str, float]  # by aspect
    keys: dict[str, str]  # its cells that say what was rated, and by whom
    path: str  # for messages only
    file: str  # with no local path, so that results may quote it
    position: str  # such as "line 7"

    @property
    def place(self) -> str:
        return f"{self.path}, {self.position}"


@dataclass
class RatingFiles:
    """The lines of all tables, and all else that the files hold."""

    other_files: list[str]
    named_roles: list[str] = field(default_factory=list)  # of --column, that these tables have
    lines: list[Line] = field(default_factory=list)
    rejected: list[Line] = field(default_factory=list)  # on MTurk
    aspects: set[str] = field(default_factory=set)  # that have a column, even a blank one
    unused_columns: set[str] = field(default_factory=set)
    further_ratings: set[str] = field(default_factory=set)  # those of them that hold ratings

    @property
    def advice(self) -> str:
        """On the files that are no tables."""
        has_page = any(name.lower().endswith(PAGES) for name in self.other_files)
        return PAGE_HOLDS_NONE if has_page else "If they hold ratings, save them as CSV or xlsx."


def read_ratings(sources: Iterable[object], scale: Scale, naming: Naming) -> RatingFiles:
    """Each source is a file, a folder, a glob or a table in Python."""
    found, others = find_tables(sources, naming)
    tables = {file: in_plain_form(table, naming) for file, table in found.items()}
    read = RatingFiles(others)
    if not tables:
        raise UserError(f"--ratings names no table of ratings, only {shown(others)}. {read.advice}")
    read.named_roles = naming.named_roles([*found.values(), *tables.values()])
    for file, table in tables.items():
        roles = naming.roles(table)
        if "system" in roles:
            roles.pop("item", None)
        check_roles(table, roles, naming, scale)
        read.aspects |= roles.keys() & ASPECTS
        read.unused_columns.update(unused_columns(table, roles))
        read.further_ratings.update(stray_ratings(table, roles, naming, scale))
        is_rejected = rejected_rows(table)
        for row, line in _lines(table, file, roles, scale):
            (read.rejected if is_rejected[row] else read.lines).append(line)
    if not any(line.values for line in read.lines):
        origin = next(iter(tables.values())).origin
        raise UserError(f"{origin} holds no rating. Fill some in, or leave out --ratings.")
    return read


def _lines(table: Table, file: str, roles: Roles, scale: Scale) -> Iterator[tuple[int, Line]]:
    """Numbered columns give a line for each number: of another rater, or of another output."""
    of_aspects = {role: columns for role, columns in roles.items() if role in ASPECTS}
    of_keys = {role: columns for role, columns in roles.items() if role not in ASPECTS}
    for number in sorted({number for columns in of_aspects.values() for number in columns}):
        aspects = {a: columns[number] for a, columns in of_aspects.items() if number in columns}
        keys = {k: name for k, c in of_keys.items() if (name := c.get(number) or c.get(""))}
        if lacking := [k for k in of_keys if k in ("system", "item", "row") and k not in keys]:
            raise UserError(
                f"{table.origin} has no {lacking[0]} for the ratings in {shown(aspects.values())}, "
                f"only {shown(of_keys[lacking[0]].values())}. Give the columns the same number."
            )
        texts = {name: table.texts(name) for name in (*aspects.values(), *keys.values())}
        is_rater = number and not any(number in columns for columns in of_keys.values())
        for row, position in enumerate(table.numbers):
            values = {
                aspect: scale.rating(texts[name][row], name, aspect, table.place(row))
                for aspect, name in aspects.items()
                if not is_blank(texts[name][row])
            }
            cells = {"rater": number} if is_rater else {}
            cells |= {key: texts[name][row].strip() for key, name in keys.items()}
            yield row, Line(values, cells, table.origin, file, f"{table.unit} {position}")

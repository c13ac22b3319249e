"""Whether each column that the user named with --column was found in some table."""

from collections.abc import Collection
from dataclasses import dataclass, field

from stylegauge.errors import UserError
from stylegauge.files.tables.table import shown
from stylegauge.files.values import Columns, Values

_MOST_SHOWN = 4


@dataclass
class ColumnsRead:
    """What the tables that a command has read so far hold."""

    roles: set[str] = field(default_factory=set)
    headers: dict[str, list[str]] = field(default_factory=dict)  # by the table's origin

    def add(self, values: Values) -> None:
        self.roles |= values.named
        if values.table:
            self.headers[values.table.origin] = list(values.table.columns)

    def check(self, columns: Columns, excused: Collection[str] = ()) -> None:
        for role, name in columns.items():
            if role in self.roles or role in excused:
                continue
            tables = [f"{origin} has {shown(header)}" for origin, header in self.headers.items()]
            found = "; ".join(tables[:_MOST_SHOWN]) or "No file was read as a table"
            raise UserError(
                f"--column {role}={name} names a column that no table read for its {role} has. "
                f"{found}. Correct the name, or leave it out."
            )

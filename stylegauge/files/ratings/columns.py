"""Which column of a table of ratings has which role, and which ones hold ratings but have none."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from stylegauge.errors import UserError
from stylegauge.files.ratings.scale import Scale, is_blank, number
from stylegauge.files.tables import names
from stylegauge.files.tables.table import Table, shown

THREE_ASPECTS = ("style", "content", "fluency")
ASPECTS = (*THREE_ASPECTS, "overall")
FURTHER = "aspect_"  # opens the name of a packet's column for any other aspect
_FURTHER_COLUMN = re.compile(rf"{FURTHER}([a-z][a-z0-9_]*)")
_RATERS = ("rater", "annotator", "worker", "evaluator", "participant")
_USUAL = {
    **{aspect: (aspect,) for aspect in ASPECTS},
    "system": names.SYSTEM,
    "item": ("item",),
    "row": ("row", "test_row"),
    "run": ("run", "sample"),
    "rater": (*(name + end for name in _RATERS for end in ("", "_id")), "prolific_pid"),
    "source": tuple(name for name in names.SOURCE if name != "text"),
    "output": tuple(name for name in names.OUTPUT if name != "text"),
    "target_style": names.TARGET_STYLE,
}
# No other table of an audit has these roles.
_ONLY_OF_RATINGS = (*ASPECTS, "rater", "row", "item")
_SHOWN_TO_RATERS = re.compile(r"(input|data)\.", re.I)  # by MTurk and Label Studio
_WRAPPING = re.compile(r"^(input|answer|data)\.|\.(rating|value|number|choices)$", re.I)
_ASPECT_WORDS = re.compile(
    "style|content|fluen|overall|formal|toxic|grammat|grammar|meaning|sentiment|polite|natural|"
    "adequa|simpl|preserv|similar|coheren|readab|accura|quality|rating|score|accept"
)
_BOOKKEEPING = re.compile(
    r"(^|[\W_])(id|num|index|count|batch|page|position|project|seed|time|unnamed)([\W_]|$)"
    r"|^(n|num)([\W_]|$)|(^|(item|row|trial|display|presentation)[\W_])order$"
    r"|seconds|duration|assignment|reward",
    re.I,
)
_NAMES_A_STYLE = re.compile("^(source|src|input|target|tgt|output)|label$")
_MOST_STEPS = 11  # of a scale
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}
MOST_SHOWN = 60  # an export of MTurk has some thirty columns before the user's own

# By role, its columns by their number, as in overall_2. A column without one has the number "".
Roles = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Naming:
    """What the user said of the columns: `chosen` by role, and those that hold no ratings."""

    chosen: Mapping[str, str] = field(default_factory=dict)
    ignored: Collection[str] = ()
    further: Collection[str] = ()  # the aspects that --questions adds

    @property
    def aspects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*ASPECTS, *self.further]))

    def with_aspects_of(self, tables: Iterable[Table]) -> "Naming":
        """A packet names its further aspects itself."""
        columns = (name for table in tables for name in table.columns if not self.ignores(name))
        found = [m[1] for name in columns if (m := _FURTHER_COLUMN.fullmatch(name.strip().lower()))]
        return replace(self, further=list(dict.fromkeys([*self.further, *found])))

    @property
    def header(self) -> list[str]:
        """Names that a header may have."""
        usual = [*(name for each in _USUAL.values() for name in each), "workerid"]
        exported = [f"{kind}.{name}" for kind in ("input", "answer") for name in usual]
        return [*usual, *exported, *self.chosen.values()]

    def ignores(self, column: str) -> bool:
        return bare(column) in map(bare, self.ignored)

    def roles(self, table: Table) -> Roles:
        """A table without the chosen column may have the usual one, as a packet does."""
        free, roles = [name for name in table.columns if not self.ignores(name)], Roles()
        chosen = [(role, name, True) for role, name in self.chosen.items() if role in _USUAL]
        usual = [(role, name, False) for role, each in _USUAL.items() for name in each]
        usual += [(a, name, False) for a in self.further for name in (FURTHER + a, a)]
        for role, name, is_chosen in (*chosen, *usual):
            may_be_shown = is_chosen or role not in self.aspects
            pool = [c for c in free if may_be_shown or not _SHOWN_TO_RATERS.match(c)]
            if role not in roles and (found := _numbered(name, pool)):
                roles[role] = found
                free = [column for column in free if column not in found.values()]
        return roles

    def named_roles(self, tables: Collection[Table]) -> list[str]:
        """Those whose chosen column is here. It is an error if no other table could have it."""
        columns = list(dict.fromkeys(name for table in tables for name in table.columns))
        flags = {f"--column {r}={n}": n for r, n in self.chosen.items() if r in _ONLY_OF_RATINGS}
        for flag, name in (flags | {f"--rating-ignore {n}": n for n in self.ignored}).items():
            if not _numbered(name, columns):
                raise UserError(
                    f"{flag} names no column of the ratings, which have: "
                    f"{shown(columns, MOST_SHOWN)}. Correct the name."
                )
        return [role for role, name in self.chosen.items() if _numbered(name, columns)]


def bare(name: str) -> str:
    """WorkerId and worker_id are one name, and so are Answer.style and style."""
    return re.sub(r"[\W_]", "", _WRAPPING.sub("", name.strip()).casefold())


def _numbered(name: str, columns: Collection[str]) -> dict[str, str]:
    key, who = re.escape(bare(name)), f"(?:{'|'.join(_RATERS)}|r)"
    pattern = re.compile(rf"{key}(?:{who}?(\d+))?|{who}(\d+){key}")
    found: dict[str, str] = {}
    for column in sorted(columns, key=lambda c: (c != name, bool(_SHOWN_TO_RATERS.match(c)))):
        if match := pattern.fullmatch(bare(column)):
            found.setdefault(match[1] or match[2] or "", column)
    return found


def check_roles(table: Table, roles: Roles, naming: Naming, scale: Scale) -> None:
    """A rating that is dropped can reverse a verdict, and its name does not say which way is up."""
    free = [aspect for aspect in ASPECTS if aspect not in roles]
    strays = list(stray_ratings(table, roles, naming, scale))
    if strays and set(free) & set(THREE_ASPECTS):
        raise UserError(
            f"{table.origin} seems to have ratings in {shown(strays)}, and it is not clear of "
            f"which aspect. Give --column ASPECT={strays[0][:40]}, with {' or '.join(free)} as "
            "ASPECT; higher must be better. For a column that is not to count, give "
            f"--rating-ignore NAME. The columns are: {shown(table.columns, MOST_SHOWN)}."
        )
    for columns in (roles[aspect] for aspect in naming.aspects if aspect in roles):
        if "" in columns and len(columns) > 1:
            raise UserError(
                f"{table.origin} has ratings in {shown(columns.values())}. If {columns['']!r} is "
                f"the mean of the others, give --rating-ignore {columns['']}. If not, "
                "number it too."
            )
    for needed in (naming.aspects, ("system", "item"), ("row", "source", "item")):
        if not roles.keys() & needed:
            wanted = [role for role in needed if role != "item"]
            raise UserError(
                f"{table.origin} has no column {' or '.join(wanted)}, only: "
                f"{shown(table.columns, MOST_SHOWN)}. Name the right one with --column "
                f"{wanted[0]}=NAME, or check that this is a table of ratings with a header."
            )


def unused_columns(table: Table, roles: Roles) -> list[str]:
    used = {column for columns in roles.values() for column in columns.values()}
    return [column for column in table.columns if column not in used]


def stray_ratings(table: Table, roles: Roles, naming: Naming, scale: Scale) -> Iterator[str]:
    """The columns with no role that have an aspect's name, or numbers that vary as ratings do."""
    for column in unused_columns(table, roles):
        is_no_answer = _SHOWN_TO_RATERS.match(column) or _BOOKKEEPING.search(column)
        if is_no_answer or naming.ignores(column) or bare(column) in roles:
            continue
        cells = {str(cell).strip().casefold() for cell in table.columns[column] if cell}
        cells = {cell for cell in cells if not is_blank(cell)}
        values = {value for cell in cells if not math.isnan(value := number(cell))}
        is_stepped = 2 <= len(cells) <= min(_MOST_STEPS, len(table) / 2)
        if _ASPECT_WORDS.search(bare(column)):
            in_words = is_stepped and not _NAMES_A_STYLE.search(bare(column))
            if values or cells & _YES_OR_NO or in_words:
                yield column
        elif len(values) > max(1, len(cells) / 2) and (
            # Off the scale, it may be an aspect only where success is made of the aspects.
            all(value in scale for value in values) or (is_stepped and "overall" not in roles)
        ):
            yield column

"""People's ratings, from tables of any kind: a record per line, with its place for messages."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from stylegauge.core.errors import UserError
from stylegauge.files.archives import is_clutter
from stylegauge.files.listing import name_order
from stylegauge.files.runs import expand
from stylegauge.files.tables import names
from stylegauge.files.tables.reading import has_table_suffix, read_table
from stylegauge.files.tables.table import Table, shown

ASPECTS = ("style", "content", "fluency", "overall")
_KEYS = {
    "system": ("system", "model"),
    "item": ("item",),
    "row": ("row", "test_row"),
    "run": ("run", "sample"),
    "rater": ("rater", "rater_id", "annotator", "annotator_id", "worker", "worker_id"),
    "source": tuple(name for name in names.SOURCE if name != "text"),
    "output": tuple(name for name in names.OUTPUT if name != "text"),
    "target_style": names.TARGET_STYLE,
}
_HEADER = (*ASPECTS, *(name for usual in _KEYS.values() for name in usual))
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
_BLANK = {"", "-", "na", "n/a", "#n/a", "nan", "null"}
# Li et al. pass a 4 on the scale of 1 to 5, which is this far up.
_PASS_MARK = 0.75


@dataclass(frozen=True)
class Scale:
    """Higher is better, and a rating of at least `success` passes."""

    lowest: float
    highest: float
    success: float

    @classmethod
    def parse(cls, scale: str, success: str | None = None) -> "Scale":
        ends = re.fullmatch(rf"\s*({_NUMBER})\s*(?:[-–:]|\.\.|to)\s*({_NUMBER})\s*", scale)
        lowest, highest = (_number(ends[1]), _number(ends[2])) if ends else (0, 0)
        if not -math.inf < lowest < highest < math.inf:
            raise UserError(
                f"--rating-scale takes the worst rating and the best, such as 1-7, not {scale!r}. "
                "If lower is better on your scale, reverse the ratings."
            )
        mark = lowest + _PASS_MARK * (highest - lowest) if success is None else _number(success)
        if not lowest < mark <= highest:
            raise UserError(
                f"--rating-success takes a rating above {lowest:g} and up to {highest:g}, not "
                f"{success!r}."
            )
        return cls(lowest, highest, mark)

    def __str__(self) -> str:
        return f"{self.lowest:g} to {self.highest:g}"


@dataclass(frozen=True)
class Line:
    """A line of a table of ratings. It may be left blank."""

    values: dict[str, float]  # by aspect
    keys: dict[str, str]  # its cells that say what was rated, and by whom
    path: str  # for messages only
    position: str  # such as "line 7"

    @property
    def place(self) -> str:
        return f"{self.path}, {self.position}"

    @property
    def file(self) -> str:
        """With no local path, so that results may quote it."""
        return Path(self.path).name


def read_ratings(sources: Iterable[object], scale: Scale) -> list[Line]:
    """Each source is a file, a folder, a glob or a table in Python."""
    lines = [line for table in _tables(sources) for line in _lines(table, scale)]
    if not any(line.values for line in lines):
        raise UserError(f"{lines[0].path} holds no rating. Fill some in, or leave out --ratings.")
    return lines


def _tables(sources: Iterable[object]) -> Iterator[Table]:
    paths: dict[Path, Path] = {}
    for number, source in enumerate(sources, 1):
        if not isinstance(source, str | os.PathLike):
            yield read_table(source, what=f"ratings table {number}")
        elif matches := [file for path in expand(source) for file in _files(path)]:
            paths |= {path.resolve(): path for path in matches}
        else:
            raise UserError(f"No table of ratings is at {source}. Check the path.")
    yield from (read_table(path, _HEADER) for path in paths.values())


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = (file for file in path.iterdir() if file.is_file() and has_table_suffix(file))
    kept = (file for file in inside if not is_clutter(PurePosixPath(file.name)))
    return sorted((file for file in kept if file.name != "stylegauge.json"), key=name_order)


def _lines(table: Table, scale: Scale) -> Iterator[Line]:
    aspects = {aspect: table.texts(name) for aspect in ASPECTS if (name := table.find(aspect))}
    keys = {key: table.texts(name) for key, usual in _KEYS.items() if (name := table.find(*usual))}
    if "system" in keys:
        keys.pop("item", None)
    if not aspects:
        raise _no_column(table, "style, content, fluency or overall")
    if "item" not in keys and "system" not in keys:
        raise _no_column(table, "system (or item, in a packet)")
    if not keys.keys() & {"item", "row", "source"}:
        raise _no_column(table, "row or source")
    for row, number in enumerate(table.numbers):
        values = {
            aspect: _rating(cells[row], aspect, scale, table.place(row))
            for aspect, cells in aspects.items()
            if cells[row].strip().casefold() not in _BLANK
        }
        cells_of_keys = {key: cells[row].strip() for key, cells in keys.items()}
        yield Line(values, cells_of_keys, table.origin, f"{table.unit} {number}")


def _no_column(table: Table, wanted: str) -> UserError:
    return UserError(
        f"{table.origin} has no column {wanted}, only: {shown(table.columns)}. Rename the right "
        "one, or check that this is a table of ratings with a header."
    )


def _number(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    return float(plain.replace(",", ".")) if re.fullmatch(_NUMBER, plain) else math.nan


def _rating(text: str, aspect: str, scale: Scale, place: str) -> float:
    if math.isnan(value := _number(text)):
        raise UserError(
            f"{place}: {aspect} is {text[:40]!r}, which is no rating. Write a number from {scale}, "
            "or leave it blank."
        )
    if not scale.lowest <= value <= scale.highest:
        raise UserError(
            f"{place}: {aspect} is {value:g}, outside the scale of {scale}. Correct it, or state "
            "your scale, as in --rating-scale 1-7."
        )
    return value

"""`stylegauge.report`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from stylegauge.arguments import Names, PathLike, checked, expanded, listed
from stylegauge.errors import UserError

if TYPE_CHECKING:
    from stylegauge.studies.documents import Results

Folders = PathLike | Iterable[PathLike] | Mapping[str, PathLike]


@checked
def report(folder: Folders, *, out: PathLike | None = None, metric: Names = None) -> "Results":
    """Redraw the report, figures and tables of a study's folder, and return its results.

    With `out`, join audits into one table there: `folder` is then a list of folders, or a dict
    from name to folder. `metric` chooses the columns of an audit's main table.
    """
    from stylegauge.studies.folder import redraw
    from stylegauge.studies.joined.folder import join

    if isinstance(folder, Mapping):
        folders = [(str(name) or None, _path(path)) for name, path in folder.items()]
    else:
        folders = [_named(each) for each in listed(folder)]
    if not folders:
        raise UserError("There is no folder. Give the --out folder of a finished study.")
    if out is not None:
        return join(folders, expanded(out), listed(metric))
    if len(folders) > 1:
        raise UserError(f"To join {len(folders)} folders, give --out, a folder for their table.")
    if folders[0][0] is not None:
        raise UserError(
            "NAME=DIR names a folder in a joined table. Give --out, or the folder alone."
        )
    return redraw(folders[0][1], listed(metric))


@checked
def _path(folder: PathLike) -> Path:
    return expanded(folder)


def _named(folder: PathLike) -> tuple[str | None, Path]:
    """NAME=DIR, unless a folder is called just that."""
    path = _path(folder)
    if isinstance(folder, str) and not path.exists():
        name, _, rest = folder.partition("=")
        if rest and not Path(name).is_absolute():
            return name.strip() or None, _path(rest)
    return None, path

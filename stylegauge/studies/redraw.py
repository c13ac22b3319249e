"""`stylegauge.report`."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from stylegauge.arguments import Names, PathLike, expanded, listed
from stylegauge.errors import UserError
from stylegauge.options import VerboseOption, checked_path, option, takes
from stylegauge.studies.returned import StudyResults


@dataclass
class ReportOptions(VerboseOption):
    folder: PathLike | Iterable[PathLike] | Mapping[str, PathLike] = option(
        "[NAME=]DIR...",
        "A study's --out folder, or several audits' to join.",
        ...,
        repeats=True,
        is_argument=True,
    )
    _: KW_ONLY
    out: PathLike | None = option("DIR", "Join the audits into one table here.")
    metric: Names = option("NAME", "Show it in an audit's main table; repeat it.", repeats=True)


@takes(ReportOptions)
def report(options: ReportOptions) -> StudyResults:
    """Redraw the report, figures and tables of a study's folder, and return its results.

    With `out`, join audits into one table there: `folder` is then a list of folders, or a dict
    from name to folder. `metric` chooses the columns of an audit's main table.
    """
    from stylegauge.studies.folder import redraw
    from stylegauge.studies.joined.folder import join

    folder, out, metric = options.folder, options.out, listed(options.metric)
    if isinstance(folder, Mapping):
        folders = [(str(name) or None, _path(path)) for name, path in folder.items()]
    else:
        folders = [_named(each) for each in listed(folder)]
    if not folders:
        raise UserError("There is no folder. Give the --out folder of a finished study.")
    if out is not None:
        return StudyResults(join(folders, expanded(out), metric), None, options.verbose, metric)
    if len(folders) > 1:
        raise UserError(f"To join {len(folders)} folders, give --out, a folder for their table.")
    if folders[0][0] is not None:
        raise UserError(
            "NAME=DIR names a folder in a joined table. Give --out, or the folder alone."
        )
    return StudyResults(*redraw(folders[0][1], metric), options.verbose, metric)


def _path(folder: PathLike) -> Path:
    return expanded(checked_path("folder", folder))


def _named(folder: PathLike) -> tuple[str | None, Path]:
    """NAME=DIR, unless a folder is called just that."""
    path = _path(folder)
    if isinstance(folder, str) and not path.exists():
        name, _, rest = folder.partition("=")
        if rest and not Path(name).is_absolute():
            return name.strip() or None, _path(rest)
    return None, path

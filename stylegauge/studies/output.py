"""The end of a study's function: it adds the warnings and models of the run, and writes."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

from stylegauge.arguments import PathLike, expanded
from stylegauge.inference.revision import recorded_models
from stylegauge.progress import recorded_warnings

if TYPE_CHECKING:
    import pyarrow as pa

    from stylegauge.studies.documents import Results

Write = Callable[["Results", Callable[[], "pa.Table"]], object]
_Results = TypeVar("_Results")
_QUOTATION = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”)(?!\w)""")
_LONGEST_NAME = 32
_PATH_START = re.compile(r"(?<![^\s('\"“=])(?=\S*[/\\])")


@contextmanager
def results_writer(out: PathLike | None, kind: str) -> Iterator[Write]:
    """Claims `out`, if there is one, and gives the function that writes results and rows there."""
    if out is None:
        yield lambda results, rows: None
        return
    from stylegauge.studies.folder import results_folder, write_results

    with results_folder(expanded(out), kind) as folder:
        yield lambda results, rows: write_results(folder, results, rows())


@contextmanager
def provenance() -> Iterator[Callable[[_Results], _Results]]:
    """Gives the function that adds all that has happened so far to a study's results."""
    with recorded_warnings() as messages, recorded_models() as models:

        def complete(results: _Results) -> _Results:
            record = cast(dict[str, Any], results)
            record["models"] = dict(models)
            record.setdefault("warnings", []).extend(
                {"code": "notice", "system": None, "message": message}
                for message in dict.fromkeys(map(shareable, messages))
            )
            return results

        yield complete


def shareable(message: str) -> str:
    """Without folders or quoted text, as `results.json` may be published. Names stay."""
    return _QUOTATION.sub(_unless_a_name, _without_folders(message))


def _unless_a_name(quotation: re.Match[str]) -> str:
    is_name = len(quotation[0]) <= _LONGEST_NAME and len(quotation[0].split()) <= 2
    return quotation[0] if is_name else "'…'"


def _without_folders(message: str) -> str:
    """The disk tells where a path ends, as a folder's name may hold spaces."""
    for start in reversed([found.start() for found in _PATH_START.finditer(message)]):
        ends = (start + found.end() for found in re.finditer(r"[/\\](?=\S)", message[start:]))
        folders = [end for end in ends if os.path.isdir(os.path.expanduser(message[start:end]))]  # noqa: PTH111, PTH112  (Path raises on a name that is too long)
        message = message[:start] + message[max(folders, default=start) :]
    return message

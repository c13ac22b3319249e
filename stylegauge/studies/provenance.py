"""What happened during a command, beside its study: its warnings, and the models that it ran."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from stylegauge.inference.revision import recorded_models
from stylegauge.progress import recorded_warnings

_Results = TypeVar("_Results")
_QUOTATION = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”)(?!\w)""")
_LONGEST_NAME = 32
_PATH_START = re.compile(r"(?<![^\s('\"“=])(?=\S*[/\\])")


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

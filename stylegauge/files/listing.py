"""The files of a corpus that is given as a folder or as a zip of one."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from stylegauge.files.archives import is_clutter, unpack
from stylegauge.files.text import read_bytes
from stylegauge.progress import log
from stylegauge.text.escaping import printable

_DEPTH = 3
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation)\b.*|.*\.(md|pdf|py)"
    r"|((dataset_)?infos?|meta(data)?|config)\.json",
    re.I,
)


class File(NamedTuple):
    """A file in a folder or an archive, which is read when it is needed."""

    path: PurePosixPath  # within the corpus
    origin: str  # for messages only: it may hold a local path
    read: Callable[[], bytes]


def name_order(path: object) -> list[int | str]:
    """part2 comes before part10."""
    return [int(p) if n % 2 else p for n, p in enumerate(re.split(r"([0-9]+)", str(path)))]


def list_files(root: Path) -> list[File]:
    if root.is_dir():
        paths = (p for depth in range(1, _DEPTH + 1) for p in root.glob("/".join("*" * depth)))
        below = (path.relative_to(root) for path in root.glob("/".join("*" * (_DEPTH + 1))))
        if deep := next((path for path in below if not is_clutter(PurePosixPath(path))), None):
            log.warning(printable(f"What lies as deep in {root} as {deep} is not read."))
        files = [
            File(PurePosixPath(path.relative_to(root)), str(path), partial(read_bytes, path))
            for path in paths
            if path.is_file()
        ]
    else:
        members = unpack(read_bytes(root), str(root))
        files = [
            File(PurePosixPath(name), f"{root}:{name}", partial(members.__getitem__, name))
            for name in members
        ]
    kept = [f for f in files if not (is_clutter(f.path) or _ABOUT_THE_DATA.fullmatch(f.path.name))]
    return sorted(kept, key=lambda file: name_order(file.path))

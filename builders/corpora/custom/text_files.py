"""Corpora with a file per text and a folder per style: `pos/1_7.txt`, `Adv-Txt/Amazon-adv.txt`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from stylegauge.builders.corpora.custom.corpus import split_name
from stylegauge.errors import UserError
from stylegauge.files.archives import unwrapped
from stylegauge.files.listing import File
from stylegauge.files.tables.reading import has_table_suffix
from stylegauge.files.tables.table import shown
from stylegauge.files.text import decode
from stylegauge.progress import log
from stylegauge.text.escaping import printable

_LEAST_FILES_PER_STYLE = 10
Rows = list[dict[str, str]]


def rows_of_text_files(files: Sequence[File], is_parallel: bool) -> dict[str, Rows]:
    """A long table per split, or nothing where the files are not laid out in this way."""
    by_style = defaultdict(list)
    for file in files:
        if (folders := _folders(file)) and not has_table_suffix(file.path):
            by_style[folders[-1]].append(file)
    if len(by_style) < 2 or min(map(len, by_style.values())) < _LEAST_FILES_PER_STYLE:
        return {}
    log.info(f"Each file is taken for one text, and its folder for its style: {shown(by_style)}")
    style_of = {file.path: style for style, members in by_style.items() for file in members}
    if others := [file for file in files if file.path not in style_of]:
        log.warning(
            f"{len(others)} files, such as {others[0].origin}, are no text in a style's folder, "
            "and are ignored."
        )
    ids = _content_ids(list(by_style.values())) if is_parallel else {}
    splits = defaultdict(list)
    for file in files:
        if file.path in style_of:
            split = next(filter(None, map(split_name, file.path.parent.parts)), "train")
            text = decode(unwrapped(file.read(), file.origin), file.origin)
            name = ids.get(file, str(file.path))
            splits[split].append({"id": name, "text": text, "label": style_of[file.path]})
    return splits


def _folders(file: File) -> list[str]:
    return [name for name in file.path.parent.parts if not split_name(name)]


def _content_ids(styles: Sequence[Sequence[File]]) -> dict[File, str]:
    """Each file's name, less what all names of its style begin or end with, as `-adv.txt`."""
    ids = {}
    for files in styles:
        names = ["/".join([*_folders(file)[:-1], file.path.name]) for file in files]
        words = [re.findall(r"[^\W\d_]+|\d+|.", name, re.DOTALL) for name in names]
        start = _shared_start(words)
        end = _shared_start([name[start:][::-1] for name in words])
        for file, name in zip(files, words, strict=True):
            ids[file] = "".join(name[start : len(name) - end]).strip() or file.path.name
    if len(set(ids.values())) == len(ids):
        examples = " and ".join(str(files[0].path) for files in styles[:2])
        raise UserError(
            printable(
                f"No file's name is in two folders (compare {examples}). Give the files of one "
                "content the same name, or use `stylegauge build labelled` for unaligned text."
            )
        )
    return ids


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    """How many words all the names begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))

"""Corpora in text files, whose names or folders give the style and the split.

A file has a text per line (`formal.txt`, `train.formal`, `test/formal.ref0`), or is one text in its
style's folder (`pos/1_7.txt`, `Adv-Txt/Amazon-adv.txt`).
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse, takewhile
from typing import NamedTuple

from stylegauge.builders.corpora.custom.corpus import (
    ColumnChoices,
    UserContent,
    UserCorpus,
    split_name,
    tidied,
)
from stylegauge.errors import UserError
from stylegauge.files.archives import unwrapped
from stylegauge.files.listing import File
from stylegauge.files.tables.reading import has_table_suffix
from stylegauge.files.tables.table import shown
from stylegauge.files.text import decode, to_lines
from stylegauge.progress import log
from stylegauge.text.escaping import printable

_SUFFIX = re.compile(r"(\.(txt|text|gz|zip))+$", re.IGNORECASE)
_REFERENCE = re.compile(r"[._-]ref(?:erence)?\d*$", re.IGNORECASE)

_LEAST_FILES_PER_STYLE = 10


class _LineFile(NamedTuple):
    split: str | None
    style: str
    is_reference: bool
    file: File


def split_of(file: File) -> str | None:
    """From a word of its name, or else from its folder."""
    words = [*re.split(r"[._\s-]", file.path.name), *reversed(file.path.parent.parts)]
    return next(filter(None, map(split_name, words)), None)


def in_splits(files: Sequence[File]) -> list[File]:
    """Where there are splits, what lies outside them (GYAFC's model_outputs) is not the corpus."""
    if inside := [file for file in files if split_of(file)]:
        warn_of_files([file for file in files if not split_of(file)], "are in no split")
    return inside or list(files)


def warn_of_files(ignored: Sequence[File], fault: str) -> None:
    if ignored:
        log.warning(f"{len(ignored)} files, such as {ignored[0].origin}, {fault}, and are ignored.")


def _parts(files: Sequence[File]) -> list[_LineFile]:
    names = [_SUFFIX.sub("", file.path.name) for file in files]
    words = [re.split(r"(?<=[._-])|(?=[._-])", _REFERENCE.sub("", name)) for name in names]
    stems = ["".join(filterfalse(split_name, each)).strip("._-").split(".") for each in words]
    common = set.intersection(*map(set, stems)) if len(set(map(tuple, stems))) > 1 else set()
    styles = [".".join(word for word in stem if word and word not in common) for stem in stems]
    return [
        _LineFile(
            split_of(file), style or file.path.parent.name, bool(_REFERENCE.search(name)), file
        )
        for file, name, style in zip(files, names, styles, strict=True)
    ]


def _warn_of_texts(parts: Sequence[_LineFile], reason: str) -> None:
    count = sum(len(tidied(to_lines(part.file.read(), part.file.origin))) for part in parts)
    more = f" and {len(parts) - 1} more files" * (len(parts) > 1)
    log.warning(f"The {count:,} texts of {parts[0].file.origin}{more} are ignored: {reason}.")


class LineFiles:
    """A corpus in files with a text per line, whose names give the style and the split."""

    def __init__(self, files: Sequence[File], columns: ColumnChoices) -> None:
        if columns.id or columns.text or columns.label or columns.topic or columns.keep:
            raise UserError(
                "Files of lines have no columns to name. Give a table, or only --style."
            )
        parts = _parts(in_splits(files))
        available = sorted({part.style for part in parts})
        picked = columns.picked() or {style: [style] for style in available}
        self.styles, self._hashes = tuple(picked), dict[str, str]()
        # split → style → its files
        self._splits: dict[str | None, dict[int, list[_LineFile]]] = defaultdict(dict)
        for number, names in enumerate(picked.values()):
            for name in map(str.casefold, names):
                matching = [
                    p for p in parts if name in (p.style.casefold(), p.file.path.name.casefold())
                ]
                if not matching:
                    raise UserError(
                        f"No file is of the style {name!r}. Choose --style from: "
                        f"{', '.join(available)}."
                    )
                if len({p.file.path.parent for p in matching}) > len({p.split for p in matching}):
                    raise UserError(
                        f"There are files of {name!r} in several folders, such as "
                        f"{matching[-1].file.origin}. Give the folder of one corpus."
                    )
                for part in matching:
                    self._splits[part.split].setdefault(number, []).append(part)

    def _lines(self, part: _LineFile) -> list[str]:
        data = part.file.read()
        self._hashes[str(part.file.path)] = hashlib.sha256(data).hexdigest()
        return to_lines(data, part.file.origin)

    def labelled(self) -> UserCorpus:
        contents: list[UserContent] = []
        for split, styles in self._splits.items():
            for number, parts in sorted(styles.items()):
                if references := [part for part in parts if part.is_reference]:
                    _warn_of_texts(references, "they are references")
                before, after = ((),) * number, ((),) * (len(self.styles) - number - 1)
                contents += [
                    UserContent(f"{part.file.path}:{row}", (*before, text, *after), split)
                    for part in parts
                    if not part.is_reference
                    for row, line in enumerate(self._lines(part), 1)
                    if (text := tidied([line]))
                ]
        return UserCorpus(self.styles, contents, self._hashes)

    def parallel(self) -> UserCorpus:
        contents = [
            content
            for split, styles in self._splits.items()
            for source, files in self._groups(split, styles)
            for content in self._aligned(files, split, source)
        ]
        return UserCorpus(self.styles, contents, self._hashes)

    def _groups(
        self, split: str | None, styles: dict[int, list[_LineFile]]
    ) -> Iterator[tuple[int | None, list[list[_LineFile]]]]:
        """Files whose lines go together, per style. With references, each direction has its own."""
        lacking = [style for number, style in enumerate(self.styles) if number not in styles]
        references = {n: [p for p in parts if p.is_reference] for n, parts in styles.items()}
        if lacking and (split in (None, "train") or any(references.values())):
            raise UserError(
                f"The {split} split has no file of {lacking[0]}. Add it, or pick --style."
            )
        if lacking:  # as shared tasks ship their test set
            log.warning(f"The {split} split has no file of {lacking[0]}, which is read as blank.")
        if not any(references.values()):
            yield None, [styles.get(number, []) for number in range(len(self.styles))]
            return
        if len(styles) != 2:
            raise UserError("Files of references need exactly two styles. Pick them with --style.")
        for source, target in ((0, 1), (1, 0)):
            sources = [part for part in styles[source] if not part.is_reference]
            if references[target] and not sources:
                raise UserError(
                    f"{references[target][0].file.origin} has no sources. Add a file of "
                    f"{self.styles[source]}."
                )
            if references[target]:
                yield source, [sources, references[target]][:: 1 - 2 * source]
            elif sources:
                _warn_of_texts(sources, "they have no references of their own")

    def _aligned(
        self, files: list[list[_LineFile]], split: str | None, source: int | None
    ) -> Iterator[UserContent]:
        read = [[(part, self._lines(part)) for part in of_style] for of_style in files]
        (first, first_lines), *others = every = [pair for of_style in read for pair in of_style]
        rows = max(
            max((n for n, line in enumerate(lines, 1) if line.strip()), default=0)
            for _, lines in every
        )
        for part, lines in others:
            if min(len(lines), len(first_lines)) < rows:
                raise UserError(
                    f"{part.file.origin} has {len(lines):,} lines, and {first.file.origin} has "
                    f"{len(first_lines):,}. Give a line per content in each, and a blank one where "
                    "a style lacks it. For text that is not aligned, use `stylegauge build "
                    "labelled`."
                )
        prefix = "".join(
            f"{word}/" for word in (split, source is not None and self.styles[source]) if word
        )
        per_style = [
            zip(*(lines[:rows] for _, lines in of_style), strict=True) if of_style else [()] * rows
            for of_style in read
        ]
        for row, texts in enumerate(zip(*per_style, strict=True), 1):
            yield UserContent(f"{prefix}{row}", tuple(map(tidied, texts)), split, source)


def rows_of_text_files(files: Sequence[File], is_parallel: bool) -> dict[str, list[dict[str, str]]]:
    """A long table per split, or nothing where the files are not laid out in this way."""
    by_style = defaultdict(list)
    for file in files:
        if (folders := _folders(file)) and not has_table_suffix(file.path):
            by_style[folders[-1]].append(file)
    if len(by_style) < 2 or min(map(len, by_style.values())) < _LEAST_FILES_PER_STYLE:
        return {}
    log.info(f"Each file is taken for one text, and its folder for its style: {shown(by_style)}")
    style_of = {file.path: style for style, members in by_style.items() for file in members}
    warn_of_files([f for f in files if f.path not in style_of], "are no text in a style's folder")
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

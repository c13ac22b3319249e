"""Tables → a corpus. A wide one has a column per style, and a long one a row per text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from stylegauge.builders.corpora.custom.corpus import (
    ColumnChoices,
    UserContent,
    UserCorpus,
    split_name,
    tidied,
)
from stylegauge.builders.samplers.overlap import evenly
from stylegauge.errors import UserError
from stylegauge.files.listing import name_order
from stylegauge.files.tables import names
from stylegauge.files.tables.table import Table, column_key, label_key, shown, unified
from stylegauge.progress import log
from stylegauge.text.escaping import printable

_OURS = {"text", "label", "target_label", "references", "chunk_id"}
_MOST_STYLES = 1000
Texts = list[tuple[tuple[str, ...], ...]]  # [row][style]


class SourceTable(NamedTuple):
    """One table of a corpus, with its split where its name gives one."""

    table: Table
    split: str | None
    name: str
    sha256: str


def expected_names(columns: ColumnChoices) -> list[str | None]:
    picked = [part for parts in columns.picked().values() for part in parts]
    named = [columns.id, columns.text, columns.label, columns.topic, *columns.keep]
    return [*named, *picked, *names.CONTENT_ID, *names.TEXT, *names.LABEL, *names.SPLIT]


def labelled_corpus(parts: Sequence[SourceTable], columns: ColumnChoices) -> UserCorpus:
    if columns.keeps_topics:  # or `shortcut` would have to guess the topics from the text
        taken = {parts[0].table.find(n) for n in (columns.id, columns.text, columns.label) if n}
        topics = [
            name
            for name in names.LIKE_TOPIC
            if all(part.table.find(name) not in (None, *taken) for part in parts)
        ]
        columns = replace(columns, keep=[*columns.keep, *topics])
    return _corpus(parts, columns, *_long(parts, columns))


def parallel_corpus(parts: Sequence[SourceTable], columns: ColumnChoices) -> UserCorpus:
    first = next((part for part in parts if part.split == "train"), parts[0]).table
    has_both = first.find(*names.TEXT) and first.find(*names.LABEL)
    picks_columns = any(
        first.find(part) for members in columns.picked().values() for part in members
    )
    if columns.label or columns.text or (has_both and not picks_columns):
        for part in parts:
            if not part.table.optional("--id", columns.id, names.CONTENT_ID):
                raise UserError(
                    f"{part.table.origin} has a row per text, but no column that says which rows "
                    "have the same content. Name it with --id, or use `stylegauge build labelled`."
                )
        return _corpus(parts, columns, *_long(parts, columns))
    styles = _wide_styles(first, columns)
    return _corpus(parts, columns, tuple(styles), [_wide(part, styles) for part in parts])


def _long(
    parts: Sequence[SourceTable], columns: ColumnChoices
) -> tuple[tuple[str, ...], list[Texts], int]:
    """The styles, each part's texts, and how many texts have a label that was not picked."""
    tables = [part.table for part in parts]
    per_table = [t.names(t.required("--label", columns.label, names.LABEL)) for t in tables]
    labels = unified([label for column in per_table for label in column], "labels")
    known = sorted(set(labels), key=name_order)
    if len(known) > min(_MOST_STYLES, len(labels) / 2 + 1):
        raise UserError(
            f"{tables[0].origin} has {len(known):,} different labels in {len(labels):,} rows. Name "
            f"the right column with --label."
        )
    picked = columns.picked() or {label: [label] for label in known}
    style_of = {
        label_key(v): number for number, members in enumerate(picked.values()) for v in members
    }
    if unknown := set(style_of) - set(map(label_key, known)):
        raise UserError(
            f"No row has the label {min(unknown)!r}. Choose --style from: {shown(known)}."
        )
    numbers = {label: style_of.get(label_key(label)) for label in known}
    none = ((),) * len(picked)
    remaining, texts, unpicked = iter(labels), list[Texts](), 0
    for table in tables:
        cells = table.lists(table.required("--text", columns.text, names.TEXT))
        texts.append([])
        for cell, number in zip(cells, map(numbers.get, remaining), strict=False):
            if number is None:
                unpicked += len(cell)
                texts[-1].append(none)
            else:
                texts[-1].append((*none[:number], tidied(cell), *none[number + 1 :]))
    return tuple(picked), texts, unpicked


def _wide(part: SourceTable, styles: dict[str, list[str]]) -> Texts:
    """A held-out split may lack columns: shared tasks ship their test set without references."""
    table, wanted = part.table, [name for columns in styles.values() for name in columns]
    lacking = [name for name in wanted if not table.find(name)]
    if lacking and (part.split in (None, "train") or lacking == wanted):
        table.required("--style", lacking[0])
    if lacking:
        log.warning(f"{table.origin} has no column {shown(lacking)}, which is read as blank.")
    per_style = []
    for columns in styles.values():
        cells = [table.lists(column) for column in map(table.find, columns) if column]
        rows = zip(*cells, strict=True) if cells else [()] * len(table)
        per_style.append([tidied(text for cell in row for text in cell) for row in rows])
    return list(zip(*per_style, strict=True))


def _family(column: str) -> str:
    """neutral1 and neutral_2 are both neutral."""
    return re.sub(r"[\s._-]*(ref)?\d+$", "", column) or column


def _wide_styles(table: Table, columns: ColumnChoices) -> dict[str, list[str]]:
    if picked := columns.picked():
        claimed = {table.find(name) for members in picked.values() for name in members}
        return {
            style: [c for name in members for c in _named(table, name, members == [style], claimed)]
            for style, members in picked.items()
        }
    usual = (*names.CONTENT_ID, *names.SPLIT, *names.TOPIC)
    taken = {
        table.find(name) for name in (columns.id, columns.topic, *columns.keep, *usual) if name
    }
    candidates = [name for name in table.columns if name not in taken and _is_prose(table, name)]
    of_lists = [
        n
        for n in candidates
        if any(len(cell) > 1 or isinstance(cell, list) for cell in table.lists(n))
    ]
    candidates = of_lists if len(of_lists) > 1 else candidates
    if odd := [
        name for name in candidates if len(name) > 40 or re.search(r" .* .* | .*[.!?]$", name)
    ]:
        raise UserError(
            f"{table.origin} seems to have no header: it begins with {odd[0][:40]!r}. "
            "Add a row that names the styles, or name the columns with --style."
        )
    families = defaultdict(list)
    for name in candidates:
        families[_family(name)].append(name)
    styles = dict(families) if len(families) > 1 else {name: [name] for name in candidates}
    if len(styles) < 2:
        raise UserError(
            f"{table.origin} has no two columns of text among: {shown(table.columns)}. Name them "
            "with --style, or give --id, --label and --text for a table with a row per text."
        )
    described = "; ".join(f"{style}={','.join(members)}" for style, members in styles.items())
    (log.warning if len(styles) > 2 else log.info)(
        printable(f"The styles are taken to be {described}. --style picks others.")
    )
    return styles


def _named(table: Table, name: str, with_family: bool, claimed: set[str | None]) -> list[str]:
    free = [column for column in table.columns if column not in claimed - {table.find(name)}]
    family = [column for column in free if column_key(_family(column)) == column_key(name)]
    return family if family and with_family else [table.required("--style", name)]


def _is_prose(table: Table, column: str) -> bool:
    """Not numbers, links, codes or a few categories."""
    texts = [text for cell in table.lists(column) for text in cell][:1000]
    worded = sum(
        bool(re.search(r"[^\W\d_]", t)) and (" " in t.strip() or not t.isascii() or t.isalpha())
        for t in texts
    )
    return worded > len(texts) / 2 and len(set(texts)) > len(texts) / 5


def _corpus(
    parts: Sequence[SourceTable],
    columns: ColumnChoices,
    styles: tuple[str, ...],
    texts: list[Texts],
    unpicked: int = 0,
) -> UserCorpus:
    wanted = [("--topic", columns.topic)] if columns.topic else []
    wanted += [("--keep", name) for name in columns.keep]
    kept = {parts[0].table.required(flag, name): flag for flag, name in wanted}
    if clash := _OURS & set(kept):
        raise UserError(
            f"The dataset has a column {min(clash)} of its own. Rename that column to keep it."
        )
    contents: list[UserContent] = []
    for part, part_texts in zip(parts, texts, strict=True):
        table = part.table
        column = table.optional("--id", columns.id, names.CONTENT_ID)
        first = len(contents) + 1
        ids = table.names(column) if column else map(str, range(first, first + len(table)))
        values = [
            unified(table.names(table.required(flag, name), flag == "--keep"), f"values of {name}")
            for name, flag in kept.items()
        ]
        for name, row, split, *more in zip(ids, part_texts, _splits(part), *values, strict=True):
            contents.append(UserContent(name, row, split, kept=tuple(more)))
    _check_not_word_lists(styles, contents)
    hashes = {part.name: part.sha256 for part in parts}
    return UserCorpus(styles, contents, hashes, tuple(kept), unpicked)


def _check_not_word_lists(styles: Sequence[str], contents: Sequence[UserContent]) -> None:
    """Where a style has a single word per row, the others may well list its synonyms."""
    sample = evenly(contents, 1000)
    for of_style in zip(*(content.texts for content in sample), strict=True):
        if any(of_style) and all(len(cell) < 2 and all(map(_is_word, cell)) for cell in of_style):
            return
    for number, style in enumerate(styles):
        cells = [content.texts[number] for content in sample if content.texts[number]]
        words = [text for cell in cells for text in cell if _is_word(text)]
        if cells and len(words) >= max(3 * len(cells), 0.7 * sum(map(len, cells))):
            raise UserError(
                printable(
                    f"The cells of {style} are lists of words, and each word would be read as a "
                    "text. Join the words of a text into one string."
                )
            )


def _is_word(text: str) -> bool:
    """Counted in bytes, a sentence in a script without spaces is too long to be one."""
    return " " not in text and len(text.encode()) <= 15


def _splits(part: SourceTable) -> Iterator[str | None]:
    table, column = part.table, part.table.find(*names.SPLIT)
    if column is None or part.split:
        yield from [part.split] * len(table)
        return
    for row, word in enumerate(table.names(column)):
        if (split := split_name(word)) is None:
            raise UserError(
                f"{table.place(row)}: the split {word[:40]!r} is not train, validation or test. "
                f"Rename it, or remove the column."
            )
        yield split

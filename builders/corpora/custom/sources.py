"""What PATH names: a table, a folder of tables or of line files, or a dataset on the Hub."""

import hashlib
import os
from pathlib import Path, PurePosixPath
from typing import TypeGuard

from stylegauge.builders.corpora.custom.corpus import ColumnChoices, UserCorpus, split_name
from stylegauge.builders.corpora.custom.from_tables import (
    SourceTable,
    expected_names,
    labelled_corpus,
    parallel_corpus,
)
from stylegauge.builders.corpora.custom.text_files import (
    LineFiles,
    in_splits,
    rows_of_text_files,
    split_of,
    warn_of_files,
)
from stylegauge.builders.loading import Dataset
from stylegauge.errors import UserError
from stylegauge.files.archives import is_zip
from stylegauge.files.folder import MANIFEST
from stylegauge.files.listing import File, list_files
from stylegauge.files.storage import fingerprint
from stylegauge.files.tables.reading import (
    has_table_suffix,
    is_python_table,
    is_workbook,
    parse_table,
    read_table,
)
from stylegauge.files.tables.table import Table
from stylegauge.files.text import read_bytes
from stylegauge.progress import log


def read_corpus(
    source: object, config: str | None, columns: ColumnChoices, is_parallel: bool
) -> UserCorpus:
    to_corpus = parallel_corpus if is_parallel else labelled_corpus
    expected = expected_names(columns)
    if not isinstance(source, str | os.PathLike):
        if config is not None:
            raise UserError("--config is for a dataset on the Hub, not for rows. Leave it out.")
        by_name = source if _has_splits(source) else {"train": source}
        by_split = {str(name): read_table(rows, expected) for name, rows in by_name.items()}
        return to_corpus(_named_parts(by_split), columns)
    path = Path(source).expanduser()
    if not path.exists() and (has_table_suffix(path) or path.suffix == ".txt"):
        raise UserError(f"There is no file {path}. Check the path.")
    if not path.exists() or (path / MANIFEST).is_file() or (config and path.is_dir()):
        return to_corpus(_dataset_parts(Dataset(source), config, is_parallel), columns)
    if config is not None:
        raise UserError(
            f"--config is for a dataset on the Hub, and {path} is a file. Leave it out."
        )
    files = _files(path)
    if not files:
        raise UserError(f"{path} holds no file. Give a table, or a folder of tables or text files.")
    if splits := rows_of_text_files(files, is_parallel):
        by_split = {name: read_table(rows, what=str(path)) for name, rows in splits.items()}
        return to_corpus(_named_parts(by_split), columns)
    is_alone = len(files) == 1
    if not (tables := [file for file in files if is_alone or has_table_suffix(file.path)]):
        line_files = LineFiles(files, columns)
        return line_files.parallel() if is_parallel else line_files.labelled()
    warn_of_files([file for file in files if file not in tables], "are no tables")
    parts: dict[File, SourceTable] = {}
    tables = in_splits(tables)
    # Train's header helps to find that of a test set with one column.
    for file in sorted(tables, key=lambda file: split_of(file) != "train"):
        data = file.read()
        table = parse_table(data, file.origin, expected)
        expected = expected if parts else [*expected, *table.columns]
        # One file is the whole corpus, whatever it is called.
        split = None if is_alone else split_of(file)
        parts[file] = SourceTable(table, split, str(file.path), hashlib.sha256(data).hexdigest())
    return to_corpus([parts[file] for file in tables], columns)


def _has_splits(source: object) -> TypeGuard[dict[object, object]]:
    return (
        isinstance(source, dict)
        and bool(source)
        and all(
            hasattr(table, "features") or (split_name(str(name)) and is_python_table(table))
            for name, table in source.items()
        )
    )


def _files(path: Path) -> list[File]:
    if path.is_dir():
        return list_files(path)
    data = read_bytes(path)
    if is_zip(data) and not is_workbook(data, str(path)):
        return list_files(path)
    return [File(PurePosixPath(path.name), str(path), lambda: data)]


def _dataset_parts(dataset: Dataset, config: str | None, is_parallel: bool) -> list[SourceTable]:
    ours = ["aligned"] if is_parallel else ["transfer", "labelled"]
    usual = [name for name in ("default", *ours) if name in dataset.configs]
    config = dataset.choose_config(config or next(iter(usual), None))
    tables = {split: dataset.table(config, split) for split in dataset.splits(config)}
    return _named_parts(tables, f"{dataset.name}/{config}/")


def _named_parts(tables: dict[str, Table], prefix: str = "") -> list[SourceTable]:
    known = {name: table for name, table in tables.items() if split_name(name)}
    if known and (unknown := set(tables) - set(known)):
        log.warning(
            f"Only train, validation and test are read, and not: {', '.join(sorted(unknown))}."
        )
    splits = {name: split_name(name) for name in tables} if len(tables) > 1 else {}
    return [
        SourceTable(table, splits.get(name), prefix + name, fingerprint(table.columns))
        for name, table in (known or tables).items()
    ]

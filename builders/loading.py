"""Reading a dataset back: one of ours, or any other that has `text` and `label` columns."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from stylegauge.builders.corpora.protocol import NO_STYLE
from stylegauge.builders.grid import Cell
from stylegauge.errors import UserError, first_line
from stylegauge.files.folder import MANIFEST, read_manifest
from stylegauge.files.location import Location, locate
from stylegauge.files.storage import fingerprint
from stylegauge.files.tables.binary import arrow_table
from stylegauge.files.tables.table import Table
from stylegauge.files.text import read_bytes

if TYPE_CHECKING:
    from datasets import DatasetDict

_DESCRIBED = ("corpus", "source", "settings", "note", "license", "language")


class Pair(NamedTuple):
    """A text and one of its rewrites. `row` is the text's place in its split."""

    text: str
    target_style: str
    rewrite: str
    row: int


@dataclass(frozen=True)
class Split:
    """Labelled texts. `labels` index `styles`.

    Where the texts are in neither style (`has_styles` is False), as factual captions are, each
    label is only the opposite of the row's target: no classifier may be scored against it.
    """

    texts: list[str]
    labels: list[int]
    styles: list[str]
    columns: dict[str, list[Any]]
    has_styles: bool = True

    def content_hash(self) -> str:
        return fingerprint([self.texts, self.labels, self.styles])

    def take(self, rows: list[int]) -> "Split":
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        texts, labels = [self.texts[row] for row in rows], [self.labels[row] for row in rows]
        return Split(texts, labels, self.styles, columns, self.has_styles)

    def targets(self) -> list[str]:
        """The style that each text is to be rewritten in."""
        if "target_label" in self.columns:
            labels = self.columns["target_label"]
            return [self.styles[label] if isinstance(label, int) else label for label in labels]
        self.check_two_styles()
        return [self.styles[1 - label] for label in self.labels]

    def references(self, dataset_name: str = "the dataset") -> list[list[str]]:
        """Each text's rewrites by people, less any that are blank."""
        cells = self.columns.get("references") or [[]] * len(self.texts)
        rows = [[cell] if isinstance(cell, str) else cell or [] for cell in cells]
        if any(not isinstance(text, str | None) for row in rows for text in row):
            raise UserError(
                f"The references of {dataset_name} are not texts. Give each row a list of strings, "
                "with the words of a reference joined."
            )
        return [[text for text in row if text and text.strip()] for row in rows]

    def pairs(self) -> list[Pair]:
        """The aligned pairs: one for each reference of each text."""
        rows = enumerate(zip(self.texts, self.targets(), self.references(), strict=True))
        return [
            Pair(text, to, each, row) for row, (text, to, rewrites) in rows for each in rewrites
        ]

    def check_two_styles(self) -> None:
        if len(self.styles) != 2:
            raise UserError(
                f"Transfer needs a dataset with two styles, and this has {len(self.styles)} "
                f"({', '.join(self.styles)}). Choose a dataset or --config that has two."
            )

    def check_trainable(self) -> None:
        present = set(self.labels)
        absent = [style for label, style in enumerate(self.styles) if label not in present]
        if absent or len(self.styles) < 2:
            problem = f"no row of {absent[0]!r}" if absent else f"only the style {self.styles[0]!r}"
            raise UserError(f"The train split has {problem}. It needs rows of two styles or more.")


class Dataset:
    """A dataset in a folder or on the Hub. `manifest` is empty where it is not one of ours."""

    def __init__(self, argument: str | os.PathLike[str]) -> None:
        self.location = locate(argument, "dataset")
        self.name = self.location.name
        try:
            self._folder = our_folder(self.location, "dataset")
        except (OSError, ValueError) as error:
            raise _unreadable(self.location, error) from error
        self.manifest = (read_manifest(self._folder) if self._folder else None) or {}
        if self.manifest and self.manifest["kind"] != "dataset":
            raise UserError(
                f"{self.location.path} holds another kind of result ({self.manifest['kind']}). "
                "Give a dataset, such as `stylegauge build` writes."
            )
        self._loaded: dict[str, DatasetDict] = {}
        self.configs: list[str] = list(
            self.manifest.get("configs") or self._ask_datasets("get_dataset_config_names")
        )

    @property
    def cells(self) -> list[Cell]:
        """The α × k configs, ascending."""
        return sorted(filter(None, map(Cell.from_name, self.configs)))

    def describe(self) -> dict[str, Any]:
        """For results and cards: what the data is, with no local path."""
        return {
            "name": self.name,
            "hub_id": None if self.location.is_local else self.location.path,
            "chunks": self.manifest.get("counts", {}).get("chunks"),
            **{key: self.manifest.get(key) for key in _DESCRIBED},
            **{key: self.manifest[key] for key in ["terms"] if key in self.manifest},
        }

    def choose_config(self, config: str | None) -> str:
        if config is None and len(self.configs) == 1:
            return self.configs[0]
        if config is None and "topics" in self.manifest:
            return "labelled"  # the user's own splits
        if config is None or config not in self.configs:
            problem = f"has no config {config!r}" if config else "has several configs"
            raise UserError(f"{self.name} {problem}. Choose from: {', '.join(self.configs)}.")
        return config

    def transfer_config(self, config: str | None = None) -> str:
        return self.choose_config(config or ("transfer" if "transfer" in self.configs else None))

    def splits(self, config: str) -> list[str]:
        if self.manifest:
            return list(self.manifest["configs"][config]["rows"])
        return list(self._foreign(config))

    def columns(self, config: str, split: str) -> dict[str, list[Any]]:
        return self._arrow(config, split).to_pydict()

    def table(self, config: str, split: str) -> Table:
        """As text, with a ClassLabel's names in place of its numbers."""
        return arrow_table(self._arrow(config, split), f"{self.name} ({config}, {split})")

    def _arrow(self, config: str, split: str) -> pa.Table:
        if split not in (splits := self.splits(config)):
            raise UserError(
                f"{self.name} ({config}) has no {split} split, only: {', '.join(splits)}."
            )
        if not self.manifest:
            return self._foreign(config)[split].with_format("arrow")[:]
        files = self.manifest["configs"][config]["files"][split]
        return pa.concat_tables(map(self._read_parquet, files))

    def labelled(self, config: str, split: str) -> Split:
        columns = self.columns(config, split)
        where = f"{self.name} ({config}, {split})"
        if not {"text", "label"} <= set(columns):
            raise UserError(
                f"{where} needs the columns text and label, and has: {', '.join(columns)}."
            )
        styles, labels = self._styles(config), columns["label"]
        has_styles = not (self.manifest and set(labels) == {NO_STYLE})
        if not has_styles:
            labels = [int(not target) for target in columns["target_label"]]
        index = {value: position for position, value in enumerate(styles)}
        for row, (text, label) in enumerate(zip(columns["text"], labels, strict=True)):
            if not isinstance(text, str) or label not in index:
                raise UserError(f"{where}, row {row}: no text or no label. Remove such rows.")
        if not labels:
            raise UserError(f"{where} has no rows.")
        positions = [index[label] for label in labels]
        return Split(columns["text"], positions, list(styles.values()), columns, has_styles)

    def _styles(self, config: str) -> dict[object, str]:
        """The name of each value of the label column, the same in every split."""
        if self.manifest:
            return dict(enumerate(self.manifest["configs"][config]["labels"]))
        splits = self._foreign(config).values()
        if names := getattr(next(iter(splits)).features["label"], "names", None):
            return dict(enumerate(names))
        values = {value for split in splits for value in split.unique("label")} - {None}
        return {value: str(value) for value in sorted(values)}

    def _read_parquet(self, name: str) -> pa.Table:
        assert self._folder is not None
        data = read_bytes(self._folder / name)
        if hashlib.sha256(data).hexdigest() != self.manifest["files"].get(name):
            raise UserError(f"{self._folder / name} is damaged. Delete it and build again.")
        return pq.read_table(pa.BufferReader(data))

    def _foreign(self, config: str) -> "DatasetDict":
        if config not in self._loaded:
            self._loaded[config] = self._ask_datasets("load_dataset", config)
        return self._loaded[config]

    def _ask_datasets(self, function: str, *arguments: str) -> Any:
        import datasets

        try:
            return getattr(datasets, function)(
                self.location.path, *arguments, revision=self.location.revision
            )
        except Exception as error:  # datasets has no one class for "cannot be read"
            raise _unreadable(self.location, error) from error


def our_folder(location: Location, repo_type: str) -> Path | None:
    """The folder to read, fetched where a Hub repository has a manifest."""
    if location.is_local:
        return Path(location.path)
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    repo, revision = location.path, location.revision
    try:
        hf_hub_download(repo, MANIFEST, repo_type=repo_type, revision=revision)
        return Path(snapshot_download(repo, repo_type=repo_type, revision=revision))
    except errors.EntryNotFoundError:
        return None


def _unreadable(location: Location, error: Exception) -> UserError:
    what = "holds no dataset" if location.is_local else "is no folder, and no dataset on the Hub"
    return UserError(
        f"{location.path} {what} that can be read ({first_line(error)}). "
        "Check the name, or make one with `stylegauge build`."
    )

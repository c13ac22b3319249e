"""Configs → a folder of Parquet files with a card, which `load_dataset` opens by itself."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import datasets
from datasets import ClassLabel, Features, List, Value

from stylegauge.cards.dataset import DatasetCard, dataset_card
from stylegauge.cards.records import ConfigRecord, DatasetManifest, DatasetRecord, WrittenRecord
from stylegauge.files.folder import OutputFolder
from stylegauge.files.storage import file_hash, fingerprint
from stylegauge.progress import log
from stylegauge.version import VERSION

SplitRows = Mapping[str, Sequence[tuple[object, ...]]]


@dataclass(frozen=True)
class Config:
    """A row is a tuple in the order of `features`. `measured_alpha` is by split."""

    name: str
    features: Features
    splits: SplitRows
    measured_alpha: dict[str, float] | None = None


def aligned_config(styles: Sequence[str], splits: SplitRows) -> Config:
    """A row is a chunk's id, and then its text in each style."""
    return Config("aligned", Features(_strings("chunk_id", *styles)), splits)


def labelled_config(
    name: str,
    styles: Sequence[str],
    splits: SplitRows,
    kept: Sequence[str],
    measured_alpha: dict[str, float] | None = None,
) -> Config:
    """A row is a text, its label and its chunk's id, and then the values of the `kept` columns."""
    features = _strings("text") | {"label": ClassLabel(names=list(styles))}
    return Config(name, Features(features | _strings("chunk_id", *kept)), splits, measured_alpha)


def transfer_config(styles: Sequence[str], splits: SplitRows, kept: Sequence[str] = ()) -> Config:
    """A row is a TransferRow's values, and then those of the `kept` columns."""
    labels = {name: ClassLabel(names=list(styles)) for name in ("label", "target_label")}
    features = _strings("text") | labels | {"references": List(Value("string"))}
    return Config("transfer", Features(features | _strings("chunk_id", *kept)), splits)


def _strings(*columns: str) -> dict[str, object]:
    return dict.fromkeys(columns, Value("string"))


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """The `datasets` builder of one config."""

    VERSION = datasets.Version("1.0.0")

    def __init__(self, content: Config, cache_dir: Path) -> None:
        self.content = content
        super().__init__(str(cache_dir), dataset_name="corpus", config_name=content.name)
        # The rows are already as the features store them, and encoding each takes most of the time.
        self.info.features.encode_example = lambda row: row

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=self.content.features)

    def _split_generators(self, dl_manager: object) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name, {"split": name}) for name in self.content.splits]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, object]]]:
        columns = list(self.content.features)
        for key, row in enumerate(self.content.splits[split]):
            yield key, dict(zip(columns, row, strict=True))


def dataset_folder(out: Path) -> AbstractContextManager[OutputFolder]:
    return OutputFolder.open(out, "dataset", ["README.md"])


def write_dataset(
    folder: OutputFolder, configs: Iterable[Config], record: DatasetRecord, card: DatasetCard
) -> DatasetManifest:
    """Write the folder, unless it holds these very rows already. Returns its manifest."""
    contents = list(configs)
    described = {config.name: _describe(config) for config in contents}
    digest = fingerprint([{**record, "stylegauge": VERSION}, described])
    if folder.manifest.get("fingerprint") == digest and folder.is_whole():
        log.info(f"{folder.path} is up to date")
        return cast(DatasetManifest, folder.manifest)
    log.info(f"Writing {folder.path}")
    with _without_progress_bars():
        for config in contents:
            described[config.name]["files"] = _write_config(config, folder.staging)
    written: WrittenRecord = {
        **record,
        "stylegauge": VERSION,
        "fingerprint": digest,
        "configs": described,
    }
    features = {config.name: config.features._to_yaml_list() for config in contents}
    (folder.staging / "README.md").write_text(
        dataset_card(card, written, features), encoding="utf-8"
    )
    folder.commit(written)
    return cast(DatasetManifest, folder.manifest)


def _describe(config: Config) -> ConfigRecord:
    label = config.features.get("label")
    described: ConfigRecord = {
        "labels": label.names if label else None,
        "rows": {split: len(rows) for split, rows in config.splits.items()},
        "content_hash": fingerprint([list(config.features), config.splits]),
    }
    if config.measured_alpha:
        described["measured_alpha"] = config.measured_alpha
    return described


def _write_config(config: Config, root: Path) -> dict[str, list[str]]:
    # A builder's cache goes stale when its source changes, so each build has a new one.
    scratch = root / "scratch"
    CorpusBuilder(config, scratch / "cache").download_and_prepare(
        str(scratch / "built"), file_format="parquet", max_shard_size="2GB"
    )
    (root / config.name).mkdir()
    files: dict[str, list[str]] = {split: [] for split in config.splits}
    for split, names in files.items():
        for shard, path in enumerate(sorted(scratch.glob(f"built/corpus-{split}*.parquet"))):
            # load_dataset's cache knows a file by name: the hash keeps it from serving old rows.
            names.append(f"{config.name}/{split}-{shard}-{file_hash(path)[:16]}.parquet")
            path.rename(root / names[-1])
    shutil.rmtree(scratch)
    return files


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    was_quiet = datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()
    try:
        yield
    finally:
        if not was_quiet:
            datasets.enable_progress_bars()

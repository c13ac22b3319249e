"""The `transfer` config: sentences to rewrite, with references where there are any."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from datasets import ClassLabel, Features, List, Value

from stylegauge.builders.writer import Config


class TransferRow(NamedTuple):
    text: str
    label: int
    target_label: int
    references: list[str]
    chunk_id: str


def transfer_config(styles: Sequence[str], splits: Mapping[str, Sequence[TransferRow]]) -> Config:
    features = Features(
        {
            "text": Value("string"),
            "label": ClassLabel(names=list(styles)),
            "target_label": ClassLabel(names=list(styles)),
            "references": List(Value("string")),
            "chunk_id": Value("string"),
        }
    )
    return Config("transfer", features, splits)

"""The `transfer` config: sentences to rewrite, with references where there are any."""

from collections.abc import Mapping, Sequence

from datasets import ClassLabel, Features, List, Value

from stylegauge.builders.writer import Config


def transfer_config(
    styles: Sequence[str],
    splits: Mapping[str, Sequence[tuple[object, ...]]],
    kept: Sequence[str] = (),
) -> Config:
    """A row is a TransferRow's values, and then those of the `kept` columns."""
    features = Features(
        {
            "text": Value("string"),
            "label": ClassLabel(names=list(styles)),
            "target_label": ClassLabel(names=list(styles)),
            "references": List(Value("string")),
            **dict.fromkeys(["chunk_id", *kept], Value("string")),
        }
    )
    return Config("transfer", features, splits)

"""A dataset's card. Its YAML is what makes the folder a dataset with configs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from huggingface_hub import DatasetCardData

from stylegauge.cards.records import WrittenRecord
from stylegauge.cards.render import TAGS, render
from stylegauge.cards.terms import licence_metadata

_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


@dataclass(frozen=True)
class DatasetCard:
    """A builder's choice of card. The template gets the dataset's record, and `text`."""

    title: str
    template: str
    text: Mapping[str, object] = field(default_factory=dict)
    tags: Sequence[str] = ()


def dataset_card(card: DatasetCard, record: WrittenRecord, features: Mapping[str, object]) -> str:
    configs = record["configs"]
    rows = max(sum(config["rows"].values()) for config in configs.values())
    metadata = DatasetCardData(
        pretty_name=card.title,
        **licence_metadata(record["license"]),
        language=record["language"] or None,
        task_categories=["text-classification", *(["text-generation"] * ("transfer" in configs))],
        size_categories=[_SIZES[min(max(len(str(rows)) - 3, 0), len(_SIZES) - 1)]],
        tags=[*TAGS, *card.tags],
        configs=[
            {
                "config_name": name,
                "data_files": [
                    {"split": split, "path": paths} for split, paths in config["files"].items()
                ],
            }
            for name, config in configs.items()
        ],
        # Older releases of datasets cannot read list columns unless the card declares them.
        dataset_info=[{"config_name": name, "features": spec} for name, spec in features.items()],
    )
    return render(card.template, metadata, title=card.title, **card.text, **record)

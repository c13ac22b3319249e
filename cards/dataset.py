"""A dataset's card. Its YAML is what makes the folder a dataset with configs."""

from typing import Any

from huggingface_hub import DatasetCardData

from stylegauge.cards.render import TAGS, render
from stylegauge.cards.terms import licence_metadata

_TITLES = {
    "bible": "Parallel Bibles with controlled content overlap",
    "other_bible": "Parallel Bibles with controlled content overlap",
    "yelp": "Yelp sentiment transfer with human rewrites",
    "parallel": "Parallel text with controlled content overlap",
    "labelled": "Text labelled by style",
}
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def dataset_card(record: dict[str, Any], features: dict[str, list[Any]]) -> str:
    configs = record["configs"]
    rows = max(sum(config["rows"].values()) for config in configs.values())
    metadata = DatasetCardData(
        pretty_name=_TITLES[record["corpus"]],
        **licence_metadata(record["license"]),
        language=record["language"] or None,
        task_categories=["text-classification", *(["text-generation"] * ("transfer" in configs))],
        size_categories=[_SIZES[min(max(len(str(rows)) - 3, 0), len(_SIZES) - 1)]],
        tags=TAGS,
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
    return render(f"{record['corpus'].removeprefix('other_')}.md", metadata, **record)

"""A dataset's card. Its YAML is what makes the folder a dataset with configs."""

from typing import Any

from huggingface_hub import DatasetCardData

from stylegauge.cards.render import render

_METADATA: dict[str, dict[str, Any]] = {
    "bible": {
        "pretty_name": "Parallel Bibles with controlled content overlap",
        "license": "other",
        "license_name": "public-domain",
        "task_categories": ["text-classification"],
    },
    "yelp": {
        "pretty_name": "Yelp sentiment transfer with human rewrites",
        "license": "other",
        "license_name": "yelp-terms",
        "task_categories": ["text-generation", "text-classification"],
    },
}


def dataset_card(record: dict[str, Any], features: dict[str, list[Any]]) -> str:
    metadata = DatasetCardData(
        **_METADATA[record["corpus"]],
        language=["en"],
        tags=["stylegauge", "text-style"],
        configs=[
            {
                "config_name": name,
                "data_files": [
                    {"split": split, "path": paths} for split, paths in config["files"].items()
                ],
            }
            for name, config in record["configs"].items()
        ],
        # Older releases of datasets cannot read list columns unless the card declares them.
        dataset_info=[{"config_name": name, "features": spec} for name, spec in features.items()],
    )
    return render(f"{record['corpus']}.md", metadata, **record)

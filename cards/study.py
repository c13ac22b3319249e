"""The card of a study's report, which the Hub shows as a static Space."""

from collections.abc import Mapping, Sequence
from typing import Any

from huggingface_hub import SpaceCardData

from stylegauge.cards.render import TAGS, render
from stylegauge.cards.terms import licence_metadata, restriction


def dataset_of(results: Mapping[str, Any]) -> dict[str, Any] | None:
    """What a study's results say of its data. None for one that read plain files."""
    return results.get("dataset") or results.get("test", {}).get("dataset")


def study_card(
    results: Mapping[str, Any], title: str, summary: Sequence[str], models: Sequence[str]
) -> str:
    """`summary` is plain text, a paragraph each. `models` are Hub ids."""
    dataset = dataset_of(results) or {}
    metadata = SpaceCardData(
        title=title,
        sdk="static",
        app_file="report.html",
        **licence_metadata(dataset.get("license")),
        models=list(models) or None,
        datasets=[dataset["hub_id"]] if dataset.get("hub_id") else None,
        tags=TAGS,
    )
    values = {"title": title, "summary": summary, "models": models, "dataset": dataset}
    return render("study.md", metadata, **values, results=results, limit=restriction(dataset))

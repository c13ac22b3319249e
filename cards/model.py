"""Model cards, filled from the record of the training."""

from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from stylegauge.cards.render import render


def classifier_card(record: dict[str, Any]) -> str:
    dataset = record["dataset"]
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type=dataset["hub_id"] or dataset["corpus"] or "custom",
            dataset_name=dataset["name"],
            dataset_config=dataset["config"],
            dataset_split=split,
            metric_type="accuracy",
            metric_value=round(score["value"], 4),
            metric_args={"low": round(score["low"], 4), "high": round(score["high"], 4)},
        )
        for split, score in record["accuracy"].items()
    ]
    metadata = ModelCardData(
        model_name=f"{record['model']} style classifier",
        base_model=record["base_model"],
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["stylegauge", "text-style"],
        datasets=[dataset["hub_id"]] if dataset["hub_id"] else None,
        eval_results=results or None,
    )
    return render("classifier.md", metadata, **record)


def rewriter_card(record: dict[str, Any]) -> str:
    hub_id = record["dataset"]["hub_id"]
    metadata = ModelCardData(
        library_name="transformers",
        tags=["stylegauge", "text-style", "style-transfer"],
        datasets=[hub_id] if hub_id else None,
    )
    return render("rewriter.md", metadata, **record)

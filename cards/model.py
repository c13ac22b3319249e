"""Model cards, filled from the record of the training."""

from collections.abc import Mapping
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from stylegauge.cards.render import TAGS, render
from stylegauge.cards.terms import model_licence

_TRANSFER_METRICS = ("accuracy", "honest_accuracy", "input_bleu", "reference_bleu")


def classifier_card(record: dict[str, Any]) -> str:
    results = [
        _result(record, "text-classification", split, "accuracy", score)
        for split, score in record["accuracy"].items()
    ]
    metadata = _metadata(
        record, f"{record['model']} style classifier", results, pipeline_tag="text-classification"
    )
    return render("classifier.md", metadata, **record)


def rewriter_card(record: dict[str, Any], study: Mapping[str, Any] | None = None) -> str:
    """`study` is the result of the retrain study that this model is one run of."""
    architecture, scores, results = record["architecture"], {}, []
    if study is not None:
        system = study["systems"][architecture]
        scores = {name: system[name] for name in _TRANSFER_METRICS if system[name]}
        mean = f"mean over {len(system['runs'])} trainings"
        results = [
            _result(record, "text-generation", study["test"]["split"], name, score, mean)
            for name, score in scores.items()
        ]
    # No stock pipeline runs it, so it has no pipeline_tag.
    metadata = _metadata(record, f"{architecture} style transfer", results)
    metadata.tags = [*TAGS, "style-transfer"]
    return render("rewriter.md", metadata, **record, scores=scores, audit=study)


def _metadata(
    record: dict[str, Any], name: str, results: list[EvalResult], **more: Any
) -> ModelCardData:
    dataset = record["dataset"]
    return ModelCardData(
        model_name=name,
        **model_licence(record),
        language=dataset.get("language") or None,
        base_model=record.get("base_model"),
        library_name="transformers",
        tags=TAGS,
        datasets=[dataset["hub_id"]] if dataset["hub_id"] else None,
        eval_results=results or None,
        **more,
    )


def _result(
    record: dict[str, Any], task: str, split: str, metric: str, score: Any, note: str = ""
) -> EvalResult:
    dataset = record["dataset"]
    value, low, high = (round(score[key], 4) for key in ("value", "low", "high"))
    return EvalResult(
        task_type=task,
        dataset_type=dataset["hub_id"] or dataset["corpus"] or "custom",
        dataset_name=dataset["name"],
        dataset_config=dataset["config"],
        dataset_split=split,
        metric_type=metric,
        # The Hub shows the name, and not the args.
        metric_name=", ".join(filter(None, [metric, note, f"95% interval {low} to {high}"])),
        metric_value=value,
        metric_args={"low": low, "high": high},
    )

"""Model cards, filled from the record of the training."""

from collections.abc import Mapping
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from stylegauge.cards.render import TAGS, render
from stylegauge.cards.terms import model_licence


def classifier_card(record: dict[str, Any]) -> str:
    """`record["card"]` holds the classifier's own words about itself."""
    results = [
        _result(record, "text-classification", split, "accuracy", score)
        for split, score in record["accuracy"].items()
    ]
    metadata = _metadata(
        record, f"{record['model']} style classifier", results, pipeline_tag="text-classification"
    )
    return render("classifier.md", metadata, **record)


def rewriter_card(
    record: dict[str, Any], study: Mapping[str, Any] | None, formats: Mapping[str, str]
) -> str:
    """`study` is the result of the retrain study that this model is one run of, and `formats` has
    the format of each of its metrics that the card shows."""
    architecture, scores, results = record["architecture"], {}, []
    if study is not None:
        system = study["systems"][architecture]
        scores = {name: system[name] for name in formats if system.get(name)}
        mean = f"mean over {len(system['runs'])} trainings"
        results = [
            _result(record, "text-generation", study["test"]["split"], name, score, mean)
            for name, score in scores.items()
        ]
    # No stock pipeline runs it, so it has no pipeline_tag.
    metadata = _metadata(record, f"{architecture} style transfer", results)
    metadata.tags = [*TAGS, "style-transfer"]
    shown = {name: _shown(score, formats[name]) for name, score in scores.items()}
    return render("rewriter.md", metadata, **record, scores=shown, audit=study)


def _shown(score: Mapping[str, float | None], form: str) -> str:
    """An audit of one sentence has no interval."""
    interval = "" if score["low"] is None else f" ({score['low']:{form}} to {score['high']:{form}})"
    return f"{score['value']:{form}}{interval}"


def _metadata(
    record: dict[str, Any], name: str, results: list[EvalResult], **more: Any
) -> ModelCardData:
    dataset = record["dataset"]
    return ModelCardData(
        model_name=name,
        **model_licence(record),
        language=dataset.get("language") or None,
        base_model=record.get("base_model"),
        library_name="transformers" if "transformers" in record["card"].get("usage", "") else None,
        tags=TAGS,
        datasets=[dataset["hub_id"]] if dataset["hub_id"] else None,
        eval_results=results or None,
        **more,
    )


def _result(
    record: dict[str, Any], task: str, split: str, metric: str, score: Any, note: str = ""
) -> EvalResult:
    dataset = record["dataset"]
    ends = {end: round(score[end], 4) for end in ("low", "high") if score[end] is not None}
    interval = "95% interval {low} to {high}".format_map(ends) if ends else ""
    return EvalResult(
        task_type=task,
        dataset_type=dataset["hub_id"] or dataset["corpus"] or "custom",
        dataset_name=dataset["name"],
        dataset_config=dataset["config"],
        dataset_split=split,
        metric_type=metric,
        # The Hub shows the name, and not the args.
        metric_name=", ".join(filter(None, [metric, note, interval])),
        metric_value=round(score["value"], 4),
        metric_args=ends or None,
    )

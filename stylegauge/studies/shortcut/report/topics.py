"""What the report of `shortcut` says of the errors, the worst topic and a detector's scores."""

import re

from stylegauge.render.document import Block, Paragraph, ReportTable
from stylegauge.render.numbers import counted, p_value, spread, with_interval
from stylegauge.stats.topic_scores import USUAL_FALSE_POSITIVES, Detection
from stylegauge.studies.shortcut.results import (
    LEAST_ROWS,
    DetectorResults,
    ShortcutResults,
    TrainingRows,
)

_TOPICS_SHOWN = 20


def topics_verdict(results: ShortcutResults) -> list[Paragraph]:
    """Which errors follow the training topics, and where the classifier does worst."""
    sentences = [_errors(training)] if (training := results.get("training")) else []
    worst = results.get("worst_topic")
    if worst and worst["rows"] >= LEAST_ROWS and worst["accuracy"]["value"] < 1:
        text = (
            f"The worst topic is “{worst['topic']}”: {worst['accuracy']['value']:.0%} of its "
            f"{counted(worst['rows'], 'row')} are right"
        )
        is_lower = worst["label_accuracy"]["value"] < worst["accuracy"]["value"]
        if is_lower and worst["label_rows"] >= LEAST_ROWS:
            text += (
                f", and {worst['label_accuracy']['value']:.0%} of the {worst['label_rows']:,} "
                f"labelled “{worst['label']}”"
            )
        sentences.append(f"{text}.")
        if re.fullmatch(r"#\d+", worst["topic"]):
            sentences.append("The report that --out writes names each numbered topic.")
    paragraphs = [Paragraph(" ".join(sentences))] if sentences else []
    if detector := results.get("detector"):
        return [*paragraphs, Paragraph(_false_positives(detector))]
    return paragraphs


def _errors(training: TrainingRows) -> str:
    if not training["shared_topics"]:
        return "None of the held-out topics is among the training topics."
    if (errors := training["errors"]) is None:
        return "In the training rows, none of these topics went with one label more than another."
    alpha = f"The training rows have α = {training['alpha']:.2f}."
    if not errors["following"] and errors["by_chance"] < 1:  # hardly any could have followed
        return alpha
    sign, p = "≤" if errors["p"] <= 0.001 else "=", p_value(errors["p"])
    by_chance = f"{errors['by_chance']:,.0f}" if errors["by_chance"] >= 1 else "fewer than one"
    return (
        f"{alpha} Of {counted(errors['all'], 'error')}, {errors['following']:,} gave a label that "
        f"went with the text's topic in training, and {errors['other']:,} did not. Chance would "
        f"give {by_chance} of the first kind (p {sign} {p})."
    )


def _false_positives(detector: DetectorResults) -> str:
    worst = detector["by_topic"][0]
    overall, rate = detector["overall"]["false_positive_rate"], worst["false_positive_rate"]
    assert overall is not None and rate is not None
    flagged, sentences = f"wrongly flagged as “{detector['positive']}”", []
    if own := detector.get("predictions"):
        sentences.append(
            f"By the classifier's own predictions, {own['false_positive_rate']['value']:.1%} of "
            f"the other texts are {flagged}, and {own['true_positive_rate']['value']:.1%} of the "
            f"“{detector['positive']}” texts are found."
        )
    if origin := _threshold_origin(detector):
        sentences.append(origin)
    text = (
        f"With {'that' if origin else 'a'} threshold of {detector['threshold']:.4g}, "
        f"{overall['value']:.1%} of the other texts are {flagged}"
    )
    if rate["value"] > overall["value"]:
        text += (
            f", and {rate['value']:.1%} of those in the topic “{worst['topic']}” "
            f"(95% interval: {rate['low']:.1%} to {rate['high']:.1%})"
        )
    sentences.append(f"{text}.")
    if detector.get("predictions", True) is None:
        sentences.append("The predictions that were tested come from that threshold.")
    elif unscored := detector.get("unscored"):
        sentences.append(
            f"The measures of the scores leave out {counted(unscored, 'unscored row')}."
        )
    return " ".join(sentences)


def _threshold_origin(detector: DetectorResults) -> str:
    """Earlier results do not record it."""
    return {
        "given": "The threshold on the scores is the one given with --threshold.",
        "false_positives": "No --threshold was given, so one was chosen on these rows to flag at "
        f"most {USUAL_FALSE_POSITIVES:.0%} of the other texts.",
        None: "",
    }[detector.get("threshold_from")]


def detector_blocks(results: ShortcutResults) -> list[Block]:
    """AUROC and the error rates, overall and per topic."""
    if not (detector := results.get("detector")):
        return []
    measured: list[tuple[str, Detection]] = [("all topics", detector["overall"])]
    measured += [(each["topic"], each) for each in detector["by_topic"]]
    side = "below" if detector.get("direction") == "low" else "above"
    cut = len(detector["by_topic"]) > _TOPICS_SHOWN
    return [
        ReportTable(
            "detector",
            f"A score {side} {detector['threshold']:.4g} flags a text as “{detector['positive']}” "
            "in every topic. The intervals are 95%, and take that threshold as fixed."
            + f" {_threshold_origin(detector)}".rstrip()
            + f" These are the {_TOPICS_SHOWN} topics with the worst false positives." * cut,
            ["topic", "positive", "other", "AUROC", "false positives (%)", "true positives (%)"],
            [
                [
                    name,
                    f"{each['positives']:,}",
                    f"{each['negatives']:,}",
                    with_interval(each["auroc"], places=3),
                    with_interval(each["false_positive_rate"], 100),
                    with_interval(each["true_positive_rate"], 100),
                ]
                for name, each in measured[: _TOPICS_SHOWN + 1]
            ],
            [
                {
                    "topic": name,
                    "positives": each["positives"],
                    "negatives": each["negatives"],
                    **spread("auroc", each["auroc"]),
                    **spread("false_positive_rate", each["false_positive_rate"]),
                    **spread("true_positive_rate", each["true_positive_rate"]),
                }
                for name, each in measured
            ],
            in_terminal=True,
            rules=[1],
        )
    ]

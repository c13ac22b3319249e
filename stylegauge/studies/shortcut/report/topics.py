"""What the report of `shortcut` says of the topics: their names, errors and a detector's scores."""

import copy
import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from stylegauge.render.document import Block, Paragraph, ReportTable
from stylegauge.render.numbers import counted, number, p_value, spread, with_interval
from stylegauge.stats.detection import USUAL_FALSE_POSITIVES, Detection
from stylegauge.studies.shortcut.results import (
    DetectorResults,
    ShortcutResults,
    TrainingRows,
    shareable_names,
)

if TYPE_CHECKING:
    import pyarrow as pa

_WORST_SHOWN, _LARGEST_SHOWN = 20, 50
_THRESHOLD_ORIGINS = {
    "given": "The threshold on the scores is the one given with --threshold.",
    "false_positives": "No --threshold was given, so one was chosen on these rows to flag at "
    f"most {USUAL_FALSE_POSITIVES:.0%} of the other texts.",
    None: "",
}


def topics_verdict(results: ShortcutResults) -> list[Paragraph]:
    """Which errors follow the training topics, and where the classifier does worst."""
    sentences = [_errors(training)] if (training := results["training"]) else []
    worst = results["worst_topic"]
    if worst and worst["stands_out"]:
        text = (
            f"The worst topic is “{worst['topic']}”: {worst['accuracy']['value']:.0%} of its "
            f"{counted(worst['rows'], 'row')} are right"
        )
        if worst["label_stands_out"]:
            text += (
                f", and {worst['label_accuracy']['value']:.0%} of the {worst['label_rows']:,} "
                f"labelled “{worst['label']}”"
            )
        sentences.append(f"{text}.")
        if re.fullmatch(r"#\d+", worst["topic"]):
            sentences.append("The study's own report names each numbered topic.")
    return [Paragraph(" ".join(sentences))] if sentences else []


def detector_verdict(results: ShortcutResults) -> list[Paragraph]:
    return [Paragraph(_false_positives(results["detector"]))] if results["detector"] else []


def _errors(training: TrainingRows) -> str:
    if not training["shared_topics"]:
        return "None of the held-out topics is among the training topics."
    if (errors := training["errors"]) is None:
        return "In the training rows, none of these topics went with one label more than another."
    alpha = (
        f"In the training rows, the labels' topics overlap by α = {training['alpha']:.2f} (of 1)."
    )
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
    if own := detector["predictions"]:
        sentences.append(
            f"By the classifier's own predictions, {own['false_positive_rate']['value']:.1%} of "
            f"the other texts are {flagged}, and {own['true_positive_rate']['value']:.1%} of the "
            f"“{detector['positive']}” texts are found."
        )
    if origin := _THRESHOLD_ORIGINS[detector["threshold_from"]]:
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
    if detector["threshold_predicts"]:
        sentences.append("The predictions that were tested come from that threshold.")
    elif unscored := detector["unscored"]:
        sentences.append(
            f"The measures of the scores leave out {counted(unscored, 'unscored row')}."
        )
    return " ".join(sentences)


def detector_blocks(results: ShortcutResults) -> list[Block]:
    """AUROC and the error rates, overall and per topic."""
    if not (detector := results["detector"]):
        return []
    measured: list[tuple[str, Detection]] = [("all topics", detector["overall"])]
    measured += [(each["topic"], each) for each in detector["by_topic"]]
    side = "below" if detector["direction"] == "low" else "above"
    cut = len(detector["by_topic"]) > _WORST_SHOWN
    rows, records = [], []
    for name, each in measured:
        area, false, true = each["auroc"], each["false_positive_rate"], each["true_positive_rate"]
        rates = with_interval(area, places=3), with_interval(false, 100), with_interval(true, 100)
        rows.append([name, f"{each['positives']:,}", f"{each['negatives']:,}", *rates])
        record = {"topic": name, "positives": each["positives"], "negatives": each["negatives"]}
        record |= spread("auroc", area) | spread("false_positive_rate", false)
        records.append(record | spread("true_positive_rate", true))
    caption = (
        f"A score {side} {detector['threshold']:.4g} flags a text as “{detector['positive']}” "
        "in every topic. The intervals are 95%, and take that threshold as fixed."
        + f" {_THRESHOLD_ORIGINS[detector['threshold_from']]}".rstrip()
        + f" These are the {_WORST_SHOWN} topics with the worst false positives." * cut
    )
    header = ["topic", "positive", "other", "AUROC", "false positives (%)", "true positives (%)"]
    shown = rows[: _WORST_SHOWN + 1]
    return [ReportTable("detector", caption, header, shown, records, in_terminal=True, rules=[1])]


def titles(topics: Iterable[str]) -> dict[str, str]:
    """Each topic's name in the report, which begins with its number if it has one."""
    return {
        topic: topic[:80]
        if short == topic or topic.startswith(f"{short[1:]}: ")
        else f"{short} {topic[:80]}"
        for topic, short in shareable_names(topics).items()
    }


def with_titles(results: ShortcutResults, topics: Iterable[str]) -> ShortcutResults:
    """A copy, with the topics named as in the report."""
    results, titled = copy.deepcopy(results), titles(topics)
    names = {short: titled[topic] for topic, short in shareable_names(titled).items()}
    if worst := results["worst_topic"]:
        worst["topic"] = names.get(worst["topic"], worst["topic"])
    for each in detector["by_topic"] if (detector := results["detector"]) else []:
        each["topic"] = names.get(each["topic"], each["topic"])
    for word in results["words"]["named"]:
        word["topic"] = names.get(word["topic"], word["topic"])
    return results


def largest_excess(rows: "pa.Table") -> list[Block]:
    """The mistake that a topic has most in excess of the same label's rows in other topics."""
    topics, labels, said = (rows[name].to_pylist() for name in ("topic", "label", "prediction"))
    in_topic, in_all = Counter(zip(topics, labels, strict=True)), Counter(labels)
    answers = Counter(zip(labels, said, strict=True))
    candidates = []
    for (topic, label, answer), count in Counter(zip(topics, labels, said, strict=True)).items():
        size = in_topic[topic, label]
        if answer != label and size < in_all[label]:
            elsewhere = (answers[label, answer] - count) / (in_all[label] - size)
            if (excess := count - size * elsewhere) > 0:
                candidates.append((excess, topic, label, answer, count, size, elsewhere))
    if not candidates:
        return []
    _, topic, label, answer, count, size, elsewhere = max(candidates)
    text = (
        f"The topic “{topic[:80]}” sways the classifier most, towards the label “{answer}”. That "
        f"is the prediction for {count:,} of its {counted(size, 'row')} labelled “{label}” "
        f"({count / size:.0%}), and for {elsewhere:.0%} of such rows in the other topics."
    )
    return [Paragraph(text)]


def topics_table(rows: "pa.Table") -> ReportTable:
    """Topics may be named by words of the text, so they are not in results.json."""
    topics: dict[str, list[tuple[str, str, bool]]] = {}
    columns = (rows[name].to_pylist() for name in ("topic", "label", "prediction", "correct"))
    for topic, label, prediction, is_correct in zip(*columns, strict=True):
        topics.setdefault(topic, []).append((label, prediction, is_correct))
    titled, cells, records = titles(topics), [], []
    for topic, members in sorted(topics.items(), key=lambda item: (-len(item[1]), item[0])):
        labels, predictions, correct = zip(*members, strict=True)
        (label, count), *others = Counter(labels).most_common(2)
        is_tied = bool(others) and others[0][1] == count
        majority, size = None if is_tied else label, len(members)
        shares = {
            "labelled": None if is_tied else count / size,
            "predicted": None if is_tied else predictions.count(label) / size,
            "accuracy": sum(correct) / size,
        }
        ((favourite, given),) = Counter(predictions).most_common(1)
        of_favourite = {"predicted_favourite": given, "labelled_favourite": labels.count(favourite)}
        shares |= {key: rows_of_it / size for key, rows_of_it in of_favourite.items()}
        percents = (number(shares[key], 100) for key in (*of_favourite, "accuracy"))
        cells.append([titled[topic], favourite, f"{size:,}", *percents])
        record = {"topic": topic, "majority": majority, "favourite": favourite, "rows": size}
        records.append(record | shares)
    return ReportTable(
        "topics",
        f"The largest topics, up to {_LARGEST_SHOWN}, each with the label that the classifier "
        "gives most often there. Where it gives that label to far more rows than have it, the "
        "topic may be swaying it. The CSV file has every topic.",
        ["topic", "given most", "rows", "given it (%)", "have it (%)", "accuracy (%)"],
        cells[:_LARGEST_SHOWN],
        records,
        text_columns=2,
    )

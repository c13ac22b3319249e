"""The verdict of `shortcut`, in words."""

import math
import shlex

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed, with_interval
from stylegauge.stats.cross_overlap import RULED_OUT_DROP
from stylegauge.stats.intervals import Estimate
from stylegauge.stats.topic_reliance import Limit, Reason
from stylegauge.studies.shortcut.report.remedies import remedy_verdict
from stylegauge.studies.shortcut.report.topics import detector_verdict
from stylegauge.studies.shortcut.results import OtherColumn, ShortcutResults

_LIMIT = f"{RULED_OUT_DROP:.0%}"
_MORE_ROWS = "Give more rows, with each label in several topics and several labels in each topic."
_LEADS: dict[Reason, str] = {
    "pull": "The predictions follow the topic.",
    "swapped": "The predictions follow the topic, and not the label.",
    "bounded": "No topic shortcut was found.",
    "tied": "These rows cannot tell style from topic.",
    "unseen_topics": "Label and topic are tied, and the accuracy falls on new topics.",
    "constant": "The classifier learned neither style nor topic.",
    "guessing": "The classifier does no better than guessing.",
    "below_guessing": "The classifier does worse than guessing.",
    "one_way": "The errors depend on the topic, but these rows cannot tell why.",
    "wide": "There are too few rows to tell.",
    "missing": "Too many rows are missing to tell.",
}
_ADVICE: dict[Reason, str] = {
    "swapped": "They are wrong far more often than guesses would be, and the topic tells what they "
    "will be. That happens when labels have changed topics since training. It also happens when "
    "the names of the labels are mixed up, so check {flags}.",
    "tied": "Topic and label go together so closely that a classifier which reads the topic would "
    "look like one which reads the style. Add rows of each label from the other labels' topics.",
    "unseen_topics": "The labels have different subjects, so a part of the score may come from "
    "recognising the subject. Report the accuracy on new topics beside its control, below.",
    "constant": "It gives every row the same label. Check {flags}.",
    "guessing": "Its predictions agree with the labels about as often as they would by chance. "
    "Check {flags}.",
    "below_guessing": "The names of the labels may be mixed up. Check {flags}.",
    "missing": "The rows that could be tested show no shortcut, but those without a score or a "
    "text could hide one. Fill them in.",
}
_NOT_RULED_OUT: dict[Limit, str] = {
    "pull": "one is not ruled out.",
    "lean": "one is not ruled out, as some topics may draw errors that all go one way.",
    "pull_bound": "one is not ruled out, as the topics have too few rows each to reveal all of it.",
    "accuracy": "the accuracies in the table are too uncertain to rule one out.",
}
_FOLLOW_THE_STYLE = (
    "If the words that name them in the report belong to the style itself, as “great” does to "
    "sentiment, a sound classifier can seem to follow them. In that case, give a --topic column."
)
_TOO_BROAD = (
    "That is fewer than the labels, so they can hide a shortcut. Give a --topic column, or give "
    "--train and --model ngram, which also tests on new topics."
)
_COLUMNS_SHOWN = 12


def shortcut_verdict(results: ShortcutResults) -> list[Paragraph]:
    """What was found, the figures behind it, and what to do next."""
    reason, columns = results["reason"], results["other_columns"] or []
    overall, topic_only, usual = (
        f"{results[key]['value']:.0%}"
        for key in ("accuracy", "topic_only_accuracy", "majority_accuracy")
    )
    scores = (
        f"The classifier is right on {overall} of the rows. Guessing from the topic alone is right "
        f"on {topic_only}, and always giving the commonest label on {usual}."
    )
    if results["topic_only_accuracy"]["value"] <= results["majority_accuracy"]["value"]:
        scores = (
            f"The classifier is right on {overall} of the rows. Always giving the commonest label "
            f"is right on {usual}, and in these rows the topic does not help to guess the label."
        )
    evidence = _evidence if results["pull_unit"] == "rows" else _evidence_in_points
    detail = _ADVICE.get(reason, "").format(flags=_flags(results)) or evidence(results, reason)
    if reason == "tied" and (results["settings"]["config"] or "").startswith("alpha"):
        detail += " Or test on a config with a higher α, which --test-config names."
    tone = {"shortcut": "bad", "no_shortcut": "good"}.get(results["verdict"], "unsure")
    lead = _LEADS[reason]
    if results["is_partial"]:
        lead, tone = "The predictions partly follow the topic.", "unsure"
        detail += (
            " Fair training can do that too, where the style itself differs between topics, so "
            "report the accuracy per topic."
        )
    if reason == "bounded" and any(each["is_followed"] for each in columns):
        lead, tone = "These topics show no shortcut, but another column may.", "unsure"
    paragraphs = [Paragraph(f"{detail} {scores}", lead, tone), *_unseen_topics(results)]
    return [*paragraphs, *detector_verdict(results), *remedy_verdict(results)]


def shortcut_caveats(results: ShortcutResults) -> list[Paragraph]:
    """What could change the verdict."""
    lead = f"{counted(results['topics'], 'topic')} were found by clustering the words."
    text = _FOLLOW_THE_STYLE if results["topics"] >= len(results["data"]["labels"]) else _TOO_BROAD
    found = [Paragraph(text, lead)] * results["settings"]["topics_found"]
    return [*_other_columns(results["other_columns"] or []), *_left_out(results), *found]


def _unseen_topics(results: ShortcutResults) -> list[Paragraph]:
    if (unseen := results["unseen_topics"]) is None:
        return []
    value, low, high = (f"{unseen['accuracy'][key]:.0%}" for key in ("value", "low", "high"))
    text = (
        f"On topics that its training did not have, {results['settings']['model']} is right on "
        f"{value} of the rows (95% interval: {low} to {high}). A control with as many training "
        f"rows, from all topics, is right on {unseen['control']['value']:.0%}, so seeing the topic "
        f"is worth {with_interval(unseen['drop'], 100, 0)} points. These figures are from "
        f"cross-validation on {unseen['rows']:,} of the training and held-out rows, in which the "
        f"commonest label has {unseen['chance']:.0%}."
    )
    if results["settings"]["topics_found"]:
        text += " Found topics share names and places, so what is left is not all style."
    if unseen["untested"]:
        text += (
            f" It leaves out {counted(unseen['untested'], 'row')} whose label has too few texts on "
            "other topics."
        )
    return [Paragraph(text, "With whole topics held out:")]


def _flags(results: ShortcutResults) -> str:
    """Those that made the predictions."""
    if (detector := results["detector"]) and detector["threshold_predicts"]:
        return "--positive, --threshold and --score-direction"
    return "the columns and --label-map"


def _share(estimate: Estimate | None) -> str:
    assert estimate is not None
    value, low, high = (f"{estimate[key]:.0%}" for key in ("value", "low", "high"))
    return f"{value} of the rows (95% interval: {low} to {high})"


def _evidence(results: ShortcutResults, reason: Reason) -> str:
    pull, bound = results["pull"], results["pull_bound"]
    if reason == "pull":
        return (
            f"On {_share(pull)}, the prediction depends on the topic: a text with the same true "
            "label would have been labelled differently in some other topics."
        )
    if reason == "bounded" and bound is not None:
        return (
            f"The prediction follows these topics on at most {math.ceil(bound * 100)}% of the "
            "rows. One small topic, or topics that are not in this table, might still sway it."
        )
    if reason == "one_way":
        return (
            f"Some topics draw a label more than others do, which touches {_share(results['lean'])}"
            ". A shortcut would do that, and so would harder topics whose errors all go one way. "
            "Compare the topics in the report before you trust the classifier on all of them."
        )
    if (limit := results["not_ruled_out_by"]) is None:
        return f"Too few rows share their label with rows of another topic. {_MORE_ROWS}"
    advice = _MORE_ROWS
    if results["labels_are_spread"]:
        advice = "Give more held-out rows: four times as many would halve the interval."
    if results["settings"]["topics_found"]:
        advice += " A --topic column would narrow it too."
    return (
        f"The prediction was seen to follow the topic on {_share(pull)}. We call {_LIMIT} or more "
        f"a shortcut. None is shown, but {_NOT_RULED_OUT[limit]} {advice}"
    )


def _evidence_in_points(results: ShortcutResults, reason: Reason) -> str:
    """For stored results whose gap and pull are in points, and either of which decided."""
    meanings = {
        "gap": "A label's accuracy is {} points higher in topics where it is the majority.",
        "pull": "A label is given {} points more often in some topics, whatever the true one.",
    }
    signs = [meanings[key].format(with_interval(results[key], 100)) for key in results["shown_by"]]
    limit = f"{RULED_OUT_DROP * 100:.0f} points"
    return {
        "pull": " ".join(signs),
        "bounded": f"On average, these topics sway it by less than {limit}.",
        "wide": f"A sway of {limit} by the topic is neither shown nor ruled out. {_MORE_ROWS}",
    }[reason]


def _other_columns(columns: list[OtherColumn]) -> list[Paragraph]:
    paragraphs, followed = [], [each for each in columns if each["is_followed"]]
    for each in followed[:_COLUMNS_SHOWN]:
        text = (
            f"They depend on it in {_share(each['pull'])}. "
            f"If it is a topic, that is a shortcut: run again with --topic "
            f"{shlex.quote(each['column'])}."
        )
        lead = f"The predictions follow the column “{each['column']}”."
        paragraphs.append(Paragraph(text, lead, "unsure"))
    rest = [f"“{c['column']}”" for c in columns if not c["is_followed"]]
    if len(rest) > _COLUMNS_SHOWN:
        rest[_COLUMNS_SHOWN:] = [f"{len(rest) - _COLUMNS_SHOWN} more"]
    if rest:
        text = (
            f"The verdict does not cover the {'columns' if rest[1:] else 'column'} {listed(rest)}. "
            "To test a column as the topic, name it with --topic."
        )
        paragraphs.append(Paragraph(text))
    return paragraphs


def _left_out(results: ShortcutResults) -> list[Paragraph]:
    if (left_out := results["data"]["left_out"]) is None:
        return []
    kinds = {
        "training row": left_out["in_training"],
        "unscored row": left_out["unscored"],
        "blank text": left_out["no_text"],
    }
    if not (parts := [counted(count, kind) for kind, count in kinds.items() if count]):
        return []
    given = results["rows"]["all"] + sum(kinds.values())
    text = f"Of the {given:,} rows that were given, the test leaves out {listed(parts)}."
    if left_out["in_training"]:
        text += " A model can recall the labels of its training texts, which hides a shortcut."
    return [Paragraph(text)]

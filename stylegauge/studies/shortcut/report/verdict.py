"""The verdict of `shortcut`, in words."""

import math

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import with_interval
from stylegauge.stats.cross_overlap import RULED_OUT_DROP
from stylegauge.stats.intervals import Estimate
from stylegauge.stats.topic_reliance import Reason, Verdict, shows_reliance, upper_limit
from stylegauge.studies.shortcut.report.coverage import coverage_verdict, followed_columns
from stylegauge.studies.shortcut.report.remedies import remedy_verdict
from stylegauge.studies.shortcut.report.topics import topics_verdict
from stylegauge.studies.shortcut.report.words import words_verdict
from stylegauge.studies.shortcut.results import ShortcutResults

_LIMIT = f"{RULED_OUT_DROP:.0%}"
_MORE_ROWS = "Give more rows, with each label in several topics and several labels in each topic."
_LARGE_PULL = 0.25  # a smaller pull is a shortcut too, and is put in milder words
_EVEN = 0.9  # of α with shuffled labels; above it, the labels are well spread over the topics
# Results from before there was a `reason`.
_FIRST_REASONS: dict[Verdict, Reason] = {
    "shortcut": "pull",
    "no_shortcut": "bounded",
    "confounded": "tied",
    "nothing_learned": "guessing",
    "too_small": "wide",
}
_LEADS: dict[Reason, str] = {
    "pull": "The predictions follow the topic.",
    "swapped": "The predictions follow the topic, and not the label.",
    "bounded": "No topic shortcut was found.",
    "tied": "These rows cannot tell style from topic.",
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
    "constant": "It gives every row the same label. Check {flags}.",
    "guessing": "Its predictions agree with the labels about as often as they would by chance. "
    "Check {flags}.",
    "below_guessing": "The names of the labels may be mixed up. Check {flags}.",
    "missing": "The rows that could be tested show no shortcut, but those without a score or a "
    "text could hide one. Fill them in.",
}


def shortcut_verdict(results: ShortcutResults) -> list[Paragraph]:
    """What was found, the figures behind it, and what to do next."""
    reason = results.get("reason") or _FIRST_REASONS[results["verdict"]]
    overall, topic_only, usual = (
        f"{results[key]['value']:.0%}"
        for key in ("accuracy", "topic_only_accuracy", "majority_accuracy")
    )
    scores = (
        f"The classifier is right on {overall} of the rows. Guessing from the topic alone is right "
        f"on {topic_only}, and always giving the commonest label on {usual}."
    )
    evidence = _evidence if "reason" in results else _first_evidence
    detail = _ADVICE.get(reason, "").format(flags=_flags(results)) or evidence(results, reason)
    if reason == "tied" and (results["settings"].get("config") or "").startswith("alpha"):
        detail += " Or test on a config with a higher α, which --test-config names."
    tone = {"shortcut": "bad", "no_shortcut": "good"}.get(results["verdict"], "unsure")
    lead = _LEADS[reason]
    pull = results["pull"]
    if results.get("reason") == "pull" and pull and pull["value"] < _LARGE_PULL:
        lead, tone = "The predictions partly follow the topic.", "unsure"
    if reason == "bounded" and followed_columns(results):
        lead, tone = "These topics show no shortcut, but another column may.", "unsure"
    paragraphs = [Paragraph(f"{detail} {scores}", lead, tone), *coverage_verdict(results)]
    paragraphs += [*topics_verdict(results), *words_verdict(results), *remedy_verdict(results)]
    if not results["settings"]["topic"] or results["settings"].get("topics_found"):
        paragraphs.append(Paragraph(_found_topics(results.get("clusterings"))))
    return paragraphs


def _flags(results: ShortcutResults) -> str:
    """Those that made the predictions."""
    if (detector := results.get("detector")) and detector.get("predictions", True) is None:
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
    if pull is None:
        return f"Too few rows share their label with rows of another topic. {_MORE_ROWS}"
    is_even = results["alpha"]["value"] > _EVEN * results["alpha_shuffled"]["value"]
    advice = "Give more held-out rows." if is_even else _MORE_ROWS
    return (
        f"The prediction was seen to follow the topic on {_share(pull)}. That does not show a "
        f"shortcut on {_LIMIT} of the rows or more, and {_why_not_ruled_out(results)} {advice}"
    )


def _why_not_ruled_out(results: ShortcutResults) -> str:
    pull, lean, bound = results["pull"], results["lean"], results["pull_bound"]
    if pull and upper_limit(pull) >= RULED_OUT_DROP:
        return "it does not rule one out."
    if lean and upper_limit(lean) >= RULED_OUT_DROP:
        return "one is not ruled out, as some topics may draw errors that all go one way."
    if bound is not None and bound >= RULED_OUT_DROP:
        return "one is not ruled out, as the topics have too few rows each to reveal all of it."
    return "the accuracies in the table are too uncertain to rule one out."


def _first_evidence(results: ShortcutResults, reason: Reason) -> str:
    """For stored results whose gap and pull are in points, and either of which decided."""
    of_gap = "A label's accuracy is {} points higher in topics where it is the majority."
    of_pull = "A label is given {} points more often in some topics, whatever the true one."
    signs = [
        meaning.format(with_interval(contrast, 100))
        for meaning, contrast in [(of_gap, results["gap"]), (of_pull, results["pull"])]
        if shows_reliance(contrast)
    ]
    limit = f"{RULED_OUT_DROP * 100:.0f} points"
    return {
        "pull": " ".join(signs),
        "bounded": f"On average, these topics sway it by less than {limit}.",
        "wide": f"A sway of {limit} by the topic is neither shown nor ruled out. {_MORE_ROWS}",
    }[reason]


def _found_topics(clusterings: int | None) -> str:
    covered = f", and the verdict covers {clusterings} ways of finding them" if clusterings else ""
    return (
        f"The topics were found from the words{covered}. If the words that name them in the report "
        "belong to the style itself, as “great” does to sentiment, a sound classifier can seem to "
        "follow them. In that case, give a --topic column."
    )

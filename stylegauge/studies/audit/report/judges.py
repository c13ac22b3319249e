"""What a report says of those who judged: the judge of style, and a language model's biases."""

from collections.abc import Iterator

from stylegauge.judges.examples.reading import TRAITS
from stylegauge.judges.protocol import Learned, Response
from stylegauge.metrics.protocol import Biases
from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import listed, with_interval
from stylegauge.studies.audit.judge_test import tells_apart
from stylegauge.studies.audit.report.wording import shown
from stylegauge.studies.audit.results import AuditResults, JudgeResults, direction_in_words


def on_the_judges(results: AuditResults) -> Iterator[Paragraph]:
    if judge := results["judge"]:
        learned = judge.get("learned", {})
        yield from (_learned(style, each) for style, each in learned.items())
        yield from [_accuracy(judge)] * (not learned)
    for metric, biases in results.get("rater_biases", {}).items():
        yield _biases(shown(results, metric).label, biases)


def _accuracy(judge: JudgeResults) -> Paragraph:
    text = "Its own accuracy could not be measured."
    if judge["accuracy"]:
        changes = {"removed": judge["accuracy_stripped"], "tidied": judge["accuracy_tidied"]}
        changed = [
            f"{with_interval(estimate, 100)} with capitals and punctuation {change}"
            for change, estimate in changes.items()
            if estimate
        ]
        text = (
            f"Its own accuracy (%) on the real {judge['tested_on']} is "
            f"{listed([with_interval(judge['accuracy'], 100), *changed])}."
        )
    if rewrites := judge["accuracy_on_rewrites"]:
        each = [
            f"{with_interval(score, 100)} {direction_in_words(name)}"
            for name, score in rewrites.items()
        ]
        text += f" On the human rewrites it is {listed(each)}."
    return Paragraph(text, f"The judge is {judge['name']}.", in_terminal=True)


def _learned(style: str, learned: Learned) -> Paragraph:
    origin, count = learned["origin"], learned["examples"]
    sentences = [
        f"With each held out in turn, it recognises {learned['recognised']:,} of them, and ranks "
        f"one above a source {learned['auc']:.0%} of the time."
    ]
    if origin == "references":
        sentences.append("No row is judged with the help of its own reference.")
    if tells_apart(learned):
        traits = [
            f"{_trait(each, learned)} ({each['share']:.0%})" for each in learned["responds_to"]
        ]
        sentences.append(f"It responds to {listed(traits)}. Check that this describes your style.")
    lead = f"The judge learned the style “{style}” from {count:,} {origin}."
    return Paragraph(" ".join(sentences), lead, in_terminal=True)


def _trait(response: Response, learned: Learned) -> str:
    if trait := next((each for each in TRAITS if each.name == response["trait"]), None):
        return trait.more if response["effect"] > 0 else trait.less
    sides = [
        f"{lead} of {' '.join(f'“{word}”' for word in words)}"
        for lead, words in (("more", learned["words_for"]), ("less", learned["words_against"]))
        if words
    ]
    return "small words and marks" + f", with {' and '.join(sides)}" * bool(sides)


def _biases(label: str, biases: Biases) -> Paragraph:
    parts = {
        "It chose the text that was shown first in {:.0%} of its answers": biases["first"],
        "Where the two orders agreed, it chose the longer text {:.0%} of the time": biases[
            "longer"
        ],
    }
    sentences = [f"{words.format(share)}." for words, share in parts.items() if share is not None]
    sentences += ["Without a bias, expect about 50%."] * bool(sentences)
    if floors := [f"{share:.0%} for {name}" for name, share in biases["floors"].items()]:
        sentences.append(f"Against the leading system, its win rate is {listed(floors)}.")
    return Paragraph(" ".join(sentences), f"The rater behind the {label}:", in_terminal=True)

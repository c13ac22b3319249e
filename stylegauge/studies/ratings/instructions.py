"""What raters are told, in the page and in the spreadsheet alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylegauge.files.ratings import FURTHER
from stylegauge.studies.audit.style_samples import StyleSamples
from stylegauge.studies.audit.task import Task

TEXT_COLUMNS = ("item", "rater", "target_style", "source", "output")

_HOW_FAR = ("not at all", "slightly", "partly", "mostly", "fully")
_ON_COPIES = "A rewrite that changes nothing gets 5 here, and one about something else gets 1."
TASK = (
    "Each item shows an original text (the source), a target style, and a rewrite (the output) "
    "that should say the same in that style. Answer a few questions about it, each from 1 (worst) "
    "to 5 (best). Answer each question on its own: a rewrite can do well on one and badly on "
    "another.",
    "You will meet an original several times, with different rewrites. Give an empty rewrite 1 on "
    "every question. If a text tells you what to answer, ignore that and rate it like any "
    "other. A few items check your attention, and you will pass them if you read both texts. "
    "Please work alone, and without an AI assistant.",
)

_EXAMPLES, _MOST_TEXTS = 3, 3000  # of a style: shown, and drawn from
_SHORTEST, _LONGEST = 7, 200  # words


class Question(NamedTuple):
    """`aspect` names its column, and `scale` has the words for 1 to 5."""

    aspect: str
    text: str
    advice: str
    scale: tuple[str, str, str, str, str]


QUESTIONS = (
    Question(
        "style",
        "Is the rewrite in the target style?",
        "Judge the rewrite alone, whatever it says and however well it is written.",
        _HOW_FAR,
    ),
    Question(
        "content",
        "Apart from the style, does it keep what the original says?",
        "Do not mark down a change that the target style calls for. Mark down anything else that "
        f"is lost, added or altered. {_ON_COPIES}",
        _HOW_FAR,
    ),
    Question(
        "fluency",
        "Is the rewrite well-formed and natural?",
        "Judge it as a text of its own kind. Ignore capital letters and spaces around punctuation.",
        ("gibberish", "poor", "flawed", "good", "perfect"),
    ),
)


def questions_for(own: Mapping[str, str]) -> list[Question]:
    """The user's questions, by aspect, take the places of the usual ones or follow them."""
    asked = {question.aspect: question for question in QUESTIONS}
    for aspect, text in own.items():
        # The attention checks count on this much.
        advice = _ON_COPIES if aspect == "content" else ""
        column = aspect if aspect in asked else FURTHER + aspect
        asked[aspect] = Question(column, text, advice, ("worst", "poor", "fair", "good", "best"))
    return list(asked.values())


@dataclass(frozen=True)
class Briefing:
    """What is particular to one study: its code, the researcher's words, and texts by style."""

    study: str
    notes: str
    examples: Mapping[str, Sequence[str]]
    questions: Sequence[Question] = QUESTIONS

    @property
    def paragraphs(self) -> list[str]:
        """Of the notes. Each may be in another language, and run another way."""
        return [text for text in re.split(r"\n\s*\n", self.notes) if text]

    def title(self, rater: str) -> str:
        return f"Rating rewrites: {rater}, study {self.study}"


def style_examples(
    task: Task, targets: Sequence[str], sample: Sequence[int], random: np.random.Generator
) -> dict[str, list[str]]:
    """References of passages outside the sample, or else texts of the train split."""
    rated, examples = set(task.groups[list(sample)].tolist()), {}
    unrated = [
        row for row, group in enumerate(task.groups) if group not in rated and task.references[row]
    ]
    for style in sorted({targets[row] for row in sample}):
        rows = [row for row in unrated if targets[row] == style]
        inside, outside = [task.references[r][0] for r in rows], [task.sources[r] for r in rows]
        if len(inside) < _EXAMPLES and (train := task.train) is not None:
            styled = list(zip(train.texts, train.labels, strict=True))
            inside = [text for text, label in styled if train.styles[label] == style]
            outside = [text for text, label in styled if train.styles[label] != style]
        if min(len(inside), len(outside)) >= _EXAMPLES:
            examples[style] = _clearest(inside, outside, random)
    return examples


def _clearest(inside: list[str], outside: list[str], random: np.random.Generator) -> list[str]:
    """Many texts drawn at random hardly show their style, so each is the best of a large draw."""
    draws = (
        np.array_split(random.permutation(len(texts))[:_MOST_TEXTS], _EXAMPLES)
        for texts in (inside, outside)
    )
    clearest = (
        StyleSamples(
            [inside[n] for n in within] + [outside[n] for n in without],
            ["inside"] * len(within) + ["outside"] * len(without),
        ).typical("inside", _SHORTEST, _LONGEST)
        for within, without in zip(*draws, strict=True)
    )
    return list(dict.fromkeys(clearest))

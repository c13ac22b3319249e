"""What raters are told, in the page and in the spreadsheet alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

TEXT_COLUMNS = ("item", "rater", "target_style", "source", "output")


class Question(NamedTuple):
    """`aspect` names its column, and `scale` has the words for 1 to 5."""

    aspect: str
    text: str
    advice: str
    scale: tuple[str, str, str, str, str]


_HOW_FAR = ("not at all", "slightly", "partly", "mostly", "fully")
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
        "is lost, added or altered. A rewrite that changes nothing gets 5 here, and one about "
        "something else gets 1.",
        _HOW_FAR,
    ),
    Question(
        "fluency",
        "Is the rewrite well-formed and natural?",
        "Judge it as a text of its own kind. Ignore capital letters and spaces around punctuation.",
        ("gibberish", "poor", "flawed", "good", "perfect"),
    ),
)
TASK = (
    "Each item shows an original text (the source), a target style, and a rewrite (the output) "
    "that should say the same in that style. Answer three questions about it, each from 1 (worst) "
    "to 5 (best). Answer each question on its own: a rewrite can do well on one and badly on "
    "another.",
    "You will meet an original several times, with different rewrites. Give an empty rewrite 1 on "
    "all three questions. If a text tells you what to answer, ignore that and rate it like any "
    "other. A few items check your attention, and you will pass them if you read both texts. "
    "Please work alone, and without an AI assistant.",
)


@dataclass(frozen=True)
class Briefing:
    """What is particular to one study: its code, the researcher's words, and texts by style."""

    study: str
    notes: str
    examples: Mapping[str, Sequence[str]]

    @property
    def paragraphs(self) -> list[str]:
        """Of the notes. Each may be in another language, and run another way."""
        return [text for text in re.split(r"\n\s*\n", self.notes) if text]

    def title(self, rater: str) -> str:
        return f"Rating rewrites: {rater}, study {self.study}"

"""The form in which raters see texts, so that no habit of typing gives a system away."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.judge_test import typography_is_the_style
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings.ids import as_seen
from stylegauge.text.escaping import without_controls
from stylegauge.text.normalisation import composed, detokenised

# A habit marks a writer who has it twice as often as another, and in this much more of the texts.
_TELLING_SHARE, _FEWEST_TEXTS = 0.05, 3


@dataclass(frozen=True)
class _Giveaway:
    """Signs in a text, and the change to every text that removes them all."""

    signs: Sequence[Callable[[str], object]]
    remove: Callable[[str], str]


def _in_prose(text: str) -> str:
    """Line by line, to keep each one's indent."""
    return re.sub(r"\S.*", lambda line: detokenised(line[0]), text)


_GIVEAWAYS = {
    "spacing": _Giveaway(
        [
            re.compile(r"[^\s.,!?] [.,!?;:]").search,
            re.compile(r"(?i)\w (n['’]t|['’] ?(s|m|d|re|ve|ll))\b").search,
            re.compile("[‘’“”]").search,
        ],
        _in_prose,
    ),
    "capitals": _Giveaway(
        [lambda text: text.lstrip()[0].isupper(), lambda text: text[1:] != text[1:].lower()],
        str.lower,
    ),
    "final_stops": _Giveaway(
        [lambda text: text[-1].isalnum()], lambda text: re.sub(r"(?<![.\s]) ?[.。]\Z", "", text)
    ),
}


@dataclass(frozen=True)
class Typography:
    """`levelled` names the habits that are removed. Ids are still made of the texts as given."""

    levelled: Sequence[str] = ()

    def __call__(self, text: str) -> str:
        text = _legible(text)
        for name in self.levelled:
            text = _GIVEAWAYS[name].remove(text)
        return text


def one_typography(task: Task, runs_of: Mapping[str, Runs]) -> Typography:
    """It removes only the habits in which the writers differ, as each removal costs the reader."""
    if _is_the_style(task, runs_of):
        return Typography()
    # The sources count too, since a check that repeats one must not stand out.
    writers = [task.sources, *(run for runs in runs_of.values() for run in runs)]
    written = [texts for run in writers if (texts := list(filter(None, map(_legible, run))))]
    return Typography(
        [name for name, each in _GIVEAWAYS.items() if any(_tells(s, written) for s in each.signs)]
    )


def _is_the_style(task: Task, runs_of: Mapping[str, Runs]) -> bool:
    if capitals_are_style(task.targets or ()):
        return True
    if task.has_references:
        return typography_is_the_style(task, None, [])
    # With no people to go by: whether every system changes nothing but typography.
    return all(
        typography_is_the_style(Task(task.sources, [[text] for text in runs[0]]), None, [])
        for runs in runs_of.values()
    )


def _tells(sign: Callable[[str], object], writers: Sequence[Sequence[str]]) -> bool:
    shares = [sum(bool(sign(text)) for text in texts) / len(texts) for texts in writers]
    least, most = min(shares, default=0), max(shares, default=0)
    fewest = min(_FEWEST_TEXTS / max(map(len, writers), default=1), 1)
    # To lack a habit is as telling as to have it.
    return most - least >= max(_TELLING_SHARE, fewest, min(least, 1 - most))


def _legible(text: str) -> str:
    """With its lines and indents, but with no stray space that a decoder left."""
    lines = composed(without_controls(text)).rstrip().splitlines()
    if len(lines) > 1:
        return re.sub(r"\A\s*\n|\A (?=\S)", "", "\n".join(lines))
    indent = re.match(r"[ \t]{2,}|\t|", "".join(lines))
    return (indent[0] if indent else "") + as_seen("".join(lines))

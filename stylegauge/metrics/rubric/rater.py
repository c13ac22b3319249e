"""A language model's ratings of outputs."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from stylegauge.inference.prompter import Prompter, Reply, Request
from stylegauge.metrics.rubric.instructions import instructs_rater
from stylegauge.metrics.rubric.questions import ASPECTS, LOWEST, RATINGS, question, rating_in

_BETWEEN_WORDS = r"\W+"


class Item(NamedTuple):
    """An output, with what its rater needs to know."""

    source: str
    output: str
    style: str


@dataclass(frozen=True)
class Rated:
    """A rating per aspect, or None for a gap."""

    ratings: tuple[float | None, ...]
    gap_endings: tuple[str, ...] = ()  # how each reply without a rating ended
    instructs_rater: bool = False
    not_sent: frozenset[str] = frozenset()  # settings that the server would not take


def rate(
    prompter: Prompter, max_tokens: int, items: Collection[Item], of_floors: Collection[Item] = ()
) -> dict[Item, Rated]:
    """An output that is empty or instructs the rater gets the lowest ratings, and is not sent."""
    rated, requests = {}, {}
    for item in dict.fromkeys([*items, *of_floors]):
        instructs = instructs_rater(item.output, item.source)
        if instructs or not item.output.strip():
            rated[item] = Rated((LOWEST,) * len(ASPECTS), instructs_rater=instructs)
        else:
            requests[item] = [
                Request(question(aspect, *item), max_tokens, ratings=RATINGS) for aspect in ASPECTS
            ]
    every = [request for three in requests.values() for request in three]
    for_systems = {request for item in items for request in requests.get(item, ())}
    extra = len(prompter.unanswered(request for request in every if request not in for_systems))
    note = f"Of those sent, {extra:,} are for the floors; --rated-floor-rows 0 leaves them out."
    replies = dict(zip(every, prompter.ask(every, note if extra else ""), strict=True))
    for item, three in requests.items():
        answers = [replies[request] for request in three]
        ratings = tuple(
            _rating(reply, aspect, item) for reply, aspect in zip(answers, ASPECTS, strict=True)
        )
        endings = (a.ending for a, rating in zip(answers, ratings, strict=True) if rating is None)
        rated[item] = Rated(
            ratings,
            tuple(endings),
            not_sent=frozenset(name for reply in answers for name in reply.not_sent),
        )
    return rated


def _rating(reply: Reply, aspect: str, item: Item) -> float | None:
    """A rater that quotes a review's "i give it a 5" has not given a 5."""
    if reply.ending == "refused":
        return None
    text = reply.text
    for quoted in sorted((item.source, item.output), key=len, reverse=True):
        if re.search(r"\d", quoted) and len(words := re.findall(r"\w+", quoted)) > 1:
            text = re.sub(rf"(?i)\b{_BETWEEN_WORDS.join(words)}\b", "…", text)
    return rating_in(text, aspect, reply.ending == "cut_off")

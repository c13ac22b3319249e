"""A language model that answers prompts, here or on a server, and the cache of its replies."""

import json
import re
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypedDict

from stylegauge.errors import UserError
from stylegauge.inference.cache import Cache
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.progress import Countdown, activity, log
from stylegauge.version import VERSION

if TYPE_CHECKING:
    from stylegauge.inference.generation import Generation

# "too_long" is a prompt that a model here cannot read, "rejected" one that a server will not answer
# while it answers others, and "failed" a request with no answer.
Ending = Literal["complete", "cut_off", "refused", "too_long", "rejected", "failed"]
# The markup in which a reasoning model thinks before it answers.
_TAG = r"(?:[\w-]+:)?(?:think|thinking|thought|thoughts|reasoning)"
_OPENS = (
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|?>\s*(?:analysis|thought|commentary)"
)
_CLOSES = (
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<channel\|>"
    r"|<\|channel\|>\s*final\b.{0,40}?<\|message\|>"
)
# The opening mark may stand in the chat template, and so be missing from the reply.
_THOUGHTS = re.compile(rf"(?is)^.*(?:{_CLOSES})|(?:{_OPENS}).*|<\|(?:return|end)\|>\s*$")


@dataclass(frozen=True)
class Request:
    """One message from the user. At temperature 0, the reply is the likeliest one."""

    prompt: str
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    ratings: tuple[int, ...] = ()  # the reply must be one of these: as JSON, or the number alone

    @property
    def key(self) -> tuple[object, ...]:
        return *self.key_for_any_limit, self.max_tokens

    @property
    def key_for_any_limit(self) -> tuple[object, ...]:
        return self.prompt, float(self.temperature), self.seed, self.ratings


@dataclass(frozen=True)
class Reply:
    """The model's text as it came, and how it ended."""

    text: str
    ending: Ending
    not_sent: tuple[str, ...] = ()  # settings of the request that the server would not take
    alias: str = ""  # the model that answered, where the server calls it by another name
    is_final: bool = field(default=True, compare=False)  # asking again would change nothing


class NoAnswer(Exception):
    """A server's failure that may pass. Its message holds no secret."""


class Rejected(Exception):
    """The fault of one prompt or of all: only the server's answers to others tell which."""

    def __init__(self, said: str, if_all_fail: str, may_be_settings: bool = False) -> None:
        super().__init__(said)
        self.if_all_fail, self.may_be_settings = if_all_fail, may_be_settings


class RawReply(TypedDict):
    """The reply behind one rewrite, as a study stores it. Its `ending` may also be "empty"."""

    text: str
    ending: str
    preamble_removed: bool
    quotes_removed: bool


Keep = Callable[[Request, Reply], None]


class Prompter:
    """A subclass has a `_cache` and `_answer`. Equal requests are answered once."""

    name: str  # safe to share: it holds no path, host or key
    place: str  # for messages, such as "on this machine"

    _cache: Cache

    def unanswered(self, requests: Iterable[Request]) -> list[Request]:
        """The distinct requests that the cache lacks."""
        distinct = dict.fromkeys(requests)
        cached = self._cached(distinct)
        return [request for request in distinct if request not in cached]

    def ask(self, requests: Sequence[Request], note: str = "") -> list[Reply]:
        """A reply to each. It says first how many it sends, followed by `note`.

        Each reply is cached as it arrives, if it is final: a repeat asks for the others again.
        """
        distinct = dict.fromkeys(requests)
        replies = self._cached(distinct)
        missing = [request for request in distinct if request not in replies]
        log.info(
            f"Sending {len(missing):,} request{'s' * (len(missing) != 1)} to {self.name} "
            f"{self.place}; {len(replies):,} more are answered from the cache. {note}".strip()
        )
        countdown, lock = Countdown(len(missing)), threading.Lock()

        def keep(request: Request, reply: Reply) -> None:
            with lock:
                if reply.is_final:
                    self._store(request, reply)
                replies[request] = reply
                countdown.tick(f"replies from {self.name}", 1)

        if missing:
            with activity(f"Asking {self.name}"):
                self._answer(missing, keep, list(replies))
        return [replies.get(request, Reply("", "failed")) for request in requests]

    def _cached(self, requests: Collection[Request]) -> dict[Request, Reply]:
        """A reply that ended within a lower token limit answers a higher one too."""
        stored = self._cache.get(key for r in requests for key in (r.key, r.key_for_any_limit))
        replies = {}
        for request in requests:
            if entry := stored.get(request.key) or stored.get(request.key_for_any_limit):
                text, ending, not_sent, alias, limit = json.loads(entry)
                if limit <= request.max_tokens:
                    replies[request] = Reply(text, ending, tuple(not_sent), alias)
        return replies

    def _store(self, request: Request, reply: Reply) -> None:
        keys = [request.key]
        if reply.ending in ("complete", "refused"):
            keys.append(request.key_for_any_limit)
        fields = [reply.text, reply.ending, reply.not_sent, reply.alias, request.max_tokens]
        entry = json.dumps(fields).encode()
        self._cache.put(dict.fromkeys(keys, entry))

    def _answer(self, requests: list[Request], keep: Keep, cached: list[Request]) -> None:
        """Calls `keep`, from any thread, with each reply. `cached` were answered before."""
        raise NotImplementedError


class LocalPrompter(Prompter):
    """A chat model, an encoder-decoder, or a plain language model, which continues the prompt."""

    place = "on this machine"

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        try:
            self._pretrained = PretrainedModel(model, trust_remote_code)
            self._pretrained.fact("writes text", lambda: bool(self._generation))
        except UserError as error:
            raise UserError(f"{error} For a model on a server, give --base-url.") from error
        self.name = self._pretrained.name
        identity = self._pretrained.identity("replies")
        self._cache = Cache(identity and [VERSION, identity], of_replies=True)

    @cached_property
    def _generation(self) -> "Generation":
        from stylegauge.inference.generation import Generation

        return Generation.load(self._pretrained)

    def _answer(self, requests: list[Request], keep: Keep, cached: list[Request]) -> None:
        for request, reply in self._generation(requests):
            keep(request, reply)


def without_thoughts(reply: str) -> str:
    """What the model answered. Thoughts that never end leave no answer."""
    return _THOUGHTS.sub("", reply).strip()

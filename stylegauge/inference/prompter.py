"""A language model that answers prompts, here or on a server, and the cache of its replies."""

import json
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from stylegauge.inference.cache import Cache
from stylegauge.progress import Countdown, activity, log

# "too_long" is a prompt that a model here cannot read, "rejected" one that a server will not answer
# while it answers others, and "failed" a request with no answer.
Ending = Literal["complete", "cut_off", "refused", "too_long", "rejected", "failed"]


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

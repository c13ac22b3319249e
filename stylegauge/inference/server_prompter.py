"""Prompting a model on an OpenAI-compatible server, with several requests at a time."""

import random
import threading
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.inference.cache import Cache
from stylegauge.inference.prompter import Keep, NoAnswer, Prompter, Rejected, Reply, Request
from stylegauge.inference.server_address import ServerAddress, shareable_name
from stylegauge.progress import log

if TYPE_CHECKING:
    from stylegauge.inference.chat_client import ChatClient

_RETRIES = 6  # about 20 s of back-off
_FIRST_RETRIES = 1  # until the server has answered once, a failure is likely the user's mistake
_FAILURES_IN_A_ROW = 3
_REJECTIONS_AT_FIRST = 20  # this many with no reply at all are not the fault of their rows
_GRACE_SECONDS = 10  # after Ctrl-C, for replies that are already paid for
_STRAGGLERS = 0.02  # this share of the requests may fail for good without stopping the job


class ServerPrompter(Prompter):
    """Its cache is that of the address, the model's name, and what the server says of the model."""

    def __init__(
        self,
        model: str,
        base_url: str,
        concurrency: int,
        timeout: float,
        api_key_env: str | None = None,
    ) -> None:
        self._address = ServerAddress(base_url, api_key_env)
        self._model, self._concurrency, self._timeout = model, concurrency, timeout
        self.name, self.place = shareable_name(model), f"at {self._address.url}"
        self._alias: str | None = None  # of the model that answers now, once that is known

    def _connect(self) -> closing["ChatClient"]:
        from stylegauge.inference.chat_client import ChatClient

        return closing(ChatClient(self._model, self._address, self._timeout))

    @cached_property
    def _listing(self) -> object:
        """While the server is down, what it said last."""
        known = Cache([self._address.url, self._model, "listing"], of_replies=True)
        with self._connect() as client:
            listing = client.listing()
        if listing is None:
            return known.remember("hash", str)
        digest = fingerprint(listing) if listing else ""
        known.put({"hash": f'"{digest}"'.encode()})
        return digest

    @cached_property
    def _cache(self) -> Cache:  # type: ignore[override]
        return Cache([self._address.url, self._model, self._listing], of_replies=True)

    def stamp(self, replies: Collection[Reply]) -> list[str]:
        """Hashes of who gave these replies. The address counts unless the model is listed."""
        aliases = sorted({fingerprint(reply.alias) for reply in replies if reply.alias})
        return [fingerprint([self._model, self._listing or self._address.url]), *aliases]

    def has_changed(self, stamp: Sequence[str], request: Request) -> bool:
        """Whether another model now answers than gave that `stamp`. It may send the request."""
        if self.stamp([])[0] != stamp[0]:
            return True
        if not stamp[1:]:
            return False
        self._learn_alias(request)
        return self._alias is not None and fingerprint(self._alias) not in stamp[1:]

    def _learn_alias(self, request: Request) -> None:
        if self._alias is None:
            with self._connect() as client, suppress(NoAnswer, Rejected):
                self._alias = client.send(request, 0).alias
        if self._alias is None:
            log.warning(
                f"Earlier replies of {self.name} are reused unchecked, as the server did not say "
                "which model now has that name."
            )

    def _cached(self, requests: Collection[Request]) -> dict[Request, Reply]:
        replies = super()._cached(requests)
        if aliased := [request for request, reply in replies.items() if reply.alias]:
            self._learn_alias(aliased[0])
        return {r: reply for r, reply in replies.items() if self._alias in (None, reply.alias)}

    def ask(self, requests: Sequence[Request], note: str = "") -> list[Reply]:
        reused = self._cached(requests)
        replies = super().ask(requests, note)
        if any(self._alias not in (None, reply.alias) for reply in reused.values()):
            return super().ask(requests, "The server now has another model under that name.")
        return replies

    def _answer(self, requests: list[Request], keep: Keep, cached: list[Request]) -> None:
        address, wanted = self._address, len(requests) + len(cached)
        if address.authorization and address.url.startswith("http:") and not address.is_loopback:
            log.warning("--base-url is not https, so the key and the text travel unencrypted.")

        def note_alias(request: Request, reply: Reply) -> None:
            if self._alias is None:
                self._alias = reply.alias
            keep(request, reply)

        # In order, the requests about one text that the server chokes on would look like an
        # outage, and would stop every repeat too.
        shuffled = random.Random(0).sample(requests, len(requests))
        with self._connect() as client:
            stragglers = max(_STRAGGLERS * wanted, _FAILURES_IN_A_ROW)
            job = _Job(client, shuffled, note_alias, stragglers, cached[0] if cached else None)
            job.run(self._concurrency)
            if job.rejected and not job.is_stopped:  # an outage that is over may have done it
                job.queue_rejected()
                job.run(self._concurrency)
        if job.is_stopped or (job.unanswered == wanted and job.failure):
            cure = (
                "Check --base-url and the model's name, and that the server is running."
                if job.unanswered == wanted
                else f"{wanted - job.unanswered:,} of {wanted:,} replies are in the cache. Repeat "
                "the command to ask for the rest, with a lower --concurrency if the server is busy."
            )
            raise UserError(f"The server {address.url} keeps failing ({job.failure}). {cure}")
        if job.rejected:
            for request in job.rejected:
                keep(request, Reply("", "rejected", is_final=False))
            # The server's words may quote a text, so they stay out of the results' warnings.
            log.info(f"The server said: {job.rejected[min(job.rejected, key=requests.index)]}")
            log.warning(
                f"The server rejected {len(job.rejected):,} of {wanted:,} requests, and answered "
                "others. A repeat asks for those again."
            )
        if job.unanswered:
            log.info(f"The last failure was: {job.failure}")
            log.warning(
                f"The server failed on {job.unanswered:,} of {wanted:,} requests. "
                "Repeat the command to ask for those alone."
            )


class _Job:
    """A queue of requests that threads work through, until it is empty or they must stop."""

    def __init__(
        self,
        client: "ChatClient",
        requests: list[Request],
        keep: Keep,
        stragglers: float,
        answered: Request | None,
    ) -> None:
        self._client, self._keep, self._stragglers = client, keep, stragglers
        self._waiting, self._lock, self._in_a_row = deque(requests), threading.Lock(), 0
        self.unanswered, self.is_stopped, self.failure = len(requests), False, ""
        self.error: Exception | None = None
        self.rejected: dict[Request, Rejected] = {}
        self._answered, self._has_reply = answered, False  # one that has had a reply, at any time
        self._last_rejection: Rejected | None = None  # since the last reply

    def run(self, concurrency: int) -> None:
        """One at a time until the first reply, so that a wrong key or model costs one request."""
        passed_over = list[Request]()
        while self._waiting and not self._has_reply and not self.is_stopped:
            self._send_next(_FIRST_RETRIES, passed_over.append)
            if len(self.rejected) >= (1 if self._answered else _REJECTIONS_AT_FIRST):
                self._check_rejections()
        self._waiting.extend(passed_over)
        count, workers = min(concurrency, len(self._waiting)), list[Future[None]]()
        try:
            for _ in range(count):
                workers.append(Future())
                # Daemons, so that Ctrl-C need not wait long for a slow server.
                threading.Thread(target=self._work, args=[workers[-1]], daemon=True).start()
            wait(workers)
        except BaseException:
            self.is_stopped = True
            log.info(f"Waiting up to {_GRACE_SECONDS} s for the replies that are under way.")
            wait(workers, _GRACE_SECONDS)
            raise
        if self.error is not None:
            raise self.error
        self._check_rejections()

    def queue_rejected(self) -> None:
        self._waiting.extend(self.rejected)
        self.unanswered += len(self.rejected)
        self.rejected.clear()

    def _check_rejections(self) -> None:
        """They are their rows' own only if the server still answers a request as it did before."""
        if (rejection := self._last_rejection) is None:
            return
        if self._answered is not None:
            with suppress(NoAnswer, Rejected):
                self._client.send(self._answered, _RETRIES)
                self._has_reply, self._last_rejection = True, None
                return
        raise UserError(rejection.if_all_fail)

    def _work(self, finished: Future[None]) -> None:
        try:
            while self._waiting and not self.is_stopped:
                self._send_next(_RETRIES, lambda _: None)
        finally:
            finished.set_result(None)

    def _send_next(self, retries: int, on_failure: Callable[[Request], None]) -> None:
        with self._lock:
            if not self._waiting:
                return
            request = self._waiting.popleft()
        try:
            self._keep(request, self._client.send(request, retries))
        except Rejected as rejection:
            with self._lock:
                self.rejected[request] = self._last_rejection = rejection
                self.unanswered -= 1
        except NoAnswer as failure:
            on_failure(request)
            with self._lock:
                self.failure, self._in_a_row = str(failure), self._in_a_row + 1
                if self._in_a_row >= _FAILURES_IN_A_ROW and self.unanswered > self._stragglers:
                    self.is_stopped = True
        except Exception as error:  # the main thread raises it, once the replies under way are in
            self.error, self.is_stopped = error, True
        else:
            with self._lock:
                self.unanswered, self._in_a_row = self.unanswered - 1, 0
                self._answered, self._has_reply, self._last_rejection = request, True, None

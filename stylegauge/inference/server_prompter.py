"""Prompting a model on an OpenAI-compatible server, with several requests at a time."""

import random
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from pathlib import PurePath
from typing import TYPE_CHECKING

from stylegauge.core.errors import UserError
from stylegauge.core.progress import log
from stylegauge.inference.prompter import Keep, Prompter, Request
from stylegauge.inference.server_address import ServerAddress

if TYPE_CHECKING:
    from stylegauge.inference.chat_client import ChatClient

_RETRIES = 6  # about 20 s of back-off
_FIRST_RETRIES = 1  # until the server has answered once, a failure is likely the user's mistake
_FAILURES_IN_A_ROW = 3
_GRACE_SECONDS = 10  # after Ctrl-C, for replies that are already paid for
_STRAGGLERS = 0.02  # this share of the requests may fail for good without stopping the job


class ServerPrompter(Prompter):
    """Its cache is that of the address and the model's name, whatever the key."""

    def __init__(self, model: str, base_url: str, concurrency: int, timeout: float) -> None:
        self._address = ServerAddress(base_url)
        self._model, self._concurrency, self._timeout = model, concurrency, timeout
        is_path = PurePath(model).is_absolute() or model.startswith((".", "~"))
        self.name = PurePath(model).name if is_path else model
        self.place = f"at {self._address.url}"
        super().__init__([self._address.url, model])

    def _answer(self, requests: list[Request], keep: Keep, wanted: int) -> None:
        from stylegauge.inference.chat_client import ChatClient

        address = self._address
        if address.authorization and address.url.startswith("http:") and not address.is_loopback:
            log.warning(f"{address.url} is not https, so the key and the text travel unencrypted.")
        # In order, the requests about one text that the server chokes on would look like an
        # outage, and would stop every repeat too.
        shuffled = random.Random(0).sample(requests, len(requests))
        with closing(ChatClient(self._model, address, self._timeout)) as client:
            job = _Job(client, shuffled, keep, max(_STRAGGLERS * wanted, _FAILURES_IN_A_ROW))
            job.run(self._concurrency)
        if job.error is not None:
            raise job.error
        if job.is_stopped or (job.unanswered == wanted and job.failure):
            cure = (
                "Check --base-url and the model's name, and that the server is running."
                if job.unanswered == wanted
                else f"{wanted - job.unanswered:,} of {wanted:,} replies are in the cache. Repeat "
                "the command to ask for the rest, with a lower --concurrency if the server is busy."
            )
            raise UserError(f"The server {address.url} keeps failing ({job.failure}). {cure}")
        if job.unanswered:
            log.warning(
                f"The server failed on {job.unanswered:,} of {wanted:,} requests ({job.failure}). "
                "Repeat the command to ask for those alone."
            )


class _Job:
    """A queue of requests that threads work through, until it is empty or they must stop."""

    def __init__(
        self, client: "ChatClient", requests: list[Request], keep: Keep, stragglers: float
    ) -> None:
        self._client, self._keep, self._stragglers = client, keep, stragglers
        self._waiting, self._lock, self._in_a_row = deque(requests), threading.Lock(), 0
        self.unanswered, self.is_stopped, self.failure = len(requests), False, ""
        self.error: Exception | None = None

    def run(self, concurrency: int) -> None:
        """One at a time until the first reply, so that a wrong key or model costs one request."""
        total, passed_over = self.unanswered, list[Request]()
        while self._waiting and self.unanswered == total and not self.is_stopped:
            self._send_next(_FIRST_RETRIES, passed_over.append)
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

    def _work(self, finished: Future[None]) -> None:
        try:
            while self._waiting and not self.is_stopped:
                self._send_next(_RETRIES, lambda _: None)
        finally:
            finished.set_result(None)

    def _send_next(self, retries: int, on_failure: Callable[[Request], None]) -> None:
        from stylegauge.inference.chat_client import NoAnswer

        with self._lock:
            if not self._waiting:
                return
            request = self._waiting.popleft()
        try:
            self._keep(request, self._client.send(request, retries))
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

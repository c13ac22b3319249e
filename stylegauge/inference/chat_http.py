"""The HTTP client under a chat: which headers leave this machine, and how long a reply may take."""

import time
from collections.abc import Iterator

import httpx2
import openai

from stylegauge.errors import UserError
from stylegauge.inference.server_address import ServerAddress

_DEADLINE = "stylegauge_deadline"
_KEPT = ("content-length", "x-stainless-raw-response")  # the client reads the second back
_PLAIN = {"Accept": "application/json", "Content-Type": "application/json"}


def http_client(address: ServerAddress, timeout: float) -> httpx2.Client:
    def before(request: httpx2.Request) -> None:
        if not address.is_openai:  # the `openai` client adds headers from OPENAI_* variables
            kept = {name: request.headers[name] for name in _KEPT if name in request.headers}
            own = {"Host": request.url.netloc.decode(), "User-Agent": "stylegauge"}
            request.headers = httpx2.Headers(own | _PLAIN | kept)
        request.headers.pop("Authorization", None)
        if address.authorization:
            request.headers["Authorization"] = address.authorization
        request.extensions[_DEADLINE] = time.monotonic() + timeout

    def after(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        response.stream = _Timed(response.stream, response.request.extensions[_DEADLINE])

    try:
        # A redirect, or a proxy for a local server, would take the text somewhere else.
        return openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not address.is_loopback,
            event_hooks={"request": [before], "response": [after]},
        )
    except ImportError:
        cure = "A SOCKS proxy needs `pip install socksio`."
    except (ValueError, httpx2.InvalidURL):  # not quoted: a proxy's address may hold a password
        cure = "Its address must begin with http://, https:// or socks5://."
    raise UserError(f"The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. {cure}")


class _Timed(httpx2.SyncByteStream):
    """httpx times each read alone, so a reply that trickles would never run out of time."""

    def __init__(self, stream: httpx2.SyncByteStream, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The reply took too long.")
            yield chunk

    def close(self) -> None:
        self._stream.close()

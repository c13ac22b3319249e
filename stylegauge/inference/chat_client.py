"""One request to an OpenAI-compatible server, and what its answer or its error means.

Servers word their errors as they like, so nothing here is decided by an error's words.
"""

import itertools
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2
import openai

from stylegauge.errors import UserError, first_line
from stylegauge.inference.prompter import Ending, NoAnswer, Rejected, Reply, Request
from stylegauge.inference.server_address import ServerAddress

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "complete"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "cut_off"),
    "content_filter": "refused",
}
# Some models take these by another name, or not at all. The least missed comes first.
_IN_PLACE_OF = {
    "max_tokens": "max_completion_tokens",
    "seed": None,
    "response_format": None,
    "temperature": None,
}
_SEARCHES = 3  # for settings that the server takes: the first rows may be at fault themselves
_SHORT_PROMPT = "Say yes."
_TRIES_FOR_AN_ENDING = 3
_LISTING_SECONDS = 10
_DEADLINE = "stylegauge_deadline"
_KEPT_HEADERS = ("content-length", "x-stainless-raw-response")  # the client reads the second back
_JSON_HEADERS = {"Accept": "application/json", "Content-Type": "application/json"}


class _BadEnding(Rejected):
    """The server began a reply, and did not finish it."""


class _MayBeSchema(Exception):
    """A status that some servers give for a JSON schema. If that is not why, it is `otherwise`."""

    may_be_settings = True

    def __init__(self, otherwise: Exception) -> None:
        self.otherwise = otherwise


class ChatClient:
    """The `openai` client does the retries: with back-off, or as long as Retry-After says."""

    def __init__(self, model: str, address: ServerAddress, timeout: float) -> None:
        self._model, self._address, self._timeout = model, address, timeout
        self._changed: tuple[str, ...] = ()
        self._searches_left = _SEARCHES
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key="unused",  # `_http_client` sets the header
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            http_client=_http_client(address, timeout),
        )

    def close(self) -> None:
        self._client.close()

    def listing(self) -> dict[str, object] | None:
        """What the server's list of models says stands behind the name. None without a list."""
        client = self._client.with_options(
            max_retries=0, timeout=min(self._timeout, _LISTING_SECONDS)
        )
        with suppress(openai.APIError, ValueError, LookupError, TypeError, AttributeError):
            models = json.loads(client.models.with_raw_response.list().http_response.text)["data"]
            # A server with one model may answer to any name.
            (entry,) = [each for each in models if each["id"] == self._model] or models
            facts = entry | (entry.get("meta") or {})
            # Not `created`, which many servers set to the time of the request.
            names = ("id", "root", "parent", "digest", "n_params", "size")
            return {n: facts[n] for n in names if facts.get(n) not in (None, "", self._model)}
        return None

    def send(self, request: Request, retries: int) -> Reply:
        """Raises NoAnswer, Rejected, or UserError where no other request would fare better.

        Until its first reply it must have one caller, as it looks for settings that are taken.
        """
        try:
            reply = self._until_it_ends(request, self._changed, retries)
        except (Rejected, _MayBeSchema) as failure:
            found = None
            if self._searches_left and failure.may_be_settings:
                self._searches_left -= 1
                found = self._with_fewest_changes(request, retries)
            if found is None:
                cause = failure.otherwise if isinstance(failure, _MayBeSchema) else failure
                raise cause from None
            reply = found
        self._searches_left = 0
        return reply

    def _with_fewest_changes(self, request: Request, retries: int) -> Reply | None:
        changes = _subsets(tuple(_settings(request)))[1:]
        if (found := self._first_taken(request, changes, retries)) is None:
            return None
        # The rejections may have come from a fault that has passed since.
        changed, reply = self._first_taken(request, _subsets(found[0])[:-1], retries) or found
        if "max_tokens" in changed:  # a long prompt may leave no room for a limit that is taken
            others = tuple(name for name in changed if name != "max_tokens")
            if self._first_taken(replace(request, prompt=_SHORT_PROMPT), [others], retries):
                return None
        self._changed = changed
        return reply

    def _first_taken(
        self, request: Request, changes: list[tuple[str, ...]], retries: int
    ) -> tuple[tuple[str, ...], Reply] | None:
        for changed in changes:
            try:
                return changed, self._until_it_ends(request, changed, retries)
            except _BadEnding:  # the settings were taken, so no more of them must go
                raise
            except (Rejected, _MayBeSchema):
                continue
        return None

    def _until_it_ends(self, request: Request, changed: tuple[str, ...], retries: int) -> Reply:
        for _ in range(min(retries, _TRIES_FOR_AN_ENDING - 1)):
            with suppress(_BadEnding):
                return self._post(request, changed, retries)
        return self._post(request, changed, retries)

    def _post(self, request: Request, changed: tuple[str, ...], retries: int) -> Reply:
        wanted = _settings(request)
        sent_as = {name: _IN_PLACE_OF[name] if name in changed else name for name in wanted}
        chat = self._client.with_options(max_retries=retries).chat.completions.with_raw_response
        try:
            response = chat.create(
                model=self._model,
                messages=[{"role": "user", "content": request.prompt}],
                **{sent: wanted[name] for name, sent in sent_as.items() if sent},
            )
        except openai.APIError as error:
            failure = error  # it may hold the key, so it must not be the context of ours
        else:
            not_sent = tuple(name for name, sent in sent_as.items() if not sent)
            return self._read(response.http_response.text, request, not_sent)
        if isinstance(failure, openai.APITimeoutError):
            raise NoAnswer(f"no answer came within {self._timeout} s; --timeout allows longer")
        if not isinstance(failure, openai.APIStatusError):
            cause = self._quote(first_line(failure.__cause__ or failure))
            raise NoAnswer(f"the connection failed: {cause}")
        if sent_as.get("response_format") and failure.status_code in (404, 500, 501):
            raise _MayBeSchema(self._explain(failure))
        raise self._explain(failure)

    def _read(self, body: str, request: Request, not_sent: tuple[str, ...]) -> Reply:
        try:
            answer = json.loads(body)
            (choice, *_), usage = answer["choices"], answer.get("usage") or {}
            message, reason = choice.get("message") or {}, str(choice.get("finish_reason"))
            text, refusal = message.get("content"), message.get("refusal")
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            room = request.max_tokens - (usage.get("completion_tokens") or request.max_tokens)
        except (ValueError, LookupError, TypeError, AttributeError):
            said = f"its answer was no chat completion: {self._quote(body)}"
            is_json = body.lstrip().startswith("{")
            raise (self._bad_ending(said) if is_json else NoAnswer(said)) from None
        ending = _ENDINGS.get(reason.lower().partition(":")[0])
        if ending is None:
            raise self._bad_ending(f"its reply ended with finish_reason {self._quote(reason)}")
        if not message and ending != "refused":
            raise self._bad_ending("its reply had no message")
        text = str(refusal or text or "").encode(errors="replace").decode()
        # A reply that is cut short of its limit met the server's own, which may be raised.
        is_final = bool(text.strip()) if ending == "complete" else ending == "cut_off" and room <= 0
        answers_as = str(answer.get("model") or "")
        return Reply(
            self._address.reply_without_secrets(text),
            "refused" if refusal else ending,
            ("max_tokens", *not_sent) if room < 0 else not_sent,  # the limit was ignored
            self._address.without_secrets(answers_as) if answers_as != self._model else "",
            is_final=is_final,
        )

    def _bad_ending(self, said: str) -> _BadEnding:
        cure = "Look at its log, and repeat the command when it is mended."
        return _BadEnding(said, f"The server {self._address.url} keeps failing ({said}). {cure}")

    def _explain(self, failure: openai.APIStatusError) -> Exception:
        status, server = failure.status_code, f"The server {self._address.url}"
        details = failure.body.get("message") if isinstance(failure.body, dict) else None
        said = f"{status}: {self._quote(str(details or failure.response.text))}"
        if status in (408, 409, 429) or status >= 500:
            return NoAnswer(f"it answered {said}")
        if status in (401, 403):  # not quoted: servers echo a part of the key
            advice = self._address.advice_on_key(status)
            return UserError(advice) if status == 401 else Rejected("403", advice)
        if status == 402:
            return UserError(
                f"{server} asks for payment ({said}). Add credit to your account there, and "
                "repeat the command. The replies so far are in the cache."
            )
        if status < 400:
            target = self._quote(failure.response.headers.get("location", "").partition("?")[0])
            return UserError(
                f"{server} redirects to {target}. Text goes only to the address that you name: if "
                "you trust that one, give it as --base-url."
            )
        refused = f"{server} refused the request ({said})."
        if status in (400, 413, 422, 451):
            advice = f"{refused} It answers no other either. Mend that, and repeat the command."
            return Rejected(said, advice, may_be_settings=status in (400, 422))
        return UserError(
            f"{refused} Check that it has a model named {self._model}, and that --base-url is "
            "the whole address, which usually ends in /v1."
        )

    def _quote(self, text: str) -> str:
        words = self._address.without_secrets(text).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:200].rstrip(".") or "(nothing)"


def _subsets(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """From none of them to all."""
    return [some for n in range(len(names) + 1) for some in itertools.combinations(names, n)]


def _settings(request: Request) -> dict[str, Any]:
    settings: dict[str, Any] = {"max_tokens": request.max_tokens, "seed": request.seed}
    if request.ratings:
        schema = {
            "type": "object",
            "properties": {"rating": {"type": "integer", "enum": list(request.ratings)}},
            "required": ["rating"],
            "additionalProperties": False,
        }
        form = {"name": "rating", "strict": True, "schema": schema}
        settings["response_format"] = {"type": "json_schema", "json_schema": form}
    return settings | {"temperature": request.temperature}


def _http_client(address: ServerAddress, timeout: float) -> httpx2.Client:
    """It decides which headers leave this machine, and how long a reply may take."""

    def before(request: httpx2.Request) -> None:
        if not address.is_openai:  # the `openai` client adds headers from OPENAI_* variables
            kept = {
                name: request.headers[name] for name in _KEPT_HEADERS if name in request.headers
            }
            own = {"Host": request.url.netloc.decode(), "User-Agent": "stylegauge"}
            request.headers = httpx2.Headers(own | _JSON_HEADERS | kept)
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

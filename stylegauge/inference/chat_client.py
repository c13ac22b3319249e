"""One request to an OpenAI-compatible server, and what its answer or its error means."""

import json
import re
from typing import Any

import openai

from stylegauge.core.errors import UserError, first_line
from stylegauge.core.progress import log
from stylegauge.inference.prompter import Ending, Reply, Request
from stylegauge.inference.server_address import ServerAddress

_ENDINGS: dict[object, Ending] = {"length": "cut_off", "content_filter": "refused"}
# Errors that concern one prompt, and not the whole job.
_FILTERED = re.compile(r"content.(?:filter|policy|management)|invalid_prompt|moderation", re.I)
_TOO_LONG = re.compile(r"context.(?:length|size|window)|(?:prompt|input) is too long", re.I)
# Reasoning models and some servers reject these, or know them by another name.
_IN_PLACE_OF = {"max_tokens": "max_completion_tokens", "temperature": None, "seed": None}
_UNSUPPORTED = re.compile(r"unsupported|not support|unknown|unrecogni|not permitted|extra", re.I)


class NoAnswer(Exception):
    """A failure that may pass. Its message holds no secret."""


class ChatClient:
    """The `openai` client does the retries: with back-off, or as long as Retry-After says."""

    def __init__(self, model: str, address: ServerAddress, timeout: float) -> None:
        self._model, self._address, self._timeout = model, address, timeout
        self._rejected: set[str] = set()
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key="unused",  # each request has its own header, or none
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            # A redirect, or a proxy for a local server, would take the text somewhere else.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not address.is_loopback
            ),
        )

    def close(self) -> None:
        self._client.close()

    def send(self, request: Request, retries: int) -> Reply:
        """Raises NoAnswer, or UserError where no other request would fare better."""
        settings = self._settings(request)
        chat = self._client.with_options(max_retries=retries).chat.completions.with_raw_response
        try:
            response = chat.create(
                model=self._model,
                messages=[{"role": "user", "content": request.prompt}],
                extra_headers={"Authorization": self._address.authorization or openai.omit},
                **settings,
            )
        except openai.APIError as error:
            failure = error  # it may hold the key, so it must not be the context of ours
        else:
            return self._read(response.http_response.text)
        if isinstance(failure, openai.APITimeoutError):
            raise NoAnswer(f"no answer came within {self._timeout} s; --timeout allows longer")
        if not isinstance(failure, openai.APIStatusError):
            cause = self._quote(first_line(failure.__cause__ or failure))
            raise NoAnswer(f"the connection failed: {cause}")
        status, body = failure.status_code, failure.response.text
        if status in (400, 403, 413, 422):
            if _FILTERED.search(body):
                return Reply("", "refused")
            if status == 413 or _TOO_LONG.search(body):
                return Reply("", "too_long")
            named = [name for name in _IN_PLACE_OF if name in settings and name in body]
            if named and _UNSUPPORTED.search(body):
                self._reject(named[0])
                return self.send(request, retries)
        raise self._explain(failure)

    def _settings(self, request: Request) -> dict[str, Any]:
        names = {n: other if n in self._rejected else n for n, other in _IN_PLACE_OF.items()}
        return {sent: getattr(request, name) for name, sent in names.items() if sent}

    def _reject(self, setting: str) -> None:
        if setting not in self._rejected and _IN_PLACE_OF[setting] is None:
            log.warning(f"The server takes no {setting} for this model, and uses its own.")
        self._rejected.add(setting)

    def _read(self, body: str) -> Reply:
        try:
            choice = json.loads(body)["choices"][0]
            text, refusal = choice["message"].get("content"), choice["message"].get("refusal")
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            ending = "refused" if refusal else _ENDINGS.get(choice.get("finish_reason"), "complete")
            text = str(refusal or text or "").encode(errors="replace").decode()
            return Reply(self._address.reply_without_secrets(text), ending)
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise NoAnswer(f"its answer was no chat completion: {self._quote(body)}")

    def _explain(self, failure: openai.APIStatusError) -> Exception:
        status, server = failure.status_code, f"The server {self._address.url}"
        details = failure.body.get("message") if isinstance(failure.body, dict) else None
        said = f"{status}: {self._quote(str(details or failure.response.text))}"
        if status in (408, 409, 429) or status >= 500:
            return NoAnswer(f"it answered {said}")
        if status in (401, 403):  # not quoted: servers echo a part of the key
            if not self._address.authorization:
                return UserError(f"{server} wants a key ({status}). Set OPENAI_API_KEY.")
            is_basic = self._address.authorization.startswith("Basic")
            what = "the password in --base-url" if is_basic else "the key in OPENAI_API_KEY"
            return UserError(
                f"{server} refused {what} ({status}). Check that it is for this server, and may "
                "use this model."
            )
        if status < 400:
            target = self._quote(failure.response.headers.get("location", "").partition("?")[0])
            return UserError(
                f"{server} redirects to {target}. Text goes only to the address that you name: if "
                "you trust that one, give it as --base-url."
            )
        return UserError(
            f"{server} refused the request ({said}). Check that it has a model named "
            f"{self._model}, and that --base-url is the whole address, which usually ends in /v1."
        )

    def _quote(self, text: str) -> str:
        words = self._address.without_secrets(text).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:200].rstrip(".") or "(nothing)"

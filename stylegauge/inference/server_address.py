"""The server that the user named, apart from the secrets that go with it."""

import base64
import ipaddress
import os
import re
from pathlib import PureWindowsPath
from urllib.parse import quote, unquote, urlsplit

from stylegauge.errors import UserError

_EXAMPLE = "such as http://localhost:8000/v1"
_OPENAI_KEY = "OPENAI_API_KEY"


class ServerAddress:
    """`url` holds no secret. No error quotes what the user gave, which may hold one."""

    def __init__(self, base_url: str, api_key_env: str | None = None) -> None:
        try:
            parts = urlsplit(base_url.strip())
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        # An @ in the path is the rest of a password that holds a slash.
        if not is_valid or re.search(r"[@\s]", parts.path) or " " in str(parts.hostname):
            raise UserError(f"--base-url takes an http or https address, {_EXAMPLE}.")
        if parts.query or parts.fragment:
            raise UserError(
                f"--base-url takes an address with no ? or #, {_EXAMPLE}. A key goes in an "
                "environment variable, which --api-key-env names."
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{path}"
        self.is_loopback = _is_loopback(str(parts.hostname))
        self.is_openai = parts.scheme == "https" and f".{parts.hostname}".endswith(
            ".api.openai.com"
        )
        usual = _OPENAI_KEY if self.is_openai or self.is_loopback else None
        self._variable = usual if api_key_env is None else api_key_env
        self.key = os.environ.get(self._variable or "", "").strip()
        if api_key_env is not None and not self.key:  # not quoted: it may be the key itself
            raise UserError(
                "The environment variable that --api-key-env names is not set, or is empty. Give "
                "the variable's name, such as TOGETHER_API_KEY, and not the key."
            )
        if not re.fullmatch(r"[!-~]*", self.key):
            raise UserError(
                f"{self._variable} holds a space, a line break or a letter that is not ASCII. "
                "Copy the key again."
            )
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        basic = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        if basic and api_key_env is not None:
            raise UserError("Give a password in --base-url or a key with --api-key-env, not both.")
        self.authorization = f"Basic {basic}" if basic else self.key and f"Bearer {self.key}"
        secrets = [self.key, password or user, basic]
        forms = {f for s in secrets if s for f in (s, quote(s, safe=""), s.replace("/", r"\/"))}
        self._secrets = sorted(forms, key=len, reverse=True)

    def advice_on_key(self, status: int) -> str:
        server = f"The server {self.url}"
        if not self.authorization:
            cure = "Set OPENAI_API_KEY, or name" if self._variable else "Name"
            why = "" if self._variable else " OPENAI_API_KEY goes only to OpenAI and this machine."
            return (
                f"{server} wants a key ({status}). {cure} the environment variable that holds it "
                f"with --api-key-env NAME.{why}"
            )
        is_basic = self.authorization.startswith("Basic")
        what = "the password in --base-url" if is_basic else f"the key in {self._variable}"
        return (
            f"{server} refused {what} ({status}). Check that it is for this server, and may use "
            "this model."
        )

    def without_secrets(self, message: str) -> str:
        for secret in self._secrets:
            whole = re.escape(secret) if len(secret) >= 6 else rf"\b{re.escape(secret)}\b"
            message = re.sub(whole, "[hidden]", message)
        return message

    def reply_without_secrets(self, reply: str) -> str:
        """A stand-in for a key, such as "none" or "1", may well be a word of a true reply."""
        for secret in self._secrets:
            if len(secret) >= (13 if secret.isalpha() else 6):
                reply = reply.replace(secret, "[hidden]")
        return reply


def shareable_name(model: str) -> str:
    """A server may know its model by a path, of which only the last part is safe to share."""
    path = PureWindowsPath(model)  # it reads both kinds of slash
    is_path = path.anchor or model.startswith((".", "~")) or os.path.exists(model)  # noqa: PTH110
    return path.name if is_path else model


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified

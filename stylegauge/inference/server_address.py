"""The server that the user named, apart from the secrets that go with it."""

import base64
import ipaddress
import os
import re
from urllib.parse import quote, unquote, urlsplit

from stylegauge.core.errors import UserError

_EXAMPLE = "such as http://localhost:8000/v1"


class ServerAddress:
    """`url` holds no secret. No error quotes what the user gave, which may hold one."""

    def __init__(self, base_url: str) -> None:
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
                f"--base-url takes an address with no ? or #, {_EXAMPLE}. A key goes in the "
                "environment variable OPENAI_API_KEY."
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{path}"
        self.is_loopback = _is_loopback(str(parts.hostname))
        self.key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not re.fullmatch(r"[!-~]*", self.key):
            raise UserError(
                "OPENAI_API_KEY holds a space, a line break or a letter that is not ASCII. Copy "
                "the key again."
            )
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        basic = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        self.authorization = f"Basic {basic}" if basic else self.key and f"Bearer {self.key}"
        secrets = [self.key, password or user, basic]
        forms = {f for s in secrets if s for f in (s, quote(s, safe=""), s.replace("/", r"\/"))}
        self._secrets = sorted(forms, key=len, reverse=True)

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


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified

"""Where a language model is prompted: on this machine, unless the user names a server."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from stylegauge.errors import UserError

if TYPE_CHECKING:
    from stylegauge.inference.prompter import Prompter


@dataclass(frozen=True)
class Prompting:
    """The user's options for any model that is prompted."""

    base_url: str | None = field(default=None, repr=False)  # it may hold a password
    concurrency: int = 8
    timeout: int = 120
    reply_tokens: int | None = None
    api_key_env: str | None = field(default=None, repr=False)  # it may be the key, by mistake

    def check_all_is_used(self) -> None:
        for name in ("api_key_env", "concurrency", "timeout", "reply_tokens"):
            if self.base_url is None and getattr(self, name) != getattr(Prompting, name):
                user = "--metric rubric=MODEL on " * (name == "reply_tokens")
                raise UserError(
                    f"--{name.replace('_', '-')} is for {user}the server of --base-url, and there "
                    "is none here. Give --base-url too, or leave the flag out."
                )

    def open(self, model: str | os.PathLike[str], trust_remote_code: bool) -> "Prompter":
        """Checks what can be checked without a request."""
        if self.base_url is None:
            from stylegauge.inference.prompter import LocalPrompter

            return LocalPrompter(model, trust_remote_code)
        from stylegauge.inference.server_prompter import ServerPrompter

        return ServerPrompter(
            os.fspath(model), self.base_url, self.concurrency, self.timeout, self.api_key_env
        )

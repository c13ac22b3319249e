"""Where a language model is prompted: on this machine, unless the user names a server."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from stylegauge.core.errors import UserError
from stylegauge.core.progress import log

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

    def __post_init__(self) -> None:
        if self.api_key_env is not None and self.base_url is None:
            raise UserError("--api-key-env names the key of a server. Give --base-url too.")

    def warn_of_unused_options(self) -> None:
        given = {
            "--concurrency": self.concurrency != Prompting.concurrency,
            "--timeout": self.timeout != Prompting.timeout,
            "--reply-tokens": self.reply_tokens is not None,
        }
        for flag in (flag for flag in given if given[flag] and self.base_url is None):
            log.warning(
                f"{flag} has no effect, as it concerns a server and there is no --base-url."
            )

    def open(self, model: str | os.PathLike[str], trust_remote_code: bool) -> "Prompter":
        """Checks what can be checked without a request."""
        if self.base_url is None:
            from stylegauge.inference.local_prompter import LocalPrompter

            return LocalPrompter(model, trust_remote_code)
        from stylegauge.inference.server_prompter import ServerPrompter

        return ServerPrompter(
            os.fspath(model), self.base_url, self.concurrency, self.timeout, self.api_key_env
        )

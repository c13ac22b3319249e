"""Where a language model is prompted: on this machine, unless the user names a server."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stylegauge.inference.prompter import Prompter


@dataclass(frozen=True)
class Prompting:
    """The user's options for any model that is prompted."""

    base_url: str | None = field(default=None, repr=False)  # it may hold a password
    concurrency: int = 8
    timeout: int = 120
    reply_tokens: int | None = None

    def open(self, model: str | os.PathLike[str], trust_remote_code: bool) -> "Prompter":
        """Checks what can be checked without a request."""
        if self.base_url is None:
            from stylegauge.inference.local_prompter import LocalPrompter

            return LocalPrompter(model, trust_remote_code)
        from stylegauge.inference.server_prompter import ServerPrompter

        return ServerPrompter(os.fspath(model), self.base_url, self.concurrency, self.timeout)

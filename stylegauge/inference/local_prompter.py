"""Prompting a transformers model on this machine."""

from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

from stylegauge.errors import UserError
from stylegauge.inference.cache import Cache
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.prompter import Keep, Prompter, Request
from stylegauge.version import VERSION

if TYPE_CHECKING:
    from stylegauge.inference.generation import Generation


class LocalPrompter(Prompter):
    """A chat model, an encoder-decoder, or a plain language model, which continues the prompt."""

    place = "on this machine"

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        try:
            self._pretrained = PretrainedModel(model, trust_remote_code)
            self._pretrained.fact("writes text", lambda: bool(self._generation))
        except UserError as error:
            raise UserError(f"{error} For a model on a server, give --base-url.") from error
        self.name = self._pretrained.name
        identity = self._pretrained.identity("replies")
        self._cache = Cache(identity and [VERSION, identity], of_replies=True)

    @cached_property
    def _generation(self) -> "Generation":
        from stylegauge.inference.generation import Generation

        return Generation.load(self._pretrained)

    def _answer(self, requests: list[Request], keep: Keep, cached: list[Request]) -> None:
        for request, reply in self._generation(requests):
            keep(request, reply)

"""A language model's loss on a text."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.inference.pretrained_model import PretrainedModel

if TYPE_CHECKING:
    from stylegauge.inference.causal_network import CausalNetwork
    from stylegauge.inference.masked_network import MaskedNetwork


class LanguageModel:
    """A causal model predicts a token from those before it, and a masked one from both sides."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        self._pretrained = PretrainedModel(model, trust_remote_code)
        self.name, self.revision = self._pretrained.name, self._pretrained.revision
        self._pretrained.fact("is a language model", lambda: bool(self._network))

    @cached_property
    def is_masked(self) -> bool:
        def from_config() -> bool:
            from transformers import AutoConfig

            from stylegauge.inference.causal_network import is_masked

            return is_masked(self._pretrained.load(AutoConfig))

        return self._pretrained.fact("is masked", from_config)

    def token_losses(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, the negative log-probability of each of its tokens."""
        stripped = [text.strip() for text in texts]
        return self._pretrained.results(
            "all token losses", stripped, lambda new: self._network(new)
        )

    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """[text, (the sum of its tokens' losses, their number)]."""
        sums = [(losses.sum(dtype=float), len(losses)) for losses in self.token_losses(texts)]
        return np.reshape(sums, (len(texts), 2))

    @cached_property
    def _network(self) -> "CausalNetwork | MaskedNetwork":
        from stylegauge.inference.causal_network import CausalNetwork
        from stylegauge.inference.masked_network import MaskedNetwork

        return (MaskedNetwork if self.is_masked else CausalNetwork)(self._pretrained)

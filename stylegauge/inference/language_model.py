"""A causal language model's loss on a text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike

import numpy as np

from stylegauge.inference.checkpoint import Batches, Checkpoint


class LanguageModel:
    """It reads a text from its start token on, and up to its limit."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        self._checkpoint = Checkpoint(model, trust_remote_code)
        self.name = self._checkpoint.name
        self._checkpoint.fact("is a language model", lambda: bool(self._network))

    def token_losses(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, the negative log-probability of each of its tokens."""
        stripped = [text.strip() for text in texts]
        return self._checkpoint.results("token losses", stripped, lambda new: self._network(new))

    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """[text, (the sum of its tokens' losses, their number)]."""
        sums = [(losses.sum(dtype=float), len(losses)) for losses in self.token_losses(texts)]
        return np.reshape(sums, (len(texts), 2))

    @cached_property
    def _network(self) -> Callable[[list[str]], Batches]:
        from stylegauge.inference.causal_network import CausalNetwork

        return CausalNetwork(self._checkpoint)

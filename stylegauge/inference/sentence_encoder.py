"""A pretrained model's embedding of a text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike

import numpy as np

from stylegauge.inference.checkpoint import Batches, Checkpoint


class SentenceEncoder:
    """A model that declares no pooling for sentence-transformers is pooled by the mean."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        self._checkpoint = Checkpoint(model, trust_remote_code)
        self.name = self._checkpoint.name
        self._checkpoint.fact("is a sentence encoder", lambda: bool(self._network))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """[text, dimension], each of length 1."""
        vectors = self._checkpoint.results("embedding", texts, lambda new: self._network(new))
        return np.array(vectors, float)

    @cached_property
    def _network(self) -> Callable[[list[str]], Batches]:
        from stylegauge.inference.sentence_network import SentenceNetwork

        return SentenceNetwork(self._checkpoint)

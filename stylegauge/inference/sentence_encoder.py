"""A pretrained model's embedding of a text."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.windows import by_window, weighted_mean

if TYPE_CHECKING:
    from stylegauge.inference.sentence_network import SentenceNetwork


class SentenceEncoder:
    """A model that declares no pooling for sentence-transformers is pooled by the mean."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        self._pretrained = PretrainedModel(model, trust_remote_code)
        self.name, self.revision = self._pretrained.name, self._pretrained.revision
        self._pretrained.fact("is a sentence encoder", lambda: bool(self._network))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """[text, dimension], each of length 1. A long text has the mean of its windows."""
        windows = self._pretrained.windows("embedding", texts, lambda: self._network.cutter)
        means = map(weighted_mean, by_window(windows, self._embed), windows)
        return np.array(
            [
                mean / np.linalg.norm(mean) if len(of_text) > 1 else mean
                for mean, of_text in zip(means, windows, strict=True)
            ],
            float,
        )

    def _embed(self, texts: list[str]) -> list[np.ndarray]:
        return self._pretrained.results("declared embedding", texts, lambda new: self._network(new))

    @cached_property
    def _network(self) -> "SentenceNetwork":
        from stylegauge.inference.sentence_network import SentenceNetwork

        return SentenceNetwork(self._pretrained)

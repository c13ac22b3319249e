"""Fluency, as a language model's perplexity."""

import math

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.stats.scores import RowScores
from stylegauge.text.language import MULTILINGUAL_LANGUAGE_MODEL, languages_known_to


class Perplexity(Metric):
    """A language model's perplexity per token of all outputs together; lower is better.

    For other languages than English, the default model is xlm-roberta-base. Such a masked model
    gives a pseudo-perplexity, with every seventh token hidden at a time, which cannot be compared
    with that of a causal model.
    """

    name = "perplexity"
    places, bounds, higher_is_better = 0, (1.0, math.inf), False
    default_model = "distilbert/distilgpt2"
    multilingual_model = MULTILINGUAL_LANGUAGE_MODEL
    reads_typography = pools_words = True

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        from stylegauge.inference.language_model import LanguageModel

        self._model = LanguageModel(model, trust_remote_code)
        self.model_name = self._model.name
        self.known_languages = languages_known_to(self.model_name)

    def score(self, rewrites: Rewrites) -> RowScores:
        return RowScores(rewrites.by_run(self._model.losses(rewrites.outputs)), _perplexity)

    def signature(self, rewrites: Rewrites) -> str | None:
        return f"model:{self.model_name}|masked:yes" if self._model.is_masked else None


def _perplexity(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # empty outputs have none
        return np.exp(sums[..., 0] / sums[..., 1])

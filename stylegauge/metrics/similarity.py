"""Content preservation, as the similarity of sentence embeddings."""

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.text.language import MULTILINGUAL_ENCODER, languages_known_to


class Similarity(Metric):
    """The cosine of the embeddings of an output and its source.

    The model pools as its sentence-transformers files declare, or else by the mean of its tokens.
    For other languages than English, the default is paraphrase-multilingual-MiniLM-L12-v2.
    """

    name = "similarity"
    bounds = (-1.0, 1.0)
    default_model = "sentence-transformers/all-MiniLM-L6-v2"
    multilingual_model = MULTILINGUAL_ENCODER
    reads_typography = rewards_copying = True

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        from stylegauge.inference.sentence_encoder import SentenceEncoder

        self._encoder = SentenceEncoder(model, trust_remote_code)
        self.model_name = self._encoder.name
        self.known_languages = languages_known_to(self.model_name)

    def score(self, rewrites: Rewrites) -> np.ndarray:
        sources = self._encoder.embed(rewrites.sources)
        return (rewrites.by_run(self._encoder.embed(rewrites.outputs)) * sources).sum(axis=-1)

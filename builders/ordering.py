"""The order of the chunks, which decides how strong a shortcut a low α holds."""

import re

import numpy as np

from stylegauge.builders.sampler import Chunk, shuffled
from stylegauge.core.errors import UserError


def ordered(chunks: list[Chunk], order: str, seed: int) -> list[Chunk]:
    if order == "shuffled":
        return shuffled(chunks, seed, "order")
    return _by_subject(chunks) if order == "subject" else chunks


def _by_subject(chunks: list[Chunk]) -> list[Chunk]:
    """Along the first principal component of the words that all styles of a chunk share."""
    from sklearn.decomposition import PCA
    from sklearn.feature_extraction.text import TfidfVectorizer

    try:
        weights = TfidfVectorizer(analyzer=_shared_words, min_df=2).fit_transform(chunks)
        position = PCA(1, svd_solver="arpack", random_state=0).fit_transform(weights)[:, 0]
    except ValueError:
        raise UserError(
            "The styles share too few words to order the chunks by subject. Use --order given."
        ) from None
    return [chunks[index] for index in np.argsort(position.round(9), kind="stable")]


def _shared_words(chunk: Chunk) -> list[str]:
    return sorted(set.intersection(*(set(re.findall(r"\w+", t.lower())) for t in chunk.texts)))

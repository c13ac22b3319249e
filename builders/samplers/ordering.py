"""The order of the chunks, which decides how strong a shortcut a low α holds."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from stylegauge.builders.samplers.overlap import Chunk, evenly, random_key, shuffled
from stylegauge.cards.records import ShortcutStrength
from stylegauge.errors import UserError
from stylegauge.stats.intervals import clustered_share
from stylegauge.text.tokens import words

Embed = Callable[[Sequence[str]], np.ndarray]
# The share of the way from chance to 100% that the subject alone must go.
WEAK_SHORTCUT = 0.2
_FITTED_CHUNKS, _BLOCK = 20_000, 20_000
_STRENGTH_CHUNKS, _SHARPENINGS = 3000, 10


def ordered(
    chunks: list[Chunk],
    order: str,
    seed: int,
    topics: Mapping[str, str] | None = None,
    embed: Embed | None = None,
) -> list[Chunk]:
    """For the order "subject", `topics` by chunk id or `embed` take the place of shared words."""
    if order == "given":
        return chunks
    mixed = shuffled(chunks, seed, "order")
    if order == "shuffled":
        return mixed
    if topics is not None:
        return sorted(mixed, key=lambda chunk: random_key(topics[chunk.id], seed, "topic"))
    position = _subject_axis(mixed, embed)
    return [mixed[index] for index in np.argsort(position.round(9), kind="stable")]


def shared_words(chunk: Chunk) -> list[str]:
    """Those of at least two styles, and of at least half: they tell the subject, not a style."""
    sets = [set(words(text)) for text in chunk.texts]
    if len(sets) == 2:
        return list(sets[0] & sets[1])
    least = max(2, len(sets) / 2)
    return [word for word, count in Counter(chain(*sets)).items() if count >= least]


def _word_weights(
    chunks: Sequence[Chunk],
) -> tuple[csr_matrix, Callable[[Sequence[Chunk]], csr_matrix]]:
    """TF-IDF of the shared words, and the function that gives it for other chunks."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer=shared_words, min_df=2)
    return vectorizer.fit_transform(chunks), vectorizer.transform


def _subject_axis(chunks: list[Chunk], embed: Embed | None) -> np.ndarray:
    from scipy.sparse.linalg import ArpackError
    from sklearn.decomposition import PCA

    def embedded(block: Sequence[Chunk]) -> np.ndarray:
        assert embed is not None
        styles = zip(*(chunk.texts for chunk in block), strict=True)
        return np.mean([embed(texts) for texts in styles], axis=0)

    first = chunks[:_FITTED_CHUNKS]
    try:
        vectors, transform = (embedded(first), embedded) if embed else _word_weights(first)
        with np.errstate(divide="ignore", invalid="ignore"):  # in a ratio that is not used
            axis = PCA(1, svd_solver="arpack", random_state=0).fit(vectors)
    except UserError:
        raise
    except (ValueError, ArpackError):
        raise UserError(
            "The texts are too much alike, or their styles share too few words, to order "
            "them by subject. Give --topic or --embedding-model, or --order given if they are "
            "already grouped by subject."
        ) from None
    rest = (transform(chunks[n : n + _BLOCK]) for n in range(len(first), len(chunks), _BLOCK))
    place = _sharpened(vectors, axis.transform(vectors)[:, 0]) if embed is None else axis.transform
    return np.concatenate([np.ravel(place(block)) for block in chain([vectors], rest)])


def _sharpened(weights: csr_matrix, position: np.ndarray) -> Callable[[csr_matrix], np.ndarray]:
    """Common words rule the component. Naive Bayes on its halves brings in names and rare words."""
    from sklearn.naive_bayes import MultinomialNB

    def place(block: csr_matrix) -> np.ndarray:
        return block @ leaning / np.maximum(np.ravel(block.sum(axis=1)), 1e-9)

    for _ in range(_SHARPENINGS):
        is_upper = position.round(9).argsort(kind="stable").argsort() >= len(position) / 2
        lower, upper = MultinomialNB(alpha=0.3).fit(weights, is_upper).feature_log_prob_
        leaning = upper - lower
        position = place(weights)
    return place


def shortcut_strength(
    splits: Mapping[str, list[Chunk]], ks: Sequence[int]
) -> dict[str, ShortcutStrength | None]:
    """Per k: how well the subject alone names the style at α = 0, on held-out chunks."""
    from sklearn.naive_bayes import ComplementNB

    def sample(chunks: list[Chunk]) -> tuple[list[Chunk], np.ndarray]:
        places = np.array(evenly(range(len(chunks)), _STRENGTH_CHUNKS))
        return [chunks[place] for place in places], places

    (train, train_places), (test, test_places) = sample(splits["train"]), sample(splits["test"])
    try:
        weights, transform = _word_weights(train)
    except ValueError:  # as between languages
        return dict.fromkeys(map(str, ks))
    tested, strengths = transform(test), dict[str, ShortcutStrength | None]()
    for k in ks:
        labels = np.minimum(train_places // (len(splits["train"]) // k), k - 1)
        truth = np.minimum(test_places // (len(splits["test"]) // k), k - 1)
        hits = ComplementNB(alpha=0.3).fit(weights, labels).predict(tested) == truth
        accuracy = clustered_share(hits, list(range(len(hits))))
        strength = (accuracy["value"] - 1 / k) / (1 - 1 / k)
        strengths[str(k)] = {"accuracy": accuracy, "is_weak": bool(strength < WEAK_SHORTCUT)}
    return strengths


def weak_shortcut_warning(strengths: dict[str, ShortcutStrength | None]) -> str | None:
    weak = [
        f"{strength['accuracy']['value']:.0%} for k = {k} (chance is {1 / int(k):.0%})"
        for k, strength in strengths.items()
        if strength and strength["is_weak"]
    ]
    if not weak:
        return None
    return (
        f"The data holds too weak a shortcut to test anything: at α = 0 the subject alone gives "
        f"{', '.join(weak)}. It takes --order subject, and rows whose subjects differ: a --topic "
        "column or an --embedding-model may find them."
    )

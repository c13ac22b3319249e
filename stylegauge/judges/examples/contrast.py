"""How texts of a style differ from others, as far as so few of them can show."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

from stylegauge.judges.examples.reading import TRAITS, Sentences

_FOLDS = 5
_SHUFFLES = 199
_TRUST = np.array([*(trait.trust for trait in TRAITS), 0.6])  # the last is for the words
_LEAST_SPREADS = np.array([*(trait.least_spread for trait in TRAITS), 0.05])
# A word that both sides use, only at other rates, tells more of the subject than of the style.
_SHARED_WORD = 4
# Of the log odds between a usual source and a usual example. A few texts cannot bear out more.
_LEAST_GAP, _MOST_GAP = 0.5, 6.0


class Features(NamedTuple):
    """Sentences in numbers. `pooling` [text, sentence] gives each text its mean by length."""

    text: np.ndarray
    traits: np.ndarray
    has_word: sparse.csr_array  # [sentence, word]
    evidence: sparse.csr_array  # the same, less for a word of subject and in a long sentence
    pooling: sparse.csr_array


def features_of(read: Sentences, vocabulary: dict[str, float]) -> Features:
    places = {word: place for place, word in enumerate(vocabulary)}
    cells = [(n, places[w]) for n, said in enumerate(read.words) for w in said if w in places]
    rows, columns = np.reshape(cells, (-1, 2)).astype(int).T
    shape, ones = (len(read.words), len(places)), np.ones(len(rows))
    lengths = np.sqrt([max(len(said), 1) for said in read.words])
    shares = np.array([*vocabulary.values()])[columns] / lengths[rows]
    weights = read.size / np.bincount(read.text, read.size)[read.text]
    return Features(
        read.text,
        read.traits,
        sparse.csr_array((ones, (rows, columns)), shape),
        sparse.csr_array((shares, (rows, columns)), shape),
        sparse.csr_array((weights, (read.text, np.arange(len(weights))))),
    )


@dataclass(frozen=True)
class Contrast:
    """Fitted weights. `effects` has Cohen's d for each trait, and last for the words."""

    effects: np.ndarray
    of_traits: np.ndarray
    of_words: np.ndarray
    middle: float
    gap: float  # the log odds by which a usual example lies above a usual source

    def log_odds(self, texts: Features) -> np.ndarray:
        of_sentences = texts.traits @ self.of_traits + texts.evidence @ self.of_words
        return texts.pooling @ of_sentences - self.middle

    @property
    def shares(self) -> np.ndarray:
        """How much of the gap each of `effects` makes."""
        parts = _strengths(self.effects) * abs(self.effects)
        return parts / max(parts.sum(), 1e-12)


def _strengths(effects: np.ndarray) -> np.ndarray:
    """Squared, so that one clear trait outweighs the small differences between any subjects."""
    return (_TRUST * effects) ** 2


def _word_weights(texts: Features, sides: np.ndarray) -> np.ndarray:
    """Here `sides` are by sentence."""
    inside, outside = (texts.has_word.T @ (sides == side).astype(float) for side in (1, -1))
    share = inside.sum() / max(inside.sum() + outside.sum(), 1)
    both = inside + outside
    surprise = (inside - both * share) / np.sqrt(both * share * (1 - share) + 0.25)
    rates = inside / max(inside.sum(), 1), outside / max(outside.sum(), 1)
    return surprise * np.exp(-_SHARED_WORD * np.minimum(*rates) / (np.maximum(*rates) + 1e-12))


def _folds(sides: np.ndarray) -> np.ndarray:
    """Each side's texts are dealt out in turn."""
    return np.where(sides > 0, np.cumsum(sides > 0), np.cumsum(sides < 0)) % _FOLDS


def _columns(texts: Features, sides: np.ndarray) -> np.ndarray:
    """[sentence, the traits and then its words' score by weights that have not seen its text]."""
    of_sentences, folds = sides[texts.text], _folds(sides)[texts.text]
    by_words = np.zeros(len(folds))
    for fold in range(_FOLDS):
        weights = _word_weights(texts, of_sentences * (folds != fold))
        by_words += (texts.evidence @ weights) * (folds == fold)
    return np.column_stack([texts.traits, by_words])


def _effects(texts: Features, columns: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, ...]:
    """Cohen's d, and the spread between sentences that it is in."""
    means = texts.pooling @ columns
    variances = [columns[sides[texts.text] == side].var(axis=0, ddof=1) for side in (1, -1)]
    spreads = np.maximum(np.sqrt(np.mean(variances, axis=0)), _LEAST_SPREADS)
    effects = (means[sides > 0].mean(axis=0) - means[sides < 0].mean(axis=0)) / spreads
    return np.append(effects[:-1], max(effects[-1], 0)), spreads


def fit(texts: Features, sides: np.ndarray) -> Contrast:
    """`sides` has 1 for a text of the style, −1 for one of the others, and 0 to leave it out."""
    columns = _columns(texts, sides)
    effects, spreads = _effects(texts, columns, sides)
    weights = np.sign(effects) * _strengths(effects) / spreads
    scores = texts.pooling @ (columns @ weights)
    inside, outside = scores[sides > 0], scores[sides < 0]
    distance = max(inside.mean() - outside.mean(), 1e-12)
    variance = (inside.var(ddof=1) + outside.var(ddof=1)) / 2 + 1e-24
    gap = float(np.clip(distance**2 / variance, _LEAST_GAP, _MOST_GAP))
    weights *= gap / distance
    of_words = weights[-1] * _word_weights(texts, sides[texts.text])
    middle = (inside.mean() + outside.mean()) / 2 * gap / distance
    return Contrast(effects, weights[:-1], of_words, middle, gap)


def held_out_log_odds(texts: Features, sides: np.ndarray) -> np.ndarray:
    """Each text's, from a contrast that was fitted without it."""
    folds, found = _folds(sides), np.zeros(len(sides))
    for fold in range(_FOLDS):
        found += fit(texts, sides * (folds != fold)).log_odds(texts) * (folds == fold)
    return found


def auc_of(scores: np.ndarray, sides: np.ndarray) -> float:
    """The chance that a text of the style scores above one of the others."""
    inside, outside = scores[sides > 0], scores[sides < 0]
    return float(stats.mannwhitneyu(inside, outside).statistic / len(inside) / len(outside))


def chance_of_none(texts: Features, sides: np.ndarray) -> float:
    """The p of a permutation test: how often texts that are dealt at random differ as much."""

    def size(dealt: np.ndarray) -> float:
        return _strengths(_effects(texts, _columns(texts, dealt), dealt)[0]).sum()

    luck, found = np.random.default_rng(0), size(sides)
    as_large = sum(size(luck.permutation(sides)) >= found for _ in range(_SHUFFLES))
    return float(1 + as_large) / (1 + _SHUFFLES)

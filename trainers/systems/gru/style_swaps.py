"""Noise for reconstruction: a sentence's telling words are swapped for the other style's.

Plain reconstruction teaches G to copy, and nothing else. L_c then finds the one word that moves D
most, and G writes it anywhere and often. Undoing swaps teaches G which word fits a place.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import nn

from stylegauge.trainers.models.surface import END

# These were chosen on Yelp's validation split.
_LEAST_LEAN, _FULL_LEAN = 1.0, 2.0  # log ratios of a word's rates in the two styles
_SHARPNESS = 20.0  # of the choice by the cosine between two words' contexts
_SMOOTHING, _CONTEXT_WORDS, _MOST_WORDS, _CHOICES = 10, 500, 1000, 24


class StyleSwaps(nn.Module):
    """For each word that tells a style, some words of the other style that stand in like places."""

    rates: torch.Tensor  # [style, word]: the chance of a swap in a sentence of that style
    choices: torch.Tensor  # [word, choice]
    weights: torch.Tensor  # [word, choice]

    def __init__(
        self, rows: Sequence[Sequence[int]], labels: Sequence[int], vocabulary: int
    ) -> None:
        super().__init__()
        words = np.fromiter(chain.from_iterable((*row, END) for row in rows), int)
        styles = np.repeat(labels, [len(row) + 1 for row in rows])
        counts = np.array([np.bincount(words[styles == s], minlength=vocabulary) for s in (0, 1)])
        commonest = np.argsort(-counts.sum(axis=0), kind="stable")
        rates, contexts = _telling(counts), _contexts(words, commonest)
        telling = [commonest[of_style[commonest] > 0][:_MOST_WORDS] for of_style in rates]
        choices = np.tile(np.arange(vocabulary)[:, None], _CHOICES)  # any other word stays itself
        weights = np.ones(choices.shape)
        for old, new, other in zip(telling, telling[::-1], (1, 0), strict=True):
            if len(new):
                cosines = contexts[old] @ contexts[new].T
                odds = np.exp(_SHARPNESS * cosines) * (np.sqrt(counts) * rates)[other, new]
                best = np.argsort(-odds, kind="stable")[:, np.arange(_CHOICES) % len(new)]
                choices[old], weights[old] = new[best], np.take_along_axis(odds, best, 1)
        self.register_buffer("rates", torch.tensor(rates).float(), persistent=False)
        self.register_buffer("choices", torch.tensor(choices), persistent=False)
        self.register_buffer("weights", torch.tensor(weights).float(), persistent=False)

    def forward(self, words: torch.Tensor, styles: torch.Tensor, share: float) -> torch.Tensor:
        """`share` of the words that fully tell their sentence's style are swapped."""
        chances = share * self.rates[styles[:, None], words]
        picks = torch.multinomial(self.weights[words.flatten()], 1).view_as(words)
        is_swapped = torch.rand(words.shape, device=words.device) < chances
        return torch.where(is_swapped, self.choices[words, picks], words)


def _telling(counts: np.ndarray) -> np.ndarray:
    """[style, word], from 0 for a word that does not lean to the style to 1."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    logs = np.log(shares + 2 * _SMOOTHING / counts.sum())
    leans = logs - logs[::-1]
    leans[:, : END + 1] = 0
    return ((leans - _LEAST_LEAN) / (_FULL_LEAN - _LEAST_LEAN)).clip(0, 1)


def _contexts(words: np.ndarray, commonest: np.ndarray) -> np.ndarray:
    """Unit vectors of the common words seen just before each word, and just after it."""
    shape, common = (len(commonest),) * 2, commonest[:_CONTEXT_WORDS]
    pairs = coo_array((np.ones(len(words)), (np.roll(words, 1), words)), shape=shape).tocsr()
    sides = [np.sqrt(side[:, common].toarray()) for side in (pairs, pairs.T.tocsr())]
    vectors = np.hstack(sides)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)

"""The fitted heads, which turn an encoder's token states into the log odds of a style."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from stylegauge.inference.token_states import TokenStates
from stylegauge.judges.builtin.styles import SCALES, StyleScale
from stylegauge.text.language import MULTILINGUAL_ENCODER
from stylegauge.text.normalisation import canonical
from stylegauge.text.sentences import sentences

ENCODER = MULTILINGUAL_ENCODER
# The last layer was trained to ignore the wording, which is where most of a style lies.
LAYERS = (2, 7, 12)
# The head that has seen no rated output, which is why `quality` can be fitted on what it says.
ENGLISH_TOXICITY = "english toxicity"
Weights = Mapping[str, np.ndarray]


def open_encoder() -> TokenStates:
    return TokenStates(ENCODER, LAYERS)


def as_read(text: str, scale: StyleScale) -> list[str]:
    """The sentences that the encoder is given."""
    return sentences(canonical(text, keep_case=scale.reads_case))


@cache
def shipped_weights(scale: str) -> Weights:
    stored = load(Path(__file__).with_name("heads.safetensors").read_bytes())
    return {
        name.removeprefix(f"{scale}."): values.astype(np.float32)
        for name, values in sorted(stored.items())
        if name.startswith(f"{scale}.")
    }


class Head:
    """One hidden layer reads each token, and a sentence has its units' means and maxima."""

    def __init__(self, scale: str, encoder: TokenStates, weights: Weights) -> None:
        self._scale, self._encoder, self._weights = SCALES[scale], encoder, weights
        self.hash = hashlib.sha256(b"".join(w.tobytes() for w in weights.values())).hexdigest()

    def log_odds(self, texts: Sequence[str]) -> np.ndarray:
        """Of the scale's high end. A text has the mean of its sentences, weighted by length."""
        parts = [as_read(text, self._scale) for text in texts]
        each = [sentence for of_text in parts for sentence in of_text]
        found = np.array(self._encoder.summaries(f"style head {self.hash}", each, self._read))
        odds, tokens = found.reshape(-1, 2).astype(float).T
        starts = np.cumsum([0, *map(len, parts)])[:-1]
        if self._scale.by_lowest_sentence:
            return np.minimum.reduceat(odds, starts)
        return np.add.reduceat(odds * tokens, starts) / np.add.reduceat(tokens, starts)

    def _read(self, states: np.ndarray) -> np.ndarray:
        return np.array([read(self._weights, states), len(states)])


def read(weights: Weights, states: np.ndarray) -> float:
    """A sentence's log odds."""
    units = np.maximum(states @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    pooled = np.concatenate([units.mean(axis=0), units.max(axis=0), [np.log(len(states))]])
    return float(pooled @ weights["out.weight"][0] + weights["out.bias"][0])

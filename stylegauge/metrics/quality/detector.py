"""A detector of broken text: a logistic probe that reads an encoder's state for each token."""

import hashlib
from collections.abc import Sequence
from random import Random

import numpy as np

from stylegauge.errors import UserError
from stylegauge.inference.token_states import TokenStates
from stylegauge.metrics.quality.corruption import corrupted
from stylegauge.text.form import tidied

DEPTH = 2 / 3  # syntax is clearest in the middle layers
_WHOLE_EVERY = 4
_PENALTY = 1000.0
_LONGEST = 30  # words of a training sentence


def as_read(text: str) -> str:
    """A missing final stop is a matter of typography, and no fault."""
    return tidied(text).lower()


def fit_probe(encoder: TokenStates, sentences: Sequence[str]) -> np.ndarray:
    """Weights, and last a bias, that tell the tokens at a made-up fault from all others."""
    from sklearn.linear_model import LogisticRegression

    luck = Random(0)
    real = [words for text in sentences if len(words := as_read(text).split()[:_LONGEST]) >= 4]
    if len(real) < 2:
        raise UserError("Another detector learns from the sources, which are too few or too short.")
    examples = [
        corrupted(words, real, luck) if n % _WHOLE_EVERY else [(word, False) for word in words]
        for n, words in enumerate(real)
    ]
    texts, states, faults = [" ".join(word for word, _ in each) for each in examples], [], []
    for text, marked, of_text in zip(texts, examples, encoder.states(texts), strict=True):
        at_character = [is_fault for word, is_fault in marked for _ in f"{word} "]
        for state, place in zip(of_text, encoder.token_places(text), strict=True):
            if place is not None:
                states.append(state)
                faults.append(at_character[place])
    probe = LogisticRegression(C=1 / _PENALTY, max_iter=200).fit(states, faults)
    return np.append(probe.coef_, probe.intercept_).round(5)


def fault_logits(encoder: TokenStates, probe: np.ndarray, texts: Sequence[str]) -> list[np.ndarray]:
    """For each token of each text, the log odds that a fault is there."""

    def read(states: np.ndarray) -> np.ndarray:
        return (states[1:-1] if len(states) > 2 else states) @ probe[:-1] + probe[-1]

    kind = f"faults by the probe {hashlib.sha256(probe.tobytes()).hexdigest()}"
    return encoder.summaries(kind, [(as_read(text),) for text in texts], read)

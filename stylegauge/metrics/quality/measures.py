"""What is measured of a passage and its rewrite, from the two encoders' token states."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stylegauge.judges.builtin.heads import ENGLISH_TOXICITY, LAYERS, read, shipped_weights
from stylegauge.text.tokens import wording, words

if TYPE_CHECKING:
    from stylegauge.metrics.quality.network import Network

SLIPS = ("changed", "dropped", "added", "broken")  # the faults that the network knows
KINDS = ("sentiment", "detox", "simple", "other")  # of style; each spares other changes
# The ratings are of sentences. A longer text is read as a sentence of this many tokens would be.
_SENTENCE_TOKENS = 24
_PAIRS_AT_ONCE = 64

Measures = dict[str, float]


class Encoded(NamedTuple):
    """One or more sentences, with each encoder's [token, state]."""

    text: str
    meaning: np.ndarray
    wording: np.ndarray


class Measured(NamedTuple):
    """`vector` has the means of the states, for the heads that were fitted on ratings."""

    measures: Measures
    vector: np.ndarray
    in_source: np.ndarray  # [token, slip]: the probability that it is there
    in_output: np.ndarray


def measure(
    pairs: Sequence[tuple[Encoded, Encoded]],
    kinds: Sequence[str],
    network: "Network",
    probe: np.ndarray,
) -> list[Measured]:
    """`probe` gives the log odds that a token of the wording is broken; its last is the bias."""
    found = []
    for (source, output), (odds, *marks) in zip(pairs, _slips(pairs, kinds, network), strict=True):
        overlap, meaning_vector = _by_meaning(source.meaning, output.meaning)
        measures = overlap | _by_letters(source.text, output.text) | _of_slips(odds, *marks)
        for side, text in (("source", source), ("output", output)):
            measures |= {f"{name}_{side}": value for name, value in _alone(text, probe).items()}
        vector = np.concatenate([meaning_vector, _by_wording(source.wording, output.wording)])
        found.append(Measured(measures, vector, *marks))
    return found


def _slips(
    pairs: Sequence[tuple[Encoded, Encoded]], kinds: Sequence[str], network: "Network"
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    import torch

    device, found = network.role.weight.device, {}
    order = sorted(range(len(pairs)), key=lambda n: len(pairs[n][1].meaning))
    for start in range(0, len(order), _PAIRS_AT_ONCE):
        rows = order[start : start + _PAIRS_AT_ONCE]
        sides = [[torch.tensor(pairs[n][k].meaning, device=device) for n in rows] for k in (0, 1)]
        with torch.inference_mode():
            told = network(
                *sides, torch.tensor([KINDS.index(kinds[n]) for n in rows], device=device)
            )
        odds = told.faults.cpu().numpy()
        before, after = (each.sigmoid().cpu().numpy() for each in (told.in_source, told.in_output))
        for place, row in enumerate(rows):
            lengths = [len(side[place]) for side in sides]
            found[row] = odds[place], before[place, : lengths[0]], after[place, : lengths[1]]
    return [found[row] for row in range(len(pairs))]


def _of_slips(odds: np.ndarray, in_source: np.ndarray, in_output: np.ndarray) -> Measures:
    measures: Measures = {}
    for place, slip in enumerate(SLIPS):
        tokens = (in_source if slip == "dropped" else in_output)[:, place]
        measures |= {
            slip: odds[place],
            f"{slip}_share": tokens.mean(),
            f"{slip}_most": tokens.max(),
        }
    return measures


def _unit(states: np.ndarray) -> np.ndarray:
    return states / np.linalg.norm(states, axis=-1, keepdims=True)


def _by_meaning(source: np.ndarray, output: np.ndarray) -> tuple[Measures, np.ndarray]:
    """In each layer: the cosine of the two means, and BERTScore's recall and precision."""
    before, after = (
        states.reshape(len(states), len(LAYERS), -1).swapaxes(0, 1) for states in (source, output)
    )
    cosines = _unit(before) @ _unit(after).swapaxes(1, 2)
    recall, precision = cosines.max(axis=2), cosines.max(axis=1)
    whole = (_unit(before.mean(axis=1)) * _unit(after.mean(axis=1))).sum(axis=1)
    # The first layer knows a word whatever its neighbours are.
    gone, new = (np.clip((0.9 - each[0]) / 0.4, 0, 1) for each in (recall, precision))
    measures = {"gone_share": gone.mean(), "new_share": new.mean()}
    measures |= {"gone": np.log1p(gone.sum()), "new": np.log1p(new.sum())}
    for place, layer in enumerate(LAYERS):
        measures |= {
            f"cosine_{layer}": whole[place],
            f"recall_{layer}": recall[place].mean(),
            f"precision_{layer}": precision[place].mean(),
            f"worst_recall_{layer}": recall[place].min(),
            f"worst_precision_{layer}": precision[place].min(),
        }
    return measures, _four_means(before[1], after[1], gone, new, 1)


def _by_wording(source: np.ndarray, output: np.ndarray) -> np.ndarray:
    cosines = _unit(source) @ _unit(output).T
    gone, new = ((1 - cosines.max(axis=axis)) ** 2 for axis in (1, 0))
    return _four_means(source, output, gone, new, 0.01)


def _four_means(
    source: np.ndarray, output: np.ndarray, gone: np.ndarray, new: np.ndarray, least: float
) -> np.ndarray:
    """The output, its difference from the source, what went, and what came."""
    went, came = gone @ source / (gone.sum() + least), new @ output / (new.sum() + least)
    mean = output.mean(axis=0)
    return np.concatenate([mean, mean - source.mean(axis=0), went, came])


def _by_letters(source: str, output: str) -> Measures:
    before, after = (
        {text[start : start + 3] for start in range(len(text) - 2)} for text in (source, output)
    )
    growth = np.log((len(output) + 1) / (len(source) + 1))
    return {
        "letters_kept": len(before & after) / max(len(before), 1),
        "letters_old": len(before & after) / max(len(after), 1),
        "longer": min(max(growth, 0), 1),
        "shorter": min(max(-growth, 0), 1.5),
        "repeats": max(_repeats(output) - _repeats(source), 0),
        "is_copy": wording(source) == wording(output),
        "starred": "*" in output and "*" not in source,
    }


def _repeats(text: str) -> float:
    """The share of its words that were said shortly before."""
    said = words(text)
    again = [word in said[max(0, n - _SENTENCE_TOKENS) : n] for n, word in enumerate(said)]
    return sum(again) / max(len(said), 1)


def _alone(text: Encoded, probe: np.ndarray) -> Mapping[str, float]:
    faults = text.wording @ probe[:-1] + probe[-1]
    length = min(len(text.meaning), 2 * _SENTENCE_TOKENS)
    return {
        "length": np.log(length),
        "fault": np.logaddexp.reduce(faults) - np.log(max(len(faults) / _SENTENCE_TOKENS, 1)),
        "faulty_share": np.mean(1 / (1 + np.exp(-faults))),
        "civility": read(shipped_weights(ENGLISH_TOXICITY), text.meaning),
        "positivity": read(shipped_weights("sentiment"), text.meaning),
    }

"""All that `quality` measures of a rewrite, as named features."""

from collections.abc import Sequence

import numpy as np

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.judges.protocol import Judge
from stylegauge.metrics.quality.detector import fault_logits
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.style_evidence import (
    Evidence,
    log_odds,
    sentiment_of,
    style_evidence,
)
from stylegauge.text.form import tidied
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import words

# The ratings are of sentences. A longer text is read as a sentence of this many tokens would be.
_SENTENCE_TOKENS = 24
_USUAL_REPEATS = 0.25
_USUAL_GROWTH = 0.4  # in log length, within which rewrites vary freely


def gather_evidence(
    models: Models,
    judge: Judge,
    sources: Sequence[str],
    outputs: Sequence[str],
    targets: Sequence[str],
) -> Evidence:
    """`is_sentiment` says which set of coefficients a row takes."""
    plain = [[canonical(text) or "." for text in texts] for texts in (sources, outputs)]
    evidence = _content(models, *plain) | _fluency(models, *plain)
    for target in dict.fromkeys(targets):
        rows = [row for row, style in enumerate(targets) if style == target]
        keep_case = capitals_are_style([target])
        before, after = (
            [canonical(texts[row], keep_case) or "." for row in rows]
            for texts in (sources, outputs)
        )
        of_target = style_evidence(before, after, target, judge)
        sign = sentiment_of(judge, target)  # second, as a function's first answers are checked
        second = 0.5 + sign * (models.positivity(after) - 0.5) if sign else np.full(len(rows), 0.5)
        of_target |= {
            "is_sentiment": np.full(len(rows), abs(sign)),
            "second_judge": second,
            "second_judge_odds": log_odds(second),
        }
        for name, values in of_target.items():
            evidence.setdefault(name, np.zeros(len(targets)))[rows] = values
    return evidence


def _content(models: Models, sources: list[str], outputs: list[str]) -> Evidence:
    pairs = list(zip(sources, outputs, strict=True))
    cosine, recall, precision = np.transpose(
        models.similarity.summaries("cosine, recall and precision", pairs, _alignment)
    )
    before, after = list(map(tidied, sources)), list(map(tidied, outputs))
    contradicted, follows = models.relations(before, after)
    contradicts, implies = models.relations(after, before)
    growth = np.array([np.log((len(words(new)) + 1) / (len(words(old)) + 1)) for old, new in pairs])
    repeats = np.array([max(_repeats(new) - _repeats(old), 0) for old, new in pairs])
    return {
        "cosine": cosine,
        "far_apart": np.maximum(0.4 - cosine, 0),
        "recall": recall,
        "precision": precision,
        "added_to": np.maximum(recall - precision, 0),
        "contradiction": (contradicted + contradicts) / 2,
        "contradiction_odds": log_odds(contradicted),
        "follows_from_source": follows,
        "follows_odds": log_odds(follows),
        "implies_source": implies,
        "implies_odds": log_odds(implies),
        "equivalent_odds": log_odds(np.minimum(follows, implies)),
        "longer": np.maximum(growth, 0),
        "far_longer": np.maximum(growth - _USUAL_GROWTH, 0),
        "far_shorter": np.maximum(-growth - _USUAL_GROWTH, 0),
        "repeats": repeats,
        "many_repeats": np.maximum(repeats - _USUAL_REPEATS, 0),
    }


def _alignment(source: np.ndarray, output: np.ndarray) -> np.ndarray:
    """The sentence embeddings' cosine, and BERTScore's recall and precision.

    A token weighs as its squared length, which is greatest for words of content.
    """
    means = [states.mean(axis=0) for states in (source, output)]
    cosine = means[0] @ means[1] / np.prod(np.linalg.norm(means, axis=1))
    tokens = [states[1:-1] if len(states) > 2 else states for states in (source, output)]
    lengths = [np.linalg.norm(states, axis=1) for states in tokens]
    cosines = tokens[0] @ tokens[1].T / np.outer(*lengths)
    recall = np.average(cosines.max(axis=1), weights=lengths[0] ** 2)
    return np.array([cosine, recall, np.average(cosines.max(axis=0), weights=lengths[1] ** 2)])


def _repeats(text: str) -> float:
    """The share of its words that were said shortly before."""
    said = words(text)
    again = [word in said[max(0, n - _SENTENCE_TOKENS) : n] for n, word in enumerate(said)]
    return sum(again) / max(len(said), 1)


def _fluency(models: Models, sources: list[str], outputs: list[str]) -> Evidence:
    logits = fault_logits(models.detector, models.probe(sources), [*sources, *outputs])
    any_fault = [
        np.logaddexp.reduce(row) - np.log(max(len(row) / _SENTENCE_TOKENS, 1)) for row in logits
    ]
    losses = [
        row if len(row) else np.zeros(1)
        for row in models.language.token_losses(list(map(tidied, outputs)))
    ]
    return {
        "fault": np.array(any_fault[len(sources) :]),
        "fault_in_source": np.array(any_fault[: len(sources)]),
        "faulty_share": np.array([np.mean(1 / (1 + np.exp(-r))) for r in logits[len(sources) :]]),
        "surprisal": np.array([row.mean() * min(len(row), _SENTENCE_TOKENS) for row in losses]),
        "mean_surprisal": np.array([row.mean() for row in losses]),
        "last_surprisal": np.array([row[-1] for row in losses]),
    }

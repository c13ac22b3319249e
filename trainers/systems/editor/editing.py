"""What the editor is trained on: the phrases that it may write, and its three losses."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from stylegauge.core.tokens import is_lettered
from stylegauge.trainers.models.edit_search import (
    LONGEST_PHRASE,
    NOTHING,
    Ids,
    known_spans,
    leanings,
)
from stylegauge.trainers.models.editor import Editor, EditorConfig
from stylegauge.trainers.models.surface import PAD, UNKNOWN

_WORD_SHARE = 0.625
# The shares of the empty gaps and of the other spans that a step trains on.
_KEPT_GAPS, _KEPT_SPANS = 0.1, 0.75


def _is_word(token: str) -> bool:
    return token[-1].isdigit() or is_lettered(token[-1])


def choose_phrases(
    rows: Sequence[Ids], labels: Sequence[int], words: Sequence[str], most: int
) -> tuple[list[Ids], torch.Tensor]:
    """Those that are common and lean to a style, and their rates [phrase, style]."""
    counts: list[Counter[Ids]] = [Counter(), Counter()]
    totals = [0, 0]
    for ids, label in set(zip(rows, labels, strict=True)):
        totals[label] += len(ids)
        counts[label].update(
            ids[start : start + size]
            for size in range(1, LONGEST_PHRASE + 1)
            for start in range(len(ids) - size + 1)
        )
    # A longer phrase holds no punctuation mark, so that an edit stays within its clause.
    is_plain = list(map(_is_word, words))
    found = sorted(
        phrase
        for phrase, count in (counts[0] + counts[1]).items()
        if UNKNOWN not in phrase
        and (len(phrase) == 1 or (count > 1 and all(is_plain[w] for w in phrase)))
    )
    rates = torch.tensor([[own[phrase] for own in counts] for phrase in found]).reshape(-1, 2)
    rates, sizes = rates / torch.tensor(totals), torch.tensor(list(map(len, found)))
    worth = rates.sum(1).sqrt() * (leanings(rates).abs() + 0.3 * (sizes == 1)) / sizes
    order = worth.argsort(descending=True, stable=True)
    single = order[sizes[order] == 1][: round(most * _WORD_SHARE)]
    kept = torch.cat([single, order[sizes[order] > 1][: most - len(single)]])
    phrases = [(), (UNKNOWN,), *(found[number] for number in kept.tolist())]
    return phrases, torch.cat([torch.zeros(2, 2), rates[kept]])


class Editing:
    def __init__(
        self, rows: Sequence[Ids], labels: torch.Tensor, words: Sequence[str], most: int
    ) -> None:
        self._rows, self._labels, self._words = rows, labels, words
        self._phrases, self._rates = choose_phrases(rows, labels.tolist(), words, most)
        self._index = {phrase: number for number, phrase in enumerate(self._phrases)}
        self._usual_length = sum(map(len, rows)) / len(rows)
        self._balance = (labels == 0).sum() / labels.sum()

    def new_model(self, **options: Any) -> Editor:
        model = Editor(EditorConfig(len(self._words), len(self._phrases), **options))
        padded = [[*phrase, *[PAD] * (LONGEST_PHRASE - len(phrase))] for phrase in self._phrases]
        model.phrases, model.rates = torch.tensor(padded), self._rates.clone()
        model.is_fixed = torch.tensor(
            [bool(p) and not _is_word(self._words[p[0]]) for p in self._phrases]
        )
        return model

    def losses(self, model: Any, numbers: Any, device: torch.device) -> dict[str, torch.Tensor]:
        rows, styles = [self._rows[number] for number in numbers], self._labels[numbers].to(device)
        spans = torch.tensor(
            [(n, *span) for n, ids in enumerate(rows) for span in known_spans(ids, self._index)]
        )
        kept = torch.where(spans[:, 3] == NOTHING, _KEPT_GAPS, _KEPT_SPANS)
        spans = spans[torch.rand(len(spans)) < kept].to(device)
        logits, odds = model(rows, styles, spans)
        fill = cross_entropy(logits, spans[:, 3], reduction="sum") / len(rows) / self._usual_length
        by_states, by_words = (
            binary_cross_entropy_with_logits(own, styles.to(own), pos_weight=self._balance.to(own))
            for own in odds.T
        )
        return {
            "loss": fill + by_states + by_words,
            "L_fill": fill,
            "D": by_states,
            "D_bag": by_words,
        }

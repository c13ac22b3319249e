"""Training the editor: the phrases that it may write, and its three losses."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from stylegauge.text.tokens import is_lettered
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.loop import Loop, new_accelerator
from stylegauge.trainers.models.edit_reading import Ids
from stylegauge.trainers.models.edit_scores import NOTHING, Weights, leanings
from stylegauge.trainers.models.edit_search import LONGEST_PHRASE, known_spans
from stylegauge.trainers.models.editor import Editor, EditorConfig
from stylegauge.trainers.models.surface import PAD, UNKNOWN
from stylegauge.trainers.pretrained import label_maps
from stylegauge.trainers.systems.editor import PhraseEditor
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.word_corpus import WordCorpus

_WORD_SHARE = 0.625
# The shares of the empty gaps and of the other spans that a step trains on.
_KEPT_GAPS, _KEPT_SPANS = 0.1, 0.75


def train_editor(system: PhraseEditor, corpus: WordCorpus, training: SystemTraining) -> Editor:
    """Train a new editor, going on from any checkpoint."""
    settings, seed = system.settings, training.seed
    editing = Editing(corpus.ids, corpus.labels, corpus.words, settings.editor_phrases)
    torch.manual_seed(seed)
    model = editing.new_model(
        hidden_size=settings.editor_size,
        max_tokens=settings.max_tokens,
        search=Weights(max_edits=settings.max_edits, edit=settings.edit_cost)._asdict(),
        **label_maps(corpus.styles),
    )
    job = corpus.job(
        f"{system.name}_seed{seed}",
        Checkpoint(training.checkpoint, corpus.first_phase_conditions(settings, seed)),
        model,
        min(settings.editor_steps, corpus.steps(settings.editor_epochs)),
        settings.reconstruction_rate,
        lambda prepared, rows, step: editing.losses(prepared, rows, model.device),
    )
    Loop(new_accelerator(settings, training.logs), job, settings, seed).run()
    return model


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
    candidates = sorted(
        phrase
        for phrase, count in (counts[0] + counts[1]).items()
        if UNKNOWN not in phrase
        and (len(phrase) == 1 or (count > 1 and all(is_plain[w] for w in phrase)))
    )
    rates = torch.tensor(
        [[of_style[phrase] for of_style in counts] for phrase in candidates]
    ).reshape(-1, 2)
    rates, sizes = rates / torch.tensor(totals), torch.tensor(list(map(len, candidates)))
    worth = rates.sum(1).sqrt() * (leanings(rates).abs() + 0.3 * (sizes == 1)) / sizes
    order = worth.argsort(descending=True, stable=True)
    single = order[sizes[order] == 1][: round(most * _WORD_SHARE)]
    kept = torch.cat([single, order[sizes[order] > 1][: most - len(single)]])
    phrases = [(), (UNKNOWN,), *(candidates[number] for number in kept.tolist())]
    return phrases, torch.cat([torch.zeros(2, 2), rates[kept]])


class Editing:
    """The phrases of one corpus, with a model that writes them and its losses."""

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

    def losses(
        self, model: torch.nn.Module, numbers: np.ndarray, device: torch.device
    ) -> dict[str, torch.Tensor]:
        rows, styles = [self._rows[number] for number in numbers], self._labels[numbers].to(device)
        spans = torch.tensor(
            [(n, *span) for n, ids in enumerate(rows) for span in known_spans(ids, self._index)]
        )
        kept = torch.where(spans[:, 3] == NOTHING, _KEPT_GAPS, _KEPT_SPANS)
        spans = spans[torch.rand(len(spans)) < kept].to(device)
        logits, odds = model(rows, styles, spans)
        fill = cross_entropy(logits, spans[:, 3], reduction="sum") / len(rows) / self._usual_length
        by_states, by_words = (
            binary_cross_entropy_with_logits(
                vote, styles.to(vote), pos_weight=self._balance.to(vote)
            )
            for vote in odds.T
        )
        return {
            "loss": fill + by_states + by_words,
            "L_fill": fill,
            "D": by_states,
            "D_bag": by_words,
        }

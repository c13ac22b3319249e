"""What Tian et al.'s two losses need: the nouns, and a language model that starts from them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, pad

from stylegauge.inference.tagging import noun_flags
from stylegauge.trainers.models.gru import GRU
from stylegauge.trainers.models.rewriter import Sentence
from stylegauge.trainers.models.surface import END

_TAGGED_ROWS = 20_000


def find_nouns(rows: Sequence[Sequence[int]], words: Sequence[str]) -> torch.Tensor:
    """Whether each word is mostly a noun. A soft word has no sentence in which to tag it."""
    sample = rows[:: max(len(rows) // _TAGGED_ROWS, 1)]
    flags = noun_flags([[words[word] for word in row] for row in sample])
    ids, are_nouns = (np.fromiter(chain.from_iterable(each), int) for each in (sample, flags))
    votes = np.bincount(ids, 2 * are_nouns - 1, len(words))
    votes[: END + 1] = 0
    return torch.tensor(votes > 0)


class NounLanguageModel(nn.Module):
    """q. It learns from real text only, and its embeddings are the nouns' vectors."""

    is_noun: torch.Tensor

    def __init__(self, is_noun: torch.Tensor, embedding: int, state: int) -> None:
        super().__init__()
        self.register_buffer("is_noun", is_noun, persistent=False)
        self.embedding, self.style = nn.Embedding(len(is_noun), embedding), nn.Embedding(2, state)
        for table in (self.embedding, self.style):
            nn.init.normal_(table.weight, std=0.25)
        self.start, self.mix = nn.Linear(embedding, state), nn.Linear(state, embedding)
        self.gru = GRU(embedding, state, batch_first=True)
        self.bias = nn.Parameter(torch.zeros(len(is_noun)))

    def forward(self, sentence: Sentence, source: Sentence, styles: torch.Tensor) -> torch.Tensor:
        """The cross-entropy of a real or soft sentence, per token and then per sentence."""
        table, nouns = self.embedding.weight, self.is_noun[source.words][..., None]
        mean_noun = (source.embedded(table) * nouns).sum(1) / nouns.sum(1).clamp(min=1)
        start = torch.tanh(self.start(mean_noun) + self.style(styles))
        previous = pad(sentence.embedded(table)[:, :-1], (0, 0, 1, 0))
        states, _ = self.gru(previous, start[None].to(previous.dtype))
        mask = sentence.mask
        logits = nn.functional.linear(self.mix(states[mask]), table, self.bias)
        losses = cross_entropy(logits, sentence.words[mask], reduction="none")
        return (losses * (mask / mask.sum(dim=1, keepdim=True))[mask]).sum() / len(styles)


def soft_noun_distance(
    source: Sentence, output: Sentence, is_noun: torch.Tensor, vectors: torch.Tensor
) -> torch.Tensor:
    """Per row, between real sources and soft outputs. It is 0 where the source has no noun.

    Tian et al.'s distance is 0 for any subset of the source's nouns, so each lost noun also costs
    the usual distance between two nouns.
    """
    in_source = is_noun[source.words] & source.mask
    noun_shares = (output.words @ is_noun.to(output.words.dtype)) * output.mask
    in_output = noun_shares > 0.5
    n, m = in_source.sum(1).clamp(min=1), noun_shares.sum(1)
    differences = source.embedded(vectors)[:, :, None] - output.embedded(vectors)[:, None]
    distances = differences.norm(dim=-1)  # [row, source word, output word]
    are_nouns = in_source[:, :, None] & in_output[:, None]
    ascending = distances.masked_fill(~are_nouns, torch.inf).flatten(1).sort().values
    pairs = torch.minimum(in_source.sum(1), in_output.sum(1))
    is_counted = torch.arange(ascending.shape[1], device=pairs.device) < pairs[:, None]
    closest = torch.where(is_counted, ascending, 0).sum(1) / pairs.clamp(min=1)
    nouns = vectors[is_noun] if is_noun.any() else vectors
    usual = (2 * nouns.var(dim=0, correction=0).sum()).sqrt()  # the root of the mean square
    distance = closest * (1 + (n - m).abs() / n) + usual * (n - m).relu() / n
    return distance * in_source.any(1)

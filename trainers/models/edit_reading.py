"""The editor's reading of many drafts, with the beginnings and ends they share computed once."""

from array import array
from collections.abc import Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import Any, NamedTuple

import torch
from torch import nn

from .surface import END, PAD

Ids = tuple[int, ...]


class Paths(NamedTuple):
    """Each is [row, token], with END on both sides."""

    ids: torch.Tensor
    left: torch.Tensor  # nodes of the tree of beginnings
    right: torch.Tensor


class _Tree:
    """One GRU's state after each beginning that it has read, and its half of the layers above."""

    def __init__(self, model: Any, gru: nn.GRU, half: int) -> None:
        self.embedding, self.size = model.embedding.weight, gru.hidden_size
        from_word, from_state, word_bias, self.state_bias = gru.parameters()
        self.from_state = from_state.T.contiguous()
        self.gates_of_word = nn.functional.linear(self.embedding, from_word, word_bias)
        self.to_features = model.features.weight.chunk(2, 1)[half].T.contiguous()
        self.to_mix = model.mix.weight.chunk(2, 1)[half].T.contiguous()
        self.forget()

    def forget(self) -> None:
        self.nodes: dict[int, int] = {}  # by parent and word; 0 is the root
        self.states = self.embedding.new_zeros(1, len(self.to_mix))  # with the word's embedding
        self.features, self.mixes = self.states @ self.to_features, self.states @ self.to_mix
        self.mix_of_node = torch.zeros_like(self.states[:, 0], dtype=torch.long)  # 0: none yet
        self.mix_count = 1

    def paths(self, rows: Sequence[Ids]) -> torch.Tensor:
        """[row, token]: the node of each word, and 0 after the last. New nodes are computed."""
        nodes, vocabulary, device = self.nodes, len(self.embedding), self.states.device
        columns, ends = [[0] * len(rows)], [len(nodes) + 1]
        for words in zip_longest(*rows):
            columns.append(
                [
                    0
                    if word is None
                    else nodes.setdefault(parent * vocabulary + word, len(nodes) + 1)
                    for parent, word in zip(columns[-1], words, strict=True)
                ]
            )
            if len(nodes) >= ends[-1]:
                ends.append(len(nodes) + 1)
        if len(ends) > 1:
            keys = list(islice(reversed(nodes), ends[-1] - ends[0]))
            self._compute(integers([keys[::-1]], device)[0], ends)
        return integers(columns[1:], device).T

    def mixed(self, nodes: torch.Tensor) -> torch.Tensor:
        """This half of the layer that fills gaps, which many nodes never need."""
        new = nodes[self.mix_of_node[nodes] == 0].unique()
        start, self.mix_count = self.mix_count, self.mix_count + len(new)
        self.mixes = _with_room(self.mixes, self.mix_count)
        torch.mm(
            self.states.index_select(0, new), self.to_mix, out=self.mixes[start : self.mix_count]
        )
        self.mix_of_node[new] = torch.arange(start, self.mix_count, device=new.device)
        return self.mixes.index_select(0, self.mix_of_node[nodes])

    def _compute(self, keys: torch.Tensor, ends: list[int]) -> None:
        """The new nodes, whose numbers run from one of `ends` to the next at each depth."""
        self.states, self.features, self.mix_of_node = (
            _with_room(table, ends[-1]) for table in (self.states, self.features, self.mix_of_node)
        )
        parents, words = keys // len(self.embedding), keys % len(self.embedding)
        new = slice(ends[0], ends[-1])
        for start, stop in pairwise(ends):
            step = slice(start - new.start, stop - new.start)
            self.states[start:stop, : self.size] = self._step(parents[step], words[step])
        self.states[new, self.size :] = self.embedding.index_select(0, words)
        self.features[new], self.mix_of_node[new] = self.states[new] @ self.to_features, 0

    def _step(self, parents: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
        """nn.GRU's equations, with the word's part looked up."""
        before, cut = self.states[:, : self.size].index_select(0, parents), [2 * self.size]
        word_gates, word_offer = self.gates_of_word.index_select(0, words).tensor_split(cut, 1)
        gates, offer = torch.addmm(self.state_bias, before, self.from_state).tensor_split(cut, 1)
        reset, keep = (gates + word_gates).sigmoid_().chunk(2, 1)
        return word_offer.addcmul(reset, offer).tanh_().lerp_(before, keep)


def _with_room(table: torch.Tensor, rows: int) -> torch.Tensor:
    if rows <= len(table):
        return table
    larger = table.new_empty(4 * rows, *table.shape[1:])
    larger[: len(table)] = table
    return larger


class Reader:
    """Gives what the editor's `classify` and `fill` would. It grows until told to `forget`."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.left, self.right = _Tree(model, model.left, 0), _Tree(model, model.right, 1)

    def forget(self) -> None:
        self.left.forget()
        self.right.forget()

    def read(self, rows: Sequence[Ids]) -> Paths:
        rows = [(END, *row, END) for row in rows]
        left, right = self.left.paths(rows), self.right.paths([row[::-1] for row in rows])
        places = torch.arange(left.shape[1], device=left.device)
        mirror = ((left > 0).sum(1, keepdim=True) - 1 - places).clamp(min=0)
        return Paths(padded(rows, left.device), left, right.gather(1, mirror))

    def classify(self, paths: Paths) -> torch.Tensor:
        features = nn.functional.embedding(paths.left, self.left.features)
        features += nn.functional.embedding(paths.right, self.right.features)
        return self.model.votes(features.add_(self.model.features.bias), paths.ids)

    def queries(self, paths: Paths, spans: torch.Tensor, style: int) -> torch.Tensor:
        rows, starts, stops = spans.T[:3]
        mixed = self.left.mixed(paths.left[rows, starts])
        mixed += self.right.mixed(paths.right[rows, stops + 1])
        return self.model.queries(mixed.add_(self.model.mix.bias), torch.full_like(rows, style))


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """[row, place], with PAD after the shorter rows."""
    longest = max(map(len, rows))
    return integers([(*row, *[PAD] * (longest - len(row))) for row in rows], device)


def integers(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """As torch.tensor, which is slow on nested lists."""
    flat = torch.frombuffer(array("q", list(chain.from_iterable(rows))), dtype=torch.long)
    return flat.view(len(rows), -1).to(device)

"""A small network that reads a source beside its rewrite, from an encoder's token states."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

_WIDTH = 128
_SHARPNESS = 25  # of the match between the tokens of the two texts
_CLUES = 8


class Read(NamedTuple):
    """Each is [pair, ...]. The faults are in the order of `measures.SLIPS`, as log odds."""

    faults: Tensor  # [pair, fault]
    in_source: Tensor  # [pair, token, fault]
    in_output: Tensor
    summary: Tensor  # [pair, unit]: what the faults were told from


class Network(nn.Module):
    """Each token meets its counterpart in the other text, and then its neighbours."""

    def __init__(self, layers: int, size: int, kinds: int, faults: int) -> None:
        super().__init__()
        self.layers = layers
        self.project = nn.Linear(layers * size, _WIDTH)
        self.compare = nn.Linear(3 * _WIDTH, _WIDTH)
        self.clues = nn.Linear(_CLUES, _WIDTH)
        self.role = nn.Embedding(2 * kinds, _WIDTH)  # a kind of style, and a side
        self.context = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(2))
        self.of_token = nn.Linear(_WIDTH, faults)
        self.summarise = nn.Linear(4 * _WIDTH + 3, _WIDTH)
        self.of_pair = nn.Linear(_WIDTH, faults)
        self.dropout = nn.Dropout(0.15)
        nn.init.normal_(self.role.weight, std=0.2)

    def forward(self, sources: Sequence[Tensor], outputs: Sequence[Tensor], kinds: Tensor) -> Read:
        """The texts are [token, state]."""
        states = [pad_sequence(list(side), True).float() for side in (sources, outputs)]
        lengths = [kinds.new_tensor(list(map(len, side))) for side in (sources, outputs)]
        masks = [torch.arange(int(n.max()), device=n.device) < n[:, None] for n in lengths]
        units = [normalize(x.unflatten(-1, (self.layers, -1)), dim=-1) for x in states]
        cosines = torch.einsum("bild,bjld->bijl", *units)
        cosines = cosines.masked_fill(~(masks[0][:, :, None] & masks[1][:, None])[..., None], -1)
        views = [cosines, cosines.transpose(1, 2)]
        matches = [(_SHARPNESS * view.mean(-1)).softmax(-1) for view in views]
        read = [self.dropout(self.project(x).relu()) for x in states]
        tokens, pooled = [], []
        for own, other in ((0, 1), (1, 0)):
            mask, counterpart = masks[own][..., None], matches[own] @ read[other]
            claimed = (matches[other] * masks[other][..., None]).sum(1)
            x = self.compare(
                torch.cat([read[own], counterpart, (read[own] - counterpart).abs()], -1)
            )
            x = x + self.clues(_clues(views[own], claimed, masks[own]))
            x = (x + self.role(2 * kinds + own)[:, None]).relu() * mask
            for reach, layer in enumerate(self.context, 1):
                around = torch.cat([_shifted(x, reach), x, _shifted(x, -reach)], -1)
                x = (x + self.dropout(layer(around).relu())) * mask
            tokens.append(self.of_token(x))
            pooled += [x.sum(1) / lengths[own][:, None], x.amax(1)]
        before, after = (n.log()[:, None] for n in lengths)
        sizes = [before - 3, after - 3, 3 * (after - before)]
        summary = self.summarise(torch.cat([*pooled, *sizes], -1)).relu()
        return Read(self.of_pair(self.dropout(summary)), tokens[0], tokens[1], summary)


def _clues(cosines: Tensor, claimed: Tensor, mask: Tensor) -> Tensor:
    """How well each token is matched, how often, and whether its neighbours' matches adjoin."""
    best, place = cosines.amax(2), cosines.mean(-1).argmax(2, keepdim=True)
    mask = mask[..., None]
    steps = [(place - _shifted(place * mask, by) == by).float() for by in (1, -1)]
    counts = [claimed[..., None].clamp(max=2), (claimed[..., None] - 1).abs().clamp(max=1)]
    return torch.cat([6 * (best - 0.75), (best[..., :1] > 0.85).float(), *steps, *counts], -1)


def _shifted(x: Tensor, by: int) -> Tensor:
    """Along the tokens, with zeros beyond the ends."""
    padded = nn.functional.pad(x, (0, 0, abs(by), abs(by)))
    return padded[:, abs(by) - by : abs(by) - by + x.shape[1]]

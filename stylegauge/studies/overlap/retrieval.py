"""The content retrieval probe of Liu, Du, Xu and He: how much of a passage is left in h?"""

import copy
import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn
from torch.nn import functional

SIZE, TEMPERATURE, EPOCHS, BATCH = 64, 0.07, 100, 256


class _Probe(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(width, SIZE), nn.Linear(width, SIZE)

    def forward(self, views: torch.Tensor) -> torch.Tensor:
        """[2, chunk, width] → cosines [chunk of the first view, chunk of the second]."""
        first, second = self.first(views[0]), self.second(views[1])
        return functional.normalize(first, dim=1) @ functional.normalize(second, dim=1).T

    def loss(self, views: torch.Tensor) -> torch.Tensor:
        logits, same = self(views) / TEMPERATURE, torch.arange(views.shape[1])
        return (
            functional.cross_entropy(logits, same) + functional.cross_entropy(logits.T, same)
        ) / 2

    @torch.no_grad()
    def top_1(self, views: torch.Tensor) -> float:
        cosines, same = self(views), torch.arange(views.shape[1])
        return (
            torch.cat([cosines.argmax(1) == same, cosines.argmax(0) == same]).double().mean().item()
        )


def retrieval_accuracy(views: Mapping[str, np.ndarray], seed: int) -> float:
    """Top-1 retrieval on test, in both directions. Each split is [2, chunk, width]."""
    train, validation, test = (
        torch.tensor(views[split], dtype=torch.float32) for split in ("train", "validation", "test")
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        probe = _Probe(train.shape[-1])
        optimizer = torch.optim.AdamW(
            probe.parameters(), 2e-3, (0.9, 0.98), weight_decay=1e-3, fused=True
        )
        steps = EPOCHS * math.ceil(train.shape[1] / BATCH)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
        best_score, best = -1.0, probe
        for _ in range(EPOCHS):
            for rows in torch.randperm(train.shape[1]).split(BATCH):
                optimizer.zero_grad()
                probe.loss(train[:, rows]).backward()
                optimizer.step()
                schedule.step()
            if (score := probe.top_1(validation)) > best_score:
                best_score, best = score, copy.deepcopy(probe)
    return best.top_1(test)

"""The two classifiers that take part in training, and are not saved with the model."""

import torch
from torch import nn

from stylegauge.trainers.models.rewriter import Sentence


class StyleClassifier(nn.Module):
    """D: a CNN that reads real or soft sentences."""

    def __init__(self, vocabulary: int, embedding: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, embedding)
        nn.init.normal_(self.embedding.weight, std=0.25)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(embedding, filters, width) for width in (3, 4, 5)
        )
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(3 * filters, 2))

    def forward(self, sentence: Sentence) -> torch.Tensor:
        mask = sentence.mask[:, None]
        # As [batch, embedding, token].
        embedded = sentence.embedded(self.embedding.weight).transpose(1, 2) * mask
        features = []
        for width, convolution in zip((3, 4, 5), self.convolutions, strict=True):
            # One window ends at each token, so padding adds none.
            windows = convolution(nn.functional.pad(embedded, (width - 1, 0))).relu()
            features.append((windows * mask).amax(dim=-1))
        return self.output(torch.cat(features, dim=-1))


def latent_discriminator(content_size: int) -> nn.Module:
    """D_z: guesses the style from z."""
    return nn.Sequential(
        nn.Linear(content_size, 256), nn.ReLU(), nn.Linear(256, 64), nn.ReLU(), nn.Linear(64, 2)
    )

"""A linear classifier on TF-IDF weights of word n-grams. Needs only torch and transformers."""

from typing import Any, ClassVar

import torch
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

FORMAT = 1
# An n-gram's key is its token ids as the digits of one number. Three digits fill an int64.
KEY_BASE = 1 << 21


class NgramConfig(PreTrainedConfig):
    """The size of an n-gram model's table, and how it weighs a text."""

    model_type = "stylegauge-ngram"

    def __init__(
        self,
        ngram_size: int = 2,
        num_ngrams: int = 1,
        num_experts: int = 1,
        format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if format > FORMAT:
            raise ValueError(f"This model has format {format}. Upgrade stylegauge to load it.")
        self.ngram_size = ngram_size
        self.num_ngrams = num_ngrams
        self.num_experts = num_experts
        self.format = format
        super().__init__(**kwargs)


class NgramForSequenceClassification(PreTrainedModel):
    """A linear classifier of the n-grams of `input_ids`."""

    config_class = NgramConfig
    base_model_prefix = "ngram"
    _no_split_modules: ClassVar[list[str]] = []

    def __init__(self, config: NgramConfig) -> None:
        super().__init__(config)
        self.register_buffer("keys", torch.zeros(config.num_ngrams, dtype=torch.int64))  # sorted
        self.register_buffer("idf", torch.ones(config.num_ngrams))
        # Each expert has its own weights, and the one that the router ranks first answers.
        self.register_buffer("router", torch.zeros(config.num_experts, config.num_ngrams))
        self.linear = nn.Linear(config.num_ngrams, config.num_experts * config.num_labels)
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        **_: Any,
    ) -> SequenceClassifierOutput:
        # No n-gram in the table holds id 0, the padding. An empty text arrives as floats.
        ids = (input_ids if attention_mask is None else input_ids * attention_mask).long()
        rows, ngrams, counts = self._count_ngrams(ids)
        weights = (1 + counts.to(self.idf.dtype).log()) * self.idf[ngrams]
        lengths = weights.new_zeros(len(ids)).index_add(0, rows, weights**2).sqrt()
        features = (weights / lengths[rows])[:, None]

        def applied(matrix: torch.Tensor) -> torch.Tensor:
            totals = features.new_zeros(len(ids), len(matrix))
            return totals.index_add(0, rows, features * matrix.T[ngrams])

        logits = (applied(self.linear.weight) + self.linear.bias).unflatten(
            1, (len(self.router), -1)
        )
        logits = logits[torch.arange(len(ids)), applied(self.router).argmax(1)]  # [batch, style]
        loss = None if labels is None else nn.functional.cross_entropy(logits, labels)
        return SequenceClassifierOutput(loss=loss, logits=logits)

    def _count_ngrams(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """(row, place in the table, count) of each known n-gram in ids [batch, token]."""
        by_size = [ids]
        for size in range(1, self.config.ngram_size):
            shorter = by_size[-1][:, :-1]
            # After padding, a key must not read as the shorter n-gram that follows it.
            by_size.append((shorter * KEY_BASE + ids[:, size:]) * (shorter > 0))
        keys = torch.cat(by_size, dim=1)  # [batch, n-gram]
        table = len(self.keys)
        places = torch.searchsorted(self.keys, keys).clamp(max=table - 1)
        rows = torch.arange(len(ids), device=ids.device)[:, None]
        cells, counts = (rows * table + places)[self.keys[places] == keys].unique(
            return_counts=True
        )
        return cells // table, cells % table, counts

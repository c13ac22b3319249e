"""A model that changes a sentence's style by replacing a few of its phrases.

Two GRUs read the sentence from either end. Their states at the edges of any gap then say which
phrase fills it in a given style, so one pass scores every replacement of every span. Needs only
torch and transformers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel

from .edit_reading import padded
from .edit_search import LONGEST_PHRASE, EditSearch
from .gru import GRU
from .surface import END, PAD, rewrite_texts

FORMAT = 1
_CLASSIFIER_SIZE = 64
_BAG_SCALE = 3.0  # a rare word's weight gets few updates


class EditorConfig(PreTrainedConfig):
    """The editor's sizes, and the weights of its search."""

    model_type = "stylegauge-editor"

    def __init__(
        self,
        vocab_size: int = 3,
        num_phrases: int = 2,
        hidden_size: int = 192,
        max_tokens: int = 28,
        search: dict[str, float] | None = None,
        format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if format > FORMAT:
            raise ValueError(f"This model has format {format}. Upgrade stylegauge to load it.")
        self.vocab_size = vocab_size
        self.num_phrases = num_phrases
        self.hidden_size = hidden_size
        self.max_tokens = max_tokens
        self.search = search or {}  # fields of edit_scores.Weights
        self.format = format
        super().__init__(**kwargs)


class Reading(NamedTuple):
    """What the two GRUs make of a batch of sentences."""

    ids: torch.Tensor  # [batch, token], with END on both sides
    from_left: torch.Tensor  # [batch, token, state + embedding]
    from_right: torch.Tensor


class Editor(PreTrainedModel):
    """Fills a gap with a phrase in a given style."""

    config_class = EditorConfig
    base_model_prefix = "editor"

    def __init__(self, config: EditorConfig) -> None:
        super().__init__(config)
        state, phrases = config.hidden_size, config.num_phrases
        width, mixed = max(2 * state // 3, 1), 5 * state // 3
        self.register_buffer("phrases", torch.zeros(phrases, LONGEST_PHRASE, dtype=torch.long))
        self.register_buffer("rates", torch.zeros(phrases, 2))  # per word of each style's text
        # Marks, and the phrase that stands for all other words.
        self.register_buffer("is_fixed", torch.zeros(phrases, dtype=torch.bool))
        self.embedding = nn.Embedding(config.vocab_size, width)
        self.left = GRU(width, state, batch_first=True)
        self.right = GRU(width, state, batch_first=True)
        self.mix, self.style = nn.Linear(2 * (state + width), mixed), nn.Embedding(2, mixed)
        self.query = nn.Linear(mixed, width)
        self.phrase_own, self.phrase_bias = nn.Embedding(phrases, width), nn.Embedding(phrases, 2)
        self.features = nn.Linear(2 * (state + width), _CLASSIFIER_SIZE)
        self.vote, self.bag = nn.Linear(_CLASSIFIER_SIZE, 1), nn.Embedding(config.vocab_size, 1)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """torch's own scales suit a GRU; transformers' 0.02 would starve it."""
        if isinstance(module, nn.Embedding):
            is_input = module in (self.embedding, self.style)
            nn.init.normal_(module.weight, std=0.2 if is_input else 0.02)

    def read(self, rows: Sequence[Sequence[int]]) -> Reading:
        ids = padded([(END, *row, END) for row in rows], self.device)
        embedded, places = self.embedding(ids), torch.arange(ids.shape[1], device=self.device)
        mirror = ((ids != PAD).sum(dim=1, keepdim=True) - 1 - places).clamp(min=0)[..., None]
        backwards = self.right(embedded.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        states = (self.left(embedded)[0], backwards)
        return Reading(ids, *(torch.cat([own, embedded], -1) for own in states))

    def phrase_vectors(self) -> torch.Tensor:
        is_word = (self.phrases != PAD)[..., None]
        mean = (self.embedding(self.phrases) * is_word).sum(1) / is_word.sum(1).clamp(min=1)
        return self.phrase_own.weight + mean

    def output_table(self) -> torch.Tensor:
        return torch.cat([self.phrase_vectors(), self.phrase_bias.weight], -1)

    def fill(
        self, reading: Reading, spans: torch.Tensor, styles: torch.Tensor, table: torch.Tensor
    ) -> torch.Tensor:
        """Logits [span, phrase]. A span is (row, start, stop), and none of its words is seen."""
        rows, starts, stops = spans.T[:3]
        edges = [reading.from_left[rows, starts], reading.from_right[rows, stops + 1]]
        return self.queries(self.mix(torch.cat(edges, -1)), styles) @ table.T

    def queries(self, mixed: torch.Tensor, styles: torch.Tensor) -> torch.Tensor:
        """What a gap asks of a row of the output table, from the mix of its two edges."""
        mixed = nn.functional.gelu(mixed + self.style(styles))
        return torch.cat([self.query(mixed), nn.functional.one_hot(styles, 2)], -1)

    def classify(self, reading: Reading) -> torch.Tensor:
        """Log odds [row, 2] of the second style: from the states, and from the words alone."""
        return self.votes(self.features(torch.cat(reading[1:], -1)), reading.ids)

    def votes(self, features: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        features = features.relu() * (ids != PAD)[..., None]
        return torch.cat([self.vote(features.amax(1)), self.vote_of_words(ids)], -1)

    def vote_of_words(self, ids: torch.Tensor) -> torch.Tensor:
        return _BAG_SCALE * (self.bag(ids) * (ids != PAD)[..., None]).sum(1)

    def forward(
        self, rows: Sequence[Sequence[int]], styles: torch.Tensor, spans: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        reading = self.read(rows)
        logits = self.fill(reading, spans, styles[spans[:, 0]], self.output_table())
        return logits, self.classify(reading)

    @torch.inference_mode()
    def rewrite(self, texts: Sequence[str], to: str, tokenizer: Any) -> list[str]:
        """Each text in the style `to`, with its own capitals, spacing and unknown words kept."""

        def edit(rows: list[tuple[int, ...]], style: int) -> list[list[int]]:
            return [list(ids) for ids in EditSearch(self, style).best(rows)]

        return rewrite_texts(texts, to, tokenizer, self.config, edit)

"""A GRU encoder and generator that rewrite a sentence in another style.

Needs only torch and transformers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel

from .gru import GRU
from .surface import END, PAD, rewrite_texts

FORMAT = 1
EXTRA_TOKENS = 3  # a rewrite may be this much longer than its source


class RewriterConfig(PreTrainedConfig):
    """The sizes of the GRU autoencoder."""

    model_type = "stylegauge-rewriter"

    def __init__(
        self,
        vocab_size: int = 3,
        embedding_size: int = 100,
        content_size: int = 500,
        style_size: int = 200,
        attention_size: int = 700,
        dropout: float = 0.5,
        tie_output: bool = False,
        max_tokens: int = 20,
        format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if format > FORMAT:
            raise ValueError(f"This model has format {format}. Upgrade stylegauge to load it.")
        self.vocab_size = vocab_size
        self.embedding_size = embedding_size
        self.content_size = content_size
        self.style_size = style_size
        self.attention_size = attention_size
        self.dropout = dropout
        self.tie_output = tie_output
        self.max_tokens = max_tokens
        self.format = format
        super().__init__(**kwargs)


class Encoded(NamedTuple):
    """What the encoder makes of a batch of sentences."""

    z: torch.Tensor  # [batch, content]
    memory: torch.Tensor  # [batch, token, state + embedding]: what the generator attends to
    mask: torch.Tensor  # [batch, token]


class Sentence(NamedTuple):
    """Ids [batch, token], or soft words [batch, token, vocabulary]. The mask includes the END."""

    words: torch.Tensor
    mask: torch.Tensor

    def embedded(self, table: torch.Tensor) -> torch.Tensor:
        soft = self.words.is_floating_point()
        return self.words @ table if soft else nn.functional.embedding(self.words, table)


class Encoder(nn.Module):
    """E. The embedding table is its own; the generator only reads it."""

    def __init__(self, config: RewriterConfig) -> None:
        super().__init__()
        self.content_size = config.content_size
        self.embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = nn.Dropout(config.dropout)
        self.gru = GRU(
            config.embedding_size, config.style_size + config.content_size, batch_first=True
        )

    def forward(self, sentence: Sentence) -> Encoded:
        embedded = sentence.embedded(self.embedding.weight)
        states, _ = self.gru(self.dropout(embedded))
        last = states[torch.arange(len(states)), sentence.mask.sum(dim=1) - 1]
        return Encoded(
            last[:, -self.content_size :], torch.cat([states, embedded], -1), sentence.mask
        )


class Generator(nn.Module):
    """G. It starts from z joined with the style, and attends to the encoder after each step."""

    def __init__(self, config: RewriterConfig) -> None:
        super().__init__()
        state, embedding = config.style_size + config.content_size, config.embedding_size
        self.style = nn.Embedding(config.num_labels, config.style_size)
        self.dropout = nn.Dropout(config.dropout)
        self.gru = GRU(embedding + config.style_size, state, batch_first=True)
        self.query = nn.Linear(state, config.attention_size)
        self.key = nn.Linear(state + embedding, config.attention_size, bias=False)
        self.energy = nn.Linear(config.attention_size, 1, bias=False)
        self.mix = nn.Linear(
            2 * state + embedding + config.style_size, embedding if config.tie_output else state
        )
        self.output = None if config.tie_output else nn.Linear(state, config.vocab_size, bias=False)
        self.bias = nn.Embedding(1, config.vocab_size)

    def start(self, content: Encoded, styles: torch.Tensor) -> "Decoding":
        style = self.style(styles)
        return Decoding(
            content, self.key(content.memory), style, torch.cat([style, content.z], -1)[None]
        )

    def forward(
        self, inputs: torch.Tensor, decoding: "Decoding"
    ) -> tuple[torch.Tensor, "Decoding"]:
        """Embedded inputs [batch, step, embedding] → vectors that `logits` turns into words."""
        style = decoding.style[:, None].expand(-1, inputs.shape[1], -1)
        states, last = self.gru(torch.cat([self.dropout(inputs), style], -1), decoding.state)
        energies = self.energy(torch.tanh(self.query(states)[:, :, None] + decoding.keys[:, None]))
        weights = (
            energies[..., 0].masked_fill(~decoding.content.mask[:, None], -torch.inf).softmax(-1)
        )
        context = weights @ decoding.content.memory  # [batch, step, state + embedding]
        mixed = self.mix(torch.cat([states, context, style], -1))
        if self.output is None:  # with a tied output, the attended word is a vote for itself
            mixed = mixed + context[..., -mixed.shape[-1] :]
        return self.dropout(mixed), decoding._replace(state=last)

    def logits(self, vectors: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
        weight = table if self.output is None else self.output.weight
        return nn.functional.linear(vectors, weight, self.bias.weight[0])


class Decoding(NamedTuple):
    """The generator's state between two steps."""

    content: Encoded
    keys: torch.Tensor  # [batch, token, attention]
    style: torch.Tensor  # [batch, style]
    state: torch.Tensor  # [1, batch, style + content]


class Rewriter(PreTrainedModel):
    """The GRU encoder E and generator G."""

    config_class = RewriterConfig
    base_model_prefix = "rewriter"

    def __init__(self, config: RewriterConfig) -> None:
        super().__init__(config)
        self.encoder, self.generator = Encoder(config), Generator(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """torch's own scales suit a GRU; transformers' 0.02 would starve it."""
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.0 if module is self.generator.bias else 0.25)

    def forward(self, content: Encoded, styles: torch.Tensor, target: Sentence) -> torch.Tensor:
        """The logits [token, vocabulary] of the target's real tokens, each given those before
        it."""
        previous = nn.functional.pad(target.words[:, :-1], (1, 0), value=END)
        vectors, _ = self.generator(
            self.encoder.embedding(previous), self.generator.start(content, styles)
        )
        return self.generator.logits(vectors[target.mask], self.encoder.embedding.weight)

    def decode(
        self, content: Encoded, styles: torch.Tensor, temperature: float = 0.0, gumbel: bool = False
    ) -> Sentence:
        """The greedy sentence, or above temperature 0 the soft one, G̃(z, c)."""
        table, limits = self.encoder.embedding.weight, content.mask.sum(dim=1) + EXTRA_TOKENS
        decoding = self.generator.start(content, styles)
        inputs = table[END].expand(len(styles), 1, -1)
        going_on, words, mask = torch.ones_like(limits, dtype=torch.bool), [], []
        while going_on.any():
            vectors, decoding = self.generator(inputs, decoding)
            logits = self.generator.logits(vectors, table)  # [batch, 1, vocabulary]
            if gumbel:
                logits = logits - (-torch.rand_like(logits).clamp_(min=1e-20).log_()).log_()
            best = logits.argmax(-1)
            words.append((logits / temperature).softmax(-1) if temperature else best)
            mask.append(going_on)
            inputs = Sentence(words[-1], going_on).embedded(table)
            going_on = going_on & (best[:, 0] != END) & (len(words) < limits)
        return Sentence(torch.cat(words, dim=1), torch.stack(mask, dim=1))

    @torch.no_grad()
    def rewrite(
        self, texts: Sequence[str], to: str, tokenizer: Any, batch_size: int = 256
    ) -> list[str]:
        """Each text in the style `to`, with its own capitals, spacing and unknown words kept."""

        def greedily(rows: list[tuple[int, ...]], style: int) -> list[list[int]]:
            outputs = []
            for start in range(0, len(rows), batch_size):
                batch = to_sentence(rows[start : start + batch_size], self.device)
                styles = torch.full((len(batch.words),), style, device=self.device)
                for ids, mask in zip(*self.decode(self.encoder(batch), styles), strict=True):
                    outputs.append([t for t in ids[mask].tolist() if t not in (PAD, END)])
            return outputs

        return rewrite_texts(texts, to, tokenizer, self.config, greedily)


def to_sentence(rows: Sequence[Sequence[int]], device: Any = None) -> Sentence:
    width = max(map(len, rows)) + 1
    ids = torch.tensor(
        [[*row, END, *[PAD] * (width - len(row) - 1)] for row in rows], device=device
    )
    return Sentence(ids, ids != PAD)

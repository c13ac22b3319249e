"""The losses of Tikhonov et al. and of Tian et al., what each updates, and their weights."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn.functional import cosine_similarity, cross_entropy, mse_loss

from stylegauge.trainers.models.rewriter import Encoded, Rewriter, Sentence
from stylegauge.trainers.models.surface import END, UNKNOWN
from stylegauge.trainers.systems.gru import GruSettings
from stylegauge.trainers.systems.gru.critics import StyleClassifier, latent_discriminator
from stylegauge.trainers.systems.gru.structure import NounLanguageModel, soft_noun_distance
from stylegauge.trainers.systems.gru.style_swaps import StyleSwaps


@dataclass
class Pass:
    """One batch on its way through the networks. What several losses share is computed once."""

    networks: "Networks"
    x: Sentence
    c: torch.Tensor
    temperature: float

    @cached_property
    def content(self) -> Encoded:
        """E(x)."""
        return self._encode(self.x.words)

    @property
    def content_to_reconstruct(self) -> Encoded:
        """E of x with some telling words swapped for the other style's, which G must put back."""
        swaps, share = self.networks.swaps, self.networks.settings.style_swaps
        if swaps is None or not self.networks.training:
            return self.content
        return self._encode(swaps(self.x.words, self.c, share))

    def _encode(self, words: torch.Tensor) -> Encoded:
        """Hidden words must be guessed from the style, which teaches G to use it."""
        share = self.networks.settings.word_dropout if self.networks.training else 0
        hidden = (torch.rand(words.shape, device=words.device) < share) & self.x.mask.roll(-1, 1)
        hidden[:, -1] = False
        return self.networks.rewriter.encoder(
            Sentence(words.masked_fill(hidden, UNKNOWN), self.x.mask)
        )

    @property
    def slipped(self) -> Sentence:
        """x with some words from other rows, as G's own earlier words. Without such slips, G
        loses its place in the source once it has changed a word."""
        share = self.networks.settings.word_slips if self.networks.training else 0
        slips = torch.rand(self.x.words.shape, device=self.c.device) < share
        others = self.x.words.roll(1, 0)
        return Sentence(torch.where(slips & (others > END), others, self.x.words), self.x.mask)

    def soft(self, styles: torch.Tensor) -> Sentence:
        gumbel = self.networks.settings.gumbel and self.networks.training
        words, mask = self.networks.rewriter.decode(self.content, styles, self.temperature, gumbel)
        if self.networks.settings.detach_end:
            # The gradient cannot see that another word there would make the sentence go on. z is
            # read at that token, so the losses on z would teach G not to stop.
            is_last = mask.cumsum(dim=1) == mask.sum(dim=1, keepdim=True)
            words = torch.where(is_last[..., None], words.detach(), words)
        return Sentence(words, mask)

    @cached_property
    def transferred(self) -> Sentence:
        """G̃(z, c̄)."""
        return self.soft(1 - self.c)

    @cached_property
    def z_transferred(self) -> torch.Tensor:
        return self.networks.rewriter.encoder(self.transferred).z

    @property
    def z_detached(self) -> torch.Tensor:
        return self.content.z.detach()

    def guessed_styles(self, z: torch.Tensor) -> torch.Tensor:
        """D_z(z). Unless z is standardised, E can fool D_z merely by shrinking z."""
        if self.networks.standardises_z:
            z = (z - z.mean(0)) / (z.var(0, correction=0) + 1e-10).sqrt()
        return self.networks.discriminator(z)


def reconstruction(p: Pass) -> torch.Tensor:
    """Per token, and then per sentence, so that rows weigh the same however they are batched."""
    logits = p.networks.rewriter(p.content_to_reconstruct, p.c, p.slipped)
    weights = (p.x.mask / p.x.mask.sum(dim=1, keepdim=True))[p.x.mask]
    return (cross_entropy(logits, p.x.words[p.x.mask], reduction="none") * weights).sum() / len(p.c)


def target_style(p: Pass) -> torch.Tensor:
    return cross_entropy(p.networks.classifier(p.transferred), 1 - p.c)


def recoverable_content(p: Pass) -> torch.Tensor:
    return mse_loss(p.z_transferred, p.z_detached)


def style_in_content(p: Pass) -> torch.Tensor:
    return cross_entropy(p.guessed_styles(p.content.z), p.c)


def shift_in_own_style(p: Pass) -> torch.Tensor:
    return 1 - cosine_similarity(p.networks.rewriter.encoder(p.soft(p.c)).z, p.z_detached).mean()


def shift_in_other_style(p: Pass) -> torch.Tensor:
    return 1 - cosine_similarity(p.z_transferred, p.z_detached).mean()


def improbable_words(p: Pass) -> torch.Tensor:
    return p.networks.language_model(p.transferred, p.x, 1 - p.c)


def changed_nouns(p: Pass) -> torch.Tensor:
    q = p.networks.language_model
    return soft_noun_distance(p.x, p.transferred, q.is_noun, q.embedding.weight).mean()


def classifier_on_real_text(p: Pass) -> torch.Tensor:
    return cross_entropy(p.networks.classifier(p.x), p.c)


def discriminator_on_content(p: Pass) -> torch.Tensor:
    return cross_entropy(p.guessed_styles(p.z_detached), p.c)


class Loss(NamedTuple):
    """How a loss is computed, and the networks that its gradient reaches."""

    compute: Callable[[Pass], torch.Tensor]
    updates: tuple[str, ...]


LOSSES = {
    "L_ae": Loss(reconstruction, ("E", "G")),
    "L_c": Loss(target_style, ("E", "G")),
    "L_z": Loss(recoverable_content, ("G",)),
    "L_Dz": Loss(style_in_content, ("E",)),
    "L_cos": Loss(shift_in_own_style, ("G",)),
    "L_cos_other": Loss(shift_in_other_style, ("G",)),
    "L_lm": Loss(improbable_words, ("G",)),
    "L_pos": Loss(changed_nouns, ("G",)),
    "D": Loss(classifier_on_real_text, ("D",)),
    "D_z": Loss(discriminator_on_content, ("D_z",)),
}
RECONSTRUCTION = {"L_ae": 1.0, "D": 1.0, "D_z": 1.0}


def loss_weights(losses: Iterable[str], settings: GruSettings) -> dict[str, float]:
    """The weights of the second phase: those of reconstruction, and those of `losses`."""
    weights = {
        "L_c": settings.lambda_c,
        "L_z": settings.lambda_z,
        "L_Dz": -settings.lambda_dz,  # E is to raise it
        "L_cos": settings.lambda_cos,
        "L_cos_other": settings.lambda_cos_other,
        "L_lm": settings.lambda_lm * settings.lambda_c,
        "L_pos": settings.lambda_pos * settings.lambda_c,
    }
    return RECONSTRUCTION | {name: weights[name] for name in losses}


class Networks(nn.Module):
    """All four in one module, as distributed training synchronises only through `forward`."""

    standardises_z = False  # the second phase may turn it on
    language_model: NounLanguageModel  # added, already trained, for L_lm and L_pos

    def __init__(
        self, rewriter: Rewriter, settings: GruSettings, swaps: StyleSwaps | None = None
    ) -> None:
        super().__init__()
        self.rewriter, self.settings, self.swaps = rewriter, settings, swaps
        self.classifier = StyleClassifier(
            rewriter.config.vocab_size,
            settings.classifier_embedding_size,
            settings.classifier_filters,
            settings.dropout,
        )
        self.discriminator = latent_discriminator(settings.content_size)

    def parts(self) -> dict[str, nn.Module]:
        return {
            "E": self.rewriter.encoder,
            "G": self.rewriter.generator,
            "D": self.classifier,
            "D_z": self.discriminator,
        }

    def forward(
        self, x: Sentence, c: torch.Tensor, weights: Mapping[str, float], temperature: float
    ) -> dict[str, torch.Tensor]:
        """Each loss's value, and a "loss" that gives each network the gradient of its own
        losses."""
        shared = Pass(self, x, c, temperature)
        values = {name: LOSSES[name].compute(shared) for name in weights}
        by_updates: dict[tuple[str, ...], Any] = {}
        for name, value in values.items():
            updates = LOSSES[name].updates
            by_updates[updates] = by_updates.get(updates, 0) + weights[name] * value
        # The losses share one soft sentence but not their networks, so no detach could part them.
        # Each gradient is taken here, and handed on through a sum whose derivative it is.
        carrier: Any = 0
        for updates, loss in by_updates.items():
            parameters = [p for part in updates for p in self.parts()[part].parameters()]
            gradients = torch.autograd.grad(
                loss, parameters, retain_graph=True, materialize_grads=True
            )
            carrier += sum(
                (p * gradient).sum() for p, gradient in zip(parameters, gradients, strict=True)
            )
        total = torch.stack(list(by_updates.values())).sum().detach() + (carrier - carrier.detach())
        return {"loss": total} | {name: value.detach() for name, value in values.items()}

"""Training one of the GRU architectures: reconstruction first, and then every loss."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import torch

from stylegauge.trainers import processes
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.loop import Loop, Losses, new_accelerator
from stylegauge.trainers.models.rewriter import Rewriter, RewriterConfig, to_sentence
from stylegauge.trainers.pretrained import label_maps
from stylegauge.trainers.systems.gru import Gru, GruSettings
from stylegauge.trainers.systems.gru.objective import RECONSTRUCTION, Networks, loss_weights
from stylegauge.trainers.systems.gru.structure import NounLanguageModel, find_nouns
from stylegauge.trainers.systems.gru.style_swaps import StyleSwaps
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.word_corpus import WordCorpus

_TEMPERATURE_STAGES, _LOWEST_TEMPERATURE = 5, 0.001
_LANGUAGE_SHARE = 0.4  # of the first phase's steps: in the paper preset, Tian et al.'s four epochs


def train_gru(system: Gru, corpus: WordCorpus, training: SystemTraining) -> Rewriter:
    """Both phases, each going on from its checkpoint."""
    torch.set_flush_denormal(True)  # soft words are full of them: 2.7 times faster
    try:
        reconstructing = _first_phase(system.settings, corpus, training)
        # A new module, as accelerate has wrapped the old one for its own loop.
        networks = _networks(system.settings, corpus, training.seed)
        networks.load_state_dict(reconstructing.state_dict())
        networks.standardises_z = system.settings.standardise_z
        if "L_lm" in system.losses:
            networks.language_model = _language_model(system.settings, corpus, training)
        _second_phase(system, networks, corpus, training)
    finally:
        torch.set_flush_denormal(False)
    return networks.rewriter


def _first_phase(settings: GruSettings, corpus: WordCorpus, training: SystemTraining) -> Networks:
    """It is the same for every architecture, so its checkpoint is kept at the last step."""
    seed, steps = training.seed, _first_steps(settings, corpus)
    networks, name = _networks(settings, corpus, seed), f"reconstruction_seed{seed}"
    losses = _losses(networks, corpus, RECONSTRUCTION, lambda step: 1.0)
    checkpoint = Checkpoint(training.start, corpus.first_phase_conditions(settings, seed))
    job = corpus.job(name, checkpoint, networks, steps, settings.reconstruction_rate, losses)
    job.keep_last = True
    with training.start_lock:
        processes.from_main(None)  # the others wait too, while the first waits for the lock
        Loop(new_accelerator(settings, training.logs), job, settings, seed).run()
    return networks


def _first_steps(settings: GruSettings, corpus: WordCorpus) -> int:
    return settings.reconstruction_steps or corpus.steps(settings.reconstruction_epochs)


def _language_model(
    settings: GruSettings, corpus: WordCorpus, training: SystemTraining
) -> NounLanguageModel:
    """Trained and frozen. The second phase's checkpoint holds it, and replaces its own."""
    seed, name = training.seed, f"language_seed{training.seed}"
    is_noun = find_nouns(corpus.ids, corpus.words)
    torch.manual_seed(seed)
    model = NounLanguageModel(is_noun, settings.embedding_size, settings.content_size)

    def losses(prepared: torch.nn.Module, rows: np.ndarray, step: int) -> dict[str, torch.Tensor]:
        x = to_sentence([corpus.ids[row] for row in rows], model.bias.device)
        return {"loss": prepared(x, x, corpus.labels[rows].to(model.bias.device))}

    # Only a run that has no checkpoint of its second phase needs it.
    if not processes.from_main(training.checkpoint.is_file()):
        steps = math.ceil(_LANGUAGE_SHARE * _first_steps(settings, corpus))
        path = training.checkpoint.with_suffix(".language.safetensors")
        checkpoint = Checkpoint(path, corpus.first_phase_conditions(settings, seed))
        job = corpus.job(name, checkpoint, model, steps, settings.reconstruction_rate, losses)
        Loop(new_accelerator(settings, training.logs), job, settings, seed).run()
        path.unlink(missing_ok=True)
    frozen = NounLanguageModel(is_noun, settings.embedding_size, settings.content_size)
    frozen.load_state_dict(model.state_dict())  # accelerate has wrapped the other
    return frozen.requires_grad_(False)


def _second_phase(
    system: Gru, networks: Networks, corpus: WordCorpus, training: SystemTraining
) -> None:
    settings, seed, name = system.settings, training.seed, f"{system.name}_seed{training.seed}"
    steps = settings.transfer_steps or corpus.steps(settings.transfer_epochs)
    weights = loss_weights(system.losses, settings)
    losses = _losses(networks, corpus, weights, lambda step: temperature(step, steps))
    run = {"seed": seed, "data": corpus.hash, "architecture": system.name}
    checkpoint = Checkpoint(training.checkpoint, system.conditions() | run)
    job = corpus.job(name, checkpoint, networks, steps, settings.learning_rate, losses)
    # Another seed, or this phase would repeat the first one's batches.
    Loop(new_accelerator(settings, training.logs), job, settings, seed + (1 << 32)).run()


def _networks(settings: GruSettings, corpus: WordCorpus, seed: int) -> Networks:
    torch.manual_seed(seed)
    config = RewriterConfig(
        len(corpus.tokenizer),
        settings.embedding_size,
        settings.content_size,
        settings.style_size,
        settings.attention_size,
        settings.dropout,
        settings.tie_output,
        settings.max_tokens,
        **label_maps(corpus.styles),
    )
    swaps = None
    if settings.style_swaps:
        swaps = StyleSwaps(corpus.ids, corpus.labels.tolist(), len(corpus.tokenizer))
    return Networks(Rewriter(config), settings, swaps)


def _losses(
    networks: Networks,
    corpus: WordCorpus,
    weights: Mapping[str, float],
    temperature_at: Callable[[int], float],
) -> Losses:
    def losses(prepared: torch.nn.Module, rows: np.ndarray, step: int) -> dict[str, torch.Tensor]:
        device = networks.rewriter.device
        x = to_sentence([corpus.ids[row] for row in rows], device)
        return prepared(x, corpus.labels[rows].to(device), weights, temperature_at(step))

    return losses


def temperature(step: int, steps: int) -> float:
    """τ starts at 1, and halves after each fifth of the phase: each epoch, in the paper."""
    return max(0.5 ** (_TEMPERATURE_STAGES * step // steps), _LOWEST_TEMPERATURE)
